#include "tagbus/trace/text.h"

#include <array>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "tagbus/core/diagnostics.h"
#include "utf8/unchecked.h"

namespace tagbus {

using internal::Concat;

std::string DisplayText(std::string_view text) {
  std::string valid;
  utf8::unchecked::replace_invalid(text.begin(), text.end(),
                                   std::back_inserter(valid));
  return internal::Printable(valid);
}

std::string_view ToString(Origin origin) {
  constexpr std::array<std::string_view, 8> kNames = {
      "broadcast", "queued",    "retained", "replayed",
      "delayed",   "requested", "replied",  "timed out"};
  return kNames[static_cast<std::size_t>(origin)];
}

std::string_view ToString(Turn turn) {
  constexpr std::array<std::string_view, 11> kNames = {
      "ran",
      "ran and stopped the broadcast",
      "threw",
      "skipped: it takes another type",
      "skipped: its owner is dead",
      "skipped: its target is dead",
      "skipped: it was unregistered before its turn",
      "skipped: an earlier listener stopped the broadcast",
      "skipped: a newer retained message was delivered",
      "skipped: it is paused",
      "skipped: it edits, and the message is not editable"};
  return kNames[static_cast<std::size_t>(turn)];
}

std::string ToString(const Target& target) {
  if (target.IsNone()) return "none";
  if (const auto id = target.Id()) return std::to_string(*id);
  // Enough to tell one object's messages from another's within a run.
  constexpr std::size_t kShownBits = 0xffffff;
  return absl::StrCat(
      "object ",
      absl::Hex(absl::Hash<Target>()(target) & kShownBits, absl::kZeroPad6));
}

std::string ToString(const TraceRecord& record) {
  std::string text =
      Concat("#", record.sequence, " ", record.tag.Name(), " ", record.type,
             record.payload.empty() ? "" : " ", record.payload, ", ",
             ToString(record.origin), " from ", record.sender);
  if (!record.target.IsNone())
    text += Concat(", target ", ToString(record.target));
  if (record.cause != 0) text += Concat(", caused by #", record.cause);
  if (!record.heard)
    text += record.result.refused ? "; refused" : "; nobody heard it";
  for (const TraceTurn& turn : record.turns) {
    text += Concat("; ", turn.registered_at, " ", ToString(turn.turn));
    if (DidRun(turn.turn)) text += Concat(" in ", turn.duration.count(), " ns");
  }
  if (record.turns_omitted > 0)
    text += Concat("; and ", record.turns_omitted, " more");
  return DisplayText(text);
}

std::string ToString(const ListenerInfo& listener) {
  std::string text = Concat(
      listener.registered_at, " listens to ", listener.tag.Name(),
      listener.match == Match::kPartial ? " and below" : "", " for ",
      listener.payload.IsVoid() ? "any message" : listener.payload.Name());
  if (listener.priority != 0) text += Concat(", priority ", listener.priority);
  if (listener.once) text += ", once";
  if (!listener.target.IsNone())
    text += Concat(", target ", ToString(listener.target));
  return DisplayText(text);
}

}  // namespace tagbus
