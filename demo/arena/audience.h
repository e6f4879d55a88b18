// The systems that only watch the fight.

#ifndef TAGBUS_DEMO_ARENA_AUDIENCE_H_
#define TAGBUS_DEMO_ARENA_AUDIENCE_H_

#include <array>
#include <map>
#include <string>
#include <vector>

#include "demo/arena/messages.h"
#include "tagbus/bus/game_instance.h"
#include "tagbus/bus/task.h"

namespace arena {

class KillFeed : public tagbus::Subsystem {
 public:
  void Initialize(tagbus::GameInstance& game) override;
  const std::vector<std::string>& Lines() const { return lines_; }

 private:
  void Add(const std::string& text);

  int now_ = 0;
  std::vector<std::string> lines_;
};

class Score : public tagbus::Subsystem {
 public:
  void Initialize(tagbus::GameInstance& game) override;
  std::string Summary() const;

 private:
  std::array<int, kFighters> kills_{};
};

// Stands in for a sound engine by counting the cues that it would play.
class AudioCues : public tagbus::Subsystem {
 public:
  void Initialize(tagbus::GameInstance& game) override;
  std::string Summary() const;

 private:
  std::map<tagbus::Tag, int> played_;
};

// Burn three foes, then defeat one.
class Quest : public tagbus::Subsystem {
 public:
  void Initialize(tagbus::GameInstance& game) override;

 private:
  tagbus::Task Run(tagbus::MessageBus& bus);

  tagbus::Task task_;
};

}  // namespace arena

#endif  // TAGBUS_DEMO_ARENA_AUDIENCE_H_
