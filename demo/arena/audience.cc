#include "demo/arena/audience.h"

#include <cstddef>
#include <optional>
#include <string>

#include "tagbus/bus/stream.h"

namespace arena {

using tagbus::Match;
using tagbus::MessageSubsystem;

void KillFeed::Initialize(tagbus::GameInstance& game) {
  tagbus::MessageBus& bus = *MessageSubsystem::Get(game);
  bus.RegisterListener(tags::kArena_Tick, this,
                       [this](const Tick& tick) { now_ = tick.number; },
                       {.priority = 1});
  bus.RegisterListener(
      tags::kLoading_Done, this,
      [this](const std::string& what) { Add("loaded " + what); });
  bus.RegisterListener(tags::kCombat_Killed, this, [this](const Kill& kill) {
    Add(NameOf(kill.killer) + " defeats " + NameOf(kill.victim) + " (" +
        std::string(kill.cause.Name()) + ")");
  });
  bus.RegisterListener(tags::kAchievement_Unlocked, this,
                       [this](const Award& award) {
                         Add(NameOf(award.fighter) + " earns " + award.title);
                       });
  bus.RegisterListener(
      tags::kQuest_Completed, this, [this](const Award& award) {
        Add(NameOf(award.fighter) + " completes " + award.title);
      });
}

void KillFeed::Add(const std::string& text) {
  lines_.push_back("tick " + std::to_string(now_) + ": " + text);
}

void Score::Initialize(tagbus::GameInstance& game) {
  MessageSubsystem::Get(game)->RegisterListener(
      tags::kCombat_Killed, this, [this](const Kill& kill) {
        if (!IsFighter(kill.killer)) return;
        MessageSubsystem::Get(this)->BroadcastRetained(
            tags::kScore_Changed,
            ++kills_[static_cast<std::size_t>(kill.killer)],
            {.target = kill.killer});
      });
}

std::string Score::Summary() const {
  std::string text = "Score:";
  for (int fighter = 0; fighter < kFighters; ++fighter) {
    text += (fighter > 0 ? ", " : " ") + NameOf(fighter) + " " +
            std::to_string(kills_[static_cast<std::size_t>(fighter)]);
  }
  return text;
}

void AudioCues::Initialize(tagbus::GameInstance& game) {
  const auto play = [this](tagbus::Tag cue) { ++played_[cue]; };
  MessageSubsystem::Get(game)->RegisterListener(tags::kCombat, this, play,
                                                {.match = Match::kPartial});
  MessageSubsystem::Get(game)->RegisterListener(tags::kFighter_Blocked, this,
                                                play);
}

std::string AudioCues::Summary() const {
  std::string text = "Audio cues:";
  for (const auto& [cue, count] : played_) {
    text += "\n  " + std::string(cue.Name()) + " x" + std::to_string(count);
  }
  return text;
}

void Quest::Initialize(tagbus::GameInstance& game) {
  task_ = Run(*MessageSubsystem::Get(game));
}

tagbus::Task Quest::Run(tagbus::MessageBus& bus) {
  auto burns = bus.Listen<Damage>(tags::kCombat_Damage_Fire, this);
  for (int burned = 0; burned < 3;) {
    const std::optional<Damage> burn = co_await burns.Next();
    if (!burn.has_value()) co_return;
    if (burn->attacker == kPlayer) ++burned;
  }
  burns.Close();

  auto kills = bus.Listen<Kill>(tags::kCombat_Killed, this);
  while (const std::optional<Kill> kill = co_await kills.Next()) {
    if (kill->killer != kPlayer) continue;
    bus.BroadcastMessage(tags::kQuest_Completed,
                         Award{kPlayer, "Trial by Fire"});
    co_return;
  }
}

}  // namespace arena
