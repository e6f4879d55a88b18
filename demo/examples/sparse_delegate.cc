// An event that costs a byte in the objects that never use it.

#include <tagbus/tagbus.h>

#include <iostream>
#include <vector>

struct Pebble {
  tagbus::SparseDelegate<void()> on_kicked;
};

int main() {
  std::vector<Pebble> beach(10'000);
  beach[42].on_kicked.AddLambda([] { std::cout << "a crab!\n"; });
  for (const Pebble& pebble : beach) pebble.on_kicked.Broadcast();
  std::cout << sizeof(Pebble) << " byte each\n";
}
