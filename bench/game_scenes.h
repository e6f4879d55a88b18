// The rows of the game-traffic tables. `Side` is Ours<Form> or Entt. A scene's
// Step() does a batch of work and returns how many operations that was.

#ifndef TAGBUS_BENCH_GAME_SCENES_H_
#define TAGBUS_BENCH_GAME_SCENES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "bench/game_handlers.h"
#include "bench/game_messages.h"
#include "tagbus/core/api.h"

namespace tagbus::bench::game {

struct Size {
  int plain_listeners;  // A multiple of four, the number of their classes.
  EntityId entities;
  int flush;  // Messages to a flush, and attacks to a frame.
  int burst;  // Queued messages in a row that have the same type.
};

inline constexpr int kBatch = 256;

// Picks entities in an order that is the same on every side, and that no branch
// predictor can learn.
class Dice {
 public:
  explicit Dice(EntityId entities) : entities_(entities) {}

  TAGBUS_ALWAYS_INLINE EntityId Roll() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<EntityId>(((state_ >> 32U) * entities_) >> 32U);
  }

 private:
  std::uint64_t entities_;
  std::uint64_t state_ = 1;
};

// A System that listens from the moment it is made.
template <class Side, class M, Role kRole>
class Listening {
 public:
  explicit Listening(Side& side) {
    side.template Listen<M, &Listener::On>(listener_);
  }

 private:
  using Listener = System<typename Side::Bus, M, kRole>;
  Listener listener_;
};

// Entities that each have two targeted listeners, and are made again in place.
template <class Side, class Entity>
class Entities {
 public:
  Entities(Side& side, EntityId count) : side_(side), slots_(count) {}

  template <class... Arguments>
  void Spawn(EntityId id, Arguments&... arguments) {
    Entity& entity = slots_[id].emplace(arguments...);
    side_.template ListenAbout<Hit, &Entity::OnHit>(id, entity);
    side_.template ListenAbout<HealthChanged, &Entity::OnHealthChanged>(id,
                                                                        entity);
  }
  void Destroy(EntityId id) {
    side_.template Destroy<Hit, HealthChanged>(id, slots_[id]);
  }

 private:
  Side& side_;
  std::vector<std::optional<Entity>> slots_;
};

template <class Side>
class Plain {
 public:
  explicit Plain(const Size& size)
      : groups_(static_cast<std::size_t>(size.plain_listeners / 4)) {
    for (auto& group : groups_) group.emplace(side_);
  }

  int Step() {
    for (int i = 0; i < kBatch; ++i) side_.Send(Noise{{0, i, 0, 0}});
    return kBatch;
  }

 private:
  struct Group {
    explicit Group(Side& side)
        : stats(side), audio(side), hud(side), ai(side) {}
    Listening<Side, Noise, kStats> stats;
    Listening<Side, Noise, kAudio> audio;
    Listening<Side, Noise, kHud> hud;
    Listening<Side, Noise, kAi> ai;
  };

  Side side_;
  std::vector<std::optional<Group>> groups_;
};

// An operation is the whole chain.
template <class Side>
class Chain {
 public:
  explicit Chain(const Size& /*size*/) {
    Connect(trigger_);
    Connect(weapon_);
    Connect(camera_);
  }

  int Step() {
    for (int i = 0; i < kBatch; ++i) side_.Send(Pressed{{0, i, 0, 0}});
    return kBatch;
  }

 private:
  using Bus = typename Side::Bus;

  template <class In, class Out>
  void Connect(Relay<Bus, In, Out>& relay) {
    side_.template Listen<In, &Relay<Bus, In, Out>::On>(relay);
  }

  Side side_;
  Relay<Bus, Pressed, Fired> trigger_{side_};
  Relay<Bus, Fired, Recoiled> weapon_{side_};
  Relay<Bus, Recoiled, Shaken> camera_{side_};
  Listening<Side, Shaken, kHud> hud_{side_};
};

// Hits on random entities. With `kRespawn`, each dies and is made again first.
template <class Side, bool kRespawn>
class Hits {
 public:
  explicit Hits(const Size& size)
      : props_(side_, size.entities), dice_(size.entities) {
    for (EntityId id = 0; id < size.entities; ++id) props_.Spawn(id);
  }

