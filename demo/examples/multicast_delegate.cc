// Many bindings, called in order.

#include <tagbus/tagbus.h>

#include <iostream>

void Announce(int score, const char* who) {
  std::cout << who << " sees " << score << '\n';
}

int main() {
  tagbus::MulticastDelegate<void(int)> on_score;
  const tagbus::DelegateHandle hud = on_score.AddStatic(&Announce, "the HUD");
  on_score.AddStatic(&Announce, "the crowd");
  on_score.Broadcast(1);
  on_score.Remove(hud);
  on_score.Broadcast(2);
}
