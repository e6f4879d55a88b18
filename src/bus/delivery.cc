// The one path from a message to its listeners, whether it was broadcast,
// queued, retained or replayed: Send finds its route, and BusCore::Deliver runs
// it in a frame.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <memory>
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

// A row is found only for a valid tag on an open bus that nobody observes.
TAGBUS_ALWAYS_INLINE BroadcastResult BusState::Send(const MessageView& message,
                                                    Origin origin,
                                                    QueuedMessage* record) {
  const Route* row = router_.FindRow(message.Channel());
  if (row != nullptr && listeners.CanNestUnchecked()) [[likely]] {
    Route route(row->begin, row->end, row->next);
    Route second;
    if (message.GetTarget().IsNone() || targets_.Join(message, route, second))
        [[likely]] {
      return Deliver(route, message, origin);
    }
  }
  return SendSlowly(message, origin, record);
}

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
  MessageFrame frame(listeners, route, message, origin);
  const Frame::Push push(frame);
  frame.CheckDepth();
  frame.Run(message.Data(), message.Type());
  return frame.Result();
}

TAGBUS_NOINLINE BroadcastResult
BusState::DeliverObserved(const Route& route, const MessageView& message,
                          Origin origin, QueuedMessage* record) {
  const Causes none;
  const Causes* causes = nullptr;
  if (record != nullptr)
    causes = record->has_labels ? &LabelsOf(*record)->causes : &none;
  MessageFrame frame(listeners, route, message, origin);
  const Frame::Push push(frame);
  frame.CheckDepth();
  const absl::Cleanup end = [&] {
    observers_.End(frame);
    ShareCauses();
  };
  const bool wanted = observers_.Begin(frame, causes);
  ShareCauses();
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
  if (!Admits(this, parcel, scope, "broadcast") || !listeners.MayNest()) {
    return {.refused = true};
  }
  RetainedMessage* kept = retained_.Overwrite(parcel, LifeOf(scope));
  if (kept == nullptr) return RetainNew(parcel, scope);
  const BoxPin pin(kept);
  return SendRetained(*kept);
}

TAGBUS_NOINLINE BroadcastResult BusState::RetainNew(const Parcel& parcel,
                                                    const ScopeRef& scope) {
  auto* kept = New<RetainedMessage>(parcel, scope.life_);
  const absl::Cleanup release = [kept] { Release(kept); };
  // Its constructor is user code.
  if (closed_ || scope.IsClosed()) return {.refused = true};
  Garbage garbage;
  if (const Target& target = kept->message.GetTarget(); target.IsObject()) {
    RemoveDeadTargets(garbage);  // For a game that never flushes.
    if (!target.IsDead()) dead_targets_.Watch(target.Life());
  }
  retained_.Put(kept, garbage);
  return SendRetained(*kept);
}

// An older message for the same tag and target goes no further.
TAGBUS_ALWAYS_INLINE BroadcastResult
BusState::SendRetained(RetainedMessage& kept) {
  for (Frame* frame = listeners.Top(); frame != nullptr;
       frame = frame->Outer()) {
    const MessageView& older = static_cast<MessageFrame*>(frame)->Message();
    if (static_cast<Origin>(frame->Mark()) == Origin::kRetained &&
        older.Channel() == kept.message.Channel() &&
        older.GetTarget() == kept.message.GetTarget()) {
      frame->End(Turn::kSuperseded);
    }
  }
  return Send(kept.message, Origin::kRetained);
}

void BusState::Replay(ListenerId id, Tag tag, const ListenerOptions& options) {
  Vector<RetainedStore::Ticket> tickets;
  for (const RetainedMessage* kept :
       retained_.Matching(tag, options.match, options.target)) {
    tickets.push_back({kept->Key(), kept->sequence});
  }
  // The caller gets no handle if this throws, so nothing may stay registered.
  absl::Cleanup unregister = [&] { listeners.Unregister(id); };
  for (const RetainedStore::Ticket ticket : tickets) {
    Listener* const listener = listeners.Find(id);
    if (listener == nullptr) break;
    // One that was replaced meanwhile has reached the listener by itself.
    RetainedMessage* kept = retained_.Find(ticket);
    if (kept == nullptr || kept->message.GetTarget().IsDead()) continue;
    const BoxPin pin(kept);
    DeliverObserved({&listener, &listener + 1}, kept->message, Origin::kReplay,
                    nullptr);
  }
  std::move(unregister).Cancel();
}

