// A minimal coroutine type. It can await a stream (bus/stream.h), a request or
// a delay (bus/request.h), and another Task.
//
//   tagbus::Task Quest(tagbus::MessageBus& bus, Player* player) { ... }
//   tagbus::Task quest = Quest(bus, &player);
//
// It starts at once. Destroying the Task destroys the coroutine; if that is
// running, it goes on to its next co_await first. An exception goes to the
// coroutine that awaits the Task, or else leaves through the call that resumed
// it. If an awaited Task is destroyed before its end, so is the one that waits.

#ifndef TAGBUS_BUS_TASK_H_
#define TAGBUS_BUS_TASK_H_

#include <coroutine>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <type_traits>
#include <utility>

#include "tagbus/bus/internal/waiter.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/memory.h"

namespace tagbus {

class [[nodiscard]] Task {
  class Awaiter;

 public:
  // A compiler does not say what a frame's locals need.
  static constexpr std::size_t kFrameAlignment = 256;
  static constexpr bool kTaskMayAwait = true;

  class promise_type : public internal::TaskState {
   public:
    promise_type() = default;
    promise_type(const promise_type&) = delete;
    promise_type& operator=(const promise_type&) = delete;
    ~promise_type() {
      if (task_ != nullptr) task_->promise_ = nullptr;
      if (awaiter_ == nullptr) return;
      awaiter_->awaited_ = nullptr;
      const internal::Waiter outer = awaiter_->waiter_;
      if (!finished_) {
        outer.GiveUp();
        return;
      }
      if (outer.task != nullptr) outer.task->waiting = false;
      *successor = outer;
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
    void return_void() { finished_ = true; }
    void unhandled_exception() {
#if defined(__cpp_exceptions)
      if (awaiter_ != nullptr) {
        awaiter_->exception_ = std::current_exception();
        finished_ = true;
        return;
      }
      // Whoever resumed the coroutine destroys it.
      if (task_ != nullptr) std::exchange(task_, nullptr)->promise_ = nullptr;
      throw;
#else
      std::abort();
#endif
    }

    template <class Awaitable>
    Awaitable&& await_transform(Awaitable&& awaitable) {
      static_assert(
          requires { std::remove_cvref_t<Awaitable>::kTaskMayAwait; },
          "tagbus: a Task awaits only Stream::Next(), Ask, Delay and another "
          "Task; for anything else, use a coroutine type of your own");
      return std::forward<Awaitable>(awaitable);
    }

   private:
    friend class Task;

    Task* task_ = nullptr;
    Awaiter* awaiter_ = nullptr;
    bool finished_ = false;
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
    promise->cancelled = true;
    if (promise->waiting) {
      std::coroutine_handle<promise_type>::from_promise(*promise).destroy();
    }
  }

  bool IsDone() const { return promise_ == nullptr; }

  // Lets the coroutine run on until it ends or its stream's owner dies.
  void Detach() {
    if (promise_ != nullptr) std::exchange(promise_, nullptr)->task_ = nullptr;
  }

  // Waits until it is done. One coroutine may do so at a time.
  Awaiter operator co_await() const { return Awaiter(promise_); }

 private:
  class Awaiter {
   public:
    explicit Awaiter(promise_type* task) : task_(task) {}
    Awaiter(const Awaiter&) = delete;
    Awaiter& operator=(const Awaiter&) = delete;
    ~Awaiter() {
      if (awaited_ != nullptr) awaited_->awaiter_ = nullptr;
    }

    static bool await_ready() { return false; }
    template <class Promise>
    bool await_suspend(std::coroutine_handle<Promise> coroutine) {
      const internal::Waiter waiter = internal::Waiter::Of(coroutine);
      if (waiter.DestroyIfCancelled()) return true;
      if (task_ == nullptr) return false;
      if (task_->awaiter_ != nullptr)
        internal::Fatal("two coroutines are awaiting one Task");
      awaited_ = task_;
      awaited_->awaiter_ = this;
      waiter_ = waiter;
      waiter.Park();
      return true;
    }
    void await_resume() const {
      if (exception_ != nullptr) std::rethrow_exception(exception_);
    }

   private:
    friend class promise_type;

    promise_type* task_;
    promise_type* awaited_ =
        nullptr;  // The same, while this is suspended on it.
    internal::Waiter waiter_;
    std::exception_ptr exception_;
  };

  explicit Task(promise_type* promise) { Hold(promise); }

  void Hold(promise_type* promise) {
    promise_ = promise;
    if (promise != nullptr) promise->task_ = this;
  }

  promise_type* promise_ = nullptr;
};

}  // namespace tagbus

#endif  // TAGBUS_BUS_TASK_H_
