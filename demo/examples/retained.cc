// A listener that comes late still learns the present state.

#include <tagbus/tagbus.h>

#include <iostream>

TAGBUS_DEFINE_TAG(kAmmo, "Player.Ammo");

int main() {
  tagbus::MessageBus bus;
  bus.BroadcastRetained(kAmmo, 30);
  bus.BroadcastRetained(kAmmo, 29);
  bus.RegisterListener(kAmmo,
                       [](int ammo) { std::cout << "ammo " << ammo << '\n'; },
                       {.replay = true});
  bus.BroadcastRetained(kAmmo, 28);
  std::cout << "kept " << *bus.Retained<int>(kAmmo) << '\n';
}
