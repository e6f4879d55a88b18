#include <tagbus/tagbus.h>

#include <iostream>

struct Damage {
  int amount;
};

TAGBUS_DEFINE_TAG(kCombat, "Combat");
TAGBUS_DEFINE_TAG(kFire, "Combat.Damage.Fire");

struct HealthBar : tagbus::Object {
  void OnDamage(const Damage& damage) { health -= damage.amount; }
  int health = 100;
};

int main() {
  tagbus::MessageBus bus;
  HealthBar bar;  // Held weakly: if it dies first, it is not called.
  auto handle = bus.RegisterListener<&HealthBar::OnDamage>(kFire, &bar);

  // Hears every tag below Combat.
  bus.RegisterListener(kCombat,
                       [](tagbus::Tag tag) { std::cout << tag << '\n'; },
                       {.match = tagbus::Match::kPartial});

  bus.BroadcastMessage(kFire, Damage{10});
  handle.Unregister();
  bus.BroadcastMessage(kFire, Damage{10});
  std::cout << bar.health << '\n';  // 90
}
