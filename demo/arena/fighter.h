#ifndef TAGBUS_DEMO_ARENA_FIGHTER_H_
#define TAGBUS_DEMO_ARENA_FIGHTER_H_

#include "demo/arena/messages.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/bus/tag_count_container.h"
#include "tagbus/tags/tag_query.h"

namespace arena {

// A body: it moves and attacks when asked to, unless its status forbids it.
class Fighter : public tagbus::Object {
 public:
  Fighter(tagbus::MessageBus& bus, int number);

 private:
  void OnTick(const Tick& tick);
  void OnWants(const Action& action);
  void OnAttack(const Attack& attack);
  void Stun();
  void OnStunChanged(tagbus::Tag status, int count);
  void Spawn();
  void MoveTo(int x, int y);

  tagbus::MessageBus& bus_;
  int number_;
  Position position_;
  tagbus::TagCountContainer status_;
  tagbus::TagQuery can_act_ =
      tagbus::TagQuery::Parse("!(Status.Stunned | Status.Dead)").value();
  int now_ = 0;
  int ready_at_ = 0;
  int respawns_at_ = 0;
};

// A fighter's hit points.
class HealthPool : public tagbus::Object {
 public:
  HealthPool(tagbus::MessageBus& bus, int fighter);

 private:
  void OnDamage(tagbus::Tag kind, const Damage& damage);
  void Set(int points);

  tagbus::MessageBus& bus_;
  int fighter_;
  int points_ = 0;
};

}  // namespace arena

#endif  // TAGBUS_DEMO_ARENA_FIGHTER_H_
