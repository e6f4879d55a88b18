#include "src/bus/message_queue.h"

#include <memory>

#include "tagbus/core/memory.h"

namespace tagbus::internal {

MessageQueue::Batch::Batch(MessageQueue& queue) : queue_(queue) {
  queue_.Collect();
  queue_.batch_last_ = queue_.messages_.last;
  queue_.flushing_ = true;
}

MessageQueue::Batch::~Batch() {
  queue_.batch_last_ = nullptr;
  queue_.flushing_ = false;
  queue_.PublishSize();
  queue_.Pool().Trim();
}

MessageQueue::MessageQueue(const BusState* bus)
    : inbox_(std::allocate_shared<Inbox>(HookAllocator<Inbox>(), bus)),
      arena_(inbox_->Pool()) {}

void MessageQueue::CollectUnderLock() {
  const MessageList posted = inbox_->Take(messages_.size);
  messages_.Append(posted);
  IndexFrom(posted.first);
}

void MessageQueue::IndexFrom(QueuedMessage* first) {
  if (!index_.has_value()) return;
  for (QueuedMessage* message = first; message != nullptr;
       message = message->next) {
    if (message->has_labels) index_->Add(message, *message->GetLabels());
  }
}

void MessageQueue::DiscardWithKey(const Target& key, Discarded& discarded) {
  CollectUnderLock();
  if (messages_.size == 0) return;
  if (!index_.has_value()) {
    index_.emplace();
    IndexFrom(messages_.first);
  }
  for (QueuedMessage* message : index_->With(key)) {
    Unlink(message);
    discarded.Add(message);
  }
  PublishSize();
}

void MessageQueue::PublishSize() {
  inbox_->SetQueued(messages_.size);
  if (messages_.size <= inbox_->Limit() / 2) inbox_->NoteRoom();
  if (messages_.size == 0) index_.reset();
}

}  // namespace tagbus::internal
