// Our bus and EnTT's dispatcher behind one interface, for game traffic. The
// sending wrappers are forced inline, so that an unoptimised build does not
// time them.

#ifndef TAGBUS_BENCH_GAME_BUSES_H_
#define TAGBUS_BENCH_GAME_BUSES_H_

#include <cstdint>

#include "bench/game_messages.h"
#include "entt/signal/dispatcher.hpp"
#include "tagbus/bus/message_bus.h"
#include "tagbus/core/api.h"
#include "tagbus/core/lifetime.h"

namespace tagbus::bench::game {

// What handlers see of our bus. They are the same code for every form.
class OurBus {
 public:
  using Owner = Object;

  template <class M>
  TAGBUS_ALWAYS_INLINE void Send(const M& message) {
    bus_.BroadcastMessage(*kTags[M::kKind], message);
  }
  template <class M>
  TAGBUS_ALWAYS_INLINE void SendAbout(EntityId id, const M& message) {
    bus_.BroadcastMessage(*kTags[M::kKind], message, {.target = id});
  }
  template <class M>
  TAGBUS_ALWAYS_INLINE void Queue(const M& message) {
    bus_.QueueMessage(*kTags[M::kKind], message);
  }
  template <class... Queued>
  TAGBUS_ALWAYS_INLINE void Flush() {
    bus_.Flush();
  }

  // Destroys the entity in `slot`, an optional, and removes its listeners.
  template <class... Heard, class Slot>
  void Destroy(EntityId id, Slot& slot) {
    slot.reset();
    bus_.Forget(id);
  }

 protected:
  MessageBus bus_;
};

enum class Form : std::uint8_t { kCompileTime, kRunTime, kLambda };

template <Form kForm>
class Ours : public OurBus {
 public:
  using Bus = OurBus;

  template <class M, auto kMethod, class T>
  void Listen(T& owner) {
    Register<M, kMethod>(&owner, {});
  }
  template <class M, auto kMethod, class T>
  void ListenAbout(EntityId id, T& owner) {
    Register<M, kMethod>(&owner, {.target = id});
  }

 private:
  template <class M, auto kMethod, class T>
  TAGBUS_ALWAYS_INLINE void Register(T* owner, const ListenerOptions& options) {
    if constexpr (kForm == Form::kCompileTime) {
      bus_.RegisterListener<kMethod>(*kTags[M::kKind], owner, options);
    } else if constexpr (kForm == Form::kRunTime) {
      bus_.RegisterListener(*kTags[M::kKind], owner, kMethod, options);
    } else {
      bus_.RegisterListener(
          *kTags[M::kKind], owner,
          [owner](const M& message) { (owner->*kMethod)(message); }, options);
    }
  }
};

class Entt {
 public:
  using Bus = Entt;
  struct Owner {};

  template <class M, auto kMethod, class T>
  void Listen(T& owner) {
    dispatcher_.sink<M>().template connect<kMethod>(owner);
  }
  template <class M, auto kMethod, class T>
  void ListenAbout(EntityId id, T& owner) {
    dispatcher_.sink<M>(QueueName<M>(id)).template connect<kMethod>(owner);
  }

  template <class M>
  TAGBUS_ALWAYS_INLINE void Send(const M& message) {
    dispatcher_.trigger(kTypeName<M>, message);
  }
  template <class M>
  TAGBUS_ALWAYS_INLINE void SendAbout(EntityId id, const M& message) {
    dispatcher_.trigger(QueueName<M>(id), message);
    dispatcher_.trigger(kTypeName<M>, message);
  }
  template <class M>
  TAGBUS_ALWAYS_INLINE void Queue(const M& message) {
    dispatcher_.enqueue_hint(kTypeName<M>, message);
  }
  // By type, because a plain update() would visit every entity's queues.
  template <class... Queued>
  TAGBUS_ALWAYS_INLINE void Flush() {
    (dispatcher_.update<Queued>(kTypeName<Queued>), ...);
  }

  template <class... Heard, class Slot>
  void Destroy(EntityId id, Slot& slot) {
    (dispatcher_.sink<Heard>(QueueName<Heard>(id)).disconnect(&*slot), ...);
    slot.reset();
  }

 private:
  // A constant, or an unoptimised build would hash the name for each message.
  template <class M>
  static constexpr entt::id_type kTypeName = entt::type_hash<M>::value();

  // EnTT takes a name's low bits as its bucket. An odd multiplier gives
  // consecutive entities a bucket each.
  template <class M>
  TAGBUS_ALWAYS_INLINE static entt::id_type QueueName(EntityId id) {
    return kTypeName<M> + (id + 1) * 0x9E3779B1U;
  }

  entt::dispatcher dispatcher_;
};

}  // namespace tagbus::bench::game

#endif  // TAGBUS_BENCH_GAME_BUSES_H_
