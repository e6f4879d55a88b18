// A bus's game time, its delayed messages, and the waiting messages that a
// newer one may replace. The MessageQueue owns it. Nothing here runs user code.

#ifndef TAGBUS_SRC_BUS_TIMETABLE_H_
#define TAGBUS_SRC_BUS_TIMETABLE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "absl/container/btree_map.h"
#include "src/bus/kept_message.h"
#include "src/bus/labels.h"
#include "src/support/pointer_table.h"
#include "tagbus/bus/game_time.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {

// Earliest first, and ties by a number that counts up.
using DueKey = std::pair<std::int64_t, std::uint64_t>;
template <class Value>
using ByDueTime =
    absl::btree_map<DueKey, Value, std::less<>,
                    HookAllocator<std::pair<const DueKey, Value>>>;

class Timetable {
 public:
  GameTime Now() const { return now_; }
  void Advance(GameTime elapsed) { now_ = now_ + elapsed; }

  // For a message that has just been posted, and has no twin.
  void Add(HeldMessage* held);

  // The waiting message that `message` would replace, or null.
  HeldMessage* FindTwin(const MessageView& message) const;
  // Puts `held` in its twin's place, in the queue or among the delayed.
  void Replace(HeldMessage* twin, HeldMessage* held);

  // These give up delayed messages, in the order in which they are due.
  HeldMessage* TakeDue();  // Null if there is none.
  Vector<HeldMessage*> Take(const std::optional<Selection>& selection);
  Vector<HeldMessage*> TakeWithKey(const Target& key);

  TAGBUS_ALWAYS_INLINE std::size_t DelayedCount() const {
    return delayed_.size();
  }
  std::size_t DelayedCount(const Selection& selection) const;

 private:
  static DueKey KeyOf(const HeldMessage& held) {
    return {held.due.Length().count(), held.sequence};
  }
  Vector<HeldMessage*> Take(Vector<HeldMessage*> messages);

  GameTime now_;
  std::uint64_t next_sequence_ = 0;
  ByDueTime<HeldMessage*> delayed_;
  KeptIndex delayed_by_key_;
  PointerTable<KeptMessage> coalescing_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_TIMETABLE_H_
