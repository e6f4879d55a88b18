// A message's type can be its channel, with no tag to invent.

#include <tagbus/tagbus.h>

#include <iostream>

struct Hit {
  int amount;
};
struct CriticalHit : Hit {};
TAGBUS_DECLARE_BASE(CriticalHit, Hit);

struct Hud : tagbus::Object {
  void OnHit(const Hit& hit) {
    health -= hit.amount;
    std::cout << health << " health left\n";
  }
  int health = 100;
};

int main() {
  tagbus::MessageBus bus;
  Hud hud;
  bus.RegisterListener<&Hud::OnHit>(&hud);
  bus.RegisterListener([](const CriticalHit&) { std::cout << "critical!\n"; });
  bus.BroadcastMessage(Hit{3});
  bus.BroadcastMessage(
      CriticalHit{{20}});  // Listeners of its base hear it too.
  bus.Unregister<&Hud::OnHit>(&hud);
  bus.BroadcastMessage(CriticalHit{{50}});
}
