#include "src/bus/target_lists.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tagbus/core/memory.h"

namespace tagbus::internal {
namespace {

std::uint32_t Key(Tag tag, bool partial) {
  return (TagAccess::Index(tag) * 2) + (partial ? 1 : 0);
}

TAGBUS_ALWAYS_INLINE auto LowerBound(const Vector<ChannelList*>& lists, Tag tag,
                                     bool partial) {
  return std::ranges::lower_bound(
      lists, Key(tag, partial), {},
      [](ChannelList* list) { return Key(list->tag, list->partial); });
}

}  // namespace

ChannelList& TargetLists::ListFor(Tag tag, bool partial, const Target& target,
                                  Garbage& garbage) {
  if (sweep_timer_.IsDueBeforeAddition()) RemoveExpired(garbage);
  sweep_timer_.Added();
  OfTarget& mine = targets_[target];
  const auto place = LowerBound(mine.lists, tag, partial);
  if (place != mine.lists.end() && (*place)->tag == tag &&
      (*place)->partial == partial) {
    return **place;
  }
  auto* list = New<ChannelList>(tag, partial, target);
  store_.Attach(*list);
  mine.lists.insert(place, list);
  mine.has_partial |= partial;
  return *list;
}

ChannelList** TargetLists::Collect(Tag tag, const Target& target,
                                   ChannelList** out) const {
  const auto found = targets_.find(target);
  if (found == targets_.end()) return out;
  const OfTarget& mine = found->second;
  for (Tag level = tag; level.IsValid();
       level = mine.has_partial ? level.Parent() : Tag()) {
    for (auto list = LowerBound(mine.lists, level, level != tag);
         list != mine.lists.end() && (*list)->tag == level; ++list) {
      if ((*list)->live > 0) *out++ = *list;
    }
  }
  return out;
}

void TargetLists::Destroy(ChannelList* list, Garbage& garbage) {
  store_.Detach(*list, garbage);
  Delete(list);
}

void TargetLists::Forget(const Target& target, Garbage& garbage) {
  const auto found = targets_.find(target);
  if (found == targets_.end()) return;
  for (ChannelList* list : found->second.lists) Destroy(list, garbage);
  targets_.erase(found);
}

void TargetLists::RemoveExpired(Garbage& garbage) {
  std::size_t kept = 0;
  for (auto next = targets_.begin(); next != targets_.end();) {
    const auto current = next++;
    std::erase_if(current->second.lists, [&](ChannelList* list) {
      store_.RemoveDeadOwners(*list, garbage);
      if (list->live > 0 && !list->target.IsDead()) {
        kept += list->live;
        return false;
      }
      Destroy(list, garbage);
      return true;
    });
    if (current->second.lists.empty()) targets_.erase(current);
  }
  ShrinkIfSparse(targets_);
  sweep_timer_.Swept(kept);
}

void TargetLists::Clear(Garbage& garbage) {
  for (const auto& [target, mine] : targets_) {
    for (ChannelList* list : mine.lists) Destroy(list, garbage);
  }
  targets_.clear();
  sweep_timer_.Swept(0);
}

}  // namespace tagbus::internal
