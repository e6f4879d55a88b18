// The one part of a bus that other threads touch. Senders share it, so it may
// outlive the bus.

#ifndef TAGBUS_SRC_BUS_INBOX_H_
#define TAGBUS_SRC_BUS_INBOX_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "src/bus/arena.h"
#include "src/bus/key_index.h"
#include "src/bus/queued_message.h"
#include "src/bus/short_lock.h"
#include "tagbus/bus/internal/payload.h"
#include "tagbus/bus/options.h"

namespace tagbus::internal {

class BusState;

class Inbox {
 public:
  explicit Inbox(const BusState* bus) : bus_(bus) {}

  // For any thread

  // Only to compare with: the bus may be gone.
  const BusState* Bus() const { return bus_; }
  bool IsClosed() const { return closed_.load(std::memory_order_relaxed); }
  ChunkPool& Pool() { return pool_; }

  bool Post(const Parcel& parcel, const Labels* labels);
  void StopWaiting();

  std::size_t Limit() const { return limit_.load(std::memory_order_relaxed); }
  // Reports the first refusal since there was last room. Returns false.
  bool RefuseAsFull(const Parcel& parcel);

  // For the bus's thread

  // True if a Post happened before the call and has not been taken.
  bool HasMessages() const {
    return has_messages_.load(std::memory_order_relaxed);
  }
  // `queued` is how many the bus has already.
  MessageList Take(std::size_t queued);
  // Tells senders how many the bus has; they count towards the limit.
  void SetQueued(std::size_t count) {
    queued_at_most_.store(count, std::memory_order_relaxed);
    LowerQueued(count);
  }
  // The same for each message of a flush, which must not slow the senders.
  void LowerQueued(std::size_t count) {
    queued_.store(count, std::memory_order_relaxed);
  }
  void SetLimit(std::size_t limit) {
    limit_.store(limit, std::memory_order_relaxed);
  }
  void NoteRoom() { reported_full_.store(false, std::memory_order_relaxed); }
  bool Wait(bool has_queued, std::optional<std::chrono::nanoseconds> timeout);
  void Close();

 private:
  enum class Admission : std::uint8_t { kOpen, kClosed, kFull };
  enum class Stop : std::uint8_t { kNo, kRequested, kAfterLastMessages };

  Admission Admit(const Labels* labels) const;
  void Link(QueuedMessage* message);

  const BusState* bus_;
  ChunkPool pool_;
  std::atomic<bool> closed_ = false;
  std::atomic<bool> reported_full_ = false;
  std::atomic<std::size_t> limit_ = kDefaultQueueLimit;
  std::atomic<std::size_t> queued_at_most_ = 0;
  // Read only near the limit.
  alignas(64) std::atomic<std::size_t> queued_ = 0;
  std::condition_variable_any arrived_;

  alignas(64) ShortLock mutex_;  // Guards what follows.
  Arena arena_{pool_};
  MessageList messages_;
  std::atomic<bool> has_messages_ = false;
  bool waiting_ = false;
  Stop stop_ = Stop::kNo;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_INBOX_H_
