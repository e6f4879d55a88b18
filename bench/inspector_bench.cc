// The inspector's frame time with 24,000 tags and a full ring.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "bench/report.h"
#include "bench/tag_list.h"
#include "bench/world.h"
#include "imgui.h"
#include "tagbus/inspector/inspector.h"
#include "tagbus/tag_files/tag_files.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus::bench {
namespace {

// Milliseconds for each of 600 frames, in which 100 messages arrive.
std::vector<double> DrawFrames() {
  if (!AddTags(ParseTags(GenerateTagFile(24'000), TagFormat::kIni, "generated")
                   .value())
           .ok())
    std::abort();
  const std::vector<Tag> tags = TagRegistry::Global().All();
  MessageBus bus;
  Tracer tracer(bus);
  Inspector inspector(tracer);
  Enemy<0> enemy;
  for (const Tag tag : tags) {
    bus.RegisterListener<&Enemy<0>::OnDamage>(tag, &enemy);
    bus.BroadcastMessage(tag, kHit);
  }
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().DisplaySize = {1920, 1080};
  ImGui::GetIO().Fonts->Build();

  std::vector<double> frames(600);
  for (double& frame : frames) {
    for (int i = 0; i < 100; ++i) bus.BroadcastMessage(tags[0], kHit);
    const auto start = std::chrono::steady_clock::now();
    ImGui::NewFrame();
    inspector.Draw();
    ImGui::Render();
    frame = std::chrono::duration<double, std::milli>(
                std::chrono::steady_clock::now() - start)
                .count();
  }
  return frames;
}

double PrintFrames() {
  std::vector<double> frames = DrawFrames();
  const double first = frames[0];
  std::sort(frames.begin() + 1, frames.end());
  std::printf(
      "\n### Inspector: 24,000 tags and listeners, and a full ring\n\n"
      "| First frame, ms | Median, ms | Slowest after the first, ms "
      "|\n|--:|--:|--:|\n"
      "| %.1f | %.2f | %.1f |\n",
      first, frames[frames.size() / 2], frames.back());
  return std::fflush(stdout);
}

const Suite kSuite([] {
  AddTable(9, [] {
    std::fflush(stdout);
    if (IsFullRun()) MeasureInNewProcess(&PrintFrames);
  });
});

}  // namespace
}  // namespace tagbus::bench
