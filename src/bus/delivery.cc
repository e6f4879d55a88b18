// The one path from a message to its listeners, whether it was broadcast,
// queued, retained or replayed: BusState::Send finds its route, and
// BusCore::Deliver runs it in a frame.

#include <cstddef>
#include <string>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "src/bus/bus_state.h"
#include "src/bus/labels.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/memory.h"

namespace tagbus {
namespace internal {

TAGBUS_NOINLINE BroadcastResult BusState::SendSlowly(const MessageView& message,
                                                     Origin origin,
                                                     QueuedMessage* record) {
  const Call call(*this);
  if (!Admits(this, message.Channel(), {}, "broadcast", message.SentFrom()) ||
      closed_) {
    return {.refused = true};
  }
  Route route = router_.RouteOf(message.Channel());
  const TargetLists::Splice splice(targets_, message, route);
  if (!observers_.IsEmpty() || shield_ != nullptr)
    return DeliverObserved(route, message, origin, record);
  return DeliverChecked(route, message, origin);
}

BroadcastResult BusState::DeliverChecked(const Route& route,
                                         const MessageView& message,
                                         Origin origin) {
  MessageFrame frame(listeners, route, message, origin);
  const Frame::Push push(frame);
  frame.CheckDepth();
  frame.Run(message.Data(), message.Type());
  return frame.Result();
}

// Apart from DeliverObserved, to keep its locals off the stack of a deep cycle.
TAGBUS_NOINLINE bool BusState::BeginObserved(const MessageFrame& frame,
                                             const Route& route,
                                             QueuedMessage* record) {
  const auto origin = static_cast<Origin>(frame.Mark());
  const Causes none;
  const Causes* causes = nullptr;
  if (record != nullptr) {
    causes = record->has_labels ? &LabelsOf(*record)->causes : &none;
  } else if (origin == Origin::kReply || origin == Origin::kTimeout) {
    causes = waiters_.CausesOf(**route.begin);
  }
  const bool wanted = observers_.Begin(frame, causes);
  ShareCauses();
  if (origin == Origin::kRequest) {
    if (const auto waiter =
            static_cast<const Question&>(frame.Message()).waiter)
      waiters_.SetCauses(waiter, observers_.CurrentCauses());
  }
  return wanted;
}

TAGBUS_NOINLINE BroadcastResult
BusState::DeliverObserved(const Route& route, const MessageView& message,
                          Origin origin, QueuedMessage* record) {
  const Labels* labels = record != nullptr ? LabelsOf(*record) : nullptr;
  if (labels != nullptr && labels->held != nullptr &&
      !labels->held->timing.after.IsZero())
    origin = Origin::kDelayed;
  MessageFrame frame(listeners, route, message, origin);
  const Frame::Push push(frame);
  frame.CheckDepth();
  const absl::Cleanup end = [&] {
    observers_.End(frame);
    ShareCauses();
  };
  const bool wanted = BeginObserved(frame, route, record);
  if (wanted || shield_ != nullptr) {
    frame.RunObserved(&RunTurn, [](Frame& told, const Listener& listener,
                                   Turn turn) {
      static_cast<BusState&>(told.Host())
          .observers_.Tell(static_cast<MessageFrame&>(told), listener, turn);
    });
  } else {
    frame.Run(message.Data(), message.Type());
  }
  return frame.Result();
}

BroadcastResult BusCore::Broadcast(const MessageView& message) {
  return static_cast<BusState&>(*this).Send(message, Origin::kBroadcast);
}

std::string BusState::DescribeNesting() const {
  Vector<Tag> tags;
  for (Frame* frame = listeners.Top(); frame != nullptr; frame = frame->Outer())
    tags.push_back(static_cast<MessageFrame*>(frame)->Message().Channel());
  // The start says how it began and the end shows the cycle.
  constexpr std::size_t kShown = 16;
  std::string chain;
  for (std::size_t i = 0; i < tags.size(); ++i) {
    if (i < kShown || i + kShown >= tags.size()) {
      chain += Concat(i == 0 ? "" : " > ", tags[tags.size() - 1 - i].Name());
    } else if (i == kShown) {
      chain += " > ...";
    }
  }
  return chain;
}

// Retained messages

TAGBUS_ALWAYS_INLINE BroadcastResult BusState::Retain(const Parcel& parcel,
                                                      const ScopeRef& scope) {
  const Call call(*this);
  // The message that is replaced goes after the delivery, and this one after
  // that.
  struct Pin {
    KeptMessage* kept = nullptr;
    TAGBUS_ALWAYS_INLINE ~Pin() {
      if (kept != nullptr) Release(kept);
    }
  } pin;
  Garbage garbage;
  pin.kept = Keep(parcel, scope, garbage);
  return pin.kept != nullptr ? SendRetained(*pin.kept)
                             : BroadcastResult{.refused = true};
}

// Null if it is refused. The caller gets a reference.
KeptMessage* BusState::Keep(const Parcel& parcel, const ScopeRef& scope,
                            Garbage& garbage) {
  if (!Admits(this, parcel, scope, "broadcast") || !listeners.MayNest())
    return nullptr;
  if (KeptMessage* kept = retained_.Overwrite(parcel, LifeOf(scope))) {
    ++kept->references;
    return kept;
  }
  auto* kept =
      New<KeptMessage>(parcel, Scopes{LifeOf(scope), {}}, /*editable=*/false);
  // Its constructor is user code.
  if (closed_ || scope.IsClosed()) {
    Release(kept);
    return nullptr;
  }
  if (const Target& target = kept->message.GetTarget(); target.IsObject()) {
    RemoveDeadTargets(garbage);  // For a game that never flushes.
    if (!target.IsDead()) dead_targets_.Watch(target.Life());
  }
  retained_.Put(kept, garbage);
  return kept;
}

// An older message for the same tag and target goes no further.
TAGBUS_ALWAYS_INLINE BroadcastResult BusState::SendRetained(KeptMessage& kept) {
  for (Frame* frame = listeners.Top(); frame != nullptr;
       frame = frame->Outer()) {
    const MessageView& older = static_cast<MessageFrame*>(frame)->Message();
    if (static_cast<Origin>(frame->Mark()) == Origin::kRetained &&
        older.Channel() == kept.message.Channel() &&
        older.GetTarget() == kept.message.GetTarget()) {
      frame->End(Turn::kSuperseded);
    }
  }
  return listeners.CanNestUnchecked()
             ? SendRetainedShallow(kept.message)
             : SendSlowly(kept.message, Origin::kRetained, nullptr);
}

// Out of line for the same reason as BeginObserved.
TAGBUS_NOINLINE BroadcastResult
BusState::SendRetainedShallow(const MessageView& message) {
  return SendShallow(message, Origin::kRetained, nullptr);
}

void BusState::Replay(ListenerId id, Tag tag, const ListenerOptions& options) {
  Vector<RetainedStore::Ticket> tickets;
  for (const KeptMessage* kept :
       retained_.Matching(tag, options.match, options.target)) {
    tickets.push_back({kept->Key(), kept->sequence});
  }
  // The caller gets no handle if this throws, so nothing may stay registered.
  absl::Cleanup unregister = [&] { listeners.Unregister(id); };
  for (const RetainedStore::Ticket ticket : tickets) {
    Listener* const listener = listeners.Find(id);
    if (listener == nullptr) break;
    // One that was replaced meanwhile has reached the listener by itself.
    KeptMessage* kept = retained_.Find(ticket);
    if (kept == nullptr || kept->message.GetTarget().IsDead()) continue;
    const BoxPin pin(kept);
    DeliverObserved({&listener, &listener + 1}, kept->message, Origin::kReplay,
                    nullptr);
  }
  std::move(unregister).Cancel();
}

}  // namespace internal

BroadcastResult MessageBus::BroadcastInScope(const MessageView& message,
                                             const ScopeRef& scope) {
  return internal::BusState::Admits(&StateOf(core_), message.Channel(), scope,
                                    "broadcast", message.SentFrom())
             ? core_->Broadcast(message)
             : BroadcastResult{.refused = true};
}

BroadcastResult MessageBus::Retain(const Parcel& parcel,
                                   const ScopeRef& scope) {
  return StateOf(core_).Retain(parcel, scope);
}

BroadcastResult MessageBus::RefuseTiming(const MessageView& message) {
  internal::Report(message.SentFrom(), ": cannot broadcast on \"",
                   message.Channel().Name(),
                   "\" with `after` or `coalesce`: use QueueMessage");
  return {.refused = true};
}

}  // namespace tagbus
