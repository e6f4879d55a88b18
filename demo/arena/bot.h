#ifndef TAGBUS_DEMO_ARENA_BOT_H_
#define TAGBUS_DEMO_ARENA_BOT_H_

#include <random>

#include "demo/arena/messages.h"
#include "tagbus/bus/message_bus.h"

namespace arena {

// Steers one fighter towards the nearest other, for whom it asks the bus.
class Bot : public tagbus::Object {
 public:
  Bot(tagbus::MessageBus& bus, int fighter);

 private:
  void OnTick(const Tick& tick);

  tagbus::MessageBus& bus_;
  int fighter_;
  std::minstd_rand random_;  // The standard fixes its sequence.
};

}  // namespace arena

#endif  // TAGBUS_DEMO_ARENA_BOT_H_
