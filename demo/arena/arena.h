#ifndef TAGBUS_DEMO_ARENA_ARENA_H_
#define TAGBUS_DEMO_ARENA_ARENA_H_

#include <filesystem>
#include <memory>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "demo/arena/input.h"
#include "tagbus/bus/game_instance.h"
#include "tagbus/lua/lua_bus.h"
#include "tagbus/reflect/type_catalog.h"

namespace arena {

// Puts the systems on one bus. The same keys always give the same fight.
class Arena : public tagbus::GameInstance {
 public:
  Arena();
  ~Arena() override;

  // Reads input.txt and achievements.lua, and starts the loading thread.
  absl::Status Load(const std::filesystem::path& data);

  // `keys` are the capital letters that are down.
  void Step(std::string_view keys);

  tagbus::MessageBus& Bus() { return *tagbus::MessageSubsystem::Get(this); }

 private:
  std::vector<tagbus::PublishedType> published_;
  std::vector<std::unique_ptr<tagbus::Object>> actors_;
  Input input_;
  std::unique_ptr<lua_State, void (*)(lua_State*)> lua_state_;
  tagbus::LuaBus lua_;
  std::thread loader_;
  int tick_ = 0;
};

}  // namespace arena

#endif  // TAGBUS_DEMO_ARENA_ARENA_H_
