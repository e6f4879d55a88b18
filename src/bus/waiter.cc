#include "tagbus/bus/internal/waiter.h"

#include <exception>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {

bool Waiter::DestroyIfCancelled() const {
  if (task == nullptr || !task->cancelled) return false;
  coroutine.destroy();
  return true;
}

void Waiter::Park() const {
  if (task == nullptr) return;
  task->waiting = true;
  task->echoes = 0;
}

void Waiter::Resume() const {
  for (Waiter next = *this; next.coroutine;) {
    const Waiter now = std::exchange(next, {});
    if (now.DestroyIfCancelled()) return;
    if (now.task != nullptr) {
      now.task->waiting = false;
      now.task->successor = &next;
    }
    // A coroutine that throws stays suspended at its end.
    absl::Cleanup if_it_throws = [&] { now.GiveUp(); };
    now.coroutine.resume();
    std::move(if_it_throws).Cancel();
  }
}

void Waiter::ResumeAndCatch() const {
#if defined(__cpp_exceptions)
  constexpr const char* kWhat =
      "a coroutine threw after its Stream had ended or its request was "
      "cancelled";
  try {
    Resume();
  } catch (const std::exception& exception) {
    Report(kWhat, ": ", exception.what());
  } catch (...) {
    Report(kWhat);
  }
#else
  Resume();
#endif
}

void Waiter::GiveUp() const {
  // Or a Task that the frame's own locals keep alive would destroy it again.
  if (task != nullptr) task->waiting = false;
  if (self_owning) coroutine.destroy();
}

}  // namespace tagbus::internal
