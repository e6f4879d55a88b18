// A bus's game time, its delayed messages, and the waiting messages that a
// newer one may replace. The MessageQueue owns it. Nothing here runs user code.
//
// Each delayed message has a timer in a heap. A timer holds a small plain
// message itself, and points to any other. One that is cancelled stays in the
// heap, marked, until it is due or most of the heap is like it.

#ifndef TAGBUS_SRC_BUS_TIMETABLE_H_
#define TAGBUS_SRC_BUS_TIMETABLE_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "src/bus/kept_message.h"
#include "src/bus/labels.h"
#include "src/support/hash_containers.h"
#include "src/support/pointer_table.h"
#include "tagbus/bus/game_time.h"
#include "tagbus/core/internal/pool.h"
#include "tagbus/core/internal/vector.h"

namespace tagbus::internal {

struct Timer {
  TAGBUS_ALWAYS_INLINE static bool CanHold(const Parcel& parcel) {
    return QueueTail::CanAppend(parcel) && parcel.ops->size <= sizeof(payload);
  }
  const MessageView& Message() const {
    return held != nullptr ? held->message : parcel.message;
  }
  const Scopes& GetScopes() const {
    return held != nullptr ? held->scopes : kNoScopes;
  }

  HeldMessage* held = nullptr;
  Load load = 0;  // What it counts for. 0 once it is cancelled.
  std::uint64_t sequence = 0;
  Parcel parcel;
  alignas(8) std::byte payload[32];
};

class Timetable {
 public:
  struct Cancelled {
    Load load = 0;
    Vector<HeldMessage*> held;  // In the order in which they were due.
  };

  GameTime Now() const { return now_; }

  // For a parcel that a Timer `CanHold`.
  void Add(const Parcel& parcel, GameTime after, Load load);
  // For a message that has just been posted, and has no twin.
  void Add(HeldMessage* held);

  // The waiting message that `message` would replace, or null.
  HeldMessage* FindTwin(const MessageView& message) const;
  // Puts `held` in its twin's place, in the queue or among the delayed.
  void Replace(HeldMessage* twin, HeldMessage* held);

  // Calls `take(timer)` for each that is then due, earliest first.
  template <class Take>
  void Advance(GameTime elapsed, Take take) {
    now_ = now_ + elapsed;
    while (!heap_.empty() && heap_.front().due <= now_.Length().count()) {
      const std::uint32_t number = PopEarliest();
      timers_[number].load != 0 ? take(timers_[number]) : void(--cancelled_);
      timers_.Destroy(number);
    }
    if (heap_.capacity() > (8 * heap_.size()) + 1024) Compact();
  }

  // With no selection, all.
  Cancelled Cancel(const std::optional<Selection>& selection);
  Cancelled CancelWithKey(const Target& key);

  TAGBUS_ALWAYS_INLINE std::size_t DelayedCount() const {
    return heap_.size() - cancelled_;
  }
  std::size_t DelayedCount(const Selection& selection) const;

 private:
  struct Entry {
    // With no branch, as none could be predicted.
    TAGBUS_ALWAYS_INLINE bool IsBefore(const Entry& other) const {
      return due - (sequence < other.sequence ? 1 : 0) < other.due;
    }
    std::int64_t due;
    std::uint64_t sequence;
    std::uint32_t timer;
  };

  inline std::uint32_t Schedule(GameTime after, Load load);
  inline void RaiseFrom(std::size_t hole, const Entry& entry);
  std::uint32_t PopEarliest();
  // Null if it has been cancelled or has fallen due.
  Timer* TimerOf(const Entry& entry) const;
  Cancelled Cancel(Vector<Entry> entries);
  void Compact();
  void DropIndex();

  GameTime now_;
  std::uint64_t next_sequence_ = 0;
  Pool<Timer> timers_;
  Vector<Entry> heap_;
  std::size_t cancelled_ = 0;
  PointerTable<KeptMessage> coalescing_;

  // Finds timers by Target::Number. It is filled only when it is asked, and is
  // dropped when most of it is stale.
  HashMap<std::uint64_t, Vector<Entry>> by_key_;
  Vector<Entry> unfiled_;
  std::size_t indexed_ =
      0;  // All that have been filed or are to be; 0 if unused.
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_TIMETABLE_H_
