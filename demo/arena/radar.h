#ifndef TAGBUS_DEMO_ARENA_RADAR_H_
#define TAGBUS_DEMO_ARENA_RADAR_H_

#include <optional>

#include "absl/status/statusor.h"
#include "demo/arena/messages.h"
#include "tagbus/bus/message_bus.h"

namespace arena {

// From retained state. Empty while the fighter is down.
std::optional<Position> Locate(const tagbus::MessageBus& bus, int fighter);

// Answers NearestEnemy.
class Radar : public tagbus::Object {
 public:
  explicit Radar(tagbus::MessageBus& bus);

 private:
  absl::StatusOr<Position> FindNearest(const NearestEnemy& question) const;

  tagbus::MessageBus& bus_;
};

}  // namespace arena

#endif  // TAGBUS_DEMO_ARENA_RADAR_H_
