// The arena without a window: the player's keys follow a script.

#include <string>

#include "demo/arena/run.h"

namespace {

// Walks to the middle, then swings, with a fireball now and then.
absl::Status PlayScript(arena::Arena& arena, tagbus::Tracer& /*tracer*/) {
  for (int tick = 0; tick < 900; ++tick) {
    std::string keys = tick % 150 < 25 ? "DS" : "";
    if (tick % 4 == 0) keys += tick % 48 < 16 ? 'K' : 'J';
    arena.Step(keys);
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  return arena::Run({argv + 1, argv + argc}, &PlayScript);
}
