#include "demo/arena/armour.h"

#include <algorithm>

namespace arena {

Armour::Armour(tagbus::MessageBus& bus, int fighter) {
  constexpr int kFullArmour = 15;
  bus.RegisterListener(tags::kFighter_Spawned, this,
                       [this] { points_ = kFullArmour; }, {.target = fighter});
  bus.RegisterListener<&Armour::OnDamage>(
      tags::kCombat_Damage, this,
      {.match = tagbus::Match::kPartial, .priority = 10, .target = fighter});
}

void Armour::OnDamage(Damage& damage) {
  const int absorbed = std::clamp(damage.amount / 2, 0, points_);
  points_ -= absorbed;
  damage.amount = static_cast<short>(damage.amount - absorbed);
}

}  // namespace arena
