// Hands out life cells. Each thread keeps a few free ones, so that making and
// ending a Lifetime seldom takes a lock.

#include "tagbus/core/lifetime.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/death_log.h"
#include "tagbus/core/memory.h"

namespace tagbus {
namespace {

using internal::kCellsPerPage;
using internal::LifeCell;

struct FreeCells {
  void Push(LifeCell* cell) {
    cell->Note().store(first, std::memory_order_relaxed);
    first = cell;
    ++count;
  }
  LifeCell* Pop() {
    LifeCell* cell = first;
    first =
        static_cast<LifeCell*>(cell->Note().load(std::memory_order_relaxed));
    --count;
    return cell;
  }

  LifeCell* first = nullptr;
  std::size_t count = 0;
};

class CellPool {
 public:
  CellPool() { AddCellsOf(first_); }

  // Gives or takes cells until `cells` has `count`.
  void Balance(FreeCells& cells, std::size_t count) {
    const std::lock_guard lock(mutex_);
    while (cells.count > count) free_.Push(cells.Pop());
    while (cells.count < count) {
      if (free_.count == 0) {
        newest_ = newest_->next = internal::New<Page>();
        AddCellsOf(*newest_);
      }
      cells.Push(free_.Pop());
    }
  }

 private:
  // The layout that LifeCell::Note relies on.
  struct Page {
    struct alignas(sizeof(LifeCell)) Note {
      std::atomic<void*> pointer;
    };
    std::array<LifeCell, kCellsPerPage> cells{};
    std::array<Note, kCellsPerPage> notes{};
    Page* next = nullptr;  // Shows a leak checker that it is still in use.
  };

  void AddCellsOf(Page& page) {
    for (LifeCell& cell : page.cells) free_.Push(&cell);
  }

  std::mutex mutex_;
  FreeCells free_;
  Page first_;
  Page* newest_ = &first_;
};

struct ThreadCache {
  FreeCells cells;
  std::size_t capacity =
      0;  // 0 before its first use and after its thread's end.
};

constinit thread_local ThreadCache cache;

// Leaves the cache half full, and with at least `least` cells.
TAGBUS_NOINLINE void BalanceCache(std::size_t least) {
  static thread_local const struct ThreadEnd {
    ThreadEnd() { cache.capacity = 128; }
    ~ThreadEnd() {
      cache.capacity = 0;
      internal::Immortal<CellPool>().Balance(cache.cells, 0);
    }
  } thread_end;
  internal::Immortal<CellPool>().Balance(cache.cells,
                                         (cache.capacity / 2) + least);
}

}  // namespace

Lifetime::Lifetime() {
  if (cache.cells.count == 0) BalanceCache(1);
  cell_ = cache.cells.Pop();
  generation_ = cell_->generation.load(std::memory_order_relaxed);
}

void Lifetime::Expire() {
  if (!IsAlive()) return;
  const std::uint32_t next = generation_ + 1;
  cell_->generation.store(next, std::memory_order_relaxed);
  if (cell_->watched.load(std::memory_order_relaxed)) {
    cell_->watched.store(false, std::memory_order_relaxed);
    internal::DeathLog::Write(Weak());
  }
  // A cell that would wrap is retired, so no old reference comes back to life.
  if (next == std::numeric_limits<std::uint32_t>::max()) return;
  if (cache.cells.count >= cache.capacity) BalanceCache(0);
  cache.cells.Push(cell_);
  if (cache.capacity == 0) BalanceCache(0);
}

}  // namespace tagbus
