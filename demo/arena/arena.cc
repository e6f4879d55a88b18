#include "demo/arena/arena.h"

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <thread>

#include "demo/arena/armour.h"
#include "demo/arena/audience.h"
#include "demo/arena/bot.h"
#include "demo/arena/fighter.h"
#include "demo/arena/radar.h"
#include "lua.hpp"

namespace arena {

Arena::Arena()
    : input_(Bus()),
      lua_state_(luaL_newstate(), &lua_close),
      lua_(lua_state_.get(), Bus()) {
  luaL_openlibs(lua_state_.get());
  published_.push_back(tagbus::PublishType<Action>());
  published_.push_back(tagbus::PublishType<Attack>());
  published_.push_back(tagbus::PublishType<Award>());
  published_.push_back(tagbus::PublishType<Damage>());

  AddSubsystem<KillFeed>();
  AddSubsystem<Score>();
  AddSubsystem<AudioCues>();
  AddSubsystem<Quest>();
  actors_.push_back(std::make_unique<PlayerControls>(Bus()));
  actors_.push_back(std::make_unique<Radar>(Bus()));
  for (int number = 0; number < kFighters; ++number) {
    actors_.push_back(std::make_unique<Fighter>(Bus(), number));
    actors_.push_back(std::make_unique<HealthPool>(Bus(), number));
    actors_.push_back(std::make_unique<Armour>(Bus(), number));
    if (number != kPlayer)
      actors_.push_back(std::make_unique<Bot>(Bus(), number));
  }
}

Arena::~Arena() {
  if (loader_.joinable()) loader_.join();
}

absl::Status Arena::Load(const std::filesystem::path& data) {
  loader_ = std::thread([sender = Bus().MakeSender()] {
    for (const char* asset : {"the crowd", "the music"}) {
      sender.QueueMessage(tags::kLoading_Done, std::string(asset));
    }
  });
  absl::Status status = input_.LoadBindings(data / "input.txt");
  return status.ok() ? lua_.RunFile(data / "achievements.lua") : status;
}

void Arena::Step(std::string_view keys) {
  // A real game would not wait, but then no two runs would be alike.
  if (loader_.joinable()) loader_.join();
  Bus().AdvanceTime(kTickLength);
  Bus().BroadcastMessage(tags::kArena_Tick, Tick{tick_++});
  input_.Update(keys);
  Bus().Flush();
}

}  // namespace arena
