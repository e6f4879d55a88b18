#include "tagbus/core/internal/box.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <utility>

#include "src/core/cached_pool.h"
#include "tagbus/core/api.h"
#include "tagbus/core/internal/vector.h"

namespace tagbus::internal {
namespace {

struct BoxPage {
  struct Block {
    alignas(BoxHeader) std::byte box[sizeof(BoxHeader) + kPooledValueBytes];
    std::atomic<void*> link;
  };
  static std::atomic<void*>& Link(Block& block) { return block.link; }

  std::array<Block, 256> items{};
};

constexpr int kDeepestCleanUp = 256;

struct CleanUps {
  std::atomic<int> depth = 0;
  BoxHeader* first_postponed = nullptr;
  BoxHeader* last_postponed = nullptr;
};

// Asked again after each destructor, whose fiber may have changed threads.
TAGBUS_NOINLINE CleanUps& OfThisThread() {
  static constinit thread_local CleanUps clean_ups;
  std::atomic_signal_fence(std::memory_order_seq_cst);  // Not a pure function.
  return clean_ups;
}

void AddToDepth(std::atomic<int>& depth, int change) {
  depth.store(depth.load(std::memory_order_relaxed) + change,
              std::memory_order_relaxed);
}

TAGBUS_NOINLINE BoxHeader* SortedByRank(BoxHeader* first) {
  Vector<BoxHeader*> boxes;
  for (; first != nullptr; first = first->next_garbage) boxes.push_back(first);
  std::ranges::sort(boxes, std::ranges::greater(), &BoxHeader::rank);
  for (BoxHeader* box : boxes) box->next_garbage = std::exchange(first, box);
  return first;
}

void Postpone(CleanUps& clean_ups, BoxHeader* first) {
  (clean_ups.first_postponed == nullptr
       ? clean_ups.first_postponed
       : clean_ups.last_postponed->next_garbage) = first;
  while (first->next_garbage != nullptr) first = first->next_garbage;
  clean_ups.last_postponed = first;
}

}  // namespace

void* TakePooledBox() { return CachedPool<BoxPage>::Take(); }

void GivePooledBox(BoxHeader* box) {
  CachedPool<BoxPage>::Give(reinterpret_cast<BoxPage::Block*>(box));
}

void DestroyBoxes(BoxHeader* first) {
  if (first->next_garbage != nullptr) first = SortedByRank(first);
  CleanUps& at_start = OfThisThread();
  if (at_start.depth.load(std::memory_order_relaxed) >= kDeepestCleanUp) {
    Postpone(at_start, first);
    return;
  }
  AddToDepth(at_start.depth, 1);
  while (first != nullptr) {
    BoxHeader* box = std::exchange(first, first->next_garbage);
    box->destroy(box);
    // What that destructor set off comes before the rest.
    if (CleanUps& now = OfThisThread(); now.first_postponed != nullptr) {
      now.last_postponed->next_garbage = first;
      first = std::exchange(now.first_postponed, nullptr);
    }
  }
  AddToDepth(at_start.depth, -1);
}

}  // namespace tagbus::internal
