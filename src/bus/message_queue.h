// The messages that wait for a flush, in order. Only the bus's thread uses it.
// What senders have posted is collected before anything is added or read, which
// is what keeps the order between threads.

#ifndef TAGBUS_SRC_BUS_MESSAGE_QUEUE_H_
#define TAGBUS_SRC_BUS_MESSAGE_QUEUE_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "src/bus/arena.h"
#include "src/bus/inbox.h"
#include "src/bus/key_index.h"
#include "src/bus/queued_message.h"
#include "tagbus/bus/internal/payload.h"
#include "tagbus/bus/target.h"

namespace tagbus::internal {

class MessageQueue {
 public:
  // The messages that were waiting when a flush began.
  class Batch {
   public:
    explicit Batch(MessageQueue& queue);
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch();

    bool IsEmpty() const { return queue_.batch_last_ == nullptr; }
    // The caller destroys it.
    QueuedMessage* Pop() {
      QueuedMessage* message = queue_.messages_.first;
      queue_.Unlink(message);
      queue_.inbox_->LowerQueued(queue_.messages_.size);
      return message;
    }

   private:
    MessageQueue& queue_;
  };

  explicit MessageQueue(const BusState* bus);

  const std::shared_ptr<Inbox>& GetInbox() const { return inbox_; }
  ChunkPool& Pool() { return inbox_->Pool(); }
  bool IsFlushing() const { return flushing_; }

  TAGBUS_ALWAYS_INLINE bool Push(const Parcel& parcel, const Labels* labels) {
    Inbox& inbox = *inbox_;
    Collect();
    if (messages_.size >= inbox.Limit()) [[unlikely]] {
      return inbox.RefuseAsFull(parcel);
    }
    QueuedMessage* message = QueuedMessage::Reserve(arena_, parcel, labels);
    message->ConstructPayload(parcel.source, inbox.Pool());
    // The constructor is user code, and could have closed the bus or the scope.
    if (inbox.IsClosed() || (labels != nullptr && labels->IsScopeClosed()))
        [[unlikely]] {
      Discarded(inbox.Pool()).Add(message);
      return false;
    }
    messages_.Append(message);
    if (labels != nullptr) IndexFrom(message);
    inbox.SetQueued(messages_.size);
    return true;
  }

  std::size_t Size() {
    Collect();
    return messages_.size;
  }

  template <class Select>
  std::size_t Count(Select select) {
    Collect();
    std::size_t count = 0;
    for (auto* message = messages_.first; message != nullptr;
         message = message->next) {
      if (select(message->tag)) ++count;
    }
    return count;
  }

  template <class Select>
  void Discard(Select select, Discarded& discarded) {
    CollectUnderLock();
    for (QueuedMessage* next = messages_.first; next != nullptr;) {
      QueuedMessage* message = std::exchange(next, next->next);
      if (!select(message->tag)) continue;
      Unlink(message);
      discarded.Add(message);
    }
    PublishSize();
  }

  // Those of a target or a scope.
  void DiscardWithKey(const Target& key, Discarded& discarded);

 private:
  void Collect() {
    if (inbox_->HasMessages()) CollectUnderLock();
  }
  void CollectUnderLock();
  void IndexFrom(QueuedMessage* first);
  void PublishSize();

  void Unlink(QueuedMessage* message) {
    if (message == batch_last_) batch_last_ = message->previous;
    messages_.Unlink(message);
    if (message->has_labels && index_.has_value()) [[unlikely]] {
      index_->Remove(message, *message->GetLabels());
    }
  }

  std::shared_ptr<Inbox> inbox_;
  Arena arena_;
  MessageList messages_;
  QueuedMessage* batch_last_ = nullptr;
  bool flushing_ = false;
  // Built by the first DiscardWithKey, and dropped when the queue is empty.
  std::optional<KeyIndex<QueuedMessage>> index_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_MESSAGE_QUEUE_H_
