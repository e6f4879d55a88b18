#include "tagbus/bus/sender.h"

#include "src/bus/bus_state.h"
#include "src/bus/inbox.h"

namespace tagbus {

using internal::BusState;

bool Sender::Queue(const Parcel& parcel, const ScopeRef& scope,
                   Timing timing) const {
  if (inbox_ == nullptr ||
      !BusState::Admits(inbox_->Bus(), parcel, scope, "queue") ||
      !(scope_.IsNone() ||
        BusState::Admits(inbox_->Bus(), parcel, scope_, "queue"))) {
    return false;
  }
  const internal::Scopes scopes = {BusState::LifeOf(scope),
                                   BusState::LifeOf(scope_)};
  return timing.IsNone() ? inbox_->Post(parcel, scopes, nullptr)
                         : inbox_->PostHeld(parcel, scopes, nullptr, timing,
                                            /*replaces=*/false);
}

bool Sender::IsOpen() const {
  return inbox_ != nullptr && !inbox_->IsClosed() && !scope_.IsClosed();
}

void Sender::StopWaiting() const {
  if (inbox_ != nullptr) inbox_->StopWaiting();
}

}  // namespace tagbus
