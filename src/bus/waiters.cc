// Waiting for a reply or for a time.

#include "src/bus/waiters.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "src/bus/bus_state.h"
#include "src/bus/order.h"
#include "tagbus/bus/internal/bus_adapter.h"
#include "tagbus/bus/internal/wait.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/tags/tag_constant.h"

namespace tagbus::internal {
namespace {

void Cancel(Wait& wait) {
  if (wait.outcome.has_value()) return;
  wait.End(wait.Failure(absl::StatusCode::kCancelled,
                        "ended because its bus is gone or was cleared, or its "
                        "scope was closed"),
           /*from_destructor=*/true);
}

// The hidden listener's callable.
struct Waker {
  explicit Waker(std::shared_ptr<Wait> its_wait) : wait(std::move(its_wait)) {}
  Waker(Waker&&) noexcept = default;
  ~Waker() {
    if (wait != nullptr) Cancel(*wait);
  }

  std::shared_ptr<Wait> wait;
};

struct WakerAdapter : BusAdapterBase {
  template <class Parts, class Fn>
  static constexpr ListenerTraits kTraits{Role::kWaiter, false, nullptr};

  static void Call(const Waker& waker, bool /*owner*/, const Frame& frame,
                   const void* /*payload*/, TypeId /*type*/) {
    Wait& wait = *waker.wait;
    const bool late =
        static_cast<Origin>(frame.Mark()) == Origin::kTimeout && !wait.is_delay;
    wait.End(
        late ? wait.Failure(absl::StatusCode::kDeadlineExceeded, "timed out")
             : absl::OkStatus());
  }
};

}  // namespace

void Waiters::SetDeadline(ListenerId waiter, GameTime due) {
  deadlines_[{due.Length().count(), waiter.serial}] = waiter;
  due_by_serial_[waiter.serial] = due.Length().count();
}

void Waiters::WakeDue(GameTime now, Vector<Wake>& wakes) {
  while (!deadlines_.empty() &&
         deadlines_.begin()->first.first <= now.Length().count()) {
    const ListenerId id = deadlines_.begin()->second;
    deadlines_.erase(deadlines_.begin());
    const Listener& waiter = *store_.Find(id);
    wakes.push_back({id,
                     {{}, nullptr, TagOf(waiter), {}, waiter.Where()},
                     Origin::kTimeout});
  }
}

void Waiters::SetCauses(std::uint64_t serial, Causes causes) {
  if (!causes.empty()) causes_by_serial_[serial] = std::move(causes);
}

const Causes* Waiters::CausesOf(const Listener& waiter) const {
  const auto found = causes_by_serial_.find(waiter.serial);
  return found != causes_by_serial_.end() ? &found->second : nullptr;
}

void Waiters::Remove(Listener& listener, Garbage& garbage) {
  if (causes_by_serial_.erase(listener.serial) > 0)
    ShrinkIfSparse(causes_by_serial_);
  if (const auto node = due_by_serial_.extract(listener.serial)) {
    deadlines_.erase({node.mapped(), listener.serial});
    ShrinkIfSparse(due_by_serial_);
  }
  store_.Remove(list_, listener, garbage);
}

void Waiters::Clear(Garbage& garbage) {
  deadlines_.clear();
  due_by_serial_.clear();
  causes_by_serial_.clear();
  store_.RemoveAll(list_, garbage);
}

Tag DelayTag() {
  static constinit const TagConstant kDelay("Tagbus.Delay");
  return kDelay;
}

ListenerHandle StartWait(BusCore* bus, const std::shared_ptr<Wait>& wait,
                         const ScopeRef& scope,
                         std::optional<GameTime> timeout) {
  return StateOf(bus).StartWait(wait, scope, timeout);
}

ListenerHandle BusState::StartWait(const std::shared_ptr<Wait>& wait,
                                   const ScopeRef& scope,
                                   std::optional<GameTime> timeout) {
  const Call call(*this);
  const MessageView& request = wait->request;
  if (!Admits(this, request.Channel(), {}, "ask", request.SentFrom())) {
    wait->outcome = absl::InvalidArgumentError("the request's tag is invalid");
    return {};
  }
  const ListenerHandle handle = AddListener(
      request.Channel(),
      Thunks<WakerAdapter, NoOwner, Waker>::Erase({{}, Waker(wait)}),
      {.once = true, .scope = scope}, request.SentFrom());
  if (!handle.IsValid()) return {};
  wait->listener = handle.Id();
  if (wait->is_delay) {
    waiters_.SetCauses(handle.Id().serial, observers_.CurrentCauses());
  } else {
    wait->inbox = ShareInbox();
  }
  if (timeout.has_value()) {
    const GameTime now = queue_.GetTimetable().Now();
    waiters_.SetDeadline(handle.Id(), now + *timeout);
    waiters_.WakeDue(now, queue_.Wakes());
  }
  return handle;
}

void BusState::AdvanceTime(GameTime elapsed) {
  const Call call(*this);
  Garbage garbage;
  queue_.AdvanceTime(elapsed);
  queue_.DropReplaced(garbage);
  waiters_.WakeDue(queue_.GetTimetable().Now(), queue_.Wakes());
}

// Gives the first `count` wakes to their waiters, in order.
void BusState::DeliverWakes(std::size_t count, const std::optional<Tag>& only) {
  std::size_t next = 0;
  std::size_t kept = 0;
  const absl::Cleanup close_the_gap = [&] {
    Vector<Wake>& wakes = queue_.Wakes();
    wakes.erase(wakes.begin() + static_cast<std::ptrdiff_t>(kept),
                wakes.begin() + static_cast<std::ptrdiff_t>(next));
    if (wakes.empty() && wakes.capacity() > 1024) wakes = Vector<Wake>();
  };
  while (next < count && listeners.MayNest()) {
    const Wake wake = queue_.Wakes()[next++];
    Listener* const waiter = listeners.Find(wake.waiter);
    if (waiter == nullptr) continue;
    if (only.has_value() && !wake.message.Channel().Matches(*only)) {
      queue_.Wakes()[kept++] = wake;
    } else {
      ++wakes_delivered_;
      DeliverObserved({&waiter, &waiter + 1}, wake.message, wake.origin,
                      nullptr);
    }
  }
}

// Wait

void Wait::Post(TypeId type, const void* value, SourceLocation where) {
  if (inbox != nullptr) {
    inbox->PostWake({listener,
                     {value != nullptr ? type : TypeId(), value,
                      request.Channel(), request.GetTarget(), where},
                     Origin::kReply});
  } else if (std::this_thread::get_id() == asker_) {
    replied_at_once_ = true;
  }
}

absl::Status Wait::Failure(absl::StatusCode code, const char* what) const {
  return {code,
          Concat("the request on \"", request.Channel().Name(), "\" ", what)};
}

void Wait::End(absl::Status status, bool from_destructor) {
  if (outcome.has_value()) return;
  const bool gives_up = is_delay && !status.ok();
  outcome = std::move(status);
  const Waiter parked = std::exchange(waiter, {});
  if (gives_up) {
    parked.GiveUp();
  } else {
    from_destructor ? parked.ResumeAndCatch() : parked.Resume();
  }
}

void Wait::EndRequest() {
  Claim();
  End(replied_at_once_
          ? absl::OkStatus()
          : Failure(absl::StatusCode::kFailedPrecondition,
                    "is not ready: its responder answers later, so use Ask"));
}

Awaited::~Awaited() {
  if (wait_ == nullptr || wait_->outcome.has_value()) return;
  wait_->outcome = absl::CancelledError();
  std::exchange(wait_->waiter, {}).GiveUp();
}

bool Awaited::Awaiter::Suspend(const Waiter& waiter) {
  if (waiter.DestroyIfCancelled()) return true;
  if (wait_ == nullptr || wait_->waiter.coroutine)
    Fatal(
        "an Answer or a Delay is awaited twice at once, or after it was moved "
        "from");
  if (const std::optional<absl::Status>& outcome = wait_->outcome;
      outcome.has_value()) {
    if (!wait_->is_delay || outcome->ok()) return false;
    waiter.GiveUp();
    return true;
  }
  parked_ = true;
  wait_->waiter = waiter;
  waiter.Park();
  return true;
}

}  // namespace tagbus::internal
