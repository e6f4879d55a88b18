#include "tagbus/trace/explain.h"

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tagbus/core/diagnostics.h"
#include "tagbus/trace/text.h"

namespace tagbus {

std::vector<Explanation> Explain(const MessageBus& bus, Tag tag, TypeId type,
                                 const Target& target) {
  std::vector<Explanation> explanations;
  for (const ListenerInfo& listener : bus.Listeners(tag, target)) {
    const bool takes = listener.payload.IsVoid() || type.IsA(listener.payload);
    const Verdict if_alive = takes ? Verdict::kHears : Verdict::kWrongType;
    explanations.push_back(
        {listener, listener.handle.IsValid() ? if_alive : Verdict::kDead});
  }
  for (const ListenerInfo& listener : bus.Listeners()) {
    if (!tag.Matches(listener.tag)) {
      if (listener.tag.Matches(tag))
        explanations.push_back({listener, Verdict::kListensBelow});
    } else if (listener.tag != tag && listener.match == Match::kExact) {
      explanations.push_back({listener, Verdict::kExactAbove});
    } else if (!listener.target.IsNone() && listener.target != target) {
      explanations.push_back({listener, Verdict::kOtherTarget});
    }
  }
  return explanations;
}

std::string ToString(std::span<const Explanation> explanations) {
  constexpr std::array<std::string_view, 6> kVerdicts = {
      "hears it",
      "takes another type",
      "its owner or target is dead",
      "hears only messages about its target",
      "is on a parent tag without Match::kPartial",
      "is on a child tag, and messages travel only up"};
  if (explanations.empty())
    return "nobody listens on, above or below that tag\n";
  std::string text;
  for (const auto& [listener, verdict] : explanations) {
    text +=
        internal::Concat(ToString(listener), ": ",
                         kVerdicts[static_cast<std::size_t>(verdict)], "\n");
  }
  return text;
}

std::string ListenersLeft(const MessageBus& bus) {
  std::string text;
  for (const ListenerInfo& listener : bus.Listeners()) {
    if (listener.handle.IsValid()) text += ToString(listener) + "\n";
  }
  return text;
}

}  // namespace tagbus
