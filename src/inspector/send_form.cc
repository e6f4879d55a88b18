#include "src/inspector/send_form.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "src/inspector/widgets.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/reflect/type_catalog.h"
#include "tagbus/trace/text.h"

namespace tagbus::internal {
namespace {

using Kind = TypeDescription::Kind;

void Label(std::string_view text) {
  ImGui::AlignTextToFramePadding();
  Text(text);
  ImGui::SameLine(std::max(ImGui::GetFontSize() * 8,
                           ImGui::GetItemRectSize().x + ImGui::GetFontSize()));
  ImGui::SetNextItemWidth(-FLT_MIN);
}

// Returns whether `text` is a value of the type.
bool Parse(const std::string& text, const TypeDescription& type, void* value) {
  if (type.kind == Kind::kString) {
    *static_cast<std::string*>(value) = text;
    return true;
  }
  if (type.kind == Kind::kOpaque)
    return (*static_cast<Tag*>(value) = Tag::Find(text)).IsValid();
  if (type.kind == Kind::kFloat) {
    double number = 0;
    if (!absl::SimpleAtod(text, &number)) return false;
    if (type.type == TypeId::Of<float>() && std::abs(number) > FLT_MAX)
      return false;
    type.set_float(value, number);
    return true;
  }
  std::int64_t integer = 0;
  if (!absl::SimpleAtoi(text, &integer) || !type.CanHold(integer)) return false;
  type.set_integer(value, integer);
  return true;
}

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

constexpr const char* kNoPayload = "(no payload)";

}  // namespace

void SendForm::NoteProblem(std::string_view where, std::string_view problem) {
  if (problem_.empty()) problem_ = Concat(where, ": ", problem);
}

void SendForm::EditEnum(const TypeDescription& type, void* value,
                        std::string& chosen) {
  std::vector<std::string_view> names;
  for (const Enumerator& enumerator : type.enumerators)
    names.push_back(enumerator.name);
  if (const Enumerator* initial = type.FindEnumerator(type.get_integer(value));
      initial && chosen.empty()) {
    chosen = initial->name;
  }
  Choose("##value", names, chosen);
  if (const Enumerator* enumerator = type.FindEnumerator(chosen))
    type.set_integer(value, enumerator->value);
}

void SendForm::EditVector(const TypeDescription& type, void* vector,
                          const std::string& path) {
  if (type.resize == nullptr) return DimText("cannot be edited");
  std::string& typed = typed_[path];
  std::size_t size = 0;
  if (!absl::SimpleAtoi(typed, &size)) size = type.size(vector);
  if (ImGui::Button("Add")) typed = std::to_string(++size);
  ImGui::SameLine();
  if (ImGui::Button("Remove") && size > 0) typed = std::to_string(--size);
  type.resize(vector, size);
  for (std::size_t i = 0; i < size; ++i) {
    Edit(type.element(), type.at(vector, i), Concat(path, "[", i, "]"));
  }
}

void SendForm::Edit(const TypeDescription& type, void* value,
                    const std::string& path) {
  if (type.kind == Kind::kStruct) {
    for (const FieldDescription& field : type.fields) {
      Edit(field.type(), field.locate(value),
           Concat(path, path.empty() ? "" : ".", field.name));
    }
    return;
  }
  ImGui::PushID(path.c_str());
  Label(path.empty() ? "value" : path);
  std::string& typed = typed_[path];
  if (type.kind == Kind::kBool) {
    bool& flag = *static_cast<bool*>(value);
    if (!typed.empty()) flag = typed == "true";
    if (ImGui::Checkbox("##value", &flag)) typed = flag ? "true" : "false";
  } else if (type.kind == Kind::kEnum) {
    EditEnum(type, value, typed);
  } else if (type.kind == Kind::kVector) {
    EditVector(type, value, path);
  } else if (type.kind == Kind::kOpaque && type.type != TypeId::Of<Tag>()) {
    DimText("cannot be edited");
  } else {
    // An empty input leaves the field's default.
    TextInput("##value", std::string(type.type.Name()).c_str(), typed);
    if (!typed.empty() && !Parse(typed, type, value)) {
      NoteProblem(path,
                  Concat(Quoted(typed), " is not a valid ", type.type.Name()));
    }
  }
  ImGui::PopID();
}

void SendForm::DrawTypeChoice() {
  std::vector<std::string_view> names = {kNoPayload};
  for (const TypeDescription* type : PublishedTypes())
    names.push_back(type->type.Name());
  std::string chosen =
      FindPublishedType(type_name_) != nullptr ? type_name_ : kNoPayload;
  Label("Type");
  Choose("##type", names, chosen);
  if (chosen != type_name_) typed_.clear();
  type_name_ = chosen;
}

void SendForm::Draw(MessageBus& bus) {
  problem_.clear();
  Label("Tag");
  TextInput("##tag", "Type a name, or click one in the tree", tag_);
  const Tag tag = Tag::Find(tag_);
  if (!tag.IsValid())
    NoteProblem("Tag", tag_.empty() ? "choose one" : "no tag has that name");

  Label("Target");
  TextInput("##target", "An entity id, or nothing", target_);
  SendOptions options;
  if (std::uint64_t id = 0; absl::SimpleAtoi(target_, &id)) {
    options.target = id;
  } else if (!target_.empty()) {
    NoteProblem("Target", "an id is a whole number, 0 or more");
  }

  DrawTypeChoice();
  MessageView message;
  std::optional<Value> value;
  if (const TypeDescription* type = FindPublishedType(type_name_)) {
    message = MessageView(type->type, value.emplace(*type).Data());
    Edit(*type, value->Data(), "");
  }

  ImGui::BeginDisabled(!problem_.empty());
  const bool send = ImGui::Button("Broadcast");
  ImGui::EndDisabled();
  ImGui::SameLine();
  Text(problem_, kAlert);
  if (send) bus.BroadcastMessage(tag, message, options);
}

}  // namespace tagbus::internal
