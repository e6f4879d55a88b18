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

void StreamLink::Park(const Waiter& waiter) {
  if (waiter_.coroutine)
    Fatal("two coroutines are awaiting one Stream: give each its own");
  if (!IsOwnerAlive()) {
    GiveUp(waiter);
    return;
  }
  if (waiter.waiting_flag != nullptr) *waiter.waiting_flag = true;
  waiter_ = waiter;
}

void StreamLink::Wake() {
  const Waiter waiter = std::exchange(waiter_, {});
  if (waiter.coroutine && !while_owned_.ExecuteIfBound(waiter)) GiveUp(waiter);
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

bool StreamLink::HasRoom(std::size_t buffered, std::size_t limit, Tag tag) {
  if (buffered <= limit / 2) reported_full_ = false;
  if (buffered < limit) return true;
  if (!std::exchange(reported_full_, true)) {
    Report("a Stream dropped a message on \"", tag.Name(), "\": it holds ",
           buffered, " that were never awaited, which is the queue's limit");
  }
  return false;
}

}  // namespace tagbus::internal
