#include "src/bus/router.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>

#include "tagbus/core/memory.h"
#include "tagbus/tags/tag_name.h"

namespace tagbus::internal {
namespace {

// An exact list and a partial one for each level, with a target and without.
constexpr std::size_t kMaxLists = std::size_t{2} * (kMaxTagDepth + 1);

// A flat copy may hold this many entries beyond twice its head's own, which
// keeps all copies within a constant factor of the listeners.
constexpr std::size_t kFlatAllowance = 24;

// The lists that a message reaches, from the most specific tag up.
struct Lists {
  // Returns how many listeners the chain has.
  std::size_t AddChain(ChannelList* head) {
    std::size_t listeners = 0;
    for (ChannelList* list = head; list != nullptr; list = list->next) {
      if (list->live == 0) continue;
      listeners += list->live;
      ChannelList** place = end++;
      for (; place != begin() && place[-1]->depth < list->depth; --place)
        *place = place[-1];
      *place = list;
    }
    return listeners;
  }

  ChannelList** begin() { return storage.data(); }
  std::span<ChannelList*> All() { return {begin(), end}; }

  std::array<ChannelList*, kMaxLists> storage;
  ChannelList** end = begin();
};

std::uint64_t LevelBit(const ChannelList& list) {
  return std::uint64_t{1} << (list.depth - 1U);
}

}  // namespace

Router::Router(ListenerStore& store) : store_(store), targets_(store) {
  constexpr std::size_t kUsualDepth = 16;
  spans_.reserve(kUsualDepth);
}

void Router::AddRows(std::size_t needed) {
  while (rows_.size() < needed) {
    const Tag tag = TagAccess::At(static_cast<std::uint32_t>(rows_.size()));
    ChannelList* head =
        tag.Depth() > 1 ? NearestPartial(tag.Parent()) : nullptr;
    chains_.push_back({head, 0, false});
    rows_.push_back(head == nullptr && tag.IsValid() ? ReadySpan()
                                                     : ReadySpan::Unknown());
  }
}

void Router::SetHead(Tag tag, ChannelList& head) {
  Chain& chain = chains_[TagAccess::Index(tag)];
  if (chain.filled) DropCache(*chain.head);
  chain.head = &head;
  rows_[TagAccess::Index(tag)] = ReadySpan::Unknown();
}

ChannelList* Router::NearestPartial(Tag tag) {
  ChannelList* head = Head(tag);
  return head == nullptr || head->partial ? head : head->next;
}

ChannelList& Router::ListFor(Tag tag, bool partial) {
  ChannelList* nearest = partial ? NearestPartial(tag) : Head(tag);
  if (nearest != nullptr && nearest->tag == tag &&
      nearest->partial == partial) {
    return *nearest;
  }
  auto* list = New<ChannelList>(tag, partial, Target());
  store_.Attach(*list);
  list->next = nearest;
  if (partial) {
    Relink(tag, *list);
  } else {
    SetHead(tag, *list);
  }
  return *list;
}

// Puts a new partial list into the chains of `tag` and all below it. Lists stay
// when they are emptied, so this happens once for each tag.
void Router::Relink(Tag tag, ChannelList& partial) {
  if (TagAccess::Index(tag) >= rows_.size()) return;
  ChannelList* nearest = NearestPartial(tag);
  const bool has_own_partial = nearest != nullptr && nearest->tag == tag;
  ChannelList* last_own = has_own_partial ? nearest : Head(tag);
  if (last_own != nullptr && last_own->tag == tag) {
    last_own->next = &partial;
    store_.Changed(*last_own);
  } else {
    SetHead(tag, partial);
  }
  if (has_own_partial) return;
  ForEachChild(tag, [&](Tag child) { Relink(child, partial); });
}

ReadySpan Router::Refresh(Tag tag) {
  ChannelList* head = Head(tag);
  if (head == nullptr) return {};
  if (!head->cached) Cache(*head);
  const std::uint32_t index = TagAccess::Index(tag);
  if (head->cached && !std::exchange(chains_[index].filled, true)) {
    chains_[index].next_row = std::exchange(head->first_row, index);
    rows_[index] = ReadySpan::Of(head->reach);
  }
  return rows_[index];
}

void Router::PushSpans(Tag tag, const Target& target) {
  ChannelList* head = Head(tag);
  Lists lists;
  if (!target.IsNone()) lists.end = targets_.Collect(tag, target, lists.end);
  if (lists.end == lists.begin()) {
    if (head == nullptr) return;
    if (!chains_[TagAccess::Index(tag)].filled) Refresh(tag);
    if (head->cached) {
      if (Block* block = head->reach)
        Push(block->begin(), block->end(), block, false);
      return;
    }
  }
  lists.AddChain(head);
  if (!SortEach(lists.All())) {
    PushInterleaved(lists.All());
    return;
  }
  for (ChannelList* list : lists.All())
    Push(list->block->begin(), list->block->end(), *list);
}

// Returns whether the lists can then be run one after another.
bool Router::SortEach(std::span<ChannelList*> lists) {
  bool one_after_another = true;
  const ChannelList* previous = nullptr;
  for (ChannelList* list : lists) {
    store_.Sort(*list);
    if (previous != nullptr) {
      one_after_another &=
          std::tie(previous->lowest_priority, previous->depth) >
          std::tie(list->highest_priority, list->depth);
    }
    previous = list;
  }
  return one_after_another;
}

void Router::PushInterleaved(std::span<ChannelList*> lists) {
  struct Cursor {
    const Entry* next;
    const ChannelList* list;
  };
  std::array<Cursor, kMaxLists> storage;
  std::span cursors(storage.data(), lists.size());
  std::ranges::transform(lists, cursors.begin(), [](ChannelList* list) {
    return Cursor{list->block->begin(), list};
  });
  // Returns whether the list has more.
  const auto skip_removed = [](Cursor& cursor) {
    const Entry* end = cursor.list->block->end();
    cursor.next = std::find_if_not(cursor.next, end, &ListenerStore::IsRemoved);
    return cursor.next != end;
  };
  const auto rank = [this](const Cursor& cursor) {
    const Record& record = store_.RecordOf(*cursor.next);
    return std::tuple(record.priority, cursor.list->depth, ~record.serial);
  };

  std::ranges::for_each(cursors, skip_removed);
  const ChannelList* previous = nullptr;
  while (!cursors.empty()) {
    Cursor& best = *std::ranges::max_element(cursors, {}, rank);
    if (std::exchange(previous, best.list) != best.list)
      Push(best.next, best.next, *best.list);
    spans_.back().end = ++best.next;
    if (!skip_removed(best)) {
      best = cursors.back();
      cursors = cursors.first(cursors.size() - 1);
    }
  }
}

void Router::Cache(ChannelList& head) {
  Lists lists;
  const std::size_t listeners = lists.AddChain(&head);
  const std::span<ChannelList*> all = lists.All();
  if (all.size() > 1 &&
      listeners > kFlatAllowance + (std::size_t{2} * head.live))
    return;
  const bool one_after_another = SortEach(all);
  if (all.size() > 1) {
    Flatten(head, all, listeners, one_after_another);
    head.reach = head.flat;
  } else {
    head.reach = all.empty() ? nullptr : all[0]->block;
  }
  head.cached = head.watched = true;
  for (ChannelList* above = head.next; above != nullptr; above = above->next) {
    if ((head.depends_on_levels & LevelBit(*above)) != 0) continue;
    head.depends_on_levels |= LevelBit(*above);
    above->dependents.push_back(&head);
    above->watched = true;
  }
}

void Router::Flatten(ChannelList& head, std::span<ChannelList*> lists,
                     std::size_t listeners, bool one_after_another) {
  // With a spare entry, a removed one can be copied and then overwritten, which
  // is cheaper than a branch that cannot be predicted.
  if (head.flat == nullptr || head.flat->capacity <= listeners) {
    if (head.flat != nullptr) head.flat->Free();
    head.flat = Block::Make(listeners + (listeners / 4) + 1);
  }
  head.flat->size = static_cast<std::uint32_t>(listeners);
  head.flat->known_gone = 0;
  Entry* out = head.flat->begin();
  const auto append = [&out](const Entry* begin, const Entry* end) {
    for (const Entry& entry : std::span(begin, end)) {
      *out = entry;
      out += ListenerStore::IsRemoved(entry) ? 0 : 1;
    }
  };
  if (one_after_another) {
    for (ChannelList* list : lists)
      append(list->block->begin(), list->block->end());
    return;
  }
  const std::size_t first = spans_.size();
  PushInterleaved(lists);
  for (const Span& span : std::span(spans_).subspan(first))
    append(span.begin, span.end);
  PopSpans(first);
}

void Router::DropCache(ChannelList& head) {
  if (!std::exchange(head.cached, false)) return;
  for (std::uint32_t row = std::exchange(head.first_row, 0); row != 0;
       row = chains_[row].next_row) {
    chains_[row].filled = false;
    rows_[row] = ReadySpan::Unknown();
  }
  if (head.flat != nullptr && store_.IsBeingRead(*head.flat)) {
    store_.Retire(std::exchange(head.flat, nullptr));
  }
}

void Router::Invalidate(ChannelList& list) {
  DropCache(list);
  for (ChannelList* below : list.dependents) {
    below->depends_on_levels &= ~LevelBit(list);
    DropCache(*below);
  }
  list.dependents.clear();
}

void Router::Clear(Garbage& garbage) {
  // Every cache goes before any list, since lists point to each other.
  store_.RemoveAll(garbage);
  targets_.Clear(garbage);
  for (ListenerList* list : store_.Lists()) {
    if (list == nullptr) continue;
    auto* channel = static_cast<ChannelList*>(list);
    store_.Detach(*channel, garbage);
    if (channel->flat != nullptr) channel->flat->Free();
    Delete(channel);
  }
  Vector<ReadySpan>().swap(rows_);
  Vector<Chain>().swap(chains_);
}

}  // namespace tagbus::internal
