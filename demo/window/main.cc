// The arena in an SDL2 window, beside the inspector.

#include <algorithm>
#include <string>

#include "SDL.h"
#include "absl/cleanup/cleanup.h"
#include "demo/arena/run.h"
#include "demo/window/view.h"
#include "imgui.h"
#include "imgui_impl_sdl.h"
#include "imgui_impl_sdlrenderer.h"
#include "tagbus/inspector/inspector.h"

namespace {

constexpr Uint64 kTickMilliseconds = arena::kTickLength.count();

// Returns false when it is time to quit. A key that went down and up between
// two ticks is left in `tapped`.
bool PollEvents(std::string& tapped) {
  for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
    ImGui_ImplSDL2_ProcessEvent(&event);
    if (event.type == SDL_QUIT) return false;
    if (event.type != SDL_KEYDOWN || ImGui::GetIO().WantTextInput) continue;
    const SDL_Scancode key = event.key.keysym.scancode;
    if (key == SDL_SCANCODE_ESCAPE) return false;
    if (key >= SDL_SCANCODE_A && key <= SDL_SCANCODE_Z)
      tapped += SDL_GetScancodeName(key);
  }
  return true;
}

std::string HeldKeys() {
  std::string keys;
  const Uint8* down = SDL_GetKeyboardState(nullptr);
  for (char letter = 'A'; letter <= 'Z' && !ImGui::GetIO().WantTextInput;
       ++letter) {
    if (down[SDL_SCANCODE_A + (letter - 'A')] != 0) keys += letter;
  }
  return keys;
}

template <class Draw>
void Pane(const char* title, float left, float width, Draw draw) {
  ImGui::SetNextWindowPos({left, 0});
  ImGui::SetNextWindowSize({width, ImGui::GetIO().DisplaySize.y});
  if (ImGui::Begin(title, nullptr,
                   ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoResize |
                       ImGuiWindowFlags_NoCollapse)) {
    draw();
  }
  ImGui::End();
}

void Loop(arena::Arena& arena, tagbus::Tracer& tracer, SDL_Renderer* renderer) {
  arena::View view(arena);
  tagbus::Inspector inspector(tracer);
  tracer.SetEnabled(true);
  std::string tapped;
  for (Uint64 next_tick = 0; PollEvents(tapped);) {
    ImGui_ImplSDLRenderer_NewFrame();
    ImGui_ImplSDL2_NewFrame();
    ImGui::NewFrame();
    if (const Uint64 now = SDL_GetTicks64(); now >= next_tick) {
      next_tick = std::max(next_tick + kTickMilliseconds, now);
      arena.Step(tapped + HeldKeys());
      tapped.clear();
    }
    const float width = ImGui::GetIO().DisplaySize.x;
    Pane("Arena", 0, width * 0.3F, [&] { view.Draw(); });
    Pane("tagbus", width * 0.3F, width * 0.7F,
         [&] { inspector.DrawContents(); });
    ImGui::Render();
    SDL_RenderClear(renderer);
    ImGui_ImplSDLRenderer_RenderDrawData(ImGui::GetDrawData());
    SDL_RenderPresent(renderer);
    SDL_Delay(1);
  }
}

absl::Status PlayInWindow(arena::Arena& arena, tagbus::Tracer& tracer) {
  const absl::Cleanup quit = [] { SDL_Quit(); };
  SDL_Window* window = nullptr;
  SDL_Renderer* renderer = nullptr;
  SDL_SetHint(SDL_HINT_RENDER_VSYNC, "1");
  if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
      SDL_CreateWindowAndRenderer(1280, 640, SDL_WINDOW_RESIZABLE, &window,
                                  &renderer) != 0) {
    return absl::UnavailableError(std::string("cannot open a window: ") +
                                  SDL_GetError());
  }
  SDL_SetWindowTitle(window, "tagbus arena");
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetStyle().FrameRounding = 3;
  ImGui::GetStyle().Colors[ImGuiCol_WindowBg] = {0.07F, 0.075F, 0.09F, 1};
  ImGui::GetStyle().Colors[ImGuiCol_HeaderHovered] = {0.2F, 0.3F, 0.45F, 1};
  ImGui_ImplSDL2_InitForSDLRenderer(window);
  ImGui_ImplSDLRenderer_Init(renderer);

  Loop(arena, tracer, renderer);

  ImGui_ImplSDLRenderer_Shutdown();
  ImGui_ImplSDL2_Shutdown();
  ImGui::DestroyContext();
  SDL_DestroyRenderer(renderer);
  SDL_DestroyWindow(window);
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  return arena::Run({argv + 1, argv + argc}, &PlayInWindow);
}
