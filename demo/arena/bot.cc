#include "demo/arena/bot.h"

#include <cstdlib>
#include <optional>

#include "absl/status/statusor.h"
#include "demo/arena/radar.h"
#include "tagbus/bus/request.h"

namespace arena {

Bot::Bot(tagbus::MessageBus& bus, int fighter)
    : bus_(bus),
      fighter_(fighter),
      random_(static_cast<unsigned>(fighter) + 1) {
  bus.RegisterListener<&Bot::OnTick>(tags::kArena_Tick, this, {.priority = -1});
}

void Bot::OnTick(const Tick& tick) {
  const std::optional<Position> me = Locate(bus_, fighter_);
  if (!me.has_value() || (tick.number + fighter_) % 2 != 0) return;
  const absl::StatusOr<Position> foe =
      bus_.Request<Position>(NearestEnemy{fighter_, *me});
  if (!foe.ok()) return;

  const auto roll = random_() % 16;
  const int distance = me->DistanceTo(*foe);
  tagbus::Tag ability;
  if (distance <= 26 && roll == 0) {
    ability = tags::kAbility_Fireball;
  } else if (distance <= 10) {
    ability = roll < 4 ? tags::kAbility_Bash : tags::kAbility_Slash;
  } else if (std::abs(foe->x - me->x) == distance) {
    ability =
        foe->x > me->x ? tags::kAbility_Move_Right : tags::kAbility_Move_Left;
  } else {
    ability =
        foe->y > me->y ? tags::kAbility_Move_Down : tags::kAbility_Move_Up;
  }
  bus_.BroadcastMessage(tags::kFighter_Wants, Action{ability},
                        {.target = fighter_});
}

}  // namespace arena
