// A store's listeners, their owners and its own end. listener_list.cc has the
// upkeep of its blocks.

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "src/delegates/anchors.h"
#include "src/delegates/owner_index.h"
#include "src/delegates/thunks.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/memory.h"
#include "tagbus/delegates/internal/listener_list.h"

namespace tagbus::internal {
namespace {

// Up to this many listeners, reading them all beats keeping an index.
constexpr std::size_t kFewListeners = 32;

// The owner of removed entries, so that a sweep need not tell them apart.
constinit const LifeCell kNeverEnds = 0;

void Drop(OwnerIndex*& index) {
  if (index != nullptr) Delete(std::exchange(index, nullptr));
}

}  // namespace

ListenerStore::ListenerStore() : first_free_slot_(kNoSlot) {
  const AnchorLease lease = AcquireAnchor(this);
  anchor_ = lease.index;
  next_serial_ = lease.next_serial;
}

ListenerStore::~ListenerStore() { ReleaseAnchor({anchor_, next_serial_}); }

ListenerStore::ThreadCheck::ThreadCheck(ListenerStore& store)
    : store_(store), outermost_(store.EnterThread()), keep_(store) {}

ListenerStore::ThreadCheck::~ThreadCheck() {
  if (outermost_)
    store_.current_thread_.store(nullptr, std::memory_order_relaxed);
}

// Relaxed, so that the check hides no race from a thread sanitizer.
bool ListenerStore::EnterThread() {
  static thread_local char this_thread;
  const void* inside = current_thread_.load(std::memory_order_relaxed);
  if (inside == nullptr) {
    current_thread_.store(&this_thread, std::memory_order_relaxed);
  } else if (inside != &this_thread && !reported_threads_.exchange(true)) {
    Report(
        "two threads are using one bus at once: only a Sender may cross "
        "threads");
  }
  return inside == nullptr;
}

void ListenerStore::Finish() {
  if (IsDelivering()) return;
  if (orphan_ != nullptr) std::exchange(orphan_, nullptr)->Unpin();
  overflowed_ = false;
  unfinished_ = closed_;
  if (closed_) {
    if (keeps_ == 0) DeleteSelf();
  } else if (count_ == 0) {
    Garbage garbage;
    OnEmpty(garbage);
  }
}

bool ListenerStore::RefuseNesting() {
  if (!std::exchange(overflowed_, true)) {
    unfinished_ = true;
    Report("broadcasts are nested ", max_nesting_,
           " deep, the limit; more are refused until the outermost returns: ",
           DescribeNesting());
  }
  return false;
}

void ListenerStore::Attach(ListenerList& list) {
  if (free_list_ids_.empty()) {
    list.id = static_cast<std::uint32_t>(lists_.size());
    lists_.push_back(&list);
  } else {
    list.id = free_list_ids_.back();
    free_list_ids_.pop_back();
    lists_[list.id] = &list;
  }
}

void ListenerStore::Detach(ListenerList& list, Garbage& garbage) {
  RemoveAll(list, garbage);
  lists_[list.id] = nullptr;
  free_list_ids_.push_back(list.id);
}

std::uint32_t ListenerStore::TakeSlot() {
  if (first_free_slot_ != kNoSlot) {
    return std::exchange(first_free_slot_, records_[first_free_slot_].position);
  }
  const std::size_t size = records_.size();
  if (size == records_.capacity()) records_.reserve(GrownCapacity(size));
  records_.emplace_back();
  return static_cast<std::uint32_t>(size);
}

ListenerId ListenerStore::Add(ListenerList& list, const Entry& entry,
                              int priority, SourceLocation where,
                              Garbage& garbage) {
  Changed(list);
  // Two looks for each listener added keep the dead fewer than the living.
  constexpr std::uint32_t kSweepEvery = 8;
  if (++list.additions % kSweepEvery == 0 && list.live > 0) {
    Sweep(list, std::size_t{2} * kSweepEvery, garbage);
  }
  if (list.block == nullptr || list.block->size == list.block->capacity) {
    MakeRoom(list);
  }
  if (list.live++ == 0) list.highest_priority = list.lowest_priority = priority;
  if (list.unsorted > 0 || priority > list.lowest_priority) ++list.unsorted;
  list.highest_priority = std::max(list.highest_priority, priority);
  list.lowest_priority = std::min(list.lowest_priority, priority);

  const ListenerId id{anchor_, TakeSlot(), next_serial_++};
  records_[id.slot] = {.serial = id.serial,
                       .file = where.File(),
                       .line = where.Line() & 0x7fffffffU,
                       .boxed = entry.ops->binding.boxed,
                       .list = list.id,
                       .position = list.block->size,
                       .priority = priority};
  Entry& added = list.block->begin()[list.block->size++];
  added = entry;
  added.binding.slot = id.slot;
  ++count_;

  if (owner_index_ != nullptr) {
    owner_index_->Add(added.ops->binding.owner(added.binding), id);
    if (owner_index_->Additions() > 2 * records_.size()) Drop(owner_index_);
  }
  return id;
}

const Entry* ListenerStore::Find(ListenerId id) const {
  const bool known = id.anchor == anchor_ && id.slot < records_.size() &&
                     records_[id.slot].serial == id.serial;
  return known ? &EntryOf(records_[id.slot]) : nullptr;
}

const Entry* ListenerStore::Resolve(const Entry& entry) const {
  if (entry.ops == &kForwardOps) {
    return Find(
        {anchor_, entry.binding.slot,
         std::bit_cast<std::uint64_t>(entry.binding.Read<StoredSerial>())});
  }
  return IsRemoved(entry) ? nullptr : &entry;
}

bool ListenerStore::Has(ListenerId id) const {
  const Entry* entry = Find(id);
  return entry != nullptr && IsLive(*entry) &&
         IsCurrent(*lists_[records_[id.slot].list]);
}

bool ListenerStore::Remove(ListenerId id, Garbage& garbage) {
  if (Find(id) == nullptr) return false;
  RemoveSlot(id.slot, garbage);
  return true;
}

void ListenerStore::RemoveSlot(std::uint32_t slot, Garbage& garbage) {
  ListenerList& list = *lists_[records_[slot].list];
  Changed(list);
  MarkRemoved(list, slot, garbage);
  Shrink(list);
}

void ListenerStore::MarkRemoved(ListenerList& list, std::uint32_t slot,
                                Garbage& garbage) {
  Record& record = records_[slot];
  Entry& entry = list.block->begin()[record.position];
  if (record.boxed != 0) garbage.Release(entry.binding.Read<BoxHeader*>());
  entry.ops = &kRemovedOps;
  entry.binding.cell = &kNeverEnds;
  entry.binding.generation = 0;
  record.serial = 0;
  record.file = nullptr;
  record.position = std::exchange(first_free_slot_, slot);
  --list.live;
  if (--count_ > 0) return;
  if (IsDelivering()) {
    unfinished_ = true;
  } else {
    OnEmpty(garbage);
  }
  if (records_.size() > kFewListeners) {
    Vector<Record>().swap(records_);
    first_free_slot_ = kNoSlot;
    Drop(owner_index_);
  }
}

// Each dead owner found earns a longer look, so a mass death is cleared at
// once while the cost stays constant for each listener added.
void ListenerStore::Sweep(ListenerList& list, std::size_t budget,
                          Garbage& garbage) {
  constexpr std::size_t kRewardForDead = 4;
  const std::uint32_t live_before = list.live;
  Block& block = *list.block;
  for (std::uint32_t left = block.size; left > 0 && budget > 0; --left) {
    if (list.sweep_cursor >= block.size) list.sweep_cursor = 0;
    Entry& entry = block.begin()[list.sweep_cursor++];
    budget -= static_cast<std::size_t>(entry.ops != &kRemovedOps);
    if (IsOwnerAlive(entry)) continue;
    Changed(list);
    MarkRemoved(list, entry.binding.slot, garbage);
    budget += kRewardForDead;
  }
  if (list.live != live_before) Shrink(list);
}

void ListenerStore::RemoveDeadOwners(ListenerList& list, Garbage& garbage) {
  if (list.live > 0) Sweep(list, list.block->size, garbage);
}

void ListenerStore::RemoveAll(ListenerList& list, Garbage& garbage) {
  Changed(list);
  if (list.block == nullptr) return;
  for (Entry& entry : *list.block) {
    if (!IsRemoved(entry)) MarkRemoved(list, entry.binding.slot, garbage);
  }
  Retire(std::exchange(list.block, nullptr));
  list.unsorted = 0;
}

void ListenerStore::RemoveAll(Garbage& garbage) {
  for (ListenerList* list : lists_) {
    if (list != nullptr) RemoveAll(*list, garbage);
  }
  Drop(owner_index_);
}

// `visit` returns false to end the search, and must not change the store.
template <class Visit>
void ListenerStore::ForEachOwnedBy(const OwnerKey& owner, Visit visit) {
  const auto key_of = [](const Entry& entry) {
    return entry.ops->binding.owner(entry.binding);
  };
  const auto consider = [&](const Entry& entry) {
    return !key_of(entry).IsSameOwner(owner) || visit(entry);
  };
  if (owner_index_ == nullptr && records_.size() <= kFewListeners) {
    for (const Record& record : records_) {
      if (record.serial != 0 && !consider(EntryOf(record))) return;
    }
    return;
  }
  if (owner_index_ == nullptr) {
    owner_index_ = New<OwnerIndex>();
    for (const Record& record : records_) {
      if (record.serial == 0) continue;
      const Entry& entry = EntryOf(record);
      owner_index_->Add(key_of(entry), IdOf(entry));
    }
  }
  owner_index_->ForEachCandidate(
      owner, [this](ListenerId id) { return Find(id) == nullptr; },
      [&](ListenerId id) { return consider(*Find(id)); });
}

bool ListenerStore::HasOwner(const OwnerKey& owner) {
  bool found = false;
  ForEachOwnedBy(owner, [&](const Entry& entry) {
    found = Has(IdOf(entry));
    return !found;
  });
  return found;
}

Vector<ListenerId> ListenerStore::OwnedBy(const OwnerKey& owner) {
  Vector<ListenerId> owned;
  ForEachOwnedBy(owner, [&](const Entry& entry) {
    owned.push_back(IdOf(entry));
    return true;
  });
  return owned;
}

std::size_t ListenerStore::RemoveOwner(const OwnerKey& owner,
                                       Garbage& garbage) {
  return static_cast<std::size_t>(std::ranges::count_if(
      OwnedBy(owner), [&](ListenerId id) { return Remove(id, garbage); }));
}

}  // namespace tagbus::internal
