#include "tagbus/bus/internal/stream_link.h"

#include <cstddef>
#include <exception>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {
namespace {

void GiveUp(const Waiter& waiter) {
  // Or a Task that the frame's own locals keep alive would destroy it again.
  if (waiter.waiting_flag != nullptr) *waiter.waiting_flag = false;
  if (waiter.self_owning) waiter.coroutine.destroy();
}

}  // namespace

void StreamLink::Resume(const Waiter& waiter) {
  if (waiter.waiting_flag != nullptr) *waiter.waiting_flag = false;
  // A coroutine that throws stays suspended at its end.
  absl::Cleanup if_it_throws = [&] { GiveUp(waiter); };
  waiter.coroutine.resume();
  std::move(if_it_throws).Cancel();
}

// Coroutines that answer each other never nest: the one that is running finds
// its next message in the buffer, for ever. So their echoes are counted, for as
// long as the coroutine is known not to have been suspended. The limit is far
// above the bus's, since a loop of questions and answers looks the same.
bool StreamLink::MayGoOn(const Waiter& waiter) {
  constexpr std::size_t kMostEchoes = 100'000;
  const Tag echo = std::exchange(last_echo_, {});
  if (!echo.IsValid() || !open_ || !bus_life_.IsAlive()) return true;
  if (waiter.echoes == nullptr && !is_waking_) return true;
  std::size_t& echoes = waiter.echoes != nullptr ? *waiter.echoes : echoes_;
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
    GiveUp(waiter);
    return;
  }
  if (waiter.waiting_flag != nullptr) *waiter.waiting_flag = true;
  if (waiter.echoes != nullptr) *waiter.echoes = 0;
  waiter_ = waiter;
}

void StreamLink::Wake() {
  const Waiter waiter = std::exchange(waiter_, {});
  if (!waiter.coroutine) return;
  echoes_ = 0;
  is_waking_ = true;
  const absl::Cleanup woken = [this] { is_waking_ = false; };
  if (!while_owned_.ExecuteIfBound(waiter)) GiveUp(waiter);
}

void StreamLink::Close() {
  open_ = false;
#if defined(__cpp_exceptions)
  // This runs in a destructor, and there may be no sender to throw to.
  try {
    Wake();
  } catch (const std::exception& exception) {
    Report("a coroutine threw after its Stream had ended: ", exception.what());
  } catch (...) {
    Report("a coroutine threw after its Stream had ended");
  }
#else
  Wake();
#endif
}

void StreamLink::Abandon() { GiveUp(std::exchange(waiter_, {})); }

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
