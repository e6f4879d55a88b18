// Any number of bindings, called in the order in which they were added.
//
//   tagbus::MulticastDelegate<void(int)> on_score;
//   tagbus::DelegateHandle added = on_score.AddObject(&hud, &Hud::OnScore);
//   on_score.Broadcast(10);
//   on_score.Remove(added);
//
// A listener may do anything to the delegate, even destroy it. One that is
// added during a broadcast does not hear it; one that is removed before its
// turn does not either. Handles follow a move, and a copy has listeners of its
// own. An unbound delegate is one null pointer, and a broadcast allocates
// nothing. internal/multicast.h has Add..., Remove, RemoveAll, IsBound and
// IsBoundTo.

#ifndef TAGBUS_DELEGATES_MULTICAST_DELEGATE_H_
#define TAGBUS_DELEGATES_MULTICAST_DELEGATE_H_

#include "tagbus/delegates/handle.h"
#include "tagbus/delegates/internal/multicast.h"

namespace tagbus {

template <class Function>
class MulticastDelegate : public internal::Multicast<Function> {
 public:
  using internal::Multicast<Function>::Broadcast;
  using internal::Multicast<Function>::Clear;
};

}  // namespace tagbus

#endif  // TAGBUS_DELEGATES_MULTICAST_DELEGATE_H_
