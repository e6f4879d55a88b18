#include "tagbus/trace/text.h"

#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <ratio>
#include <string>
#include <string_view>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "tagbus/core/diagnostics.h"
#include "utf8/unchecked.h"

namespace tagbus {
namespace {

using internal::Concat;

std::string AfterSpace(std::string_view text) {
  return text.empty() ? std::string() : Concat(" ", text);
}

std::string Subject(Tag tag, Match match, std::string_view type) {
  return Concat(tag.Name(), match == Match::kPartial ? " and below" : "",
                " for ", type.empty() ? "any message" : type);
}

std::string_view WhyUnheard(const TraceRecord& record) {
  if (record.result.refused) return "refused";
  return record.origin == Origin::kRequest ? "no responder took it"
                                           : "nobody heard it";
}

}  // namespace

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
  std::string text = Concat("#", record.sequence, " ", record.tag.Name(), " ",
                            record.type, AfterSpace(record.payload), ", ",
                            ToString(record.origin), " from ", record.sender);
  if (record.origin == Origin::kReply && record.type == TypeId().Name())
    text += " with a failure";
  if (record.origin == Origin::kDelayed || record.origin == Origin::kTimeout) {
    const std::chrono::duration<double, std::milli> time = record.game_time;
    text += Concat(", at game time ", std::llround(time.count()), " ms");
  }
  if (!record.target.IsNone())
    text += Concat(", target ", ToString(record.target));
  if (record.cause != 0) text += Concat(", caused by #", record.cause);
  if (!record.heard) text += Concat("; ", WhyUnheard(record));
  auto edit = record.edits.begin();
  for (std::size_t i = 0; i < record.turns.size(); ++i) {
    const TraceTurn& turn = record.turns[i];
    text += Concat("; ", turn.registered_at, " ", ToString(turn.turn));
    if (DidRun(turn.turn)) text += Concat(" in ", turn.duration.count(), " ns");
    if (edit == record.edits.end() || edit->turn != i) continue;
    text += edit->payload.empty() ? " and may have edited it"
                                  : Concat(" and left ", edit->payload);
    ++edit;
  }
  if (record.turns_omitted > 0)
    text += Concat("; and ", record.turns_omitted, " more");
  if (!record.answer_type.empty())
    text +=
        Concat("; answered ", record.answer_type, AfterSpace(record.answer));
  return DisplayText(text);
}

std::string ToString(const ListenerInfo& listener) {
  std::string text =
      Concat(listener.registered_at,
             listener.responder ? " responds on " : " listens to ",
             Subject(listener.tag, listener.match,
                     listener.payload.IsVoid() ? "" : listener.payload.Name()),
             listener.edits ? "&" : "");
  if (listener.priority != 0) text += Concat(", priority ", listener.priority);
  if (listener.once) text += ", once";
  if (listener.paused) text += ", paused";
  if (!listener.target.IsNone())
    text += Concat(", target ", ToString(listener.target));
  return DisplayText(text);
}

std::string ToString(const RemovedListener& removed) {
  constexpr std::array<std::string_view, 7> kCauses = {
      "was unregistered",
      "was removed because its owner died",
      "was removed because its target died",
      "was removed because it was `once` and had its turn",
      "was removed by Forget",
      "was removed when its scope closed",
      "was removed by Clear"};
  std::string text =
      Concat(removed.registered_at,
             removed.responder ? " responded on " : " listened to ",
             Subject(removed.tag, removed.match, removed.type));
  if (!removed.target.IsNone())
    text += Concat(", target ", ToString(removed.target));
  const auto& [cause, where] = removed.removal;
  text += Concat(": ", kCauses[static_cast<std::size_t>(cause)]);
  if (*where.File() != '\0') {
    text += Concat(" at ", where);
  } else if (cause == Removal::Cause::kUnregistered) {
    text += " with no location, as by a ScopedListener";
  }
  return DisplayText(text);
}

}  // namespace tagbus
