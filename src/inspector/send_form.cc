#include "src/inspector/send_form.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "src/inspector/widgets.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/reflect/type_catalog.h"
#include "tagbus/tags/channel_type.h"

namespace tagbus::internal {
namespace {

constexpr const char* kNoPayload = "(no payload)";

}  // namespace

void SendForm::NoteProblem(std::string_view where, std::string_view problem) {
  if (problem_.empty()) problem_ = Concat(where, ": ", problem);
}

// A typed channel offers only what it carries.
void SendForm::DrawTypeChoice(Tag tag) {
  const std::optional<ChannelType> carried = ChannelType::Find(tag);
  std::vector<std::string_view> names;
  if (!carried.has_value() || carried->IsVoid()) names.emplace_back(kNoPayload);
  for (const TypeDescription* type : PublishedTypes()) {
    if (carried.has_value() && !carried->Accepts(type->type)) continue;
    const std::string_view name = type->type.Name();
    const bool is_own = carried.has_value() && name == carried->Name();
    names.insert(is_own ? names.begin() : names.end(), name);
  }
  if (carried.has_value() && names.empty()) {
    NoteProblem("Type", Concat("this channel carries ", carried->Name(),
                               ", which is not published"));
  }
  std::string chosen = type_name_;
  if (std::ranges::find(names, chosen) == names.end())
    chosen = names.empty() ? "" : names.front();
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

  DrawTypeChoice(tag);
  MessageView message;
  std::optional<Value> value;
  if (const TypeDescription* type = FindPublishedType(type_name_)) {
    message = MessageView(type->type, value.emplace(*type).Data());
    const std::string problem = EditValue(*type, value->Data(), typed_);
    if (problem_.empty()) problem_ = problem;
  }

  ImGui::BeginDisabled(!problem_.empty());
  const bool send = ImGui::Button("Broadcast");
  ImGui::EndDisabled();
  ImGui::SameLine();
  Text(problem_, kAlert);
  if (send) bus.BroadcastMessage(tag, message.WithEditing(true), options);
}

}  // namespace tagbus::internal
