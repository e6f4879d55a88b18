#include "tagbus/delegates/internal/multicast_core.h"

#include <string>
#include <utility>

#include "tagbus/core/internal/box.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {

MulticastStore* MulticastStore::Make() { return New<MulticastStore>(); }

void MulticastStore::Close() {
  const ListenerStore::KeepAlive keep(listeners_);
  closed_ = true;
  Clear();
}

void MulticastStore::BroadcastSlowly(const void* arguments) {
  if (list_.IsUntidy()) listeners_.Tidy(list_);
  Frame frame(listeners_, list_.Whole());
  const Frame::Push push(frame);
  frame.CheckDepth();
  frame.Run(arguments, {});
}

DelegateHandle MulticastStore::Add(const ErasedListener& erased) {
  Garbage garbage;
  return DelegateHandle(
      listeners_.Insert(list_, listeners_.Make(erased), false, garbage));
}

void MulticastStore::AddCopiesOf(const MulticastStore& other) {
  for (const Listener* listener : other.list_) {
    if (!other.listeners_.IsLive(*listener)) continue;
    ErasedListener copy = *listener;
    const auto& ops = listener->Kind().binding;
    if (ops.boxed) copy.binding.Write(ops.clone_box(copy.binding));
    Add(copy);
  }
}

void MulticastStore::Clear() {
  const ListenerStore::KeepAlive keep(listeners_);
  Garbage garbage;
  listeners_.RemoveAll(list_, garbage);
  skipped_ = 0;
  listeners_.CallWhenIdle();
}

void MulticastStore::Remove(Listener& listener, Garbage& garbage) {
  listeners_.Remove(list_, listener, garbage);
  if (list_.IsEmpty()) listeners_.CallWhenIdle();
}

// A sparse delegate keeps no empty store.
void MulticastStore::OnIdle() {
  if (sparse_slot_ != nullptr && list_.IsEmpty()) {
    sparse_slot_->Exchange(nullptr);
  } else if (!closed_) {
    return;
  }
  Delete(this);
}

std::string MulticastStore::DescribeNesting() const {
  return "a multicast delegate keeps being broadcast from its own listeners";
}

bool MulticastStore::IsBound() const {
  if (std::exchange(skipped_layout_, list_.Layout()) != list_.Layout())
    skipped_ = 0;
  for (; list_.begin() + skipped_ != list_.end(); ++skipped_) {
    if (listeners_.IsLive(*list_.begin()[skipped_])) return true;
  }
  return false;
}

}  // namespace tagbus::internal
