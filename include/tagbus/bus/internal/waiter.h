// A suspended coroutine, for whatever is to resume it: a stream, a request, a
// delay or another Task.

#ifndef TAGBUS_BUS_INTERNAL_WAITER_H_
#define TAGBUS_BUS_INTERNAL_WAITER_H_

#include <coroutine>
#include <cstddef>
#include <type_traits>

#include "tagbus/core/api.h"

namespace tagbus::internal {

struct TaskState;

struct TAGBUS_API Waiter {
  template <class Promise>
  static Waiter Of(std::coroutine_handle<Promise> coroutine) {
    Waiter waiter{coroutine};
    if constexpr (!std::is_void_v<Promise>) {
      waiter.self_owning =
          std::is_base_of_v<std::suspend_never,
                            decltype(coroutine.promise().final_suspend())>;
      if constexpr (std::is_base_of_v<TaskState, Promise>)
        waiter.task = &coroutine.promise();
    }
    return waiter;
  }

  // Call first in await_suspend: frees a Task that was destroyed while it ran.
  bool DestroyIfCancelled() const;
  // Call when it is about to stay suspended.
  void Park() const;

  // Then resumes the coroutine that awaited it, if it has finished, and so on.
  void Resume() const;
  // The same from a destructor: an exception is reported.
  void ResumeAndCatch() const;
  // It will never be resumed. Frees it, unless something else holds it.
  void GiveUp() const;

  std::coroutine_handle<> coroutine;
  // Whether it frees itself when it ends, so that nobody else will.
  bool self_owning = false;
  TaskState* task = nullptr;  // Null for a coroutine of another type.
};

// The part of a Task's promise that a Waiter uses.
struct TaskState {
  // Where it leaves the coroutine that awaits it when it finishes. Resume sets
  // it.
  Waiter* successor = nullptr;
  std::size_t echoes = 0;  // See StreamLink::MayGoOn.
  bool waiting = false;
  bool cancelled = false;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_BUS_INTERNAL_WAITER_H_
