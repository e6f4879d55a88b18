// Who a message is about: nobody, an object, or an entity id.
//
//   bus.RegisterListener(kHit, &bar, &HealthBar::OnHit, {.target = entity});
//   bus.BroadcastMessage(kHit, Damage{10}, {.target = entity});
//
// A message with a target reaches the listeners for that target and those with
// none. A target is a trivially copyable value, and holds an object weakly.

#ifndef TAGBUS_BUS_TARGET_H_
#define TAGBUS_BUS_TARGET_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "tagbus/core/lifetime.h"

namespace tagbus {

class Target {
 public:
  constexpr Target() = default;

  // Any integer or enum, 0 included.
  template <class Id>
    requires(std::is_integral_v<Id> || std::is_enum_v<Id>)
  constexpr Target(Id id)
      : value_(static_cast<std::uint64_t>(id)), kind_(Kind::kId) {}

  // A null pointer is an object that has died, not the lack of a target.
  template <class T>
  Target(T* object) : kind_(Kind::kLifetime) {
    static_assert(internal::Tracked<T>,
                  "tagbus: a target is an id, or an object that derives from "
                  "tagbus::Object or has a public tagbus::Lifetime lifetime");
    if constexpr (internal::Tracked<T>) *this = Target(internal::Track(object));
    if constexpr (std::is_convertible_v<T*, Object*>) object_ = object;
  }

  template <class T>
  Target(const std::shared_ptr<T>& object) : Target(object.get()) {}

  constexpr explicit Target(WeakRef life)
      : cell_(life.Cell()), value_(life.Generation()), kind_(Kind::kLifetime) {}

  constexpr bool IsNone() const { return kind_ == Kind::kNone; }

  // Whether this is an object that has died.
  bool IsDead() const {
    return kind_ == Kind::kLifetime &&
           !WeakRef(cell_, static_cast<std::uint32_t>(value_)).IsAlive();
  }

  constexpr std::optional<std::uint64_t> Id() const {
    return kind_ == Kind::kId ? std::optional(value_) : std::nullopt;
  }

  // Null unless this was made from an Object that is not const and still lives.
  Object* AsObject() const { return IsDead() ? nullptr : object_; }

  friend constexpr bool operator==(const Target& a, const Target& b) {
    return a.value_ == b.value_ && a.cell_ == b.cell_ && a.kind_ == b.kind_;
  }

  template <class State>
  friend State AbslHashValue(State state, const Target& target) {
    return State::combine(
        std::move(state),
        target.value_ ^
            (reinterpret_cast<std::uintptr_t>(target.cell_) << 16U));
  }

 private:
  enum class Kind : std::uint8_t { kNone, kId, kLifetime };

  const internal::LifeCell* cell_ = nullptr;
  Object* object_ = nullptr;
  std::uint64_t value_ = 0;  // The id, or the lifetime's generation.
  Kind kind_ = Kind::kNone;
};

}  // namespace tagbus

#endif  // TAGBUS_BUS_TARGET_H_
