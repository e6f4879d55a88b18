// Queued messages can wait for game time, merge, and chain within one flush.

#include <tagbus/tagbus.h>

#include <chrono>
#include <iostream>

using namespace std::chrono_literals;

TAGBUS_DEFINE_TAG(kExplode, "Barrel.Explode");
TAGBUS_DEFINE_TAG(kScore, "Hud.Score");

int main() {
  tagbus::MessageBus bus;
  tagbus::Object level;
  bus.RegisterListener(
      kScore, [](int score) { std::cout << "score " << score << '\n'; });
  bus.RegisterListener(kExplode, &level, [&](int barrel) {
    std::cout << "barrel " << barrel << " explodes\n";
    if (barrel < 3) bus.QueueMessage(kExplode, barrel + 1);
  });

  // Only the last of these is delivered.
  for (const int score : {10, 20, 30})
    bus.QueueMessage(kScore, score, {.coalesce = true});
  bus.QueueMessage(kExplode, 1, {.after = 1500ms});

  for (int second = 1; second <= 2; ++second) {
    std::cout << "second " << second << '\n';
    bus.AdvanceTime(1s);
    bus.Flush(
        {.rounds = 8});  // With one round, each barrel would take a frame.
  }
}
