// The part of a bus that sending needs inline. BusState, in src/, is the rest.
//
// Every message takes the same two steps: find its route, then Deliver it. For
// one without a target, the route is usually waiting in its tag's row.

#ifndef TAGBUS_BUS_INTERNAL_BUS_CORE_H_
#define TAGBUS_BUS_INTERNAL_BUS_CORE_H_

#include <cstdint>
#include <memory>

#include "tagbus/bus/internal/queue_tail.h"
#include "tagbus/bus/message_view.h"
#include "tagbus/bus/observer.h"
#include "tagbus/bus/options.h"
#include "tagbus/core/api.h"
#include "tagbus/delegates/internal/frame.h"
#include "tagbus/delegates/internal/listener_store.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

// The frames of a bus's store are all of this type.
class MessageFrame : public Frame {
 public:
  TAGBUS_ALWAYS_INLINE MessageFrame(ListenerStore& store, const Route& route,
                                    const MessageView& sent, Origin origin)
      : Frame(store, route, static_cast<std::uint8_t>(origin)),
        message_(&sent) {}

  TAGBUS_ALWAYS_INLINE BroadcastResult Result() const {
    return {.stopped = WasStopped(), .refused = WasRefused()};
  }

  TAGBUS_ALWAYS_INLINE const MessageView& Message() const { return *message_; }

  // Runs another message in a frame that `IsReusable`.
  TAGBUS_ALWAYS_INLINE void RunAnother(const Route& route,
                                       const MessageView& sent) {
    message_ = &sent;
    Rest().begin = route.begin;
    Rest().end = route.end;
    Rest().next = route.next;
    Run(sent.Data(), sent.Type());
  }

 private:
  const MessageView* message_;
};

class Wait;

// The message of a frame whose origin is Origin::kRequest.
struct Question : MessageView {
  TypeId answer_type;
  // For a responder that answers through a Reply.
  std::shared_ptr<Wait> (*get_wait)(Question& question) = nullptr;
  bool takes_any_answer = false;
  bool was_cut_short = false;    // See ListenerShield.
  const void* answer = nullptr;  // Set by a responder that answers at once.
  std::uint64_t waiter = 0;      // The serial of an Ask's hidden listener.
};

struct Row {
  // The index of the tag whose route this is. No index has the top bits set,
  // which mark a row that is stale or empty.
  std::uint32_t key = ~0U;
  Route route;
};

// A hash table of rows, as far as its first probe. The Router owns it, and
// keeps a copy of this in the MessageBus, which saves each broadcast a load.
struct Rows {
  // Null unless the route is there and up to date.
  TAGBUS_ALWAYS_INLINE const Route* Find(Tag tag) const {
    const std::uint32_t index = TagAccess::Index(tag);
    const Row& row = rows[index & mask];
    return row.key == index ? &row.route : nullptr;
  }

  const Row* rows;
  std::uint32_t mask;
};

struct BusCore {
  // Games nest a few messages all the time.
  explicit BusCore(ListenerHost& host) : listeners(host, /*usual_depth=*/8) {}

  // `Broadcast`, with its usual case inline.
  TAGBUS_ALWAYS_INLINE BroadcastResult Broadcast(const Rows& rows, TypeId type,
                                                 const void* payload, Tag tag,
                                                 SourceLocation where,
                                                 bool editable) {
    const Route* route = rows.Find(tag);
    if (route == nullptr || !listeners.CanNestUnchecked()) [[unlikely]] {
      return Broadcast({type, payload, tag, {}, where, editable});
    }
    if (route->IsEmpty()) return {};
    return Deliver(*route, {type, payload, tag, {}, where, editable},
                   Origin::kBroadcast);
  }
  TAGBUS_API BroadcastResult Broadcast(const MessageView& message);

  // The store must have room. The bus may be gone afterwards.
  TAGBUS_ALWAYS_INLINE BroadcastResult Deliver(const Route& route,
                                               const MessageView& message,
                                               Origin origin) {
    const void* const payload = message.Data();
    const TypeId type = message.Type();
    MessageFrame frame(listeners, route, message, origin);
    const Frame::Push push(frame);
    frame.Run(payload, type);
    return {.stopped = frame.WasStopped()};
  }

  ListenerStore listeners;
  QueueTail queue_tail;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_BUS_INTERNAL_BUS_CORE_H_
