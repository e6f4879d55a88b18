#include "tagbus/inspector/inspector.h"

#include <cstddef>
#include <memory>
#include <vector>

#include "imgui.h"
#include "src/inspector/message_log.h"
#include "src/inspector/send_form.h"
#include "src/inspector/tag_tree.h"
#include "src/inspector/widgets.h"
#include "tagbus/trace/text.h"

namespace tagbus {
namespace {

template <class Draw>
void Tab(const char* title, Draw draw) {
  if (!ImGui::BeginTabItem(title)) return;
  if (ImGui::BeginChild(title)) draw();
  ImGui::EndChild();
  ImGui::EndTabItem();
}

void DrawListeners(const MessageBus& bus, Tag tag) {
  if (!tag.IsValid())
    return internal::DimText("Select a tag to see who hears it.");
  std::vector<ListenerInfo> listeners = bus.Listeners(tag);
  std::erase_if(listeners, [](const ListenerInfo& listener) {
    return !listener.handle.IsValid();
  });
  if (listeners.empty())
    internal::DimText("Nobody hears this tag without a target.");
  internal::ForVisibleRows(listeners.size(), [&](std::size_t row) {
    internal::Text(ToString(listeners[row]));
  });
}

}  // namespace

struct Inspector::Panes {
  explicit Panes(Tracer& traced) : tracer(traced), log(traced) {}

  void DrawTabs() {
    if (!ImGui::BeginTabBar("details")) return;
    Tab("Message", [this] { log.DrawDetails(); });
    if (MessageBus* bus = tracer.Bus()) {
      Tab("Listeners", [&] { DrawListeners(*bus, selected); });
      Tab("Send", [&] { form.Draw(*bus); });
    }
    ImGui::EndTabBar();
  }

  Tracer& tracer;
  internal::TagTree tree;
  internal::MessageLog log;
  internal::SendForm form;
  Tag selected;  // Narrows the log.
};

Inspector::Inspector(Tracer& tracer)
    : panes_(std::make_unique<Panes>(tracer)) {}

Inspector::~Inspector() = default;

void Inspector::Draw(bool* open) {
  const float em = ImGui::GetFontSize();
  ImGui::SetNextWindowSize({68 * em, 46 * em}, ImGuiCond_FirstUseEver);
  if (ImGui::Begin("tagbus", open)) DrawContents();
  ImGui::End();
}

void Inspector::DrawContents() {
  constexpr float kTreeShare = 0.3F;
  constexpr float kLogShare = 0.52F;
  Panes& panes = *panes_;
  const ImVec2 room = ImGui::GetContentRegionAvail();
  if (ImGui::BeginChild("tree", {room.x * kTreeShare, 0})) {
    if (const Tag clicked = panes.tree.Draw(panes.tracer, panes.selected);
        clicked.IsValid()) {
      panes.selected = clicked == panes.selected ? Tag() : clicked;
      panes.form.SetTag(clicked);
    }
  }
  ImGui::EndChild();
  ImGui::SameLine();
  if (ImGui::BeginChild("messages")) {
    panes.log.Draw(panes.selected, room.y * kLogShare);
    panes.DrawTabs();
  }
  ImGui::EndChild();
}

}  // namespace tagbus
