#include "demo/arena/fighter.h"

#include <algorithm>

namespace arena {
namespace {

struct Weapon {
  const tagbus::TagConstant& ability;
  const tagbus::TagConstant& kind;
  int reach;
  short damage;
  int cooldown;
};

const Weapon kWeapons[] = {
    {tags::kAbility_Slash, tags::kCombat_Damage_Cut, 12, 14, 8},
    {tags::kAbility_Fireball, tags::kCombat_Damage_Fire, 26, 22, 30},
    {tags::kAbility_Bash, tags::kCombat_Damage_Blunt, 10, 6, 20}};

constexpr int kStunTicks = 14;
constexpr int kRespawnTicks = 40;

}  // namespace

Fighter::Fighter(tagbus::MessageBus& bus, int number)
    : bus_(bus), number_(number) {
  bus.RegisterListener<&Fighter::OnTick>(tags::kArena_Tick, this);
  bus.RegisterListener<&Fighter::OnAttack>(tags::kCombat_Attack, this);
  bus.RegisterListener<&Fighter::OnWants>(tags::kFighter_Wants, this,
                                          {.target = number});
  bus.RegisterListener<&Fighter::Stun>(tags::kCombat_Damage_Blunt, this,
                                       {.target = number});
  bus.RegisterListener(
      this, [this](const StunEnded&) { status_.Remove(tags::kStatus_Stunned); },
      {.target = number});
  bus.RegisterListener(tags::kCombat_Killed, this,
                       [this] {
                         status_.Add(tags::kStatus_Dead);
                         respawns_at_ = now_ + kRespawnTicks;
                       },
                       {.target = number});
  status_.OnAddedOrRemoved(tags::kStatus_Stunned)
      .AddObject(this, &Fighter::OnStunChanged);
}

void Fighter::OnTick(const Tick& tick) {
  now_ = tick.number;
  if (now_ == respawns_at_) Spawn();
}

void Fighter::Spawn() {
  status_.Remove(tags::kStatus_Dead, status_.Count(tags::kStatus_Dead));
  MoveTo(number_ % 2 == 0 ? 15 : 85, number_ < 2 ? 20 : 80);
  bus_.BroadcastMessage(tags::kFighter_Spawned, {.target = number_});
}

void Fighter::MoveTo(int x, int y) {
  position_ = {static_cast<short>(std::clamp(x, 0, kFieldSize)),
               static_cast<short>(std::clamp(y, 0, kFieldSize))};
  bus_.BroadcastRetained(tags::kFighter_Position, position_,
                         {.target = number_});
}

void Fighter::OnWants(const Action& action) {
  if (!can_act_.Matches(status_.Tags())) {
    if (!status_.HasTag(tags::kStatus_Dead)) {
      bus_.BroadcastMessage(tags::kFighter_Blocked, action,
                            {.target = number_});
    }
    return;
  }
  const auto is = [&action](tagbus::Tag ability) {
    return action.ability == ability ? 1 : 0;
  };
  if (action.ability.Matches(tags::kAbility_Move)) {
    MoveTo(position_.x + is(tags::kAbility_Move_Right) -
               is(tags::kAbility_Move_Left),
           position_.y + is(tags::kAbility_Move_Down) -
               is(tags::kAbility_Move_Up));
  }
  for (const Weapon& weapon : kWeapons) {
    if (action.ability != weapon.ability || now_ < ready_at_) continue;
    ready_at_ = now_ + weapon.cooldown;
    bus_.BroadcastMessage(
        tags::kCombat_Attack,
        Attack{position_, weapon.reach, weapon.kind, {number_, weapon.damage}});
  }
}

void Fighter::OnAttack(const Attack& attack) {
  if (attack.damage.attacker != number_ &&
      !status_.HasTag(tags::kStatus_Dead) &&
      position_.DistanceTo(attack.from) <= attack.reach) {
    Damage damage = attack.damage;  // Each victim's armour edits its own copy.
    bus_.BroadcastMessage(attack.kind, tagbus::Editable(damage),
                          {.target = number_});
  }
}

// Stuns stack, so the fighter recovers when the last one ends.
void Fighter::Stun() {
  status_.Add(tags::kStatus_Stunned);
  bus_.QueueMessage(StunEnded{},
                    {.target = number_, .after = kStunTicks * kTickLength});
}

void Fighter::OnStunChanged(tagbus::Tag /*status*/, int count) {
  bus_.BroadcastRetained(tags::kFighter_Stunned, count > 0,
                         {.target = number_});
}

HealthPool::HealthPool(tagbus::MessageBus& bus, int fighter)
    : bus_(bus), fighter_(fighter) {
  bus.RegisterListener(tags::kFighter_Spawned, this,
                       [this] { Set(kFullHealth); }, {.target = fighter});
  bus.RegisterListener<&HealthPool::OnDamage>(
      tags::kCombat_Damage, this,
      {.match = tagbus::Match::kPartial, .target = fighter});
}

void HealthPool::OnDamage(tagbus::Tag kind, const Damage& damage) {
  if (points_ == 0) return;
  Set(std::clamp(points_ - damage.amount, 0, kFullHealth));
  if (points_ > 0) return;
  // Queued, so that the blow lands on everyone before anyone falls.
  bus_.QueueMessage(tags::kCombat_Killed, Kill{damage.attacker, fighter_, kind},
                    {.target = fighter_});
}

void HealthPool::Set(int points) {
  points_ = points;
  bus_.BroadcastRetained(tags::kFighter_Health, Health{points},
                         {.target = fighter_});
}

}  // namespace arena
