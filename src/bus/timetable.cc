#include "src/bus/timetable.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

namespace tagbus::internal {

// The heap

TAGBUS_ALWAYS_INLINE void Timetable::RaiseFrom(std::size_t hole,
                                               const Entry& entry) {
  for (; hole > 0 && entry.IsBefore(heap_[(hole - 1) / 2]);
       hole = (hole - 1) / 2)
    heap_[hole] = heap_[(hole - 1) / 2];
  heap_[hole] = entry;
}

// std::pop_heap does the same, but mispredicts a branch on every other level.
std::uint32_t Timetable::PopEarliest() {
  const std::uint32_t earliest = heap_.front().timer;
  const Entry last = heap_.back();
  std::size_t hole = 0;
  for (std::size_t child = 1; child + 1 < heap_.size();
       child = (2 * hole) + 1) {
    child += heap_[child + 1].IsBefore(heap_[child]) ? 1U : 0U;
    heap_[std::exchange(hole, child)] = heap_[child];
  }
  RaiseFrom(hole, last);
  heap_.pop_back();
  return earliest;
}

TAGBUS_ALWAYS_INLINE std::uint32_t Timetable::Schedule(GameTime after,
                                                       Load load) {
  const auto [timer, number] = timers_.Make();
  timer->load = load;
  timer->sequence = next_sequence_++;
  const Entry entry{(now_ + after).Length().count(), timer->sequence, number};
  heap_.emplace_back();
  RaiseFrom(heap_.size() - 1, entry);
  if (indexed_ > 0) {
    unfiled_.push_back(entry);
    if (++indexed_ > (4 * DelayedCount()) + 64) DropIndex();
  }
  return number;
}

void Timetable::Add(const Parcel& parcel, GameTime after, Load load) {
  Timer& timer = timers_[Schedule(after, load)];
  parcel.ConstructAt(timer.payload);
  timer.parcel = {
      parcel.message.WithPayload(parcel.message.Type(), timer.payload),
      parcel.ops};
}

void Timetable::Add(HeldMessage* held) {
  if (held->timing.coalesce) {
    held->coalescing = &coalescing_;
    coalescing_.Insert(held);
  }
  if (held->record != nullptr) return;
  held->timer = Schedule(held->timing.after, held->load);
  timers_[held->timer].held = held;
}

// Coalescing

HeldMessage* Timetable::FindTwin(const MessageView& message) const {
  return static_cast<HeldMessage*>(coalescing_.Find(
      KeptMessage::KeyOf(message.Channel(), message.GetTarget()),
      [&message](const KeptMessage& kept) {
        const QueuedMessage* record =
            static_cast<const HeldMessage&>(kept).record;
        return kept.message.Channel() == message.Channel() &&
               kept.message.GetTarget() == message.GetTarget() &&
               (record == nullptr || record->is_waiting);
      }));
}

void Timetable::Replace(HeldMessage* twin, HeldMessage* held) {
  held->timing = twin->timing;
  held->timer = twin->timer;
  held->record = twin->record;
  twin->StopCoalescing();
  held->coalescing = &coalescing_;
  coalescing_.Insert(held);
  if (held->record != nullptr) {
    held->record->message = held->message;
    *LabelsOf(*held->record) = {held->scopes, held->causes, held};
  } else {
    timers_[held->timer].held = held;
    if (held->scopes != twin->scopes) DropIndex();
  }
}

// Cancelling

Timer* Timetable::TimerOf(const Entry& entry) const {
  Timer* timer = timers_.Find(entry.timer);
  return timer != nullptr && timer->sequence == entry.sequence &&
                 timer->load != 0
             ? timer
             : nullptr;
}

Timetable::Cancelled Timetable::Cancel(Vector<Entry> entries) {
  std::ranges::sort(entries, std::mem_fn(&Entry::IsBefore));
  Cancelled cancelled;
  for (const Entry& entry : entries) {
    Timer* timer = TimerOf(entry);
    if (timer == nullptr) continue;  // Stale, or filed twice under one number.
    cancelled.load += std::exchange(timer->load, 0);
    ++cancelled_;
    if (timer->held == nullptr) continue;
    timer->held->StopCoalescing();
    cancelled.held.push_back(timer->held);
  }
  if (cancelled_ > DelayedCount()) Compact();
  return cancelled;
}

Timetable::Cancelled Timetable::Cancel(
    const std::optional<Selection>& selection) {
  Vector<Entry> entries;
  for (const Entry& entry : heap_) {
    const Timer* timer = TimerOf(entry);
    if (timer != nullptr &&
        (!selection.has_value() || selection->Has(timer->Message())))
      entries.push_back(entry);
  }
  return Cancel(std::move(entries));
}

Timetable::Cancelled Timetable::CancelWithKey(const Target& key) {
  if (indexed_ == 0) {
    unfiled_ = heap_;
    indexed_ = heap_.size();
  }
  for (const Entry& entry : std::exchange(unfiled_, {})) {
    if (const Timer* timer = TimerOf(entry)) {
      ForEachKey(timer->Message(), timer->GetScopes(), [&](const Target& own) {
        by_key_[own.Number()].push_back(entry);
      });
    }
  }
  Vector<Entry> entries;
  if (const auto found = by_key_.find(key.Number()); found != by_key_.end()) {
    std::erase_if(found->second, [&](const Entry& entry) {
      const Timer* timer = TimerOf(entry);
      if (timer != nullptr &&
          !HasKey(timer->Message(), timer->GetScopes(), key))
        return false;
      entries.push_back(entry);
      return true;
    });
  }
  return Cancel(std::move(entries));
}

void Timetable::Compact() {
  Vector<Entry> waiting;
  for (const Entry& entry : heap_) {
    TimerOf(entry) != nullptr ? waiting.push_back(entry)
                              : timers_.Destroy(entry.timer);
  }
  std::ranges::make_heap(
      waiting, [](const Entry& a, const Entry& b) { return b.IsBefore(a); });
  heap_ = std::move(waiting);
  cancelled_ = 0;
  DropIndex();
}

void Timetable::DropIndex() {
  decltype(by_key_)().swap(by_key_);
  unfiled_ = Vector<Entry>();
  indexed_ = 0;
}

std::size_t Timetable::DelayedCount(const Selection& selection) const {
  return static_cast<std::size_t>(
      std::ranges::count_if(heap_, [&](const Entry& entry) {
        const Timer* timer = TimerOf(entry);
        return timer != nullptr && selection.Has(timer->Message());
      }));
}

}  // namespace tagbus::internal
