#include <tagbus/tagbus.h>

#include <cstdio>

#ifdef WITH_TAG_HEADER
#include "game_tags.h"
#else
namespace game {
TAGBUS_DEFINE_TAG(kCombat_Damage_Fire, "Combat.Damage.Fire");
}  // namespace game
#endif

struct Hero : tagbus::Object {
  void OnDamage(int amount) { health -= amount; }
  int health = 100;
};

int main() {
  tagbus::MessageBus bus;
  Hero hero;
  const auto handle =
      bus.RegisterListener(tagbus::Tag::Require("combat"), &hero,
                           &Hero::OnDamage, {.match = tagbus::Match::kPartial});
  bus.BroadcastMessage(game::kCombat_Damage_Fire, 10);
  bus.BroadcastMessage(tagbus::TagRegistry::Global().Add("Combat.Fall").value(),
                       5);
  handle.Unregister();
  bus.BroadcastMessage(game::kCombat_Damage_Fire, 10);
  std::printf("the game's hero has %d health\n", hero.health);
  return hero.health == 85 ? 0 : 1;
}
