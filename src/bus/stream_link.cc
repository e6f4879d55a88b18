#include "tagbus/bus/internal/stream_link.h"

#include <cstddef>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {

// Coroutines that answer each other never nest: the one that is running finds
// its next message in the buffer, for ever. So their echoes are counted, for as
// long as the coroutine is known not to have been suspended. The limit is far
// above the bus's, since a loop of questions and answers looks the same.
bool StreamLink::MayGoOn(const Waiter& waiter) {
  constexpr std::size_t kMostEchoes = 100'000;
  const Tag echo = std::exchange(last_echo_, {});
  if (!echo.IsValid() || !open_ || !bus_life_.IsAlive()) return true;
  if (waiter.task == nullptr && !is_waking_) return true;
  std::size_t& echoes = waiter.task != nullptr ? waiter.task->echoes : echoes_;
  if (++echoes <= kMostEchoes) return true;
  bus_->core_->listeners.RefuseNesting();
  Report("a coroutine has answered ", kMostEchoes,
         " messages without a pause, the limit; it waits for the next, and "
         "nested broadcasts are refused until the outermost returns: a cycle "
         "through \"",
         echo.Name(), "\"");
  return false;
}

void StreamLink::Park(const Waiter& waiter) {
  if (waiter_.coroutine)
    Fatal("two coroutines are awaiting one Stream: give each its own");
  if (!IsOwnerAlive()) {
    waiter.GiveUp();
    return;
  }
  waiter.Park();
  waiter_ = waiter;
}

void StreamLink::Wake(bool from_destructor) {
  const Waiter waiter = std::exchange(waiter_, {});
  if (!waiter.coroutine) return;
  echoes_ = 0;
  is_waking_ = true;
  const absl::Cleanup woken = [this] { is_waking_ = false; };
  if (!while_owned_.ExecuteIfBound(waiter, from_destructor)) waiter.GiveUp();
}

void StreamLink::Close() {
  open_ = false;
  Wake(/*from_destructor=*/true);
}

void StreamLink::Abandon() { std::exchange(waiter_, {}).GiveUp(); }

bool StreamLink::Accepts(std::size_t buffered, Tag tag) {
  if (!waiter_.coroutine) last_echo_ = tag;
  const std::size_t limit = bus_->QueueLimit();
  if (buffered <= limit / 2) reported_full_ = false;
  if (buffered < limit) return true;
  if (!std::exchange(reported_full_, true)) {
    Report("a Stream dropped a message on \"", tag.Name(), "\": it holds ",
           buffered, " that were never awaited, which is the queue's limit");
  }
  return false;
}

}  // namespace tagbus::internal
