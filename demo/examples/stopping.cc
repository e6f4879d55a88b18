// A menu takes a key before the game sees it.

#include <tagbus/tagbus.h>

#include <iostream>

TAGBUS_DEFINE_TAG(kKey, "Input.Key");

int main() {
  tagbus::MessageBus bus;
  bus.RegisterListener(kKey, [] { std::cout << "the hero jumps\n"; });
  bus.RegisterListener(kKey, [] { return tagbus::Flow::kStop; },
                       {.priority = 10, .once = true});
  for (int press = 0; press < 2; ++press) {
    if (bus.BroadcastMessage(kKey).stopped) std::cout << "the menu took it\n";
  }
}
