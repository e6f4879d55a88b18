#include "tagbus/delegates/internal/multicast_core.h"

#include <span>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {

MulticastStore* MulticastStore::Make() { return New<MulticastStore>(); }

MulticastStore::MulticastStore() { Attach(list_); }

MulticastStore::~MulticastStore() = default;

void MulticastStore::Close() {
  const KeepAlive keep(*this);
  MarkClosed();
  Garbage garbage;
  RemoveAll(garbage);
}

void MulticastStore::DeleteSelf() { Delete(this); }

// The store is in the middle of a removal, so it is closed with the garbage.
void MulticastStore::OnEmpty(Garbage& garbage) {
  struct Closer {
    explicit Closer(SparseSlot* emptied) : slot(emptied) {}
    ~Closer() { SparseSlot::CloseIfEmpty(slot); }
    SparseSlot* slot;
  };
  if (sparse_slot_ != nullptr) garbage.Release(MakeBox<Closer>(sparse_slot_));
}

std::string MulticastStore::DescribeNesting() const {
  return "a multicast delegate keeps broadcasting from its own listeners";
}

void MulticastStore::BroadcastUnready(const void* arguments) {
  const Delivery delivery(*this);
  if (!delivery.IsAllowed()) return;
  Block* block = list_.block;
  ++block->pins;
  const absl::Cleanup unpin = [block] { block->Unpin(); };
  ready_ = ReadySpan::Of(block);
  list_.watched = true;
  delivery.Run(block->begin(), block->end(), frame_, arguments, {});
}

DelegateHandle MulticastStore::Append(const Entry& entry, Garbage& garbage) {
  return DelegateHandle(Add(list_, entry, 0, {}, garbage));
}

void MulticastStore::AppendCopiesOf(const MulticastStore& other) {
  Garbage garbage;
  for (Entry entry : other.Entries()) {
    if (!IsLive(entry)) continue;
    const auto& ops = entry.ops->binding;
    if (ops.boxed) entry.binding.Write(ops.clone_box(entry.binding));
    Append(entry, garbage);
  }
}

bool MulticastStore::IsBound() const {
  return !IsEmpty() && FirstLive(*list_.block) != list_.block->end();
}

std::span<const Entry> MulticastStore::Entries() const {
  if (list_.block == nullptr) return {};
  return {list_.block->begin(), list_.block->end()};
}

}  // namespace tagbus::internal
