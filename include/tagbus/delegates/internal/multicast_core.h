// A multicast delegate without its signature: a store with one list.

#ifndef TAGBUS_DELEGATES_INTERNAL_MULTICAST_CORE_H_
#define TAGBUS_DELEGATES_INTERNAL_MULTICAST_CORE_H_

#include <cstddef>
#include <span>
#include <string>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/owner.h"
#include "tagbus/delegates/handle.h"
#include "tagbus/delegates/internal/listener.h"
#include "tagbus/delegates/internal/listener_list.h"

namespace tagbus::internal {

class SparseSlot;

class TAGBUS_API MulticastStore final : public ListenerStore {
 public:
  static MulticastStore* Make();

  MulticastStore();
  ~MulticastStore() override;

  // Removes every listener, and deletes the store once nothing is using it.
  void Close();

  TAGBUS_ALWAYS_INLINE void Broadcast(const void* arguments) {
    if (ready_.CanRun() && !IsDelivering()) [[likely]] {
      RunReady(ready_, frame_, arguments, {});
    } else if (list_.live > 0) {
      BroadcastUnready(arguments);
    }
  }

  DelegateHandle Append(const Entry& entry, Garbage& garbage);
  void AppendCopiesOf(const MulticastStore& other);

  bool IsEmpty() const { return list_.live == 0; }
  bool IsBound() const;

  // In order, with those that are not IsLive among them. Valid until the next
  // change.
  std::span<const Entry> Entries() const;

 private:
  friend class SparseSlot;

  void BroadcastUnready(const void* arguments);
  void DeleteSelf() override;
  void OnChange(ListenerList& /*list*/) override { ready_ = {}; }
  void OnEmpty(Garbage& garbage) override;
  std::string DescribeNesting() const override;

  ReadySpan ready_;
  Frame frame_{this};
  ListenerList list_;
  SparseSlot* sparse_slot_ = nullptr;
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

  // `slot` may be gone.
  static void CloseIfEmpty(SparseSlot* slot);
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
    if (other.IsBound()) MakeStore().AppendCopiesOf(*other.Store());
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

  DelegateHandle Add(const Entry& entry) {
    Garbage garbage;
    return MakeStore().Append(entry, garbage);
  }
  bool Remove(DelegateHandle handle) {
    Garbage garbage;
    MulticastStore* store = Store();
    return store != nullptr && store->Remove(handle.Id(), garbage);
  }
  std::size_t RemoveAll(const OwnerKey& owner) {
    Garbage garbage;
    MulticastStore* store = Store();
    return store != nullptr ? store->RemoveOwner(owner, garbage) : 0;
  }
  void Clear() {
    Garbage garbage;
    if (MulticastStore* store = Store()) store->RemoveAll(garbage);
  }
  bool IsBound() const {
    const MulticastStore* store = Store();
    return store != nullptr && store->IsBound();
  }
  bool IsBoundTo(const OwnerKey& owner) const {
    MulticastStore* store = Store();
    return store != nullptr && store->HasOwner(owner);
  }

 private:
  Slot slot_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_MULTICAST_CORE_H_
