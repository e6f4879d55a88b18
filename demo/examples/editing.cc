// A listener that takes a `T&` changes what later listeners and the sender see.

#include <tagbus/tagbus.h>

#include <iostream>

TAGBUS_DEFINE_TAG(kFire, "Damage.Fire");

struct Damage {
  int amount;
};

int main() {
  tagbus::MessageBus bus;
  bus.RegisterListener(kFire, [](const Damage& damage) {
    std::cout << "the hero takes " << damage.amount << '\n';
  });
  const tagbus::ListenerHandle armour = bus.RegisterListener(
      kFire, [](Damage& damage) { damage.amount /= 2; }, {.priority = 10});

  Damage damage{10};
  bus.BroadcastMessage(kFire, tagbus::Editable(damage));
  std::cout << "the dragon dealt " << damage.amount << '\n';
  bus.BroadcastMessage(kFire, Damage{30});  // A temporary may be edited too.
  armour.Pause();
  bus.BroadcastMessage(kFire, Damage{30});
}
