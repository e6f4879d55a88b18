// All that the arena's systems know of each other. A message about a fighter
// has that fighter's number as its target.

#ifndef TAGBUS_DEMO_ARENA_MESSAGES_H_
#define TAGBUS_DEMO_ARENA_MESSAGES_H_

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <string>

#include "tagbus/bus/message_bus.h"
#include "tagbus/reflect/reflect.h"
#include "tags/default_tags.h"

namespace arena {

inline constexpr int kFighters = 4;
inline constexpr int kPlayer = 0;
inline constexpr int kFieldSize = 100;
inline constexpr int kFullHealth = 100;
inline constexpr std::chrono::milliseconds kTickLength{33};

// Messages also come from scripts and the inspector, so numbers are checked.
inline bool IsFighter(int number) { return number >= 0 && number < kFighters; }

inline std::string NameOf(int fighter) {
  constexpr std::array<const char*, kFighters> kNames = {"Blue", "Red", "Green",
                                                         "Gold"};
  return IsFighter(fighter) ? kNames[static_cast<std::size_t>(fighter)]
                            : "Nobody";
}

struct Tick {
  int number = 0;
};
TAGBUS_REFLECT(Tick, "arena.Tick", &Tick::number);

struct Position {
  short x = 0;
  short y = 0;

  int DistanceTo(Position other) const {
    return std::max(std::abs(x - other.x), std::abs(y - other.y));
  }
};
TAGBUS_REFLECT(Position, "arena.Position", &Position::x, &Position::y);

// On Input.* and Fighter.Wants.
struct Action {
  tagbus::Tag ability;
};
TAGBUS_REFLECT(Action, "arena.Action", &Action::ability);

struct Damage {
  int attacker = 0;
  short amount = 0;
};
TAGBUS_REFLECT(Damage, "arena.Damage", &Damage::attacker, &Damage::amount);

struct Attack {
  Position from;
  int reach = 0;
  tagbus::Tag kind;
  Damage damage;
};
TAGBUS_REFLECT(Attack, "arena.Attack", &Attack::from, &Attack::reach,
               &Attack::kind, &Attack::damage);

// Sent by type, with a delay.
struct StunEnded {};
TAGBUS_DECLARE_TYPE(StunEnded, "arena.StunEnded");

// A request by type. The answer is that enemy's Position.
struct NearestEnemy {
  int of = 0;
  Position from;
};
TAGBUS_REFLECT(NearestEnemy, "arena.NearestEnemy", &NearestEnemy::of,
               &NearestEnemy::from);

struct Health {
  int points = 0;
};
TAGBUS_REFLECT(Health, "arena.Health", &Health::points);

struct Kill {
  int killer = 0;
  int victim = 0;
  tagbus::Tag cause;
};
TAGBUS_REFLECT(Kill, "arena.Kill", &Kill::killer, &Kill::victim, &Kill::cause);

struct Award {
  int fighter = 0;
  std::string title;
};
TAGBUS_REFLECT(Award, "arena.Award", &Award::fighter, &Award::title);

}  // namespace arena

#endif  // TAGBUS_DEMO_ARENA_MESSAGES_H_
