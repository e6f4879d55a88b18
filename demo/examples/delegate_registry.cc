// Audio and gameplay share only a name and a signature.

#include <tagbus/tagbus.h>

#include <iostream>

int main() {
  using OnHit = tagbus::MulticastDelegate<void(int)>;
  tagbus::DelegateRegistry registry;
  registry.FindOrAdd<OnHit>("OnHit").value()->AddLambda(
      [](int force) { std::cout << "thud at " << force << '\n'; });

  if (!registry.Broadcast<void(int)>("OnHit", 3).ok()) return 1;
  std::cout << registry.Broadcast<void(float)>("OnHit", 3.F).message() << '\n';
}
