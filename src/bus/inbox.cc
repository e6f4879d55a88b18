#include "src/bus/inbox.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>

#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {

// A scope is closed before its bus takes the lock to collect, so a message is
// either refused here or found there.
Inbox::Admission Inbox::Admit(const Labels* labels) const {
  if (IsClosed() || (labels != nullptr && labels->IsScopeClosed())) {
    return Admission::kClosed;
  }
  const auto has_room = [this](const std::atomic<std::size_t>& queued) {
    return messages_.size + queued.load(std::memory_order_relaxed) < Limit();
  };
  return has_room(queued_at_most_) || has_room(queued_) ? Admission::kOpen
                                                        : Admission::kFull;
}

void Inbox::Link(QueuedMessage* message) {
  messages_.Append(message);
  has_messages_.store(true, std::memory_order_relaxed);
  if (waiting_) {
    waiting_ = false;
    arrived_.notify_one();
  }
}

bool Inbox::Post(const Parcel& parcel, const Labels* labels) {
  std::unique_lock lock(mutex_);
  Admission admission = Admit(labels);
  QueuedMessage* message = nullptr;
  if (admission == Admission::kOpen) [[likely]] {
    message = QueuedMessage::Reserve(arena_, parcel, labels);
    const bool runs_user_code = !parcel.ops->IsTrivial();
    if (runs_user_code) lock.unlock();
    message->ConstructPayload(parcel.source, pool_);
    if (runs_user_code) {
      lock.lock();
      admission = Admit(labels);
    }
  }
  if (admission == Admission::kOpen) [[likely]] {
    Link(message);
    return true;
  }
  lock.unlock();
  if (message != nullptr) {
    Releaser releaser(pool_);
    message->Destroy(releaser);
  }
  return admission == Admission::kFull && RefuseAsFull(parcel);
}

bool Inbox::RefuseAsFull(const Parcel& parcel) {
  if (!reported_full_.exchange(true, std::memory_order_relaxed)) {
    Report(parcel.where, ": a message on \"", parcel.tag.Name(),
           "\" was refused: the queue is full at its limit of ", Limit(),
           " messages; call Flush more often, or SetQueueLimit");
  }
  return false;
}

MessageList Inbox::Take(std::size_t queued) {
  const std::lock_guard lock(mutex_);
  has_messages_.store(false, std::memory_order_relaxed);
  SetQueued(queued + messages_.size);
  return std::exchange(messages_, {});
}

void Inbox::StopWaiting() {
  const std::lock_guard lock(mutex_);
  if (stop_ == Stop::kNo) stop_ = Stop::kRequested;
  arrived_.notify_one();
}

bool Inbox::Wait(bool has_queued,
                 std::optional<std::chrono::nanoseconds> timeout) {
  // Adding a longer wait to the clock could overflow.
  constexpr std::chrono::nanoseconds kLongest = std::chrono::hours(24 * 365);
  std::unique_lock lock(mutex_);
  const auto has_work = [&] { return has_queued || messages_.size > 0; };
  const auto wake = [&] {
    waiting_ = !has_work() && stop_ == Stop::kNo;
    return !waiting_;
  };
  if (timeout.has_value()) {
    arrived_.wait_for(lock, std::min(*timeout, kLongest), wake);
  } else {
    arrived_.wait(lock, wake);
  }
  waiting_ = false;
  if (stop_ == Stop::kNo) return has_work();
  const bool last_round = stop_ == Stop::kRequested && has_work();
  stop_ = last_round ? Stop::kAfterLastMessages : Stop::kNo;
  return last_round;
}

void Inbox::Close() {
  const std::lock_guard lock(mutex_);
  closed_.store(true, std::memory_order_relaxed);
  arena_.Seal();
}

}  // namespace tagbus::internal
