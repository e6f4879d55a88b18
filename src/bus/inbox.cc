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
namespace {

// It leaves the payload's room empty, so that the limit in bytes counts that.
std::size_t RecordSizeFor(std::size_t payload_bytes) {
  return QueuedMessage::SizeWith(sizeof(Labels) + payload_bytes);
}

}  // namespace

bool Inbox::Fits(Load load) const {
  load += delayed_load_;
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

// Tells the bus's thread to collect before it appends or reads.
inline void Inbox::Announce(bool has_work) {
  tail_->limit.store(0, std::memory_order_relaxed);
  tail_->inbox_has_messages.store(true, std::memory_order_relaxed);
  if (has_work && std::exchange(waiting_, false)) arrived_.notify_one();
}

inline void Inbox::Commit(const Segment& record) {
  posted_load_ += QueuedMessage::LoadOf(
      static_cast<std::size_t>(record.end - record.begin));
  if (posted_.empty()) {
    Announce(/*has_work=*/true);
  } else if (posted_.back().end == record.begin) {
    posted_.back().end = record.end;
    --record.chunk->references;
    return;
  }
  posted_.push_back(record);
}

inline const Causes* Inbox::CausesFor(const Causes* given) const {
  return given == nullptr && !causes_.empty() &&
                 causes_thread_ == std::this_thread::get_id()
             ? &causes_
             : given;
}

bool Inbox::Post(const Parcel& parcel, const Scopes& scopes,
                 const Causes* causes) {
  const ValueOps& ops = *parcel.ops;
  std::unique_lock lock(lock_);
  causes = CausesFor(causes);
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
  if (lock.owns_lock()) lock.unlock();
  return Refuse(admission, parcel.message);
}

bool Inbox::PostHeld(const Parcel& parcel, const Scopes& scopes,
                     const Causes* causes, Timing timing, bool replaces) {
  const std::size_t size = RecordSizeFor(parcel.ops->size);
  std::unique_lock lock(lock_);
  const auto admit = [&] {
    const Admission admission = Admit(size, scopes);
    return replaces && admission == Admission::kFull ? Admission::kOpen
                                                     : admission;
  };
  Admission admission = admit();
  if (admission != Admission::kOpen) {
    lock.unlock();
    return Refuse(admission, parcel.message);
  }
  if (!parcel.ops->IsTrivial()) lock.unlock();
  auto* held = New<HeldMessage>(parcel, scopes, timing);
  if (!parcel.ops->IsTrivial()) {
    lock.lock();
    admission = admit();
  }
  if (admission != Admission::kOpen) {
    lock.unlock();
    Release(held);
    return Refuse(admission, parcel.message);
  }
  if (const Causes* known = CausesFor(causes)) held->causes = *known;
  if (timing.after.IsZero()) {
    PostRecordOf(*held);
  } else {
    delayed_load_ += held->load = QueuedMessage::LoadOf(size);
    Announce(/*has_work=*/false);
  }
  posted_held_.push_back(held);
  if (timing.coalesce) may_replace_.store(true, std::memory_order_relaxed);
  return true;
}

void Inbox::PostRecordOf(HeldMessage& held) {
  const std::size_t size = RecordSizeFor(held.PayloadBytes());
  const Segment memory = Carve(size);
  held.record = ::new (memory.begin) QueuedMessage(
      {held.message}, const_cast<void*>(held.message.Data()), size, true);
  ::new (held.record + 1) Labels{held.scopes, held.causes, &held};
  Commit(memory);
}

void Inbox::PostPlain(const Parcel& parcel) {
  const std::size_t size = QueuedMessage::SizeWith(parcel.ops->size);
  const Segment memory = Carve(size);
  std::byte* const payload = memory.begin + sizeof(QueuedMessage);
  ::new (memory.begin) QueuedMessage(parcel, payload, size, false);
  parcel.ConstructAt(payload);
  Commit(memory);
}

void Inbox::PostWake(const Wake& wake) {
  const std::lock_guard lock(lock_);
  if (IsClosed()) return;
  posted_wakes_.push_back(wake);
  Announce(/*has_work=*/true);
}

bool Inbox::Refuse(Admission admission, const MessageView& message) {
  if (admission == Admission::kClosed || reported_full_.exchange(true))
    return false;
  std::unique_lock lock(lock_);
  const std::size_t messages = message_limit_;
  const std::size_t bytes = byte_limit_;
  lock.unlock();
  Report(
      message.SentFrom(), ": a message on \"", message.Channel().Name(),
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
  const auto has_work = [&] {
    return has_queued || !posted_.empty() || !posted_wakes_.empty();
  };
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
