#ifndef TAGBUS_DEMO_ARENA_BOT_H_
#define TAGBUS_DEMO_ARENA_BOT_H_

#include <optional>
#include <random>

#include "demo/arena/messages.h"
#include "tagbus/bus/message_bus.h"

namespace arena {

// Steers one fighter towards the nearest other, whom it finds in retained
// state.
class Bot : public tagbus::Object {
 public:
  Bot(tagbus::MessageBus& bus, int fighter);

 private:
  void OnTick(const Tick& tick);
  std::optional<Position> Find(int fighter) const;

  tagbus::MessageBus& bus_;
  int fighter_;
  std::minstd_rand random_;  // The standard fixes its sequence.
};

}  // namespace arena

#endif  // TAGBUS_DEMO_ARENA_BOT_H_
