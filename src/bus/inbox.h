// The one part of a bus that other threads touch. Every message that is not
// appended to the queue inline is posted here, by a Sender or by the bus, and
// the queue collects it before it adds or reads anything. That keeps the order
// between threads. Senders share the inbox, so it may outlive the bus.

#ifndef TAGBUS_SRC_BUS_INBOX_H_
#define TAGBUS_SRC_BUS_INBOX_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <thread>

#include "src/bus/chunks.h"
#include "src/bus/labels.h"
#include "src/bus/short_lock.h"
#include "tagbus/bus/internal/queue_tail.h"
#include "tagbus/bus/observer.h"
#include "tagbus/bus/options.h"
#include "tagbus/core/internal/vector.h"

namespace tagbus::internal {

class BusState;

constexpr std::size_t MessagesIn(Load load) {
  return static_cast<std::uint32_t>(load);
}
constexpr std::uint64_t BytesIn(Load load) {
  return (load >> 32U) * QueuedMessage::kUnit;
}

// Has a flush give `message` to the listener that waits for a reply or a time.
struct Wake {
  ListenerId waiter;
  MessageView message;
  Origin origin;
};

class Inbox {
 public:
  Inbox(const BusState* bus, QueueTail& tail) : bus_(bus), tail_(&tail) {}
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;

  // For any thread

  // Only to compare with: the bus may be gone.
  const BusState* Bus() const { return bus_; }
  bool IsClosed() const { return closed_.load(std::memory_order_relaxed); }

  // Null `causes` stands for those of the last SetCauses on this thread.
  bool Post(const Parcel& parcel, const Scopes& scopes, const Causes* causes);
  // With `replaces`, the limits do not apply.
  bool PostHeld(const Parcel& parcel, const Scopes& scopes,
                const Causes* causes, Timing timing, bool replaces);
  void PostWake(const Wake& wake);
  void StopWaiting();

  // For the bus's thread

  void SetCauses(Causes causes);
  bool Wait(bool has_queued, std::optional<std::chrono::nanoseconds> timeout);
  void Close();

 private:
  // The queue works on the inbox under its lock.
  friend class MessageQueue;

  enum class Admission : std::uint8_t { kOpen, kClosed, kFull };
  enum class Stop : std::uint8_t { kNo, kRequested, kAfterLastMessages };

  bool Fits(Load load) const;
  Admission Admit(std::size_t size, const Scopes& scopes) const;
  Segment Carve(std::size_t size);
  void Commit(const Segment& record);
  void Announce(bool has_work);
  const Causes* CausesFor(const Causes* given) const;
  // These two check no limit.
  void PostRecordOf(HeldMessage& held);
  void PostPlain(const Parcel& parcel);
  bool Refuse(Admission admission, const MessageView& message);

  const BusState* bus_;
  std::atomic<bool> closed_ = false;
  // Set by a refusal that is reported, and cleared when there is room again.
  std::atomic<bool> reported_full_ = false;
  // Whether a message with `coalesce` is waiting to be collected.
  std::atomic<bool> may_replace_ = false;
  std::condition_variable_any arrived_;

  alignas(64) ShortLock lock_;  // Guards what follows.
  bool waiting_ = false;
  Stop stop_ = Stop::kNo;
  Segment room_;  // What is left of the chunk that is being carved.
  Vector<Segment> posted_;
  Load posted_load_ = 0;
  Vector<HeldMessage*> posted_held_;
  Vector<Wake> posted_wakes_;
  Load delayed_load_ = 0;
  // No less than the queue's own load. Reading that for each message would slow
  // a flush on another thread.
  Load queued_at_most_ = 0;
  std::size_t message_limit_ = kDefaultQueueLimit;
  std::size_t byte_limit_ = kDefaultQueueByteLimit;
  QueueTail* tail_;  // Valid until it is closed.
  Causes causes_;
  std::thread::id causes_thread_;
  ChunkPool chunks_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_INBOX_H_
