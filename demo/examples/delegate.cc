// One binding with a result, which ends with its owner.

#include <tagbus/tagbus.h>

#include <iostream>
#include <memory>

struct Armour : tagbus::Object {
  int Absorb(int damage, int minimum) const {
    return damage > thickness ? damage - thickness : minimum;
  }
  int thickness = 3;
};

int main() {
  auto armour = std::make_unique<Armour>();
  tagbus::Delegate<int(int)> absorb;
  absorb.BindObject(armour.get(), &Armour::Absorb, 1);
  std::cout << absorb.Execute(10) << '\n';
  armour.reset();
  std::cout << absorb.ExecuteIfBound(10).value_or(10) << '\n';
}
