#include "tagbus/core/lifetime.h"

#include <array>
#include <atomic>
#include <cstdint>
#include <limits>

#include "src/core/cached_pool.h"
#include "tagbus/core/internal/death_log.h"

namespace tagbus {
namespace {

using internal::kCellsPerPage;
using internal::LifeCell;

// The layout that LifeCell::Note relies on.
struct CellPage {
  struct alignas(sizeof(LifeCell)) Note {
    std::atomic<void*> pointer;
  };
  static std::atomic<void*>& Link(LifeCell& cell) { return cell.Note(); }

  std::array<LifeCell, kCellsPerPage> items{};
  std::array<Note, kCellsPerPage> notes{};
};
using Cells = internal::CachedPool<CellPage>;

}  // namespace

Lifetime::Lifetime()
    : cell_(Cells::Take()),
      generation_(cell_->generation.load(std::memory_order_relaxed)) {}

void Lifetime::Expire() {
  if (!IsAlive()) return;
  const std::uint32_t next = generation_ + 1;
  cell_->generation.store(next, std::memory_order_relaxed);
  if (cell_->watched.load(std::memory_order_relaxed)) {
    cell_->watched.store(false, std::memory_order_relaxed);
    internal::DeathLog::Write(Weak());
  }
  // A cell that would wrap is retired, so no old reference comes back to life.
  if (next != std::numeric_limits<std::uint32_t>::max()) Cells::Give(cell_);
}

}  // namespace tagbus
