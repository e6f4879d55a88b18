// For a script host whose errors are a longjmp. One that left a listener would
// jump over the bus's own frames; a shield stops it at the listener.
//
//   ListenerShield* const outer = bus.SetShield(&shield);
//   RunTheScript();
//   bus.SetShield(outer);
//
// The jump still skips the destructors of the listener's own variables, and the
// unlocking of an owner that is a shared_ptr. While a bus has a shield, its
// messages take the slow path, as with an observer.

#ifndef TAGBUS_BUS_SHIELD_H_
#define TAGBUS_BUS_SHIELD_H_

namespace tagbus {

class ListenerShield {
 public:
  // Calls `turn(context)`, which runs one listener. Returns false if that was
  // cut short; the broadcast goes on. An exception must reach the caller.
  virtual bool Run(void (*turn)(void* context), void* context) = 0;

 protected:
  ~ListenerShield() = default;
};

}  // namespace tagbus

#endif  // TAGBUS_BUS_SHIELD_H_
