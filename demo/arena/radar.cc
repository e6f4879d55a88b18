#include "demo/arena/radar.h"

#include <optional>

#include "absl/status/status.h"
#include "tagbus/bus/request.h"

namespace arena {

std::optional<Position> Locate(const tagbus::MessageBus& bus, int fighter) {
  const auto* health = bus.Retained<Health>(tags::kFighter_Health, fighter);
  const auto* position =
      bus.Retained<Position>(tags::kFighter_Position, fighter);
  if (health == nullptr || health->points == 0 || position == nullptr)
    return std::nullopt;
  return *position;
}

Radar::Radar(tagbus::MessageBus& bus) : bus_(bus) {
  bus.RegisterResponder<&Radar::FindNearest>(this);
}

absl::StatusOr<Position> Radar::FindNearest(
    const NearestEnemy& question) const {
  const Position from = question.from;
  std::optional<Position> nearest;
  for (int other = 0; other < kFighters; ++other) {
    const std::optional<Position> there =
        other != question.of ? Locate(bus_, other) : std::nullopt;
    if (there &&
        (!nearest || from.DistanceTo(*there) < from.DistanceTo(*nearest)))
      nearest = there;
  }
  if (!nearest.has_value()) return absl::NotFoundError("nobody else stands");
  return *nearest;
}

}  // namespace arena
