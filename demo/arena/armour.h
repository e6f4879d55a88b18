#ifndef TAGBUS_DEMO_ARENA_ARMOUR_H_
#define TAGBUS_DEMO_ARENA_ARMOUR_H_

#include "demo/arena/messages.h"
#include "tagbus/bus/message_bus.h"

namespace arena {

// Takes half of each blow before anyone else hears of it, until it is worn out.
// A fighter spawns with a new one.
class Armour : public tagbus::Object {
 public:
  Armour(tagbus::MessageBus& bus, int fighter);

 private:
  void OnDamage(Damage& damage);

  int points_ = 0;
};

}  // namespace arena

#endif  // TAGBUS_DEMO_ARENA_ARMOUR_H_
