// Widgets that take text as text. ImGui's own read % as a format and ## as an
// id.

#ifndef TAGBUS_SRC_INSPECTOR_WIDGETS_H_
#define TAGBUS_SRC_INSPECTOR_WIDGETS_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "imgui.h"
#include "tagbus/core/source_location.h"
#include "tagbus/trace/text.h"

namespace tagbus::internal {

inline const ImVec4 kAccent{0.45F, 0.75F, 1.0F, 1.0F};
inline const ImVec4 kAlert{1.0F, 0.72F, 0.35F, 1.0F};

void Text(std::string_view text);
void Text(std::string_view text, const ImVec4& colour);
void DimText(std::string_view text);
void WrappedText(std::string_view text);

// A row that can be clicked, as wide as its table. Draw its text next.
bool SelectableRow(std::size_t id, bool selected);

// Returns whether the text changed.
bool TextInput(const char* id, const char* hint, std::string& text);

// What stands before an input that takes the rest of the line.
void Label(std::string_view text);

// A combo box whose items are text, not labels.
template <class Names>
void Choose(const char* id, const Names& names, std::string& chosen) {
  const ImVec2 start = ImGui::GetCursorScreenPos();
  ImDrawList* canvas = ImGui::GetWindowDrawList();
  if (ImGui::BeginCombo(id, nullptr)) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (SelectableRow(i, chosen == names[i])) chosen = names[i];
      Text(names[i]);
    }
    ImGui::EndCombo();
  }
  const ImVec2 padding = ImGui::GetStyle().FramePadding;
  canvas->AddText({start.x + padding.x, start.y + padding.y},
                  ImGui::GetColorU32(ImGuiCol_Text),
                  DisplayText(chosen).c_str());
}

// The file's name without its folders, and the line.
std::string ShortLocation(SourceLocation where);

bool ContainsIgnoringCase(std::string_view text, std::string_view part);

// Calls `draw(index)` for those of `count` rows of one height that are in view.
template <class Draw>
void ForVisibleRows(std::size_t count, Draw draw) {
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(count));
  while (clipper.Step()) {
    for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
      draw(static_cast<std::size_t>(row));
    }
  }
}

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_INSPECTOR_WIDGETS_H_
