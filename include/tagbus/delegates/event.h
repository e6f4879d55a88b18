// A multicast delegate that anyone may subscribe to, and that only `Owner` may
// broadcast, clear, copy or move.
//
//   class Door {
//    public:
//     tagbus::Event<Door, void()> on_opened;
//     void Open() { on_opened.Broadcast(); }
//   };

#ifndef TAGBUS_DELEGATES_EVENT_H_
#define TAGBUS_DELEGATES_EVENT_H_

#include "tagbus/delegates/handle.h"
#include "tagbus/delegates/internal/multicast.h"

namespace tagbus {

template <class Owner, class Function>
class Event : public internal::Multicast<Function> {
 public:
  Event() = default;
  ~Event() = default;

 private:
  friend Owner;

  Event(const Event&) = default;
  Event(Event&&) noexcept = default;
  Event& operator=(const Event&) = default;
  Event& operator=(Event&&) noexcept = default;

  using internal::Multicast<Function>::Broadcast;
  using internal::Multicast<Function>::Clear;
};

}  // namespace tagbus

#endif  // TAGBUS_DELEGATES_EVENT_H_
