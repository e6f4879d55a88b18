// Messages wait for a flush, which may have a budget.

#include <tagbus/tagbus.h>

#include <iostream>

TAGBUS_DEFINE_TAG(kSpawn, "Spawn");

int main() {
  tagbus::MessageBus bus;
  bus.RegisterListener(kSpawn,
                       [](int wave) { std::cout << "wave " << wave << '\n'; });
  for (const int wave : {1, 2, 3}) bus.QueueMessage(kSpawn, wave);
  bus.Flush({.messages = 2});
  std::cout << bus.PendingCount() << " left for the next frame\n";
  bus.Flush();
}
