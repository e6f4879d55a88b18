#ifndef TAGBUS_DEMO_ARENA_INPUT_H_
#define TAGBUS_DEMO_ARENA_INPUT_H_

#include <filesystem>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "demo/arena/messages.h"
#include "tagbus/bus/message_bus.h"

namespace arena {

// Turns keys into Input.Pressed, Input.Held and Input.Released, each with the
// ability that a data file binds to the key.
class Input {
 public:
  explicit Input(tagbus::MessageBus& bus) : bus_(bus) {}

  absl::Status LoadBindings(const std::filesystem::path& file);

  // `keys` are the capital letters that are down.
  void Update(std::string_view keys);

 private:
  struct Binding {
    char key;
    tagbus::Tag ability;
    bool was_down = false;
  };

  tagbus::MessageBus& bus_;
  std::vector<Binding> bindings_;
};

// Activates the player's abilities: any on a press, and movement while held.
class PlayerControls : public tagbus::Object {
 public:
  explicit PlayerControls(tagbus::MessageBus& bus);
};

}  // namespace arena

#endif  // TAGBUS_DEMO_ARENA_INPUT_H_
