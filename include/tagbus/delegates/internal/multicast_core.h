// A multicast delegate without its signature: a store with one list.

#ifndef TAGBUS_DELEGATES_INTERNAL_MULTICAST_CORE_H_
#define TAGBUS_DELEGATES_INTERNAL_MULTICAST_CORE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/owner.h"
#include "tagbus/delegates/handle.h"
#include "tagbus/delegates/internal/frame.h"
#include "tagbus/delegates/internal/listener_list.h"
#include "tagbus/delegates/internal/listener_store.h"

namespace tagbus::internal {

class SparseSlot;

class TAGBUS_API MulticastStore final : private ListenerHost {
 public:
  static MulticastStore* Make();

  // Removes every listener, and deletes the store once nothing is using it.
  void Close();

  TAGBUS_ALWAYS_INLINE void Broadcast(const void* arguments) {
    if (list_.IsUntidy() || !listeners_.CanNestUnchecked()) [[unlikely]] {
      return BroadcastSlowly(arguments);
    }
    Frame frame(listeners_, list_.Whole());
    const Frame::Push push(frame);
    frame.Run(arguments, {});
  }

  // Each may run destructors, and so end the store.
  DelegateHandle Add(const ErasedListener& erased);
  void AddCopiesOf(const MulticastStore& other);
  void Clear();

  bool IsBound() const;
  ListenerStore& Listeners() { return listeners_; }
  const ListenerList& List() const { return list_; }

 private:
  friend class SparseSlot;

  void BroadcastSlowly(const void* arguments);
  void Remove(Listener& listener, Garbage& garbage) override;
  std::string DescribeNesting() const override;
  void OnIdle() override;

  TAGBUS_NO_UNIQUE_ADDRESS ListenerList list_;
  bool closed_ = false;
  // IsBound has found that so many at the start of that layout are not live.
  mutable std::uint32_t skipped_ = 0;
  mutable std::uint32_t skipped_layout_ = 0;
  SparseSlot* sparse_slot_ = nullptr;
  ListenerStore listeners_{*this, 1};
};

// Where a delegate keeps its store: in a pointer,
class PointerSlot {
 public:
  MulticastStore* Get() const { return store_; }
  MulticastStore* Exchange(MulticastStore* store) {
    return std::exchange(store_, store);
  }

 private:
  MulticastStore* store_ = nullptr;
};

// or in a side table under its own address, for as long as it has listeners.
class TAGBUS_API SparseSlot {
 public:
  MulticastStore* Get() const { return in_table_ ? LookUp() : nullptr; }
  MulticastStore* Exchange(MulticastStore* store) {
    return in_table_ || store != nullptr ? Replace(store) : nullptr;
  }

  static std::size_t TableSize();

 private:
  MulticastStore* LookUp() const;
  MulticastStore* Replace(MulticastStore* store);

  bool in_table_ = false;
};

template <class Slot>
class MulticastCore {
 public:
  MulticastCore() = default;
  // Delegating makes the destructor run if copying a callable throws.
  MulticastCore(const MulticastCore& other) : MulticastCore() {
    if (other.IsBound()) MakeStore().AddCopiesOf(*other.Store());
  }
  MulticastCore(MulticastCore&& other) noexcept {
    slot_.Exchange(other.slot_.Exchange(nullptr));
  }
  MulticastCore& operator=(MulticastCore other) noexcept {
    other.slot_.Exchange(slot_.Exchange(other.slot_.Exchange(nullptr)));
    return *this;
  }
  ~MulticastCore() {
    // A callable's destructor may bind again.
    while (MulticastStore* store = slot_.Exchange(nullptr)) store->Close();
  }

  // Null until something is bound.
  MulticastStore* Store() const { return slot_.Get(); }
  MulticastStore& MakeStore() {
    MulticastStore* store = Store();
    if (store == nullptr) slot_.Exchange(store = MulticastStore::Make());
    return *store;
  }

  TAGBUS_ALWAYS_INLINE void Broadcast(const void* arguments) const {
    if (MulticastStore* store = Store()) store->Broadcast(arguments);
  }

  DelegateHandle Add(const ErasedListener& erased) {
    return MakeStore().Add(erased);
  }
  bool Remove(DelegateHandle handle) {
    MulticastStore* store = Store();
    return store != nullptr && store->Listeners().Unregister(handle.Id());
  }
  std::size_t RemoveAll(const OwnerKey& owner) {
    MulticastStore* store = Store();
    return store != nullptr ? store->Listeners().Unregister(
                                  store->Listeners().OwnedBy(owner))
                            : 0;
  }
  void Clear() {
    if (MulticastStore* store = Store()) store->Clear();
  }
  bool IsBound() const {
    const MulticastStore* store = Store();
    return store != nullptr && store->IsBound();
  }
  bool IsBoundTo(const OwnerKey& owner) const {
    MulticastStore* store = Store();
    return store != nullptr && store->Listeners().HasOwner(owner);
  }

 private:
  Slot slot_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_MULTICAST_CORE_H_
