// What a debugging tool can learn from a bus. tagbus::Tracer is built on this.

#ifndef TAGBUS_BUS_OBSERVER_H_
#define TAGBUS_BUS_OBSERVER_H_

#include <cstdint>

#include "tagbus/bus/message_view.h"
#include "tagbus/bus/options.h"
#include "tagbus/bus/target.h"
#include "tagbus/core/source_location.h"
#include "tagbus/core/type_id.h"
#include "tagbus/delegates/turn.h"
#include "tagbus/tags/tag.h"

namespace tagbus {

struct ListenerInfo {
  ListenerHandle handle;  // Invalid if its owner or target has died.
  Tag tag;
  Match match = Match::kExact;
  int priority = 0;
  bool once = false;
  Target target;
  TypeId payload;  // Void if it hears every type.
  SourceLocation registered_at;
  bool edits = false;  // It takes a `T&`.
  bool paused = false;
  bool responder = false;  // It hears requests, and no other messages.
};

struct Removal {
  enum class Cause : std::uint8_t {
    kUnregistered,
    kOwnerDead,
    kTargetDead,
    kOnce,
    kForgotten,
    kScopeClosed,
    kCleared,
  };
  Cause cause = Cause::kUnregistered;
  SourceLocation where;  // Of the call that did it. A destructor has no line.
};

enum class Origin : std::uint8_t {
  kBroadcast,
  kQueue,
  kRetained,
  kReplay,
  kDelayed,  // From the queue, after a delay.
  kRequest,
  kReply,    // To an Ask. It has no payload if it is a failure.
  kTimeout,  // Of an Ask, or the end of a Delay.
};

// Its methods must not change the bus.
class BusObserver {
 public:
  virtual ~BusObserver() = default;

  // Returns a number for the message, or 0 to hear no more of it. `cause` is
  // the number of the message during which it was sent, or 0. That of an Ask's
  // reply or timeout is the request.
  virtual std::uint64_t OnMessage(const MessageView& message, Origin origin,
                                  std::uint64_t cause) = 0;
  // After each turn, in order. Nested messages come in between, and so do any
  // that are sent while a listener's fiber is suspended.
  virtual void OnTurn(std::uint64_t message, SourceLocation registered_at,
                      Turn turn) = 0;
  virtual void OnMessageEnd(std::uint64_t message, BroadcastResult result) = 0;

  // Before OnTurn, if that listener took a `T&`, or answered a request at once.
  virtual void OnEdit(std::uint64_t /*message*/,
                      const MessageView& /*edited*/) {}
  virtual void OnAnswer(std::uint64_t /*message*/,
                        const MessageView& /*answer*/) {}
  virtual void OnRemoval(const ListenerInfo& /*listener*/,
                         const Removal& /*removal*/) {}
};

}  // namespace tagbus

#endif  // TAGBUS_BUS_OBSERVER_H_
