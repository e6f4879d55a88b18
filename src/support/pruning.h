#ifndef TAGBUS_SRC_SUPPORT_PRUNING_H_
#define TAGBUS_SRC_SUPPORT_PRUNING_H_

#include <utility>
#include <vector>

namespace tagbus::internal {

// Appends to a vector whose items go stale by themselves. It stays within a
// constant factor of those that have not, at a constant cost for each.
template <class Items, class Item, class IsStale>
void AppendPruning(Items& items, Item item, IsStale is_stale) {
  if (items.size() == items.capacity()) {
    std::erase_if(items, is_stale);
    items.reserve(2 * items.size());
  }
  items.push_back(std::move(item));
}

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_SUPPORT_PRUNING_H_
