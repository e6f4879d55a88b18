#include "src/bus/message_queue.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "src/bus/labels.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {

namespace {

constexpr Load kFullChunk = QueuedMessage::LoadOf(sizeof(QueuedMessage)) *
                            ((kChunkBytes / sizeof(QueuedMessage)) + 1);

}  // namespace

MessageQueue::MessageQueue(const BusState* bus, ListenerStore& store,
                           QueueTail& tail)
    : store_(store),
      tail_(tail),
      inbox_(std::allocate_shared<Inbox>(HookAllocator<Inbox>(), bus, tail)),
      segments_(1),
      front_(segments_.data()),
      back_(front_) {}

MessageQueue::~MessageQueue() {
  for (const Segment& segment : std::span(front_, back_ + 1))
    Release(segment.chunk);
}

std::shared_ptr<Inbox> MessageQueue::ShareInbox() {
  if (!HasSenders()) inbox_->lock_.Share();
  return inbox_;
}

void MessageQueue::SetLimits(std::size_t messages, std::size_t bytes) {
  constexpr std::uint64_t kMostBytes = std::uint64_t{16} << 30U;  // For a Load.
  const std::lock_guard lock(inbox_->lock_);
  inbox_->message_limit_ = messages;
  inbox_->byte_limit_ =
      static_cast<std::size_t>(std::min<std::uint64_t>(bytes, kMostBytes));
  CloseTail();
  may_release_ = true;
}

// Adding

void MessageQueue::Push(const Segment& segment) {
  const std::ptrdiff_t released = front_ - segments_.data();
  segments_.push_back(segment);
  front_ = segments_.data() + released;
  back_ = &segments_.back();
}

void MessageQueue::LockAndCollect() {
  const std::lock_guard lock(inbox_->lock_);
  CollectUnderLock();
}

void MessageQueue::CollectUnderLock() {
  back_->end = tail_.cursor;
  Inbox& inbox = *inbox_;
  if (!tail_.inbox_has_messages.load(std::memory_order_relaxed)) return;
  tail_.inbox_has_messages.store(false, std::memory_order_relaxed);
  if (!inbox.posted_.empty()) {
    Chunk* own = back_->chunk;
    for (const Segment& segment : inbox.posted_) Push(segment);
    if (own != nullptr) ++own->references;
    Push({tail_.cursor, tail_.cursor, own});
    inbox.posted_.clear();
    tail_.AddLoad(std::exchange(inbox.posted_load_, 0));
  }
  if (!inbox.posted_held_.empty())
    inbox.may_replace_.store(false, std::memory_order_relaxed);
  for (HeldMessage* held : inbox.posted_held_) Adopt(held);
  inbox.posted_held_.clear();
  wakes_.insert(wakes_.end(), inbox.posted_wakes_.begin(),
                inbox.posted_wakes_.end());
  inbox.posted_wakes_.clear();
  inbox.queued_at_most_ = Waiting();
}

void MessageQueue::Adopt(HeldMessage* held) {
  HeldMessage* twin =
      held->timing.coalesce ? timetable_.FindTwin(held->message) : nullptr;
  if (twin == nullptr) return timetable_.Add(held);
  inbox_->delayed_load_ -= held->load;
  if (held->record != nullptr) {
    MarkDiscarded(*held->record);
    LabelsOf(*held->record)->~Labels();
  }
  if (twin->scopes != held->scopes) index_.Drop();
  timetable_.Replace(twin, held);
  replaced_.push_back(twin);
}

Timetable& MessageQueue::GetTimetable() {
  Collect();
  return timetable_;
}

void MessageQueue::AdvanceTime(GameTime elapsed) {
  const std::lock_guard lock(inbox_->lock_);
  CollectUnderLock();
  timetable_.Advance(elapsed, [&inbox = *inbox_](const Timer& timer) {
    inbox.delayed_load_ -= timer.load;
    timer.held != nullptr ? inbox.PostRecordOf(*timer.held)
                          : inbox.PostPlain(timer.parcel);
  });
}

bool MessageQueue::TryDelay(const Parcel& parcel, GameTime after) {
  const Load load =
      QueuedMessage::LoadOf(QueuedMessage::SizeWith(parcel.ops->size));
  const std::lock_guard lock(inbox_->lock_);
  if (tail_.inbox_has_messages.load(std::memory_order_relaxed))
    CollectUnderLock();
  // The tail may be open, and appending to it checks no limit.
  if (inbox_->IsClosed() || !inbox_->Fits(Waiting() + kFullChunk + load))
    return false;
  inbox_->delayed_load_ += load;
  timetable_.Add(parcel, after, load);
  return true;
}

