#include "tagbus/core/internal/death_log.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>

#include "tagbus/core/memory.h"

namespace tagbus::internal {
namespace {

struct Ring {
  std::mutex mutex;
  std::array<WeakRef, 4096> deaths;
};

}  // namespace

constinit std::atomic<std::size_t> DeathLog::written = 0;

void DeathLog::Write(WeakRef ended) {
  Ring& ring = Immortal<Ring>();
  const std::lock_guard lock(ring.mutex);
  ring.deaths[written++ % ring.deaths.size()] = ended;
}

std::optional<Vector<WeakRef>> DeathLog::TakeNews() {
  Ring& ring = Immortal<Ring>();
  const std::lock_guard lock(ring.mutex);
  std::size_t next = std::exchange(read_, written);
  if (read_ - next > ring.deaths.size()) return std::nullopt;
  Vector<WeakRef> news(read_ - next);
  for (WeakRef& ended : news) ended = ring.deaths[next++ % ring.deaths.size()];
  return news;
}

}  // namespace tagbus::internal
