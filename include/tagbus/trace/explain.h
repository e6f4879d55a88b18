// Asks a bus who would hear a message, and why the others would not. It needs
// no Tracer, and sends nothing.
//
//   std::cout << tagbus::ToString(tagbus::Explain<Damage>(bus, kFire));

#ifndef TAGBUS_TRACE_EXPLAIN_H_
#define TAGBUS_TRACE_EXPLAIN_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tagbus/bus/message_bus.h"
#include "tagbus/bus/observer.h"
#include "tagbus/core/type_id.h"

namespace tagbus {

enum class Verdict : std::uint8_t {
  kHears,
  kWrongType,
  kDead,  // Its owner or its target is.
  kOtherTarget,
  kExactAbove,    // It is on a parent tag, without Match::kPartial.
  kListensBelow,  // It is on a child tag.
};

struct Explanation {
  ListenerInfo listener;
  Verdict verdict;
};

// Every listener on, above or below `tag`: first those whose turn would come,
// in that order. `type` is void for a message without a payload.
std::vector<Explanation> Explain(const MessageBus& bus, Tag tag, TypeId type,
                                 const Target& target = {});

template <class T>
std::vector<Explanation> Explain(const MessageBus& bus, Tag tag,
                                 const Target& target = {}) {
  return Explain(bus, tag, TypeId::Of<T>(), target);
}

// A line for each.
std::string ToString(std::span<const Explanation> explanations);

// A line for each listener that is still registered: at shutdown, the leaks.
std::string ListenersLeft(const MessageBus& bus);

}  // namespace tagbus

#endif  // TAGBUS_TRACE_EXPLAIN_H_
