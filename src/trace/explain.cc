#include "tagbus/trace/explain.h"

#include <array>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tagbus/core/diagnostics.h"
#include "tagbus/trace/text.h"

namespace tagbus {
namespace {

using internal::Concat;
using History = Explanations::History;

// For a listener that the tag and target reach.
Verdict Judge(const ListenerInfo& listener, TypeId type) {
  if (!listener.handle.IsValid()) return Verdict::kDead;
  if (!listener.payload.IsVoid() && !type.IsA(listener.payload))
    return Verdict::kWrongType;
  if (listener.paused) return Verdict::kPaused;
  if (listener.responder) return Verdict::kResponder;
  return listener.edits ? Verdict::kEdits : Verdict::kHears;
}

bool Admits(const Target& listened_for, const Target& target) {
  return listened_for.IsNone() || listened_for == target;
}

// Listeners that come and go at one place share a line.
std::string RemovalLines(std::span<const RemovedListener> removed) {
  std::vector<std::string> lines;
  std::map<std::string, std::size_t> counts;
  for (const RemovedListener& one : removed) {
    std::string line = ToString(one);
    if (++counts[line] == 1) lines.push_back(std::move(line));
  }
  std::string text;
  for (const std::string& line : lines) {
    const std::size_t count = counts[line];
    text += Concat(line, count > 1 ? Concat(" (", count, " times)") : "", "\n");
  }
  return text;
}

std::string WaitingLine(std::size_t count, std::string_view until) {
  if (count == 0) return {};
  return Concat(
      count,
      count == 1 ? " message on that tag is" : " messages on that tag are",
      " still ", until, "\n");
}

}  // namespace

Explanations Explain(const MessageBus& bus, Tag tag, TypeId type,
                     const Target& target) {
  Explanations explanations;
  for (const ListenerInfo& listener : bus.Listeners(tag, target))
    explanations.push_back({listener, Judge(listener, type)});
  for (const ListenerInfo& listener : bus.Listeners()) {
    const bool below = !tag.Matches(listener.tag);
    if (below && !listener.tag.Matches(tag)) continue;
    if (listener.responder && listener.tag != tag) {
      explanations.push_back({listener, Verdict::kResponder});
    } else if (below) {
      explanations.push_back({listener, Verdict::kListensBelow});
    } else if (listener.tag != tag && listener.match == Match::kExact) {
      explanations.push_back({listener, Verdict::kExactAbove});
    } else if (!Admits(listener.target, target)) {
      explanations.push_back({listener, Verdict::kOtherTarget});
    } else if (listener.responder) {
      explanations.push_back({listener, Judge(listener, type)});
    }
  }
  explanations.pending = bus.PendingCount(tag);
  explanations.delayed = bus.DelayedCount(tag);
  return explanations;
}

Explanations Explain(const Tracer& tracer, Tag tag, TypeId type,
                     const Target& target) {
  Explanations explanations;
  if (const MessageBus* bus = tracer.Bus())
    explanations = Explain(*bus, tag, type, target);
  for (const RemovedListener& removed : tracer.Removals()) {
    const bool reached = removed.match == Match::kPartial
                             ? tag.Matches(removed.tag)
                             : tag == removed.tag;
    if (reached && Admits(removed.target, target))
      explanations.removed.push_back(removed);
  }
  if (!tracer.IsEnabled()) {
    explanations.history = History::kTracerOff;
  } else {
    explanations.history =
        tracer.RemovalsOmitted() > 0 ? History::kNewestOnly : History::kWhole;
  }
  return explanations;
}

std::string ToString(std::span<const Explanation> explanations) {
  constexpr std::array<std::string_view, 9> kVerdicts = {
      "hears it",
      "takes another type",
      "its owner or target is dead",
      "hears only messages about its target",
      "is on a parent tag without Match::kPartial",
      "is on a child tag, and messages travel only up",
      "is paused",
      "hears only requests, on its own tag",
      "edits it if it is queued, a temporary or Editable, and is skipped "
      "otherwise"};
  if (explanations.empty())
    return "nobody listens on, above or below that tag\n";
  std::string text;
  for (const auto& [listener, verdict] : explanations) {
    text += Concat(ToString(listener), ": ",
                   kVerdicts[static_cast<std::size_t>(verdict)], "\n");
  }
  return text;
}

std::string ToString(const Explanations& explanations) {
  constexpr std::array<std::string_view, 4> kHistories = {
      "a Tracer would know whether a listener was removed, and where: give "
      "Explain one\n",
      "the Tracer is off, so it may have missed a removal\n",
      "the Tracer has dropped older removals: raise TraceOptions::removals\n",
      ""};
  return Concat(ToString(std::span<const Explanation>(explanations)),
                RemovalLines(explanations.removed),
                WaitingLine(explanations.pending, "queued, until a Flush"),
                WaitingLine(explanations.delayed,
                            "delayed, until AdvanceTime and then a Flush"),
                kHistories[static_cast<std::size_t>(explanations.history)]);
}

std::string ListenersLeft(const MessageBus& bus) {
  std::string text;
  for (const ListenerInfo& listener : bus.Listeners()) {
    if (listener.handle.IsValid()) text += ToString(listener) + "\n";
  }
  return text;
}

}  // namespace tagbus
