// The side table of sparse delegates. A store is used only by its delegate's
// thread; the locks guard the table alone.

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include "src/support/hash_containers.h"
#include "tagbus/core/memory.h"
#include "tagbus/delegates/internal/multicast_core.h"

namespace tagbus::internal {
namespace {

struct alignas(64) Shard {
  std::mutex mutex;
  HashMap<const SparseSlot*, MulticastStore*> stores;
};

using Table = std::array<Shard, 31>;  // Prime, as addresses come in strides.

Shard& ShardOf(const SparseSlot* slot) {
  auto& table = Immortal<Table>();
  return table[reinterpret_cast<std::uintptr_t>(slot) % table.size()];
}

}  // namespace

MulticastStore* SparseSlot::LookUp() const {
  Shard& shard = ShardOf(this);
  const std::lock_guard lock(shard.mutex);
  return shard.stores.find(this)->second;
}

MulticastStore* SparseSlot::Replace(MulticastStore* store) {
  Shard& shard = ShardOf(this);
  const std::lock_guard lock(shard.mutex);
  MulticastStore* previous = std::exchange(shard.stores[this], store);
  if (previous != nullptr) previous->sparse_slot_ = nullptr;
  in_table_ = store != nullptr;
  if (in_table_) {
    store->sparse_slot_ = this;
  } else {
    shard.stores.erase(this);
    ShrinkIfSparse(shard.stores);
    if (shard.stores.empty()) decltype(shard.stores)().swap(shard.stores);
  }
  return previous;
}

std::size_t SparseSlot::TableSize() {
  std::size_t size = 0;
  for (Shard& shard : Immortal<Table>()) {
    const std::lock_guard lock(shard.mutex);
    size += shard.stores.size();
  }
  return size;
}

}  // namespace tagbus::internal
