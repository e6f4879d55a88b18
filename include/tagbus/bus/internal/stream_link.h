// What a stream, its listener and its waiting coroutine share, payloads apart.

#ifndef TAGBUS_BUS_INTERNAL_STREAM_LINK_H_
#define TAGBUS_BUS_INTERNAL_STREAM_LINK_H_

#include <coroutine>
#include <cstddef>

#include "tagbus/bus/message_bus.h"
#include "tagbus/core/api.h"
#include "tagbus/delegates/delegate.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

struct Waiter {
  std::coroutine_handle<> coroutine;
  // Whether it frees itself when it ends, so that nobody else will.
  bool self_owning = false;
  // These two are a Task's.
  bool* waiting_flag = nullptr;
  std::size_t* echoes = nullptr;
};

class TAGBUS_API StreamLink {
 public:
  template <class Owner>
  StreamLink(MessageBus& bus, const Owner& owner)
      : bus_(&bus), bus_life_(bus.Weak()) {
    while_owned_.BindWeakLambda(owner, &Resume);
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
  void Wake();
  void MarkEnded() { open_ = false; }
  // Ends the stream, and resumes the coroutine with no value; or gives it up.
  void Close();
  void Abandon();

  // Reports the first of a run of refusals.
  bool Accepts(std::size_t buffered, Tag tag);

 private:
  static void Resume(const Waiter& waiter);

  Delegate<void(const Waiter&)> while_owned_;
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
