#include "tagbus/bus/sender.h"

#include "src/bus/bus_state.h"
#include "src/bus/inbox.h"

namespace tagbus {

using internal::BusState;

bool Sender::Queue(const internal::Parcel& parcel,
                   const SendOptions& options) const {
  if (inbox_ == nullptr) return false;
  const BusState* bus = inbox_->Bus();
  if (!BusState::Admits(bus, parcel.tag, options.scope, "queue",
                        parcel.where) ||
      !BusState::Admits(bus, parcel.tag, scope_, "queue", parcel.where)) {
    return false;
  }
  const internal::Labels labels = BusState::LabelsOf(bus, options, scope_);
  return inbox_->Post(parcel, labels.IsEmpty() ? nullptr : &labels);
}

bool Sender::IsOpen() const {
  return inbox_ != nullptr && !inbox_->IsClosed() && !scope_.IsClosed();
}

void Sender::StopWaiting() const {
  if (inbox_ != nullptr) inbox_->StopWaiting();
}

}  // namespace tagbus
