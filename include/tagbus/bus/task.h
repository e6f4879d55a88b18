// A minimal coroutine type for code that awaits streams (bus/stream.h).
//
//   tagbus::Task Quest(tagbus::MessageBus& bus, Player* player) { ... }
//   tagbus::Task quest = Quest(bus, &player);
//
// It starts at once. Destroying the Task destroys the coroutine; if that is
// running, it goes on to its next co_await first. An exception leaves through
// the broadcast that resumed it.

#ifndef TAGBUS_BUS_TASK_H_
#define TAGBUS_BUS_TASK_H_

#include <coroutine>
#include <cstddef>
#include <cstdlib>
#include <utility>

#include "tagbus/core/memory.h"

namespace tagbus {

class [[nodiscard]] Task {
 public:
  // A compiler does not say what a frame's locals need.
  static constexpr std::size_t kFrameAlignment = 256;

  class promise_type {
   public:
    promise_type() = default;
    promise_type(const promise_type&) = delete;
    promise_type& operator=(const promise_type&) = delete;
    ~promise_type() {
      if (task_ != nullptr) task_->promise_ = nullptr;
    }

    static void* operator new(std::size_t size) {
      return internal::Allocate(size, kFrameAlignment);
    }
    static void operator delete(void* frame, std::size_t size) {
      internal::Deallocate(frame, size, kFrameAlignment);
    }

    Task get_return_object() { return Task(this); }
    static std::suspend_never initial_suspend() noexcept { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    static void return_void() {}
    void unhandled_exception() {
      // Whoever resumed the coroutine destroys it.
      if (task_ != nullptr) std::exchange(task_, nullptr)->promise_ = nullptr;
#if defined(__cpp_exceptions)
      throw;
#else
      std::abort();
#endif
    }

    template <class Awaiter>
    Awaiter&& await_transform(Awaiter&& awaiter) {
      static_assert(
          requires { awaiter.kIsStreamAwaiter; },
          "tagbus: a Task awaits only Stream::Next(); for anything "
          "else, use a coroutine type of your own");
      return std::forward<Awaiter>(awaiter);
    }

    // For Stream.
    bool IsCancelled() const { return cancelled_; }
    bool* WaitingFlag() { return &waiting_; }
    std::size_t* Echoes() { return &echoes_; }

   private:
    friend class Task;

    Task* task_ = nullptr;
    std::size_t echoes_ = 0;
    bool waiting_ = false;
    bool cancelled_ = false;
  };

  Task() = default;
  Task(Task&& other) noexcept : Task(std::exchange(other.promise_, nullptr)) {}
  Task& operator=(Task&& other) noexcept {
    Task taken(std::move(other));
    const Task previous(std::move(*this));
    Hold(std::exchange(taken.promise_, nullptr));
    return *this;
  }
  ~Task() {
    promise_type* promise = promise_;
    if (promise == nullptr) return;
    Detach();
    promise->cancelled_ = true;
    if (promise->waiting_) {
      std::coroutine_handle<promise_type>::from_promise(*promise).destroy();
    }
  }

  bool IsDone() const { return promise_ == nullptr; }

  // Lets the coroutine run on until it ends or its stream's owner dies.
  void Detach() {
    if (promise_ != nullptr) std::exchange(promise_, nullptr)->task_ = nullptr;
  }

 private:
  explicit Task(promise_type* promise) { Hold(promise); }

  void Hold(promise_type* promise) {
    promise_ = promise;
    if (promise != nullptr) promise->task_ = this;
  }

  promise_type* promise_ = nullptr;
};

}  // namespace tagbus

#endif  // TAGBUS_BUS_TASK_H_
