// The buses that are timed, behind one interface. Each is used the way that is
// fastest for it.

#ifndef TAGBUS_BENCH_CONTENDERS_H_
#define TAGBUS_BENCH_CONTENDERS_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "bench/world.h"
#include "entt/signal/dispatcher.hpp"
#include "tagbus/bus/message_bus.h"

namespace tagbus::bench {

enum class Form : std::uint8_t { kCompileTime, kRunTime, kShared };

template <Form kForm>
class Ours {
 public:
  static constexpr bool kKnowsHierarchy = true;
  using Key = Tag;
  using Connection = ListenerHandle;

  static Key KeyOf(const Place& place) { return place.tag; }

  template <class T>
  Connection Listen(Key tag, const std::shared_ptr<T>& owner, Match match) {
    if constexpr (kForm == Form::kCompileTime) {
      return bus_.RegisterListener<&T::OnDamage>(tag, owner.get(),
                                                 {.match = match});
    } else if constexpr (kForm == Form::kRunTime) {
      return bus_.RegisterListener(tag, owner.get(), &T::OnDamage,
                                   {.match = match});
    } else {
      return bus_.RegisterListener(tag, owner, &T::OnDamage, {.match = match});
    }
  }
  void Unlisten(Connection& handle) { bus_.Unregister(handle); }
  TAGBUS_ALWAYS_INLINE void Send(Key tag, const Damage& damage) {
    bus_.BroadcastMessage(tag, damage);
  }
  void Queue(Key tag, const Damage& damage) { bus_.QueueMessage(tag, damage); }
  void Flush() { bus_.Flush(); }

 private:
  MessageBus bus_;
};

class Entt {
 public:
  static constexpr bool kKnowsHierarchy = false;
  using Key = entt::id_type;
  using Connection = entt::connection;

  static Key KeyOf(const Place& place) { return place.name_hash; }

  template <class T>
  Connection Listen(Key id, const std::shared_ptr<T>& owner, Match /*match*/) {
    return dispatcher_.sink<Damage>(id).template connect<&T::OnDamage>(*owner);
  }
  static void Unlisten(Connection& connection) { connection.release(); }
  TAGBUS_ALWAYS_INLINE void Send(Key id, const Damage& damage) {
    dispatcher_.trigger(id, Damage(damage));
  }
  void Queue(Key id, const Damage& damage) {
    dispatcher_.enqueue_hint<Damage>(id, damage);
  }
  void Flush() { dispatcher_.update(); }

 private:
  entt::dispatcher dispatcher_;
};

// The baselines queue as most projects do: in a vector.
template <class Bus>
class WithVectorQueue : public Bus {
 public:
  void Queue(typename Bus::Key key, const Damage& damage) {
    queue_.emplace_back(key, damage);
  }
  void Flush() {
    for (const auto& [key, damage] : queue_) this->Send(key, damage);
    queue_.clear();
  }

 private:
  std::vector<std::pair<typename Bus::Key, Damage>> queue_;
};

// No safety at all.
class BareArrayBus {
 public:
  static constexpr bool kKnowsHierarchy = false;
  using Key = std::uint32_t;

  static Key KeyOf(const Place& place) { return place.index; }

  template <class T>
  void Listen(Key index, const std::shared_ptr<T>& owner, Match /*match*/) {
    lists_[index].push_back({[](void* self, const Damage& damage) {
                               static_cast<T*>(self)->OnDamage(damage);
                             },
                             owner.get()});
  }
  TAGBUS_ALWAYS_INLINE void Send(Key index, const Damage& damage) {
    for (const auto& [function, object] : lists_[index])
      function(object, damage);
  }

 private:
  std::vector<std::vector<std::pair<void (*)(void*, const Damage&), void*>>>
      lists_{Places().size()};
};

// What most projects write for themselves.
class CopyingBus {
 public:
  static constexpr bool kKnowsHierarchy = false;
  using Key = std::uint32_t;

  static Key KeyOf(const Place& place) { return place.index; }

  template <class T>
  void Listen(Key index, const std::shared_ptr<T>& owner, Match /*match*/) {
    lists_[index].emplace_back(
        [weak = std::weak_ptr(owner)](const Damage& damage) {
          if (const auto locked = weak.lock()) locked->OnDamage(damage);
        });
  }
  void Send(Key index, const Damage& damage) {
    const auto found = lists_.find(index);
    if (found == lists_.end()) return;
    for (const auto& listener : std::vector(found->second)) listener(damage);
  }

 private:
  std::unordered_map<Key, std::vector<std::function<void(const Damage&)>>>
      lists_;
};

using BareArray = WithVectorQueue<BareArrayBus>;
using Copying = WithVectorQueue<CopyingBus>;

}  // namespace tagbus::bench

#endif  // TAGBUS_BENCH_CONTENDERS_H_
