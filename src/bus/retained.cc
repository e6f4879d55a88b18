#include "src/bus/retained.h"

#include <algorithm>
#include <cstddef>
#include <iterator>

#include "tagbus/core/memory.h"

namespace tagbus::internal {
namespace {

// A scope has a lifetime of its own, so as a key it is like an object.
template <class Use>
void ForEachKey(const RetainedMessage& kept, Use use) {
  if (!kept.message.GetTarget().IsNone()) use(kept.message.GetTarget());
  if (kept.scope.Cell() != nullptr) use(Target(kept.scope));
}

}  // namespace

RetainedMessage::RetainedMessage(const Parcel& source, WeakRef in_scope)
    : BoxHeader(
          [](BoxHeader* box) { Delete(static_cast<RetainedMessage*>(box)); }),
      payload(*source.ops, [&source](void* at) { source.ConstructAt(at); }),
      message(
          source.message.WithPayload(source.message.Type(), payload.Data())),
      scope(in_scope),
      is_trivial(source.ops->IsTrivial()) {}

void RetainedStore::Put(RetainedMessage* message, Garbage& garbage) {
  Tag tag = message->message.Channel();
  const Target& target = message->message.GetTarget();
  if (target.IsDead()) return;
  // Added before the old one goes, so that the indices need not shrink and
  // grow.
  ForEachKey(*message,
             [&](const Target& key) { by_key_[key.Number()].insert(message); });
  by_tag_[tag].messages.insert(message);
  Remove(tag, target, garbage);
  ++message->references;
  message->sequence = next_sequence_++;
  table_.Insert(message);
  while (tag.Depth() > 1 && by_tag_[tag.Parent()].children.insert(tag).second)
    tag = tag.Parent();
}

RetainedMessage* RetainedStore::Find(Tag tag, const Target& target) const {
  if (target.IsDead()) return nullptr;
  RetainedMessage* newest = nullptr;
  table_.Find(RetainedMessage::KeyOf(tag, target), [&](RetainedMessage& kept) {
    if (kept.message.Channel() != tag || kept.message.GetTarget() != target)
      return false;
    if (newest == nullptr || kept.sequence > newest->sequence) newest = &kept;
    return kept.message.GetTarget().IsIdenticalTo(target);
  });
  return newest;
}

RetainedMessage* RetainedStore::Find(Ticket ticket) const {
  return table_.Find(ticket.key, [ticket](const RetainedMessage& kept) {
    return kept.sequence == ticket.sequence;
  });
}

Vector<RetainedMessage*> RetainedStore::WithKey(const Target& key) const {
  Vector<RetainedMessage*> messages;
  const auto found = by_key_.find(key.Number());
  if (found == by_key_.end()) return messages;
  for (RetainedMessage* kept : found->second) {
    bool has_key = false;
    ForEachKey(*kept, [&](const Target& own) { has_key |= own == key; });
    if (has_key) messages.push_back(kept);
  }
  return messages;
}

void RetainedStore::Gather(Tag tag, Match match,
                           Vector<RetainedMessage*>& messages) const {
  const auto found = by_tag_.find(tag);
  if (found == by_tag_.end()) return;
  std::ranges::copy(found->second.messages, std::back_inserter(messages));
  if (match == Match::kExact) return;
  for (const Tag child : found->second.children) Gather(child, match, messages);
}

Vector<RetainedMessage*> RetainedStore::Matching(Tag tag, Match match,
                                                 const Target& target) const {
  Vector<RetainedMessage*> messages;
  if (target.IsNone()) {
    Gather(tag, match, messages);
  } else {
    // Down the subtree, unless the target has fewer messages than that has
    // tags.
    const auto of_target = by_key_.find(target.Number());
    if (of_target == by_key_.end()) return messages;
    Vector<Tag> tags = {tag};
    for (std::size_t i = 0; match == Match::kPartial && i < tags.size(); ++i) {
      const auto branch = by_tag_.find(tags[i]);
      if (branch == by_tag_.end()) continue;
      const HashSet<Tag>& children = branch->second.children;
      if (tags.size() + children.size() > of_target->second.size()) {
        tags.clear();
        messages = WithKey(target);
        std::erase_if(messages, [tag](const RetainedMessage* kept) {
          return !kept->message.Channel().Matches(tag);
        });
      } else {
        tags.insert(tags.end(), children.begin(), children.end());
      }
    }
    for (const Tag one : tags) {
      table_.Find(RetainedMessage::KeyOf(one, target),
                  [&](RetainedMessage& kept) {
                    if (kept.message.Channel() == one &&
                        kept.message.GetTarget() == target) {
                      messages.push_back(&kept);
                    }
                    return false;
                  });
    }
  }
  std::ranges::sort(messages, {}, &RetainedMessage::sequence);
  return messages;
}

void RetainedStore::Remove(RetainedMessage* message, Garbage& garbage) {
  table_.Erase(message);
  ForEachKey(*message, [&](const Target& key) {
    const auto found = by_key_.find(key.Number());
    if (found == by_key_.end()) return;
    found->second.erase(message);
    ShrinkIfSparse(found->second);
    if (found->second.empty()) by_key_.erase(found);
  });
  ShrinkIfSparse(by_key_);

  Tag tag = message->message.Channel();
  Branch* branch = &by_tag_[tag];
  branch->messages.erase(message);
  ShrinkIfSparse(branch->messages);
  for (; branch->messages.empty() && branch->children.empty();
       tag = tag.Parent()) {
    by_tag_.erase(tag);
    if (tag.Depth() == 1) break;
    branch = &by_tag_[tag.Parent()];
    branch->children.erase(tag);
    ShrinkIfSparse(branch->children);
  }
  ShrinkIfSparse(by_tag_);
  garbage.Release(message, message->sequence);
}

std::size_t RetainedStore::Remove(Tag tag, const Target& target,
                                  Garbage& garbage) {
  std::size_t removed = 0;
  for (; RetainedMessage* message = Find(tag, target); ++removed)
    Remove(message, garbage);
  return removed;
}

void RetainedStore::RemoveWithKey(const Target& key, Garbage& garbage) {
  for (RetainedMessage* message : WithKey(key)) Remove(message, garbage);
}

void RetainedStore::RemoveDead(Garbage& garbage) {
  for (RetainedMessage* kept : table_.All()) {
    if (kept->message.GetTarget().IsDead()) Remove(kept, garbage);
  }
}

std::size_t RetainedStore::Clear(Garbage& garbage) {
  RemoveDead(garbage);
  const Vector<RetainedMessage*> all = table_.All();
  for (RetainedMessage* message : all) Remove(message, garbage);
  return all.size();
}

}  // namespace tagbus::internal
