// Puts messages into the queue, and delivers them from it.

#include <chrono>
#include <cstddef>
#include <memory>
#include <type_traits>

#include "src/bus/bus_state.h"
#include "src/bus/labels.h"
#include "tagbus/bus/message_bus.h"

namespace tagbus {
namespace internal {

// Reads the clock only for a flush that has a limit in time.
class FlushTimer {
 public:
  explicit FlushTimer(std::chrono::nanoseconds limit) : limit_(limit) {
    if (HasLimit()) start_ = std::chrono::steady_clock::now();
  }
  TAGBUS_ALWAYS_INLINE bool HasLimit() const {
    return limit_ != FlushBudget().time;
  }
  TAGBUS_ALWAYS_INLINE bool HasRunOut() const {
    return HasLimit() && std::chrono::steady_clock::now() - start_ >= limit_;
  }

 private:
  std::chrono::nanoseconds limit_;
  std::chrono::steady_clock::time_point start_;
};

bool BusState::Queue(const Parcel& parcel, const ScopeRef& scope,
                     Timing timing) {
  const Call call(*this);
  if (!Admits(this, parcel, scope, "queue")) return false;
  queue_.CollectReplacements();
  if (!timing.IsNone()) {
    const bool is_plain = !timing.coalesce && scope.IsNone() &&
                          observers_.IsEmpty() && Timer::CanHold(parcel);
    return (is_plain && queue_.TryDelay(parcel, timing.after)) ||
           Hold(parcel, scope, timing);
  }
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

bool BusState::Hold(const Parcel& parcel, const ScopeRef& scope,
                    Timing timing) {
  Garbage garbage;
  const Causes causes =
      observers_.IsEmpty() ? Causes() : observers_.CurrentCauses();
  HeldMessage* twin = timing.coalesce
                          ? queue_.GetTimetable().FindTwin(parcel.message)
                          : nullptr;
  if (twin != nullptr && causes.empty() && twin->causes.empty() &&
      twin->Overwrite(parcel, LifeOf(scope))) {
    if (twin->record != nullptr) twin->record->message = twin->message;
    queue_.DropReplaced(garbage);
    return true;
  }
  const bool posted = queue_.GetInbox().PostHeld(
      parcel, {LifeOf(scope), {}}, &causes, timing, twin != nullptr);
  queue_.Size();  // Collects it, and so takes the twin out.
  queue_.DropReplaced(garbage);
  return posted;
}

// A Sender cannot ask the observers, as it does not know which thread it is on.
TAGBUS_NOINLINE void BusState::ShareCauses() {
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

template <class Batch>
TAGBUS_ALWAYS_INLINE std::size_t BusState::FlushRound(Batch& batch,
                                                      const FlushBudget& budget,
                                                      std::size_t most,
                                                      const FlushTimer& timer,
                                                      bool is_first) {
  constexpr int kSweptPerFlush = 128;
  const std::size_t wakes = queue_.CollectedWakes();
  {
    Garbage garbage;
    if (dead_targets_.HasNews()) RemoveDeadTargets(garbage);
    if (is_first) listeners.SweepSoon(kSweptPerFlush, garbage);
    queue_.DropReplaced(garbage);
  }
  std::size_t delivered = 0;
  while (delivered < most) {
    QueuedMessage* record = batch.Peek();
    // A message that would be refused stays queued.
    if (record == nullptr || !listeners.MayNest()) break;
    if constexpr (std::is_same_v<Batch, MessageQueue::Batch>) {
      if (record->can_batch && !timer.HasLimit() &&
          listeners.CanNestUnchecked()) {
        const std::size_t sent = SendBatch(batch, *record, most - delivered);
        delivered += sent;
        if (sent > 0) continue;
      }
    }
    if (record->has_labels) queue_.CollectReplacements();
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
    if (timer.HasRunOut()) break;
  }
  if (wakes > 0) DeliverWakes(wakes, budget.only);
  return delivered;
}

TAGBUS_ALWAYS_INLINE std::size_t BusState::Flush(const FlushBudget& budget) {
  if (queue_.IsFlushing()) return 0;
  const Call call(*this);
  if (budget.only.has_value() && !Admits(this, *budget.only, {}, "flush", {}))
    return 0;
  const FlushTimer timer(budget.time);
  std::size_t delivered = 0;
  for (int round = 0; round < budget.rounds; ++round) {
    const std::size_t most = budget.messages - delivered;
    const std::size_t woken_before = wakes_delivered_;
    std::size_t count = 0;
    if (budget.only.has_value()) [[unlikely]] {
      MessageQueue::SubtreeBatch batch(queue_, *budget.only);
      count = FlushRound(batch, budget, most, timer, round == 0);
    } else {
      MessageQueue::Batch batch(queue_);
      count = FlushRound(batch, budget, most, timer, round == 0);
    }
    delivered += count;
    const bool was_idle = count == 0 && wakes_delivered_ == woken_before;
    if (was_idle || count == most || timer.HasRunOut()) break;
  }
  return delivered;
}

}  // namespace internal

bool MessageBus::QueueSlowly(const Parcel& parcel, const ScopeRef& scope,
                             Timing timing) {
  return StateOf(core_).Queue(parcel, scope, timing);
}

std::size_t MessageBus::Flush(const FlushBudget& budget) {
  return StateOf(core_).Flush(budget);
}

}  // namespace tagbus