// Appending checks no limit, so a whole chunk of messages must fit.
void MessageQueue::OpenTail(const ValueOps& ops) {
  const std::size_t size = QueuedMessage::SizeWith(ops.size);
  Inbox& inbox = *inbox_;
  const std::lock_guard lock(inbox.lock_);
  CollectUnderLock();
  if (inbox.IsClosed() || sizeof(Chunk) + size > kChunkBytes ||
      !inbox.Fits(Waiting() + kFullChunk)) {
    return;
  }
  const auto end_of = [](Chunk* chunk) {
    return reinterpret_cast<std::uintptr_t>(chunk) + kChunkBytes;
  };
  if (back_->chunk == nullptr ||
      reinterpret_cast<std::uintptr_t>(tail_.cursor) + size >
          end_of(back_->chunk)) {
    Chunk* chunk = inbox.chunks_.Take(size);
    tail_.cursor = chunk->begin();
    Push({tail_.cursor, tail_.cursor, chunk});
  }
  inbox.queued_at_most_ = Waiting() + kFullChunk;
  tail_.limit.store(end_of(back_->chunk), std::memory_order_relaxed);
}

// Giving memory back

void MessageQueue::Release(Chunk* chunk) {
  may_release_ = true;
  if (holds_ > 0) return held_chunks_.push_back(chunk);
  const std::lock_guard lock(inbox_->lock_);
  inbox_->chunks_.Release(chunk);
}

void MessageQueue::DropEmptySegments() {
  while (front_ != back_ && front_->begin == front_->end)
    Release(front_++->chunk);
}

// Drops the discarded records at the start of each segment.
void MessageQueue::DropDiscarded() {
  index_.Drop();
  Segment* kept = front_;
  for (Segment& segment : std::span(front_, back_ + 1)) {
    while (segment.begin != segment.end &&
           !RecordAt(segment.begin).is_waiting) {
      const std::size_t size = RecordAt(segment.begin).size;
      segment.begin += size;
      discarded_ -= QueuedMessage::LoadOf(size);
    }
    if (segment.begin == segment.end && &segment != back_) {
      Release(segment.chunk);
    } else {
      *kept++ = segment;
    }
  }
  back_ = kept - 1;
  segments_.resize(static_cast<std::size_t>(kept - segments_.data()));
  discarded_after_dropping_ = discarded_;
}

void MessageQueue::ReleaseMemory() {
  back_->end = tail_.cursor;
  discarded_after_dropping_ = std::min(discarded_after_dropping_, discarded_);
  const bool drained = Waiting() == 0;
  if (drained ? discarded_ != 0
              : BytesIn(discarded_) >
                    BytesIn(Waiting()) + kChunkBytes +
                        (2 * BytesIn(discarded_after_dropping_))) {
    DropDiscarded();
  }
  DropEmptySegments();
  if (drained || front_ - segments_.data() > back_ - front_) {
    constexpr std::size_t kUsualSegments = 4096;
    index_.Drop();
    segments_.erase(segments_.begin(),
                    segments_.begin() + (front_ - segments_.data()));
    if (segments_.capacity() > (4 * segments_.size()) + kUsualSegments)
      Vector<Segment>(segments_).swap(segments_);
    front_ = segments_.data();
    back_ = &segments_.back();
  }
  const std::lock_guard lock(inbox_->lock_);
  may_release_ = inbox_->chunks_.Trim() || index_.IsInUse();
  if (inbox_->Fits(2 * Waiting()))
    inbox_->reported_full_.store(false, std::memory_order_relaxed);
}

// Reading and discarding

// Calls `visit(record, segment's number)`, from `from` on if that is still
// there.
template <class Visit>
void MessageQueue::ForEachWaiting(Visit visit, QueueIndex::Place from) {
  const auto first = static_cast<std::size_t>(front_ - segments_.data());
  for (std::size_t number = std::max(first, from.segment);
       number < segments_.size(); ++number) {
    const Segment segment = segments_[number];
    std::byte* next = number == from.segment && from.record != nullptr
                          ? from.record
                          : segment.begin;
    for (; next != segment.end; next += RecordAt(next).size) {
      if (RecordAt(next).is_waiting) visit(RecordAt(next), number);
    }
  }
}

std::size_t MessageQueue::Count(const Selection& selection) {
  Collect();
  std::size_t count = 0;
  ForEachWaiting([&](const QueuedMessage& record, std::size_t /*segment*/) {
    if (selection.Has(record.message)) ++count;
  });
  return count;
}

struct MessageQueue::Discarded {
  Discarded(MessageQueue& from, Vector<QueuedMessage*> taken)
      : keep(from.store_), queue(from), records(std::move(taken)) {
    ++queue.holds_;
  }
  ~Discarded() {
    for (QueuedMessage* record : records) DestroyContents(*record);
    if (--queue.holds_ > 0) return;
    for (Chunk* chunk : std::exchange(queue.held_chunks_, {}))
      queue.Release(chunk);
  }

