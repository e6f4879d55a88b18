#include "src/bus/inbox.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <new>
#include <optional>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {

bool Inbox::Fits(Load load) const {
  return MessagesIn(load) <= message_limit_ && BytesIn(load) <= byte_limit_;
}

// A scope is closed before its bus takes the lock to collect, so a message is
// either refused here or found there.
inline Inbox::Admission Inbox::Admit(std::size_t size,
                                     const Scopes& scopes) const {
  const auto is_closed = [](WeakRef scope) {
    return scope.Cell() != nullptr && !scope.IsAlive();
  };
  if (IsClosed() || is_closed(scopes[0]) || is_closed(scopes[1]))
    return Admission::kClosed;
  const Load added = posted_load_ + QueuedMessage::LoadOf(size);
  return Fits(added + queued_at_most_) ||
                 Fits(added + tail_->load.load(std::memory_order_relaxed))
             ? Admission::kOpen
             : Admission::kFull;
}

inline Segment Inbox::Carve(std::size_t size) {
  if (size > static_cast<std::size_t>(room_.end - room_.begin)) [[unlikely]] {
    chunks_.Release(room_.chunk);
    Chunk* chunk = chunks_.Take(size);
    room_ = {chunk->begin(), chunk->end(), chunk};
  }
  ++room_.chunk->references;
  room_.begin += size;
  return {room_.begin - size, room_.begin, room_.chunk};
}

inline void Inbox::Commit(const Segment& record) {
  posted_load_ += QueuedMessage::LoadOf(
      static_cast<std::size_t>(record.end - record.begin));
  if (posted_.empty()) {
    tail_->limit.store(0, std::memory_order_relaxed);
    tail_->inbox_has_messages.store(true, std::memory_order_relaxed);
  } else if (posted_.back().end == record.begin) {
    posted_.back().end = record.end;
    --record.chunk->references;
    return;
  }
  posted_.push_back(record);
  if (std::exchange(waiting_, false)) arrived_.notify_one();
}

bool Inbox::Post(const Parcel& parcel, const Scopes& scopes,
                 const Causes* causes) {
  const ValueOps& ops = *parcel.ops;
  std::unique_lock lock(lock_);
  if (causes == nullptr && !causes_.empty() &&
      causes_thread_ == std::this_thread::get_id()) {
    causes = &causes_;
  }
  const bool labelled = scopes[0].Cell() != nullptr ||
                        scopes[1].Cell() != nullptr ||
                        (causes != nullptr && !causes->empty());
  const std::size_t labels = labelled ? sizeof(Labels) : 0;
  const std::size_t slack =
      labelled || ops.alignment > QueuedMessage::kUnit ? ops.alignment - 1 : 0;
  const std::size_t size = QueuedMessage::SizeWith(labels + slack + ops.size);

  Admission admission = Admit(size, scopes);
  if (admission == Admission::kOpen) [[likely]] {
    const Segment memory = Carve(size);
    std::byte* payload = memory.begin + sizeof(QueuedMessage) + labels;
    payload += (0 - reinterpret_cast<std::uintptr_t>(payload)) & slack;
    auto* record =
        ::new (memory.begin) QueuedMessage(parcel, payload, size, labelled);
    if (labelled)
      ::new (record + 1) Labels{scopes, causes != nullptr ? *causes : Causes()};
    absl::Cleanup unless_committed = [&] {
      if (labelled) LabelsOf(*record)->~Labels();
      const std::lock_guard again(lock_);
      chunks_.Release(memory.chunk);
    };

    // The constructor is user code, and may queue, or close the bus or a scope.
    if (!ops.IsTrivial()) lock.unlock();
    parcel.ConstructAt(payload);
    if (!ops.IsTrivial()) {
      lock.lock();
      admission = Admit(size, scopes);
    }
    if (admission == Admission::kOpen) [[likely]] {
      std::move(unless_committed).Cancel();
      Commit(memory);
      return true;
    }
    lock.unlock();
    ops.Destroy(payload);
  }
  if (admission == Admission::kClosed || reported_full_.exchange(true))
    return false;
  if (!lock.owns_lock()) lock.lock();
  const std::size_t messages = message_limit_;
  const std::size_t bytes = byte_limit_;
  lock.unlock();
  Report(
      parcel.message.SentFrom(), ": a message on \"",
      parcel.message.Channel().Name(),
      "\" was refused: the queue is full at its limit of ", messages,
      " messages or ", bytes,
      " bytes; call Flush more often, or SetQueueLimit or SetQueueByteLimit");
  return false;
}

void Inbox::SetCauses(Causes causes) {
  const std::lock_guard lock(lock_);
  causes_.swap(causes);
  causes_thread_ = std::this_thread::get_id();
}

void Inbox::StopWaiting() {
  const std::lock_guard lock(lock_);
  if (stop_ == Stop::kNo) stop_ = Stop::kRequested;
  arrived_.notify_one();
}

bool Inbox::Wait(bool has_queued,
                 std::optional<std::chrono::nanoseconds> timeout) {
  // Adding a longer wait to the clock could overflow.
  constexpr std::chrono::nanoseconds kLongest = std::chrono::hours(24 * 365);
  std::unique_lock lock(lock_);
  const auto has_work = [&] { return has_queued || !posted_.empty(); };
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
  const std::lock_guard lock(lock_);
  closed_.store(true, std::memory_order_relaxed);
  tail_->limit.store(0, std::memory_order_relaxed);
  chunks_.Release(std::exchange(room_, {}).chunk);
}

}  // namespace tagbus::internal
