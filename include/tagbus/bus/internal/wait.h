// What a request's asker, its responder and its Reply share.
//
// An Ask or a Delay registers a hidden listener, which holds a Wait. A reply or
// the passing of time gives that listener a message in a flush, and whatever
// else removes it, such as the end of the bus, cancels the wait. It is a `once`
// listener, so the wait ends exactly once.

#ifndef TAGBUS_BUS_INTERNAL_WAIT_H_
#define TAGBUS_BUS_INTERNAL_WAIT_H_

#include <atomic>
#include <coroutine>
#include <memory>
#include <optional>
#include <thread>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tagbus/bus/any_answer.h"
#include "tagbus/bus/internal/bus_core.h"
#include "tagbus/bus/internal/waiter.h"
#include "tagbus/bus/message_view.h"
#include "tagbus/bus/options.h"
#include "tagbus/core/api.h"

namespace tagbus::internal {

class Inbox;

class TAGBUS_API Wait {
 public:
  // For any thread

  // Whether the caller is the first to reply, and so may.
  bool Claim() { return !claimed_.exchange(true, std::memory_order_acq_rel); }
  // After claiming, stores and posts a reply. With an OK `status`, it is moved
  // from `value`.
  void (*send)(Wait& wait, absl::Status status, const ValueOps& ops,
               void* value, SourceLocation where) = nullptr;
  TypeId answer_type;
  // After claiming, and storing the reply. `value` is null for a failure.
  void Post(TypeId type, const void* value, SourceLocation where);
  // `what` completes "the request on TAG".
  absl::Status Failure(absl::StatusCode code, const char* what) const;

  // For the bus's thread

  // `status` is OK if the reply counts, or a delay has passed.
  void End(absl::Status status, bool from_destructor = false);
  // For a Request whose responder has been given a Reply, and has returned.
  void EndRequest();

  MessageView request;  // Without its payload.
  bool is_delay = false;
  std::optional<absl::Status> outcome;  // Empty until it has ended.
  Waiter waiter;

  // Set before a Reply is made. A Request has no inbox.
  std::shared_ptr<Inbox> inbox;
  ListenerId listener;

 private:
  std::atomic<bool> claimed_ = false;
  std::thread::id asker_ = std::this_thread::get_id();
  bool replied_at_once_ = false;
};

template <class A>
struct WaitFor : Wait {
  WaitFor() {
    send = &Send;
    answer_type = TypeId::Of<A>();
  }

  static void Send(Wait& wait, absl::Status status, const ValueOps& ops,
                   void* value, SourceLocation where) {
    absl::StatusOr<A>& reply = static_cast<WaitFor&>(wait).reply;
    if (!status.ok()) {
      reply = std::move(status);
    } else if constexpr (std::is_same_v<A, AnyAnswer>) {
      const AnyAnswer& any = reply.emplace(ops, value);
      return wait.Post(any.Type(), any.Data(), where);
    } else if (ops.type == wait.answer_type) {
      reply.emplace(std::move(*static_cast<A*>(value)));
    } else {
      reply = wait.Failure(absl::StatusCode::kInvalidArgument,
                           "was answered with another type");
    }
    wait.Post(wait.answer_type, reply.ok() ? std::addressof(*reply) : nullptr,
              where);
  }
  // Once it has ended.
  absl::StatusOr<A> Take() {
    absl::Status status = outcome.value_or(absl::OkStatus());
    if (!status.ok()) return status;
    return std::move(reply);
  }

  // The bus's thread reads it only if the outcome is OK.
  absl::StatusOr<A> reply = absl::Status(absl::StatusCode::kUnknown, "");
};

// If it cannot start, the wait has ended and the handle is invalid.
TAGBUS_API ListenerHandle StartWait(BusCore* bus,
                                    const std::shared_ptr<Wait>& wait,
                                    const ScopeRef& scope,
                                    std::optional<GameTime> timeout);
// What a trace shows a Delay under.
TAGBUS_API Tag DelayTag();

// Calls the responder, or says why not. The bus may be gone afterwards.
TAGBUS_API absl::Status PoseQuestion(BusCore* bus, Question& question);

// What Answer and Delayed share: the asker's hold on a wait, which ends with
// it.
class TAGBUS_API Awaited {
 public:
  static constexpr bool kTaskMayAwait = true;

  Awaited(std::shared_ptr<Wait> wait, ListenerHandle listener)
      : wait_(std::move(wait)), listener_(listener) {}
  Awaited(Awaited&&) noexcept = default;
  Awaited& operator=(Awaited other) noexcept {
    std::swap(wait_, other.wait_);
    std::swap(listener_, other.listener_);
    return *this;
  }
  // A coroutine that awaits it is given up.
  ~Awaited();

  class TAGBUS_API Awaiter {
   public:
    explicit Awaiter(std::shared_ptr<Wait> wait) : wait_(std::move(wait)) {}
    Awaiter(const Awaiter&) = delete;
    Awaiter& operator=(const Awaiter&) = delete;
    ~Awaiter() {
      if (parked_) wait_->waiter = {};
    }

    static bool await_ready() { return false; }
    template <class Promise>
    bool await_suspend(std::coroutine_handle<Promise> coroutine) {
      return Suspend(Waiter::Of(coroutine));
    }
    static void await_resume() {}

   protected:
    Wait& GetWait() const { return *wait_; }

   private:
    bool Suspend(const Waiter& waiter);

    std::shared_ptr<Wait> wait_;
    bool parked_ = false;
  };

  const std::shared_ptr<Wait>& GetWait() const { return wait_; }

 private:
  std::shared_ptr<Wait> wait_;
  ScopedListener listener_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_BUS_INTERNAL_WAIT_H_
