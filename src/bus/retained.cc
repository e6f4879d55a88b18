#include "src/bus/retained.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "tagbus/core/memory.h"

namespace tagbus::internal {

RetainedMessage::RetainedMessage(const Parcel& parcel, const Labels& labels)
    : payload_(
          *parcel.ops,
          [&parcel](void* at) { parcel.ops->construct(at, parcel.source); }),
      view_(parcel.ops->type, payload_.Data(), parcel.tag, labels.target,
            parcel.where),
      labels_(labels) {}

void RetainedStore::Put(RetainedBox* message, Garbage& garbage) {
  const MessageView& view = message->value.view_;
  if (view.GetTarget().IsDead()) return;
  if (sweep_timer_.IsDueBeforeAddition()) RemoveExpired(garbage);
  sweep_timer_.Added();
  ++message->references;
  message->value.age_rank_ = next_age_rank_++;
  by_key_.Add(message, message->value.labels_);
  RetainedBox*& slot = by_tag_[view.Channel()][view.GetTarget()];
  if (RetainedBox* old = std::exchange(slot, message)) {
    by_key_.Remove(old, old->value.labels_);
    garbage.Release(old);
  }
}

RetainedBox* RetainedStore::Find(Tag tag, const Target& target) const {
  const auto of_tag = by_tag_.find(tag);
  if (of_tag == by_tag_.end() || target.IsDead()) return nullptr;
  const auto found = of_tag->second.find(target);
  return found == of_tag->second.end() ? nullptr : found->second;
}

Vector<RetainedBox*> RetainedStore::Matching(Tag tag, Match match,
                                             const Target& target) const {
  Vector<RetainedBox*> messages;
  const auto take = [&](const ByTarget& of_tag) {
    for (const auto& [about, message] : of_tag) messages.push_back(message);
  };
  if (!target.IsNone() && match == Match::kExact) {
    if (RetainedBox* message = Find(tag, target)) messages.push_back(message);
  } else if (!target.IsNone()) {
    messages = by_key_.With(target);
    std::erase_if(messages, [tag](RetainedBox* message) {
      return !message->value.view_.Channel().Matches(tag);
    });
  } else if (match == Match::kPartial) {
    for (const auto& [sent_on, of_tag] : by_tag_) {
      if (sent_on.Matches(tag)) take(of_tag);
    }
  } else if (const auto found = by_tag_.find(tag); found != by_tag_.end()) {
    take(found->second);
  }
  return OldestFirst(std::move(messages));
}

void RetainedStore::Remove(RetainedBox* message, Garbage& garbage) {
  const MessageView& view = message->value.view_;
  const auto of_tag = by_tag_.find(view.Channel());
  of_tag->second.erase(view.GetTarget());
  ShrinkIfSparse(of_tag->second);
  if (of_tag->second.empty()) by_tag_.erase(of_tag);
  ShrinkIfSparse(by_tag_);
  by_key_.Remove(message, message->value.labels_);
  garbage.Release(message);
}

void RetainedStore::RemoveWithKey(const Target& key, Garbage& garbage) {
  for (RetainedBox* message : OldestFirst(by_key_.With(key)))
    Remove(message, garbage);
}

void RetainedStore::RemoveExpired(Garbage& garbage) {
  Vector<RetainedBox*> messages = All();
  const std::size_t kept = std::erase_if(messages, [](RetainedBox* message) {
    return !message->value.view_.GetTarget().IsDead();
  });
  for (RetainedBox* message : OldestFirst(std::move(messages)))
    Remove(message, garbage);
  sweep_timer_.Swept(kept);
}

std::size_t RetainedStore::Clear(Garbage& garbage) {
  std::size_t current = 0;
  for (RetainedBox* message : OldestFirst(All())) {
    if (!message->value.view_.GetTarget().IsDead()) ++current;
    Remove(message, garbage);
  }
  return current;
}

Vector<RetainedBox*> RetainedStore::All() const {
  Vector<RetainedBox*> messages;
  for (const auto& [tag, of_tag] : by_tag_) {
    for (const auto& [target, message] : of_tag) messages.push_back(message);
  }
  return messages;
}

// Also keeps the order of destructors from depending on a hash table's.
Vector<RetainedBox*> RetainedStore::OldestFirst(Vector<RetainedBox*> messages) {
  std::ranges::sort(messages, {}, [](RetainedBox* message) {
    return message->value.age_rank_;
  });
  return messages;
}

}  // namespace tagbus::internal
