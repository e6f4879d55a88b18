// The listeners of the game-traffic tables. As in a real game, their handlers
// are in another source file, so that neither bus can inline them.

#ifndef TAGBUS_BENCH_GAME_HANDLERS_H_
#define TAGBUS_BENCH_GAME_HANDLERS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bench/game_messages.h"
#include "tagbus/core/api.h"

namespace tagbus::bench::game {

// Within one scene, a kind of message and a role name one handler.
enum Role : std::uint8_t { kStats, kAudio, kHud, kAi, kRules, kEntity, kRoles };
inline constexpr const char* kRoleNames[kRoles] = {"stats", "audio", "HUD",
                                                   "AI",    "rules", "entity"};

struct Tally {
  std::int64_t calls[kKinds][kRoles] = {};
};
extern Tally tally;

// Listens and sends nothing.
template <class Bus, class M, Role kRole>
struct System : Bus::Owner {
  TAGBUS_NOINLINE void On(const M& message);
  std::int64_t total = 0;
};

// Answers each `In` with an `Out`.
template <class Bus, class In, class Out>
struct Relay : Bus::Owner {
  explicit Relay(Bus& its_bus) : bus(its_bus) {}
  TAGBUS_NOINLINE void On(const In& message);
  Bus& bus;
};

// An entity that sends nothing.
template <class Bus>
struct Prop : Bus::Owner {
  TAGBUS_NOINLINE void OnHit(const Hit& hit);
  TAGBUS_NOINLINE void OnHealthChanged(const HealthChanged& change);
  std::int64_t total = 0;
};

// An entity that announces its health when hit, and queues its death.
template <class Bus>
struct Fighter : Bus::Owner {
  Fighter(Bus& its_bus, int its_health) : bus(its_bus), health(its_health) {}
  TAGBUS_NOINLINE void OnHit(const Hit& hit);
  TAGBUS_NOINLINE void OnHealthChanged(const HealthChanged& change);
  Bus& bus;
  int health;
  int shown_health = 0;
};

// Turns attacks into hits, and notes who has died.
template <class Bus>
struct Referee : Bus::Owner {
  explicit Referee(Bus& its_bus) : bus(its_bus) {}
  TAGBUS_NOINLINE void OnAttack(const Attack& attack);
  TAGBUS_NOINLINE void OnDied(const Died& death);
  Bus& bus;
  std::vector<EntityId> dead;
};

}  // namespace tagbus::bench::game

#endif  // TAGBUS_BENCH_GAME_HANDLERS_H_
