// The messages of the game-traffic tables. Each kind has its own type and tag.

#ifndef TAGBUS_BENCH_GAME_MESSAGES_H_
#define TAGBUS_BENCH_GAME_MESSAGES_H_

#include <cstddef>
#include <cstdint>

#include "tagbus/tags/tag_constant.h"

namespace tagbus::bench::game {

using EntityId = std::uint32_t;

TAGBUS_DEFINE_TAG(kNoise, "Game.World.Noise");
TAGBUS_DEFINE_TAG(kPressed, "Game.Input.Pressed");
TAGBUS_DEFINE_TAG(kFired, "Game.Weapon.Fired");
TAGBUS_DEFINE_TAG(kRecoiled, "Game.Weapon.Recoiled");
TAGBUS_DEFINE_TAG(kShaken, "Game.Camera.Shaken");
TAGBUS_DEFINE_TAG(kAttack, "Game.Combat.Attack");
TAGBUS_DEFINE_TAG(kHit, "Game.Combat.Hit");
TAGBUS_DEFINE_TAG(kHealthChanged, "Game.Entity.HealthChanged");
TAGBUS_DEFINE_TAG(kDied, "Game.Entity.Died");
TAGBUS_DEFINE_TAG(kSpawned, "Game.Entity.Spawned");
inline constexpr std::size_t kKinds = 10;

template <std::size_t kNumber>
struct Message {
  static_assert(kNumber < kKinds);
  static constexpr std::size_t kKind = kNumber;

  EntityId entity;
  int amount;
  float x, y;
};

struct Noise : Message<0> {};
struct Pressed : Message<1> {};
struct Fired : Message<2> {};
struct Recoiled : Message<3> {};
struct Shaken : Message<4> {};
struct Attack : Message<5> {};
struct Hit : Message<6> {};
struct HealthChanged : Message<7> {};
struct Died : Message<8> {};
struct Spawned : Message<9> {};

// By kind. Not inline, because each source file has its own tag constants.
constexpr const TagConstant* kTags[kKinds] = {
    &kNoise,  &kPressed, &kFired,         &kRecoiled, &kShaken,
    &kAttack, &kHit,     &kHealthChanged, &kDied,     &kSpawned};
inline constexpr const char* kKindNames[kKinds] = {
    "Noise",  "Pressed", "Fired",         "Recoiled", "Shaken",
    "Attack", "Hit",     "HealthChanged", "Died",     "Spawned"};

}  // namespace tagbus::bench::game

#endif  // TAGBUS_BENCH_GAME_MESSAGES_H_
