#include "src/inspector/widgets.h"

#include <algorithm>
#include <cfloat>
#include <cstddef>
#include <string>
#include <string_view>

#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/trace/text.h"

namespace tagbus::internal {

void Text(std::string_view text) {
  ImGui::TextUnformatted(DisplayText(text).c_str());
}

void Text(std::string_view text, const ImVec4& colour) {
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  Text(text);
  ImGui::PopStyleColor();
}

void DimText(std::string_view text) {
  Text(text, ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
}

void WrappedText(std::string_view text) {
  ImGui::PushTextWrapPos();
  Text(text);
  ImGui::PopTextWrapPos();
}

bool SelectableRow(std::size_t id, bool selected) {
  ImGui::PushID(static_cast<int>(id));
  const bool clicked =
      ImGui::Selectable("##row", selected, ImGuiSelectableFlags_SpanAllColumns);
  ImGui::PopID();
  ImGui::SameLine(0, 0);
  return clicked;
}

bool TextInput(const char* id, const char* hint, std::string& text) {
  const auto resize = [](ImGuiInputTextCallbackData* data) {
    auto& edited = *static_cast<std::string*>(data->UserData);
    edited.resize(static_cast<std::size_t>(data->BufTextLen));
    data->Buf = edited.data();
    return 0;
  };
  return ImGui::InputTextWithHint(id, hint, text.data(), text.capacity() + 1,
                                  ImGuiInputTextFlags_CallbackResize, resize,
                                  &text);
}

void Label(std::string_view text) {
  ImGui::AlignTextToFramePadding();
  Text(text);
  ImGui::SameLine(std::max(ImGui::GetFontSize() * 8,
                           ImGui::GetItemRectSize().x + ImGui::GetFontSize()));
  ImGui::SetNextItemWidth(-FLT_MIN);
}

std::string ShortLocation(SourceLocation where) {
  const std::string_view file = where.File();
  return Concat(file.substr(file.find_last_of("/\\") + 1), ":", where.Line());
}

bool ContainsIgnoringCase(std::string_view text, std::string_view part) {
  return part.empty() ||
         !std::ranges::search(text, part, {}, ToLower, ToLower).empty();
}

}  // namespace tagbus::internal
