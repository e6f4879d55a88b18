#include "tagbus/core/lifetime.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>
#include <utility>

#include "tagbus/core/memory.h"

namespace tagbus {
namespace {

using internal::LifeCell;

constinit std::atomic<std::uint64_t> deaths = 0;

class CellPool {
 public:
  LifeCell* Acquire() {
    const std::lock_guard lock(mutex_);
    if (stack_->free_count == 0 && stack_->below != nullptr) {
      stack_ = stack_->below;
    }
    if (stack_->free_count > 0) return stack_->free[--stack_->free_count];
    if (newest_->cells_used == kPageSize) {
      newest_->above = internal::New<Page>();
      newest_->above->below = newest_;
      newest_ = newest_->above;
    }
    return &newest_->cells[newest_->cells_used++];
  }

  void Release(LifeCell* cell) {
    const std::lock_guard lock(mutex_);
    deaths.store(deaths.load(std::memory_order_relaxed) + 1,
                 std::memory_order_relaxed);
    if (stack_->free_count == kPageSize) stack_ = stack_->above;
    stack_->free[stack_->free_count++] = cell;
  }

 private:
  static constexpr std::size_t kPageSize = 2048;

  // Each page adds as much room to the stack of free cells as it has cells, so
  // releasing never allocates. The cells lie densely: deliveries read them.
  struct Page {
    std::array<LifeCell, kPageSize> cells{};
    std::array<LifeCell*, kPageSize> free{};
    std::size_t cells_used = 0;
    std::size_t free_count = 0;
    Page* below = nullptr;
    Page* above = nullptr;
  };

  std::mutex mutex_;
  Page first_;
  Page* newest_ = &first_;
  Page* stack_ = &first_;
};

}  // namespace

std::uint64_t internal::DeathCount() {
  return deaths.load(std::memory_order_relaxed);
}

Lifetime::Lifetime()
    : cell_(internal::Immortal<CellPool>().Acquire()),
      generation_(cell_->load(std::memory_order_relaxed)) {}

void Lifetime::Expire() {
  if (!IsAlive()) return;
  const std::uint32_t next = generation_ + 1;
  cell_->store(next, std::memory_order_relaxed);
  // A cell that would wrap is retired, so no old reference comes back to life.
  if (next != std::numeric_limits<std::uint32_t>::max()) {
    internal::Immortal<CellPool>().Release(cell_);
  }
}

}  // namespace tagbus
