// A multicast delegate that takes one byte, for an event that most objects of a
// class never bind.
//
//   struct Prop { tagbus::SparseDelegate<void(int)> on_hit; };
//
// It does all that MulticastDelegate and DynamicMulticastDelegate do. Its
// listeners live in a side table until the last is removed. Broadcasting tests
// the byte if there are none, and otherwise takes a short lock to find them, so
// that delegates on different threads need no locking of their own.

#ifndef TAGBUS_DELEGATES_SPARSE_DELEGATE_H_
#define TAGBUS_DELEGATES_SPARSE_DELEGATE_H_

#include "tagbus/delegates/internal/multicast.h"
#include "tagbus/delegates/internal/named_bindings.h"

namespace tagbus {

template <class Function>
class SparseDelegate
    : public internal::WithNamedBindings<
          Function, internal::Multicast<Function, internal::SparseSlot>> {
  using Base = internal::Multicast<Function, internal::SparseSlot>;

 public:
  using Base::Broadcast;
  using Base::Clear;
};

}  // namespace tagbus

#endif  // TAGBUS_DELEGATES_SPARSE_DELEGATE_H_
