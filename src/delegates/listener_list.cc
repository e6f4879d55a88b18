// The upkeep of a list's block: growing, compacting, sorting and handing it
// over to the broadcasts that are reading it.

#include "tagbus/delegates/internal/listener_list.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <tuple>

#include "src/delegates/thunks.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {
namespace {

std::size_t BytesFor(std::size_t capacity) {
  return sizeof(Block) + (capacity * sizeof(Entry));
}

}  // namespace

Block* Block::Make(std::size_t capacity) {
  return ::new (Allocate(BytesFor(capacity), alignof(Block)))
      Block{.capacity = static_cast<std::uint32_t>(capacity) & 0x7fffffffU};
}

void Block::Free() { Deallocate(this, BytesFor(capacity), alignof(Block)); }

void ListenerStore::Retire(Block* block) {
  if (!IsBeingRead(*block)) {
    block->Free();
    return;
  }
  // Later removals will not mark this block, so its entries must ask.
  for (Entry& entry : *block) {
    if (IsRemoved(entry)) continue;
    entry.ops = &kForwardOps;
    entry.binding.Write(std::bit_cast<StoredSerial>(RecordOf(entry).serial));
  }
  block->retired = 1;
  if (running_ == block->begin()) {
    ++block->pins;
    orphan_ = block;
    unfinished_ = true;
  }
}

void ListenerStore::MakeRoom(ListenerList& list) {
  const std::size_t live = list.live;
  const std::size_t capacity = list.block != nullptr ? list.block->capacity : 0;
  if (live == capacity) {
    Rebuild(list, GrownCapacity(live));
  } else {
    // Listeners come and go here: more room makes compaction rarer.
    Rebuild(list, live * 3 <= capacity * 2 ? capacity : live * 2);
  }
}

void ListenerStore::Compact(ListenerList& list) {
  constexpr std::size_t kSmallBlock = 16;
  const std::size_t live = list.live;
  const Block& block = *list.block;
  const std::size_t needed = std::max(2 * live, kSmallBlock);
  Rebuild(list, block.capacity > 2 * needed ? needed : block.capacity);
}

// Drops the removed entries and merges the unsorted ones in.
void ListenerStore::Rebuild(ListenerList& list, std::size_t capacity) {
  Changed(list);
  Block* old = list.block;
  if (old == nullptr) {
    list.block = Block::Make(capacity);
    return;
  }
  const auto runs_before = [this](const Entry& a, const Entry& b) {
    return std::tie(RecordOf(b).priority, RecordOf(a).serial) <
           std::tie(RecordOf(a).priority, RecordOf(b).serial);
  };
  const std::span<Entry> sorted(old->begin(), old->size - list.unsorted);
  Vector<Entry> newcomers;
  for (const Entry& entry :
       std::span(sorted.data() + sorted.size(), old->end())) {
    if (!IsRemoved(entry)) newcomers.push_back(entry);
  }
  std::ranges::sort(newcomers, runs_before);

  const bool in_place =
      newcomers.empty() && capacity == old->capacity && !IsBeingRead(*old);
  Block* block = in_place ? old : Block::Make(capacity);
  std::uint32_t size = 0;
  const auto place = [&](const Entry& entry) {
    records_[entry.binding.slot].position = size;
    block->begin()[size++] = entry;
  };
  auto newcomer = newcomers.begin();
  // In batches, so that no branch depends on which entries were removed.
  std::array<const Entry*, 64> kept;
  for (auto next = sorted.begin(); next != sorted.end();) {
    std::size_t count = 0;
    for (; next != sorted.end() && count < kept.size(); ++next) {
      kept[count] = &*next;
      count += static_cast<std::size_t>(next->ops != &kRemovedOps);
    }
    for (const Entry* entry : std::span(kept.data(), count)) {
      while (newcomer != newcomers.end() && runs_before(*newcomer, *entry)) {
        place(*newcomer++);
      }
      place(*entry);
    }
  }
  std::for_each(newcomer, newcomers.end(), place);

  block->size = size;
  block->known_gone = 0;
  if (size > 0) {
    list.highest_priority = RecordOf(block->begin()[0]).priority;
    list.lowest_priority = RecordOf(block->begin()[size - 1]).priority;
  }
  list.sweep_cursor = static_cast<std::uint32_t>(
      std::uint64_t{list.sweep_cursor} * size /
      std::max<std::size_t>(sorted.size() + list.unsorted, 1));
  list.unsorted = 0;
  list.block = block;
  if (!in_place) Retire(old);
}

}  // namespace tagbus::internal
