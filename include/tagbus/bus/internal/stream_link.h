// What a stream, its listener and its waiting coroutine share, payloads apart.

#ifndef TAGBUS_BUS_INTERNAL_STREAM_LINK_H_
#define TAGBUS_BUS_INTERNAL_STREAM_LINK_H_

#include <coroutine>
#include <cstddef>

#include "tagbus/bus/internal/waiter.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/core/api.h"
#include "tagbus/delegates/delegate.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

class TAGBUS_API StreamLink {
 public:
  template <class Owner>
  StreamLink(MessageBus& bus, Owner&& owner)
      : bus_(&bus), bus_life_(bus.Weak()) {
    while_owned_.BindWeakLambda(owner, [](const Waiter& waiter, bool catching) {
      catching ? waiter.ResumeAndCatch() : waiter.Resume();
    });
  }

  bool IsOwnerAlive() const { return while_owned_.IsBound(); }
  bool IsOpen() const { return open_; }

  // Whether a coroutine that has an answer waiting may take it at once. False
  // once it is caught in a cycle.
  bool MayGoOn(const Waiter& waiter);
  // Parks the coroutine, or gives it up if its owner is dead.
  void Park(const Waiter& waiter);
  // For a coroutine that is being destroyed.
  void Unpark(std::coroutine_handle<> coroutine) {
    if (waiter_.coroutine == coroutine) waiter_ = {};
  }
  void Wake(bool from_destructor = false);
  void MarkEnded() { open_ = false; }
  // Ends the stream, and resumes the coroutine with no value; or gives it up.
  void Close();
  void Abandon();

  Target CurrentTarget() const { return bus_->CurrentTarget(); }
  // Reports the first of a run of refusals.
  bool Accepts(std::size_t buffered, Tag tag);

 private:
  Delegate<void(const Waiter&, bool)> while_owned_;
  MessageBus* bus_;
  WeakRef bus_life_;
  Waiter waiter_;
  // An echo is a message that came while the coroutine was running.
  Tag last_echo_;
  std::size_t echoes_ = 0;
  bool is_waking_ = false;
  bool open_ = true;
  bool reported_full_ = false;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_BUS_INTERNAL_STREAM_LINK_H_
