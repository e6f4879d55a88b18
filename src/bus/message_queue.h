// The messages that wait for a flush, in order. Only the bus's thread uses it.
//
// It is a row of segments. The last is always the bus's own, and grows as
// messages are appended to the tail; the others are closed, or came from the
// inbox. A discarded record stays where it is, marked, until a flush passes it.

#ifndef TAGBUS_SRC_BUS_MESSAGE_QUEUE_H_
#define TAGBUS_SRC_BUS_MESSAGE_QUEUE_H_

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "src/bus/chunks.h"
#include "src/bus/inbox.h"
#include "src/bus/queue_index.h"
#include "src/bus/timetable.h"
#include "tagbus/bus/internal/queue_tail.h"
#include "tagbus/bus/options.h"
#include "tagbus/bus/target.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/delegates/internal/listener_store.h"

namespace tagbus::internal {

class MessageQueue {
 public:
  // The messages that were waiting when a flush began.
  class Batch {
   public:
    TAGBUS_ALWAYS_INLINE explicit Batch(MessageQueue& queue) : queue_(queue) {
      queue_.Collect();
      queue_.flushing_ = true;
      left_ = MessagesIn(queue_.Waiting() + queue_.discarded_);
    }
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    TAGBUS_ALWAYS_INLINE ~Batch() { queue_.EndFlush(); }

    // The next message, or null.
    TAGBUS_ALWAYS_INLINE QueuedMessage* Peek() {
      for (; left_ > 0; --left_) {
        if (queue_.front_->begin == queue_.front_->end) [[unlikely]] {
          queue_.DropEmptySegments();
        }
        QueuedMessage& record = RecordAt(queue_.front_->begin);
        if (record.is_waiting) [[likely]] {
          return &record;
        }
        queue_.front_->begin += record.size;
        queue_.discarded_ -= QueuedMessage::LoadOf(record.size);
      }
      return nullptr;
    }
    // Takes that message off the queue. The caller destroys its contents, and
    // its memory lasts until the next Peek.
    TAGBUS_ALWAYS_INLINE void Pop(QueuedMessage& record) {
      --left_;
      queue_.Pop(record);
    }
    // Offers plain messages, at most `most`, for as long as they lie in a row
    // and `take(record, pop)` returns true. Returns how many it has popped.
    template <class Take>
    TAGBUS_ALWAYS_INLINE std::size_t OfferBatch(std::size_t most, Take take) {
      MessageQueue& queue = queue_;
      most = std::min(most, left_);
      std::size_t popped = 0;
      std::byte* const end = queue.front_->end;
      for (std::byte* next = queue.front_->begin;
           popped < most && next != end && RecordAt(next).can_batch;) {
        QueuedMessage& record = RecordAt(next);
        if (!take(record.message, [&]() TAGBUS_INLINE_LAMBDA {
              next = queue.Pop(record);
              ++popped;
            }))
          break;
      }
      left_ -= popped;
      return popped;
    }

   private:
    MessageQueue& queue_;
    std::size_t left_;  // Records, discarded or not.
  };

  // The same for one subtree. It marks what it takes as discarded, and notes
  // how far it got, so that the next one does not read the other messages
  // again.
  class SubtreeBatch {
   public:
    SubtreeBatch(MessageQueue& queue, Tag subtree);
    SubtreeBatch(const SubtreeBatch&) = delete;
    SubtreeBatch& operator=(const SubtreeBatch&) = delete;
    ~SubtreeBatch();

    QueuedMessage* Peek();
    void Pop(QueuedMessage& record) { queue_.MarkDiscarded(record); }

   private:
    MessageQueue& queue_;
    Tag subtree_;
    QueueIndex::Place next_;
    QueueIndex::Place end_;
  };

  MessageQueue(const BusState* bus, ListenerStore& store, QueueTail& tail);
  MessageQueue(const MessageQueue&) = delete;
  MessageQueue& operator=(const MessageQueue&) = delete;
  ~MessageQueue();

  Inbox& GetInbox() const { return *inbox_; }
  std::shared_ptr<Inbox> ShareInbox();
  bool HasSenders() const { return inbox_->lock_.IsShared(); }
  TAGBUS_ALWAYS_INLINE bool IsFlushing() const { return flushing_; }

  // The quick way for a parcel that a Timer can hold. False if a limit is near.
  bool TryDelay(const Parcel& parcel, GameTime after);
  // Gives the tail room for such a payload, unless a limit is near.
  void OpenTail(const ValueOps& ops);
  void CloseTail() { tail_.limit.store(0, std::memory_order_relaxed); }

  std::size_t MessageLimit() const { return inbox_->message_limit_; }
  std::size_t ByteLimit() const { return inbox_->byte_limit_; }
  void SetLimits(std::size_t messages, std::size_t bytes);

