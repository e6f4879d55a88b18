// Putting listeners into lists and taking them out, and the upkeep of a list's
// array: growing, compacting and sorting.

#include "tagbus/delegates/internal/listener_list.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <tuple>
#include <utility>

#include "src/delegates/store_extra.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/core/memory.h"
#include "tagbus/delegates/internal/frame.h"

namespace tagbus::internal {
namespace {

constinit const ListenerOps kRemovedOps{
    [](Listener& /*listener*/, const void* /*payload*/, Frame& frame,
       TypeId /*type*/) { frame.Skip(Turn::kUnregistered); },
    nullptr};

constexpr auto kComesBefore = [](const Listener* a, const Listener* b) {
  return std::tie(a->group, b->priority, a->serial) <
         std::tie(b->group, a->priority, b->serial);
};

// Slow growth keeps a listener under 96 bytes, spare room included.
std::uint32_t GrownCapacity(std::uint32_t size) {
  return size < 128 ? (2 * size) + 2 : size + (size / 4);
}

}  // namespace

Listener& ListenerStore::Make(const ErasedListener& erased) {
  std::pair<Listener*, std::uint32_t> made(&first_, kNoSlot);
  if (std::exchange(first_is_taken_, true)) made = GetExtra().pool.Make();
  // Word by word, as the caller has just written it.
  Listener& listener = *made.first;
  listener.ops = erased.ops;
  listener.binding.object = erased.binding.object;
  listener.binding.cell = erased.binding.cell;
  listener.binding.generation = erased.binding.generation;
  listener.binding.slot = made.second + 1;
  for (std::size_t at = 0; at < sizeof(erased.binding.storage);
       at += sizeof(void*))
    std::memcpy(listener.binding.storage + at, erased.binding.storage + at,
                sizeof(void*));
  listener.serial = next_serial_++;
  listener.priority = 0;
  listener.group = 0;
  listener.flags = {};
  return listener;
}

ListenerId ListenerStore::Insert(ListenerList& list, Listener& listener,
                                 bool keep_sorted, Garbage& garbage) {
  const std::uint32_t size = list.size_;
  if (size == list.Capacity()) {
    Reallocate(list, size + 1, GrownCapacity(size));
  } else {
    ++list.size_;
  }
  Listener** items = list.Items();
  items[size] = &listener;
  if (size > 0) {
    JoinRun(*items[size - 1], listener);
    if (kComesBefore(&listener, items[size - 1])) {
      keep_sorted ? SortLast(list) : void(list.unsorted_ = list.untidy_ = true);
    }
  }
  ++list.registered_;
  ++count_;

  const ListenerId id = IdOf(listener);
  if (extra_ != nullptr && extra_->owner_index != nullptr)
    extra_->owner_index->unfiled.push_back(id);
  SweepAfterAdding(list, garbage);
  return id;
}

void ListenerStore::MarkRemoved(Listener& listener, Garbage& garbage) {
  if (reports_removals_) host_.OnRemoving(listener);
  if (listener.Kind().binding.boxed)
    garbage.Release(listener.binding.Read<BoxHeader*>(), listener.serial);
  listener.ops = &kRemovedOps;
  --count_;
}

void ListenerStore::Remove(ListenerList& list, Listener& listener,
                           Garbage& garbage) {
  MarkRemoved(listener, garbage);
  const std::uint32_t removed = list.size_ - --list.registered_;
  if (removed > list.registered_) {
    Compact(list);
  } else if (removed > list.registered_ / 16) {
    list.untidy_ = true;
  }
}

void ListenerStore::RemoveAll(ListenerList& list, Garbage& garbage) {
  CopyRoutesInUse();
  for (Listener* listener : list) {
    if (!listener->IsRemoved()) MarkRemoved(*listener, garbage);
    Recycle(*listener);
  }
  if (list.size_ > ListenerList::kInline) Reallocate(list, 0, 0);
  list.size_ = list.registered_ = 0;
  list.unsorted_ = list.untidy_ = false;
}

// For a removed listener that has left its list. Every frame has its copy.
void ListenerStore::Recycle(Listener& listener) {
  Frame* holder = nullptr;
  for (Frame* frame = top_; frame != nullptr; frame = frame->outer_) {
    if (listener.serial < frame->first_unseen_serial_) holder = frame;
  }
  if (holder != nullptr) {
    listener.list = std::exchange(holder->held_, listener.binding.slot);
  } else if (listener.binding.slot == 0) {
    first_is_taken_ = false;
  } else {
    extra_->pool.Destroy(listener.binding.slot - 1);
  }
}

void ListenerStore::BeforeMoving(ListenerList& list) {
  CopyRoutesInUse();
  ++list.layout_;
  if (extra_ != nullptr)
    list.layout_ = extra_->last_layout =
        std::max(list.layout_, extra_->last_layout + 1);
}

// Keeps the first `size` items, or leaves room for them if there are fewer.
void ListenerStore::Reallocate(ListenerList& list, std::uint32_t size,
                               std::uint32_t capacity) {
  BeforeMoving(list);
  HookAllocator<Listener*> allocator;
  Listener** old = list.Items();
  const std::uint32_t old_capacity = list.Capacity();
  const bool was_inline = list.size_ <= ListenerList::kInline;
  const std::uint32_t kept = std::min(size, list.size_);
  if (size <= ListenerList::kInline) {
    for (std::uint32_t i = 0; i < kept; ++i) list.inline_[i] = old[i];
  } else {
    Listener** items = allocator.allocate(capacity);
    std::copy_n(old, kept, items);
    list.heap_ = {items, capacity};
  }
  list.size_ = size;
  if (!was_inline) allocator.deallocate(old, old_capacity);
}

void ListenerStore::Compact(ListenerList& list) {
  BeforeMoving(list);
  Listener** items = list.Items();
  std::uint32_t size = 0;
  // The removed ones end up behind the rest. No branch depends on which they
  // are, as it could not be predicted.
  for (std::uint32_t i = 0; i < list.size_; ++i) {
    Listener* listener = std::exchange(items[i], items[size]);
    items[size] = listener;
    size += listener->ops != &kRemovedOps ? 1 : 0;
  }
  for (Listener* removed : std::span(items + size, items + list.size_))
    Recycle(*removed);
  if (list.size_ > ListenerList::kInline &&
      (size <= ListenerList::kInline || list.Capacity() > (4 * size) + 16)) {
    Reallocate(list, size, 2 * size);
  }
  list.size_ = size;
  list.untidy_ = list.unsorted_;
}

void ListenerStore::SortLast(ListenerList& list) {
  BeforeMoving(list);
  Listener** last = list.Items() + list.size_ - 1;
  Listener* newcomer = *last;
  Listener** place =
      std::upper_bound(list.Items(), last, newcomer, kComesBefore);
  std::move_backward(place, last, last + 1);
  *place = newcomer;
}

void ListenerStore::Tidy(ListenerList& list) {
  if (list.size_ > list.registered_) Compact(list);
  list.untidy_ = false;
  if (!std::exchange(list.unsorted_, false)) return;
  BeforeMoving(list);
  const std::span all(list.Items(), list.size_);
  auto sorted_end = std::ranges::is_sorted_until(all, kComesBefore);
  Vector<Listener*> newcomers(sorted_end, all.end());
  std::ranges::sort(newcomers, kComesBefore);
  // Merged from the back, so that each listener moves once.
  for (auto out = all.end(); !newcomers.empty(); newcomers.pop_back()) {
    const auto place = std::upper_bound(all.begin(), sorted_end,
                                        newcomers.back(), kComesBefore);
    out = std::move_backward(place, sorted_end, out);
    sorted_end = place;
    *--out = newcomers.back();
  }
  for (std::size_t i = 1; i < all.size(); ++i) JoinRun(*all[i - 1], *all[i]);
}

}  // namespace tagbus::internal
