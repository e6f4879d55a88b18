#include "tagbus/bus/sender.h"

#include "src/bus/bus_state.h"
#include "src/bus/inbox.h"

namespace tagbus {

using internal::BusState;

bool Sender::Queue(const Parcel& parcel, const ScopeRef& scope) const {
  if (inbox_ == nullptr) return false;
  const Tag tag = parcel.message.Channel();
  const SourceLocation where = parcel.message.SentFrom();
  return BusState::Admits(inbox_->Bus(), tag, scope, "queue", where) &&
         BusState::Admits(inbox_->Bus(), tag, scope_, "queue", where) &&
         inbox_->Post(parcel,
                      {BusState::LifeOf(scope), BusState::LifeOf(scope_)},
                      nullptr);
}

bool Sender::IsOpen() const {
  return inbox_ != nullptr && !inbox_->IsClosed() && !scope_.IsClosed();
}

void Sender::StopWaiting() const {
  if (inbox_ != nullptr) inbox_->StopWaiting();
}

}  // namespace tagbus
