// Asks a bus who would hear a message, and why the others would not. It sends
// nothing. Given a Tracer instead, it also says who was removed, and where.
//
//   std::cout << tagbus::ToString(tagbus::Explain<Damage>(bus, kFire));

#ifndef TAGBUS_TRACE_EXPLAIN_H_
#define TAGBUS_TRACE_EXPLAIN_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tagbus/bus/message_bus.h"
#include "tagbus/bus/observer.h"
#include "tagbus/core/type_id.h"
#include "tagbus/trace/tracer.h"

namespace tagbus {

enum class Verdict : std::uint8_t {
  kHears,
  kWrongType,
  kDead,  // Its owner or its target is.
  kOtherTarget,
  kExactAbove,    // It is on a parent tag, without Match::kPartial.
  kListensBelow,  // It is on a child tag.
  kPaused,
  kResponder,  // It hears only requests, on its own tag.
  kEdits,      // It hears the message if that may be edited.
};

struct Explanation {
  ListenerInfo listener;
  Verdict verdict;
};

// Every listener on, above or below a tag: first those whose turn would come,
// in that order. The members hold the other reasons for silence.
struct Explanations : std::vector<Explanation> {
  // How much `removed` can tell.
  enum class History : std::uint8_t {
    kNoTracer,
    kTracerOff,
    kNewestOnly,  // The tracer has dropped older removals.
    kWhole,       // For as long as the tracer has been on.
  };

  // Messages on that very tag, of any type and target.
  std::size_t pending = 0;
  std::size_t delayed = 0;
  // Those that the tag and target would have reached, oldest first.
  std::vector<RemovedListener> removed;
  History history = History::kNoTracer;
};

// `type` is void for a message without a payload.
Explanations Explain(const Tracer& tracer, Tag tag, TypeId type,
                     const Target& target = {});
Explanations Explain(const MessageBus& bus, Tag tag, TypeId type,
                     const Target& target = {});

template <class T>
Explanations Explain(const Tracer& tracer, Tag tag, const Target& target = {}) {
  return Explain(tracer, tag, TypeId::Of<T>(), target);
}
template <class T>
Explanations Explain(const MessageBus& bus, Tag tag,
                     const Target& target = {}) {
  return Explain(bus, tag, TypeId::Of<T>(), target);
}

// A line for each.
std::string ToString(std::span<const Explanation> explanations);
// Those, then lines for the removed listeners and the waiting messages.
std::string ToString(const Explanations& explanations);

// A line for each listener that is still registered: at shutdown, the leaks.
std::string ListenersLeft(const MessageBus& bus);

}  // namespace tagbus

#endif  // TAGBUS_TRACE_EXPLAIN_H_
