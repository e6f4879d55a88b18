// A quest that reads from top to bottom.

#include <tagbus/tagbus.h>

#include <iostream>

TAGBUS_DEFINE_TAG(kCoins, "Pickup.Coins");

tagbus::Task CollectTen(tagbus::MessageBus& bus, tagbus::Object* player) {
  auto pickups = bus.Listen<int>(kCoins, player);
  for (int total = 0; total < 10;) {
    const auto coins = co_await pickups.Next();
    if (!coins.has_value()) co_return;
    total += *coins;
    std::cout << total << " coins\n";
  }
  std::cout << "quest complete\n";
}

int main() {
  tagbus::MessageBus bus;
  tagbus::Object player;
  const tagbus::Task quest = CollectTen(bus, &player);
  for (const int coins : {4, 7, 5}) bus.BroadcastMessage(kCoins, coins);
}
