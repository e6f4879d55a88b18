// A pointer to an object that may die, for payloads that are queued, retained
// or kept by a listener.
//
//   struct Killed { tagbus::WeakPtr<Actor> victim; };
//   bus.QueueMessage(kKilled, Killed{&actor});
//   ...
//   if (Actor* victim = killed.victim.Get()) victim->DropLoot();
//
// T derives from Object or has a `lifetime` member; it need be complete only
// where a WeakPtr is made from a pointer, or reflected. A WeakPtr is trivially
// copyable and owns nothing, and Get is a load and a compare. It may be copied
// on any thread, but the object is used on the thread on which it dies.

#ifndef TAGBUS_CORE_WEAK_PTR_H_
#define TAGBUS_CORE_WEAK_PTR_H_

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include "tagbus/core/diagnostics.h"
#include "tagbus/core/lifetime.h"
#include "tagbus/core/stand_in.h"
#include "tagbus/core/type_id.h"

namespace tagbus {

// g++ cannot see that the pointer is given out only while the object lives.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuse-after-free"
#endif

template <class T>
class WeakPtr {
 public:
  constexpr WeakPtr() = default;
  constexpr WeakPtr(std::nullptr_t) {}

  WeakPtr(T* object) : object_(object) {
    static_assert(internal::Tracked<T>,
                  "tagbus: a WeakPtr needs a class that derives from "
                  "tagbus::Object or has a public tagbus::Lifetime lifetime");
    if constexpr (internal::Tracked<T>) life_ = internal::Track(object);
  }

  // Through Get, since finding a virtual base reads the object.
  template <class U>
    requires std::is_convertible_v<U*, T*>
  WeakPtr(const WeakPtr<U>& other) : WeakPtr(other.Get(), other.Life()) {}

  // `object` must be there for as long as `life` is alive.
  WeakPtr(T* object, WeakRef life) : object_(object), life_(life) {}

  // Null once the object has died.
  T* Get() const { return life_.IsAlive() ? object_ : nullptr; }
  explicit operator bool() const { return life_.IsAlive(); }

  WeakRef Life() const { return life_; }

  // Whether both were made from one object, or both from none. Its death does
  // not change that, and a later object at its address is another.
  friend bool operator==(const WeakPtr& a, const WeakPtr& b) {
    return a.life_ == b.life_;
  }
  friend bool operator==(const WeakPtr& pointer, std::nullptr_t) {
    return !pointer;
  }

  template <class State>
  friend State AbslHashValue(State state, const WeakPtr& pointer) {
    return State::combine(std::move(state), pointer.life_.Cell(),
                          pointer.life_.Generation());
  }

 private:
  T* object_ = nullptr;
  WeakRef life_;
};

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic pop
#endif

namespace internal {

template <class T>
auto TagbusStandIn(About<WeakPtr<T>> /*type*/) {
  const auto to = [](const WeakPtr<T>& pointer) {
    Reference reference{.type = TypeId::Of<T>(),
                        .is_const = std::is_const_v<T>,
                        .pointer = pointer.Get()};
    if (pointer.Life() != WeakRef()) reference.life = pointer.Life();
    if constexpr (std::is_convertible_v<T*, Object*>)
      reference.object = pointer.Get();
    return reference;
  };
  const auto from = [](const Reference& reference, std::string& problem) {
    auto* object = static_cast<T*>(const_cast<void*>(reference.pointer));
    if constexpr (std::is_convertible_v<Object*, T*>) {
      if (object == nullptr) object = reference.object;
    }
    const WeakRef life = reference.life.value_or(WeakRef());
    if (!reference.id.has_value() && (object != nullptr || !life.IsAlive()))
      return WeakPtr<T>(object, life);
    problem =
        Concat("expected an object that is known to be a ",
               std::is_const_v<T> ? "" : "mutable ", TypeId::Of<T>().Name());
    return WeakPtr<T>();
  };
  return StandIn{to, from};
}

}  // namespace internal
}  // namespace tagbus

#endif  // TAGBUS_CORE_WEAK_PTR_H_