  ListenerStore::KeepAlive keep;
  MessageQueue& queue;
  Vector<QueuedMessage*> records;
};

void MessageQueue::MarkDiscarded(QueuedMessage& record) {
  record.is_waiting = record.can_batch = false;
  tail_.AddLoad(0 - QueuedMessage::LoadOf(record.size));
  discarded_ += QueuedMessage::LoadOf(record.size);
}

void MessageQueue::MarkDiscarded(QueuedMessage& record,
                                 Vector<QueuedMessage*>& to_destroy) {
  MarkDiscarded(record);
  if (record.needs_destroying) to_destroy.push_back(&record);
}

// They go after the queued messages, in this order.
void MessageQueue::Drop(const Vector<HeldMessage*>& messages,
                        Garbage& garbage) {
  for (HeldMessage* held : messages) garbage.Release(held, next_rank_++);
}

std::size_t MessageQueue::DropDelayed(const Timetable::Cancelled& cancelled,
                                      Garbage& garbage) {
  const std::lock_guard lock(inbox_->lock_);
  inbox_->delayed_load_ -= cancelled.load;
  may_release_ = true;
  Drop(cancelled.held, garbage);
  return MessagesIn(cancelled.load);
}

void MessageQueue::Dispose(Vector<QueuedMessage*>& records, Garbage& garbage) {
  if (!records.empty()) {
    garbage.Release(MakeBox<Discarded>(*this, std::move(records)),
                    next_rank_++);
  }
  if (!flushing_ && discarded_ != 0) ReleaseMemory();
}

std::size_t MessageQueue::Discard(const std::optional<Selection>& selection,
                                  Garbage& garbage) {
  LockAndCollect();
  const std::size_t before = MessagesIn(Waiting());
  Vector<QueuedMessage*> records;
  ForEachWaiting([&](QueuedMessage& record, std::size_t /*segment*/) {
    if (!selection.has_value() || selection->Has(record.message))
      MarkDiscarded(record, records);
  });
  Dispose(records, garbage);
  DropReplaced(garbage);
  return before - MessagesIn(Waiting()) +
         DropDelayed(timetable_.Cancel(selection), garbage);
}

void MessageQueue::DiscardWithKey(const Target& key, Garbage& garbage) {
  const std::size_t messages = Size();
  Vector<QueuedMessage*> records;
  const auto take = [&](QueuedMessage& record) {
    const bool has_key = HasKey(record.message, ScopesOf(record), key);
    if (has_key) MarkDiscarded(record, records);
    return has_key;
  };

  constexpr std::size_t kFewRecords = 8;
  if (messages + MessagesIn(discarded_) <= kFewRecords) {
    ForEachWaiting(
        [&](QueuedMessage& record, std::size_t /*segment*/) { take(record); });
  } else if (messages > 0) {
    if (index_.NeedsResize(messages)) {
      index_.Reset(std::max(messages, kFewRecords));
      index_.filled = {};
      may_release_ = true;
    }
    ForEachWaiting([this](QueuedMessage& record,
                          std::size_t segment) { index_.Add(record, segment); },
                   index_.filled);
    index_.filled = {segments_.size() - 1, back_->end};
    index_.ForEachCandidate(
        key, static_cast<std::size_t>(front_ - segments_.data()), take);
    std::ranges::reverse(records);
  }
  Dispose(records, garbage);
  DropReplaced(garbage);
  if (timetable_.DelayedCount() > 0)
    DropDelayed(timetable_.CancelWithKey(key), garbage);
}

// Flushing one subtree

MessageQueue::SubtreeBatch::SubtreeBatch(MessageQueue& queue, Tag subtree)
    : queue_(queue), subtree_(subtree) {
  queue_.Collect();
  queue_.flushing_ = queue_.may_release_ = true;
  end_ = {queue_.segments_.size() - 1, queue_.back_->end};
  const auto first =
      static_cast<std::size_t>(queue_.front_ - queue_.segments_.data());
  const auto known = queue_.index_.flushed.find(subtree);
  next_ = {first, queue_.front_->begin};
  if (known != queue_.index_.flushed.end() && known->second.segment >= first)
    next_ = known->second;
}

MessageQueue::SubtreeBatch::~SubtreeBatch() {
  queue_.index_.flushed[subtree_] = next_;
  queue_.EndFlush();
}

QueuedMessage* MessageQueue::SubtreeBatch::Peek() {
  while (next_.segment != end_.segment || next_.record != end_.record) {
    if (next_.record == queue_.segments_[next_.segment].end) {
      next_.record = queue_.segments_[++next_.segment].begin;
      continue;
    }
    QueuedMessage& record = RecordAt(next_.record);
    if (record.is_waiting && record.message.Channel().Matches(subtree_))
      return &record;
    next_.record += record.size;
  }
  return nullptr;
}

}  // namespace tagbus::internal
