#ifndef TAGBUS_SRC_DELEGATES_STORE_EXTRA_H_
#define TAGBUS_SRC_DELEGATES_STORE_EXTRA_H_

#include <cstdint>
#include <memory>

#include "src/delegates/owner_index.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/internal/pool.h"
#include "tagbus/core/lifetime.h"
#include "tagbus/core/memory.h"
#include "tagbus/delegates/internal/listener_store.h"

namespace tagbus::internal {

inline constexpr std::uint32_t kNoSlot = ~0U;

struct ListenerStore::Extra {
  Pool<Listener> pool;  // A listener's slot is one more than its number here.
  std::unique_ptr<OwnerIndex, Deleter> owner_index;
  std::uint32_t last_layout = 0;
  std::uint32_t resumptions = 0;
  std::int32_t until_sweep = 0;

  std::uint32_t max_nesting = kDefaultMaxNesting;
  // See nesting.cc.
  WeakRef overflow;
  BoxHeader* held_overflow = nullptr;
};

inline ListenerStore::Extra& ListenerStore::GetExtra() {
  if (extra_ == nullptr) [[unlikely]] {
    extra_ = New<Extra>();
  }
  return *extra_;
}

inline Listener& ListenerStore::At(std::uint32_t slot) {
  return slot == 0 ? first_ : extra_->pool[slot - 1];
}

// A long list is sampled too, so that its dead stay fewer than its living
// however many other listeners the store has.
inline void ListenerStore::SweepAfterAdding(const ListenerList& list,
                                            Garbage& garbage) {
  constexpr std::uint32_t kLongList = 512;
  constexpr std::int32_t kLeastBetweenSweeps = 256;
  if (list.registered_ > kLongList && list.size_ % 8 == 0)
    SweepIfMuchIsDead(list, garbage);
  if (extra_ != nullptr && --extra_->until_sweep < -kLeastBetweenSweeps)
    Sweep(garbage);
}

// Over the registered listeners.
template <class Visit>
void ListenerStore::ForEach(Visit visit) {
  const auto unless_removed = [&visit](Listener& listener) {
    if (!listener.IsRemoved()) visit(listener);
  };
  if (first_is_taken_) unless_removed(first_);
  if (extra_ != nullptr) extra_->pool.ForEach(unless_removed);
}

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_DELEGATES_STORE_EXTRA_H_
