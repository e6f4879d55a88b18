#include "src/bus/retained.h"

#include <algorithm>
#include <cstddef>
#include <iterator>

namespace tagbus::internal {

void RetainedStore::Put(KeptMessage* message, Garbage& garbage) {
  Tag tag = message->message.Channel();
  const Target& target = message->message.GetTarget();
  if (target.IsDead()) return;
  // Added before the old one goes, so that the indices need not shrink and
  // grow.
  by_key_.Add(message);
  by_tag_[tag].messages.insert(message);
  Remove(tag, target, garbage);
  ++message->references;
  message->sequence = next_sequence_++;
  table_.Insert(message);
  while (tag.Depth() > 1 && by_tag_[tag.Parent()].children.insert(tag).second)
    tag = tag.Parent();
}

KeptMessage* RetainedStore::Find(Tag tag, const Target& target) const {
  if (target.IsDead()) return nullptr;
  KeptMessage* newest = nullptr;
  table_.Find(KeptMessage::KeyOf(tag, target), [&](KeptMessage& kept) {
    if (kept.message.Channel() != tag || kept.message.GetTarget() != target)
      return false;
    if (newest == nullptr || kept.sequence > newest->sequence) newest = &kept;
    return kept.message.GetTarget().IsIdenticalTo(target);
  });
  return newest;
}

KeptMessage* RetainedStore::Find(Ticket ticket) const {
  return table_.Find(ticket.key, [ticket](const KeptMessage& kept) {
    return kept.sequence == ticket.sequence;
  });
}

void RetainedStore::Gather(Tag tag, Match match,
                           Vector<KeptMessage*>& messages) const {
  const auto found = by_tag_.find(tag);
  if (found == by_tag_.end()) return;
  std::ranges::copy(found->second.messages, std::back_inserter(messages));
  if (match == Match::kExact) return;
  for (const Tag child : found->second.children) Gather(child, match, messages);
}

Vector<KeptMessage*> RetainedStore::Matching(Tag tag, Match match,
                                             const Target& target) const {
  Vector<KeptMessage*> messages;
  if (target.IsNone()) {
    Gather(tag, match, messages);
  } else {
    // Down the subtree, unless the target has fewer messages than that has
    // tags.
    const std::size_t of_target = by_key_.CountAtMost(target);
    if (of_target == 0) return messages;
    Vector<Tag> tags = {tag};
    for (std::size_t i = 0; match == Match::kPartial && i < tags.size(); ++i) {
      const auto branch = by_tag_.find(tags[i]);
      if (branch == by_tag_.end()) continue;
      const HashSet<Tag>& children = branch->second.children;
      if (tags.size() + children.size() > of_target) {
        tags.clear();
        messages = by_key_.WithKey(target);
        std::erase_if(messages, [tag](const KeptMessage* kept) {
          return !kept->message.Channel().Matches(tag);
        });
      } else {
        tags.insert(tags.end(), children.begin(), children.end());
      }
    }
    for (const Tag one : tags) {
      table_.Find(KeptMessage::KeyOf(one, target), [&](KeptMessage& kept) {
        if (kept.message.Channel() == one &&
            kept.message.GetTarget() == target) {
          messages.push_back(&kept);
        }
        return false;
      });
    }
  }
  std::ranges::sort(messages, {}, &KeptMessage::sequence);
  return messages;
}

void RetainedStore::Remove(KeptMessage* message, Garbage& garbage) {
  table_.Erase(message);
  by_key_.Remove(message);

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
  for (; KeptMessage* message = Find(tag, target); ++removed)
    Remove(message, garbage);
  return removed;
}

void RetainedStore::RemoveWithKey(const Target& key, Garbage& garbage) {
  for (KeptMessage* message : by_key_.WithKey(key)) Remove(message, garbage);
}

void RetainedStore::RemoveDead(Garbage& garbage) {
  for (KeptMessage* kept : table_.All()) {
    if (kept->message.GetTarget().IsDead()) Remove(kept, garbage);
  }
}

std::size_t RetainedStore::Clear(Garbage& garbage) {
  RemoveDead(garbage);
  const Vector<KeptMessage*> all = table_.All();
  for (KeptMessage* message : all) Remove(message, garbage);
  return all.size();
}

}  // namespace tagbus::internal
