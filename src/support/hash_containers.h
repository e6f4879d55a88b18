// Abseil's tables on the allocation hook. They must not cross a shared
// library's boundary, so no public header names them.

#ifndef TAGBUS_SRC_SUPPORT_HASH_CONTAINERS_H_
#define TAGBUS_SRC_SUPPORT_HASH_CONTAINERS_H_

#include <functional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {

template <class Key, class Value, class Hash = absl::Hash<Key>,
          class Equal = std::equal_to<Key>>
using HashMap = absl::flat_hash_map<Key, Value, Hash, Equal,
                                    HookAllocator<std::pair<const Key, Value>>>;

template <class Key, class Hash = absl::Hash<Key>,
          class Equal = std::equal_to<Key>>
using HashSet = absl::flat_hash_set<Key, Hash, Equal, HookAllocator<Key>>;

// Erasing leaves a table as large, and as slow to walk, as it ever was.
template <class Table>
void ShrinkIfSparse(Table& table) {
  if (table.capacity() > (8 * table.size()) + 64) table.rehash(0);
}

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_SUPPORT_HASH_CONTAINERS_H_
