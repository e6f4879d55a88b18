#include "src/delegates/anchors.h"

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>

#include "tagbus/core/diagnostics.h"
#include "tagbus/core/memory.h"
#include "tagbus/delegates/handle.h"
#include "tagbus/delegates/internal/listener_store.h"

namespace tagbus::internal {
namespace {

struct Anchor {
  // Serials up to this belong to stores that are gone. A stale handle reads
  // nothing else, since another thread may have the anchor by now.
  std::atomic<std::uint64_t> last_stale_serial;
  ListenerStore* store;
  std::uint32_t next_free;
};

constexpr std::uint32_t kPageSize = 1024;
constexpr std::uint32_t kMaxPages = 65536;
using Page = std::array<Anchor, kPageSize>;

constinit Page first_page{};
constinit std::array<Page*, kMaxPages> later_pages{};

struct Anchors {
  std::mutex mutex;
  std::uint32_t used = 1;  // Anchor 0 is that of null handles.
  std::uint32_t first_free = 0;
};

Anchor& AnchorAt(std::uint32_t index) {
  return index < kPageSize
             ? first_page[index]
             : (*later_pages[index / kPageSize])[index % kPageSize];
}

ListenerStore* StoreOf(ListenerId id) {
  const Anchor& anchor = AnchorAt(id.anchor);
  return id.serial > anchor.last_stale_serial.load(std::memory_order_relaxed)
             ? anchor.store
             : nullptr;
}

}  // namespace

AnchorLease AcquireAnchor(ListenerStore* store) {
  Anchors& pool = Immortal<Anchors>();
  std::unique_lock lock(pool.mutex);
  std::uint32_t index = pool.first_free;
  if (index != 0) {
    pool.first_free = AnchorAt(index).next_free;
  } else if (pool.used == kPageSize * kMaxPages) {
    lock.unlock();
    Fatal("more than 67 million buses and bound multicast delegates at once");
  } else {
    index = pool.used++;
    if (index % kPageSize == 0) later_pages[index / kPageSize] = New<Page>();
  }
  Anchor& anchor = AnchorAt(index);
  anchor.store = store;
  return {index, anchor.last_stale_serial.load(std::memory_order_relaxed) + 1};
}

void ReleaseAnchor(AnchorLease lease) {
  Anchors& pool = Immortal<Anchors>();
  const std::lock_guard lock(pool.mutex);
  Anchor& anchor = AnchorAt(lease.index);
  anchor.last_stale_serial.store(lease.next_serial - 1,
                                 std::memory_order_relaxed);
  anchor.store = nullptr;
  anchor.next_free = pool.first_free;
  pool.first_free = lease.index;
}

bool IsRegistered(ListenerId id) {
  ListenerStore* store = StoreOf(id);
  const Listener* listener = store != nullptr ? store->Find(id) : nullptr;
  return listener != nullptr && store->IsLive(*listener);
}

bool Unregister(ListenerId id, SourceLocation where) {
  ListenerStore* store = StoreOf(id);
  return store != nullptr && store->Unregister(id, where);
}

bool SetPaused(ListenerId id, bool paused) {
  ListenerStore* store = StoreOf(id);
  return store != nullptr && store->SetPaused(id, paused);
}

bool IsPaused(ListenerId id) {
  return IsRegistered(id) && StoreOf(id)->Find(id)->IsPaused();
}

}  // namespace tagbus::internal
