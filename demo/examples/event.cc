// Anyone subscribes, and only the door broadcasts.

#include <tagbus/tagbus.h>

#include <iostream>

struct Door {
  void Open() const { on_opened.Broadcast(); }
  tagbus::Event<Door, void()> on_opened;
};

int main() {
  Door door;
  door.on_opened.AddLambda([] { std::cout << "creak\n"; });
  door.Open();
}
