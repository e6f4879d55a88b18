// Messages about one entity.

#include <tagbus/tagbus.h>

#include <iostream>

TAGBUS_DEFINE_TAG(kHit, "Combat.Hit");

int main() {
  tagbus::MessageBus bus;
  bus.RegisterListener(kHit, [] { std::cout << "7 flinches\n"; },
                       {.target = 7});
  bus.RegisterListener(kHit, [](tagbus::MessageView message) {
    std::cout << "a hit on " << message.GetTarget().Id().value_or(0) << '\n';
  });
  bus.BroadcastMessage(kHit, {.target = 7});
  bus.BroadcastMessage(kHit, {.target = 8});
  bus.Forget(7);
  bus.BroadcastMessage(kHit, {.target = 7});
}
