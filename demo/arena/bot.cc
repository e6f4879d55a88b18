#include "demo/arena/bot.h"

#include <cstdlib>
#include <optional>

namespace arena {

Bot::Bot(tagbus::MessageBus& bus, int fighter)
    : bus_(bus),
      fighter_(fighter),
      random_(static_cast<unsigned>(fighter) + 1) {
  bus.RegisterListener<&Bot::OnTick>(tags::kArena_Tick, this, {.priority = -1});
}

std::optional<Position> Bot::Find(int fighter) const {
  const auto* health = bus_.Retained<Health>(tags::kFighter_Health, fighter);
  const auto* position =
      bus_.Retained<Position>(tags::kFighter_Position, fighter);
  if (health == nullptr || health->points == 0 || position == nullptr)
    return std::nullopt;
  return *position;
}

void Bot::OnTick(const Tick& tick) {
  const std::optional<Position> me = Find(fighter_);
  if (!me.has_value() || (tick.number + fighter_) % 2 != 0) return;
  std::optional<Position> foe;
  for (int other = 0; other < kFighters; ++other) {
    const std::optional<Position> there =
        other != fighter_ ? Find(other) : std::nullopt;
    if (there && (!foe || me->DistanceTo(*there) < me->DistanceTo(*foe)))
      foe = there;
  }
  if (!foe.has_value()) return;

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
