// Nothing of one level reaches the next.

#include <tagbus/tagbus.h>

#include <iostream>

TAGBUS_DEFINE_TAG(kTrap, "Level.Trap");

int main() {
  tagbus::MessageBus bus;
  tagbus::Scope level(bus);
  const tagbus::Sender loader = bus.MakeSender(level);
  bus.RegisterListener(kTrap, [] { std::cout << "snap\n"; }, {.scope = level});
  loader.QueueMessage(kTrap);

  level = tagbus::Scope(bus);
  std::cout << bus.Flush() << " delivered\n";
  std::cout << (loader.QueueMessage(kTrap) ? "queued\n"
                                           : "the loader is refused\n");
}
