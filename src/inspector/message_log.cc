#include "src/inspector/message_log.h"

#include <algorithm>
#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "src/inspector/widgets.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/trace/text.h"

namespace tagbus::internal {
namespace {

constexpr std::size_t kLongestChain = 64;

void DrawProperty(const char* name, std::string_view value) {
  DimText(name);
  ImGui::SameLine(ImGui::GetFontSize() * 5);
  WrappedText(value);
}

void DrawTurns(const TraceRecord& record) {
  ImGui::Separator();
  if (record.turns.empty())
    Text(record.result.refused ? "Refused" : "Nobody listens", kAlert);
  ForVisibleRows(record.turns.size(), [&](std::size_t row) {
    const TraceTurn& turn = record.turns[row];
    Text(ShortLocation(turn.registered_at));
    ImGui::SameLine();
    if (DidRun(turn.turn)) {
      DimText(
          Concat(ToString(turn.turn), " in ", turn.duration.count(), " ns"));
    } else {
      Text(ToString(turn.turn), kAlert);
    }
  });
  if (record.turns_omitted > 0)
    DimText(Concat("and ", record.turns_omitted, " more"));
}

}  // namespace

const TraceRecord* MessageLog::Find(std::uint64_t sequence) const {
  const std::uint64_t index = Size() > 0 ? sequence - At(0).sequence : 0;
  return index < Size() ? &At(static_cast<std::size_t>(index)) : nullptr;
}

void MessageLog::DrawControls(Tag& subtree) {
  if (bool tracing = tracer_.IsEnabled(); ImGui::Checkbox("Trace", &tracing)) {
    tracer_.SetEnabled(tracing);
  }
  ImGui::SameLine();
  if (bool pause = paused_.has_value(); ImGui::Checkbox("Pause", &pause)) {
    paused_.reset();
    if (pause) {
      paused_.emplace();
      for (std::size_t i = 0; i < tracer_.Size(); ++i)
        paused_->push_back(tracer_.At(i));
    }
  }
  ImGui::SameLine();
  if (ImGui::Button("Clear")) {
    tracer_.Clear();
    if (paused_) paused_->clear();
  }
  ImGui::SameLine();
  if (subtree.IsValid()) {
    Text(Concat("Only ", subtree.Name()), kAccent);
    ImGui::SameLine();
    if (ImGui::Button("Show all")) subtree = Tag();
    ImGui::SameLine();
  }
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (TextInput("##filter log", "Filter by tag, type, sender or payload",
                filter_))
    examined_ = 0;
}

// Each message is examined once, until the filter changes.
void MessageLog::ChooseRows(Tag subtree) {
  if (std::exchange(subtree_, subtree) != subtree) examined_ = 0;
  if (examined_ == 0 || Size() == 0) rows_.clear();
  if (Size() == 0) return;
  const std::uint64_t oldest = At(0).sequence;
  rows_.erase(rows_.begin(), std::ranges::lower_bound(rows_, oldest));
  examined_ = std::max(examined_, oldest - 1);
  for (; const TraceRecord* record = Find(examined_ + 1); ++examined_) {
    const std::string_view texts[] = {record->tag.Name(), record->type,
                                      record->sender.File(), record->payload};
    const auto has_filter = [this](std::string_view text) {
      return ContainsIgnoringCase(text, filter_);
    };
    if ((!subtree.IsValid() || record->tag.Matches(subtree)) &&
        std::ranges::any_of(texts, has_filter)) {
      rows_.push_back(record->sequence);
    }
  }
}

void MessageLog::Select(const TraceRecord& record) {
  std::vector<TraceRecord> chain;
  for (const TraceRecord* link = &record;
       link != nullptr && chain.size() < kLongestChain;
       link = Find(link->cause)) {
    chain.push_back(*link);
  }
  chain_ = std::move(chain);
}

void MessageLog::DrawRow(const TraceRecord& record) {
  ImGui::TableNextRow();
  ImGui::TableNextColumn();
  if (SelectableRow(static_cast<std::size_t>(record.sequence),
                    !chain_.empty() && chain_[0].sequence == record.sequence)) {
    Select(record);
  }
  DimText(std::to_string(record.sequence));
  ImGui::TableNextColumn();
  Text(record.tag.Name(), record.heard ? kAccent : kAlert);
  ImGui::TableNextColumn();
  Text(ShortLocation(record.sender));
  ImGui::TableNextColumn();
  record.payload.empty() ? DimText(record.type) : Text(record.payload);
}

void MessageLog::Draw(Tag& subtree, float height) {
  DrawControls(subtree);
  ChooseRows(subtree);
  constexpr ImGuiTableFlags kFlags = ImGuiTableFlags_ScrollY |
                                     ImGuiTableFlags_RowBg |
                                     ImGuiTableFlags_Resizable;
  if (!ImGui::BeginTable("log", 4, kFlags, {0, height})) return;
  const float em = ImGui::GetFontSize();
  ImGui::TableSetupScrollFreeze(0, 1);
  ImGui::TableSetupColumn("No.", ImGuiTableColumnFlags_WidthFixed, 3 * em);
  ImGui::TableSetupColumn("Tag", ImGuiTableColumnFlags_WidthFixed, 12 * em);
  ImGui::TableSetupColumn("Sender", ImGuiTableColumnFlags_WidthFixed, 10 * em);
  ImGui::TableSetupColumn("Payload", ImGuiTableColumnFlags_WidthStretch);
  ImGui::TableHeadersRow();
  const bool at_end = ImGui::GetScrollY() >= ImGui::GetScrollMaxY() - em;
  ForVisibleRows(rows_.size(),
                 [this](std::size_t row) { DrawRow(*Find(rows_[row])); });
  if (at_end && !paused_) ImGui::SetScrollHereY(1);
  ImGui::EndTable();
}

void MessageLog::DrawDetails() {
  if (chain_.empty())
    return DimText("Select a message to see who sent it and who heard it.");
  const TraceRecord& record = chain_[0];
  Text(Concat("#", record.sequence, " ", record.tag.Name()), kAccent);
  DrawProperty("Sender",
               Concat(record.sender, " (", ToString(record.origin), ")"));
  DrawProperty("Payload", Concat(record.type, " ", record.payload));
  if (!record.target.IsNone()) DrawProperty("Target", ToString(record.target));
  DrawTurns(record);

  ImGui::Separator();
  std::size_t chosen = 0;
  for (std::size_t i = 1; i < chain_.size(); ++i) {
    if (SelectableRow(i, false)) chosen = i;
    DimText("caused by");
    ImGui::SameLine();
    Text(Concat("#", chain_[i].sequence, " ", chain_[i].tag.Name()), kAccent);
    ImGui::SameLine();
    Text(ShortLocation(chain_[i].sender));
  }
  if (chain_.back().cause != 0)
    DimText(Concat("caused by #", chain_.back().cause, ", and so on"));
  chain_.erase(chain_.begin(),
               chain_.begin() + static_cast<std::ptrdiff_t>(chosen));
}

}  // namespace tagbus::internal
