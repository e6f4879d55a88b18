#include "bench/game_handlers.h"

#include "bench/game_buses.h"
#include "bench/game_messages.h"

namespace tagbus::bench::game {

Tally tally;

template <class Bus, class M, Role kRole>
void System<Bus, M, kRole>::On(const M& message) {
  ++tally.calls[M::kKind][kRole];
  total += message.amount;
}

template <class Bus, class In, class Out>
void Relay<Bus, In, Out>::On(const In& message) {
  ++tally.calls[In::kKind][kRules];
  bus.Send(Out{{message.entity, message.amount + 1, 0, 0}});
}

template <class Bus>
void Prop<Bus>::OnHit(const Hit& hit) {
  ++tally.calls[Hit::kKind][kEntity];
  total += hit.amount;
}

template <class Bus>
void Prop<Bus>::OnHealthChanged(const HealthChanged& change) {
  ++tally.calls[HealthChanged::kKind][kEntity];
  total += change.amount;
}

template <class Bus>
void Fighter<Bus>::OnHit(const Hit& hit) {
  ++tally.calls[Hit::kKind][kEntity];
  const bool was_alive = health > 0;
  health -= hit.amount;
  bus.SendAbout(hit.entity, HealthChanged{{hit.entity, health, 0, 0}});
  if (was_alive && health <= 0) bus.Queue(Died{{hit.entity, 1, 0, 0}});
}

template <class Bus>
void Fighter<Bus>::OnHealthChanged(const HealthChanged& change) {
  ++tally.calls[HealthChanged::kKind][kEntity];
  shown_health = change.amount;
}

template <class Bus>
void Referee<Bus>::OnAttack(const Attack& attack) {
  ++tally.calls[Attack::kKind][kRules];
  bus.SendAbout(attack.entity, Hit{{attack.entity, attack.amount, 0, 0}});
}

template <class Bus>
void Referee<Bus>::OnDied(const Died& death) {
  ++tally.calls[Died::kKind][kRules];
  dead.push_back(death.entity);
}

#define TAGBUS_BENCH_HANDLERS_FOR(Bus)              \
  template struct System<Bus, Noise, kStats>;       \
  template struct System<Bus, Noise, kAudio>;       \
  template struct System<Bus, Noise, kHud>;         \
  template struct System<Bus, Noise, kAi>;          \
  template struct System<Bus, Fired, kAudio>;       \
  template struct System<Bus, Shaken, kHud>;        \
  template struct System<Bus, Hit, kStats>;         \
  template struct System<Bus, HealthChanged, kHud>; \
  template struct System<Bus, Died, kStats>;        \
  template struct System<Bus, Spawned, kAi>;        \
  template struct Relay<Bus, Pressed, Fired>;       \
  template struct Relay<Bus, Fired, Recoiled>;      \
  template struct Relay<Bus, Recoiled, Shaken>;     \
  template struct Prop<Bus>;                        \
  template struct Fighter<Bus>;                     \
  template struct Referee<Bus>

TAGBUS_BENCH_HANDLERS_FOR(OurBus);
TAGBUS_BENCH_HANDLERS_FOR(Entt);

}  // namespace tagbus::bench::game
