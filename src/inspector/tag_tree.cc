#include "src/inspector/tag_tree.h"

#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "src/inspector/widgets.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus::internal {
namespace {

constexpr double kSampleSeconds = 1;
constexpr std::size_t kFewTags = 100;  // So few start unfolded.

}  // namespace

// Another thread may add tags meanwhile; they wait for the next listing.
void TagTree::ListFrom(Tag parent) {
  for (const Tag tag : TagRegistry::Global().PeekChildren(parent)) {
    if (TagAccess::Index(tag) >= nodes_.size()) continue;
    NodeOf(parent).has_children = true;
    order_.push_back(tag);
    ListFrom(tag);
  }
}

void TagTree::Refresh(const Tracer& tracer) {
  const double now = ImGui::GetTime();
  const bool first = sampled_at_ < 0;
  if (first || now - sampled_at_ >= kSampleSeconds) {
    const std::size_t count = TagRegistry::Global().Size();
    if (nodes_.size() != count + 1) {
      nodes_.resize(count + 1, {.open = count <= kFewTags});
      order_.clear();
      ListFrom(Tag());
      rows_are_stale_ = true;
    }
    Sample(tracer, first ? 0 : now - sampled_at_);
    sampled_at_ = now;
  }
  if (std::exchange(rows_are_stale_, false)) ChooseRows();
}

void TagTree::Sample(const Tracer& tracer, double seconds) {
  std::vector<std::uint64_t> sent_before;
  for (Node& node : nodes_) {
    sent_before.push_back(std::exchange(node.sent, 0));
    node.listeners = 0;
  }
  const auto listed = [this](Tag tag) {
    return TagAccess::Index(tag) < nodes_.size();
  };
  for (const TagTraffic& traffic : tracer.Traffic()) {
    if (listed(traffic.tag)) NodeOf(traffic.tag).sent = traffic.sent;
  }
  if (const MessageBus* bus = tracer.Bus()) {
    for (const auto& [tag, count] : bus->ListenerCounts()) {
      if (listed(tag)) NodeOf(tag).listeners += count;
    }
  }
  for (const Tag tag : std::views::reverse(order_)) {
    Node& node = NodeOf(tag);
    NodeOf(tag.Parent()).listeners += node.listeners;
    NodeOf(tag.Parent()).sent += node.sent;
    const std::uint64_t before = sent_before[TagAccess::Index(tag)];
    // Clearing the tracer takes its counts back to 0.
    const auto recent = static_cast<double>(
        node.sent >= before ? node.sent - before : node.sent);
    node.rate = seconds > 0 ? static_cast<float>(recent / seconds) : 0;
  }
}

// A filter shows its matches and their parents, folded or not.
void TagTree::ChooseRows() {
  const bool filtered = !filter_.empty();
  for (const Tag tag : order_)
    NodeOf(tag).matches = ContainsIgnoringCase(tag.Name(), filter_);
  for (const Tag tag : std::views::reverse(order_))
    NodeOf(tag.Parent()).matches |= NodeOf(tag).matches;
  rows_.clear();
  Tag folded;
  for (const Tag tag : order_) {
    if (!NodeOf(tag).matches || tag.Matches(folded)) continue;
    rows_.push_back(tag);
    if (!filtered && !NodeOf(tag).open) folded = tag;
  }
}

bool TagTree::DrawRow(Tag tag, bool selected) {
  Node& node = NodeOf(tag);
  ImGui::TableNextRow();
  ImGui::TableNextColumn();
  ImGui::SetCursorPosX(
      ImGui::GetCursorPosX() +
      (static_cast<float>(tag.Depth() - 1) * ImGui::GetFontSize()));
  ImGui::PushID(static_cast<int>(TagAccess::Index(tag)));
  ImGui::SetNextItemOpen(node.open || !filter_.empty());
  ImGui::TreeNodeEx("##node",
                    ImGuiTreeNodeFlags_NoTreePushOnOpen |
                        ImGuiTreeNodeFlags_OpenOnArrow |
                        ImGuiTreeNodeFlags_SpanFullWidth |
                        (node.has_children ? 0 : ImGuiTreeNodeFlags_Leaf) |
                        (selected ? ImGuiTreeNodeFlags_Selected : 0));
  const bool toggled = ImGui::IsItemToggledOpen();
  const bool clicked = ImGui::IsItemClicked() && !toggled;
  if (toggled) {
    node.open = !node.open;
    rows_are_stale_ = true;
  }
  if (ImGui::IsItemHovered()) {
    ImGui::BeginTooltip();
    Text(tag.Name(), kAccent);
    if (const auto comment = TagRegistry::Global().Comment(tag);
        !comment.empty())
      Text(comment);
    ImGui::EndTooltip();
  }
  ImGui::PopID();
  ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
  const std::string_view name = tag.Name();
  const std::string_view last = name.substr(name.rfind('.') + 1);
  node.listeners > 0 || node.sent > 0 ? Text(last) : DimText(last);

  ImGui::TableNextColumn();
  if (node.listeners > 0) Text(std::to_string(node.listeners));
  ImGui::TableNextColumn();
  if (node.rate > 0)
    ImGui::TextColored(kAccent, "%.0f", static_cast<double>(node.rate));
  return clicked;
}

Tag TagTree::Draw(const Tracer& tracer, Tag selected) {
  ImGui::SetNextItemWidth(-FLT_MIN);
  rows_are_stale_ |= TextInput("##find tags", "Find tags", filter_);
  Refresh(tracer);

  Tag clicked;
  if (!ImGui::BeginTable("tags", 3,
                         ImGuiTableFlags_ScrollY | ImGuiTableFlags_RowBg))
    return clicked;
  ImGui::TableSetupScrollFreeze(0, 1);
  ImGui::TableSetupColumn("Tag", ImGuiTableColumnFlags_WidthStretch);
  ImGui::TableSetupColumn("Listeners", ImGuiTableColumnFlags_WidthFixed);
  ImGui::TableSetupColumn("Msg/s", ImGuiTableColumnFlags_WidthFixed);
  ImGui::TableHeadersRow();
  ForVisibleRows(rows_.size(), [&](std::size_t row) {
    if (DrawRow(rows_[row], rows_[row] == selected)) clicked = rows_[row];
  });
  ImGui::EndTable();
  return clicked;
}

}  // namespace tagbus::internal