// The queue

bool BusState::Queue(const Parcel& parcel, const ScopeRef& scope) {
  const Call call(*this);
  if (!Admits(this, parcel, scope, "queue")) return false;
  if (scope.IsNone() && observers_.IsEmpty() && QueueTail::CanAppend(parcel)) {
    queue_.OpenTail(*parcel.ops);
    const bool appended = queue_tail.Append(parcel);
    if (kChecksThreads) queue_.CloseTail();
    if (appended) return true;
  }
  const Causes causes =
      observers_.IsEmpty() ? Causes() : observers_.CurrentCauses();
  return queue_.GetInbox().Post(parcel, {LifeOf(scope), {}}, &causes);
}

// A Sender cannot ask the observers, as it does not know which thread it is on.
void BusState::ShareCauses() {
  if (queue_.HasSenders())
    queue_.GetInbox().SetCauses(observers_.CurrentCauses());
}

std::shared_ptr<Inbox> BusState::ShareInbox() {
  std::shared_ptr<Inbox> inbox = queue_.ShareInbox();
  ShareCauses();
  return inbox;
}

// Plain messages in a row take turns in one frame.
TAGBUS_NOINLINE std::size_t BusState::SendBatch(MessageQueue::Batch& batch,
                                                const QueuedMessage& first,
                                                std::size_t most) {
  MessageFrame frame(listeners, {}, first.message, Origin::kQueue);
  const Frame::Push push(frame);
  return batch.OfferBatch(
      most, [&](const MessageView& message, auto pop) TAGBUS_INLINE_LAMBDA {
        const Route* route = router_.FindRow(message.Channel());
        if (route == nullptr) return false;
        pop();
        frame.RunAnother(*route, message);
        return frame.IsReusable();
      });
}

TAGBUS_ALWAYS_INLINE std::size_t BusState::Flush(FlushBudget budget) {
  using Clock = std::chrono::steady_clock;
  constexpr int kSweptPerFlush = 128;
  if (queue_.IsFlushing()) return 0;
  const Call call(*this);
  MessageQueue::Batch batch(queue_);
  {
    Garbage garbage;
    if (dead_targets_.HasNews()) RemoveDeadTargets(garbage);
    listeners.SweepSoon(kSweptPerFlush, garbage);
  }
  const bool timed = budget.time != FlushBudget().time;
  const Clock::time_point start = timed ? Clock::now() : Clock::time_point();

  std::size_t delivered = 0;
  while (delivered < budget.messages) {
    QueuedMessage* record = batch.Peek();
    // A message that would be refused stays queued.
    if (record == nullptr || !listeners.MayNest()) break;
    if (record->can_batch && !timed && listeners.CanNestUnchecked()) {
      const std::size_t sent =
          SendBatch(batch, *record, budget.messages - delivered);
      delivered += sent;
      if (sent > 0) continue;
    }
    batch.Pop(*record);
    struct Destroyer {
      QueuedMessage& record;
      TAGBUS_ALWAYS_INLINE ~Destroyer() {
        if (record.needs_destroying) [[unlikely]] {
          DestroyContents(record);
        }
      }
    } const destroyer{*record};
    Send(record->message, Origin::kQueue, record);
    ++delivered;
    if (timed && Clock::now() - start >= budget.time) break;
  }
  return delivered;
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

bool MessageBus::QueueSlowly(const Parcel& parcel, const ScopeRef& scope) {
  return StateOf(core_).Queue(parcel, scope);
}

std::size_t MessageBus::Flush(FlushBudget budget) {
  return StateOf(core_).Flush(budget);
}

}  // namespace tagbus