  // Takes what has been posted, also by a thread that is in Post right now.
  void LockAndCollect();
  // A Sender's message replaces its twin only when it is collected.
  TAGBUS_ALWAYS_INLINE void CollectReplacements() {
    if (inbox_->may_replace_.load(std::memory_order_relaxed)) [[unlikely]] {
      LockAndCollect();
    }
  }
  TAGBUS_ALWAYS_INLINE std::size_t Size() {
    Collect();
    return MessagesIn(Waiting());
  }
  std::size_t Count(const Selection& selection);
  // Whether there could be anything to discard.
  TAGBUS_ALWAYS_INLINE bool HoldsAny() {
    return Size() > 0 || timetable_.DelayedCount() > 0 || !replaced_.empty();
  }

  // These three collect first.
  Timetable& GetTimetable();
  // Moves the delayed messages that are due into the queue.
  void AdvanceTime(GameTime elapsed);
  // Collected, and not yet taken by a flush.
  TAGBUS_ALWAYS_INLINE Vector<Wake>& Wakes() {
    Collect();
    return wakes_;
  }
  TAGBUS_ALWAYS_INLINE std::size_t CollectedWakes() const {
    return wakes_.size();
  }
  // Collecting runs no user code, so the payloads that it replaces wait for
  // this.
  TAGBUS_ALWAYS_INLINE void DropReplaced(Garbage& garbage) {
    if (!replaced_.empty()) Drop(std::exchange(replaced_, {}), garbage);
  }

  // The payloads are destroyed with `garbage`, after all else in it. With no
  // selection, all are discarded. Returns how many were.
  std::size_t Discard(const std::optional<Selection>& selection,
                      Garbage& garbage);
  // Those of a target or a scope.
  void DiscardWithKey(const Target& key, Garbage& garbage);

 private:
  struct Discarded;

  TAGBUS_ALWAYS_INLINE Load Waiting() const {
    return tail_.load.load(std::memory_order_relaxed);
  }
  // Returns where the next record is.
  TAGBUS_ALWAYS_INLINE std::byte* Pop(QueuedMessage& record) {
    const std::size_t size = record.size;
    record.is_waiting = false;
    tail_.AddLoad(0 - QueuedMessage::LoadOf(size));
    return front_->begin = reinterpret_cast<std::byte*>(&record) + size;
  }
  // Brings the segments up to date.
  TAGBUS_ALWAYS_INLINE void Collect() {
    if (tail_.inbox_has_messages.load(std::memory_order_relaxed)) [[unlikely]] {
      LockAndCollect();
    }
    back_->end = tail_.cursor;
  }
  void CollectUnderLock();
  void Adopt(HeldMessage* held);
  void Drop(const Vector<HeldMessage*>& messages, Garbage& garbage);
  std::size_t DropDelayed(const Timetable::Cancelled& cancelled,
                          Garbage& garbage);
  void Push(const Segment& segment);
  void DropEmptySegments();
  void Release(Chunk* chunk);

  // A queue that is drained each frame stays in the start of one chunk.
  TAGBUS_ALWAYS_INLINE void EndFlush() {
    flushing_ = false;
    if (front_ != back_ || discarded_ != 0 || may_release_) [[unlikely]] {
      ReleaseMemory();
    }
    if (Waiting() == 0 && discarded_ == 0 && holds_ == 0 &&
        back_->chunk != nullptr) {
      back_->begin = back_->end = tail_.cursor = back_->chunk->begin();
    }
  }
  void ReleaseMemory();
  void DropDiscarded();

  template <class Visit>
  void ForEachWaiting(Visit visit, QueueIndex::Place from = {});
  void MarkDiscarded(QueuedMessage& record);
  void MarkDiscarded(QueuedMessage& record, Vector<QueuedMessage*>& to_destroy);
  void Dispose(Vector<QueuedMessage*>& records, Garbage& garbage);

  ListenerStore& store_;
  QueueTail& tail_;
  std::shared_ptr<Inbox> inbox_;
  Vector<Segment> segments_;
  Segment* front_;  // Those before it have been released.
  Segment* back_;
  Load discarded_ = 0;
  Load discarded_after_dropping_ = 0;
  bool flushing_ = false;
  bool may_release_ = false;  // Spare chunks or the index may need freeing.
  QueueIndex index_;
  Timetable timetable_;
  Vector<HeldMessage*> replaced_;
  Vector<Wake> wakes_;
  // Above those of listeners and retained messages, which garbage takes first.
  std::uint64_t next_rank_ = std::uint64_t{3} << 62U;
  // While discarded payloads wait for their destructors, no chunk is reused.
  std::size_t holds_ = 0;
  Vector<Chunk*> held_chunks_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_MESSAGE_QUEUE_H_