  int Step() {
    for (int i = 0; i < kBatch; ++i) {
      const EntityId id = dice_.Roll();
      if constexpr (kRespawn) {
        props_.Destroy(id);
        props_.Spawn(id);
      }
      side_.SendAbout(id, Hit{{id, i, 0, 0}});
    }
    return kBatch;
  }

 private:
  Side side_;
  Listening<Side, Hit, kStats> stats_{side_};
  Entities<Side, Prop<typename Side::Bus>> props_;
  Dice dice_;
};

template <class Side>
using Targeted = Hits<Side, false>;
template <class Side>
using Respawn = Hits<Side, true>;

template <class Side>
class QueueOneType {
 public:
  explicit QueueOneType(const Size& size) : messages_(size.flush) {}

  int Step() {
    for (int i = 0; i < messages_; ++i) side_.Queue(Noise{{0, i, 0, 0}});
    side_.template Flush<Noise>();
    return messages_;
  }

 private:
  Side side_;
  Listening<Side, Noise, kAudio> audio_{side_};
  int messages_;
};

template <class Side>
class QueueBursts {
 public:
  explicit QueueBursts(const Size& size) : size_(size) {}

  int Step() {
    int queued = 0;
    for (; queued < size_.flush; queued += 4 * size_.burst) {
      Burst<Noise>();
      Burst<Fired>();
      Burst<Shaken>();
      Burst<Spawned>();
    }
    side_.template Flush<Noise, Fired, Shaken, Spawned>();
    return queued;
  }

 private:
  template <class M>
  void Burst() {
    for (int i = 0; i < size_.burst; ++i) side_.Queue(M{{0, i, 0, 0}});
  }

  Side side_;
  Listening<Side, Noise, kStats> stats_{side_};
  Listening<Side, Fired, kAudio> audio_{side_};
  Listening<Side, Shaken, kHud> hud_{side_};
  Listening<Side, Spawned, kAi> ai_{side_};
  Size size_;
};

// An operation is one attack and all that follows from it. Eight attacks kill,
// which makes 26 messages: 17 (65%) sent by a listener, and 16 (62%) targeted.
//
// The order of listeners cannot change who is called: each message has at most
// one listener that acts, and the dead are replaced only after the flush.
template <class Side>
class Frame {
 public:
  explicit Frame(const Size& size)
      : fighters_(side_, size.entities),
        dice_(size.entities),
        attacks_(size.flush) {
    side_.template Listen<Attack, &Referee<Bus>::OnAttack>(referee_);
    side_.template Listen<Died, &Referee<Bus>::OnDied>(referee_);
    // Some start wounded, so that deaths come at a steady rate from the start.
    for (EntityId id = 0; id < size.entities; ++id) {
      const int health = 1 + static_cast<int>(id) % kFullHealth;
      fighters_.Spawn(id, side_, health);
    }
  }

  int Step() {
    for (int i = 0; i < attacks_; ++i)
      side_.Send(Attack{{dice_.Roll(), 1, 0, 0}});
    side_.template Flush<Died>();
    for (const EntityId id : referee_.dead) {
      fighters_.Destroy(id);
      fighters_.Spawn(id, side_, kFullHealth);
      side_.Send(Spawned{{id, 1, 0, 0}});
    }
    referee_.dead.clear();
    return attacks_;
  }

 private:
  using Bus = typename Side::Bus;
  static constexpr int kFullHealth = 8;

  Side side_;
  Referee<Bus> referee_{side_};
  Listening<Side, Hit, kStats> damage_meter_{side_};
  Listening<Side, HealthChanged, kHud> hud_{side_};
  Listening<Side, Died, kStats> score_{side_};
  Listening<Side, Spawned, kAi> ai_{side_};
  Entities<Side, Fighter<Bus>> fighters_;
  Dice dice_;
  int attacks_;
};

}  // namespace tagbus::bench::game

#endif  // TAGBUS_BENCH_GAME_SCENES_H_
