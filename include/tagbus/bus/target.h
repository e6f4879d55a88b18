// Who a message is about: nobody, an object, or an entity id.
//
//   bus.RegisterListener(kHit, &bar, &HealthBar::OnHit, {.target = entity});
//   bus.BroadcastMessage(kHit, Damage{10}, {.target = entity});
//
// A message with a target reaches the listeners for that target and those with
// none. A target is a trivially copyable value of 16 bytes, and holds an object
// weakly. Ids of different enum types are never equal, and a plain integer
// equals that id in any of them.

#ifndef TAGBUS_BUS_TARGET_H_
#define TAGBUS_BUS_TARGET_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/lifetime.h"
#include "tagbus/core/stand_in.h"
#include "tagbus/core/type_id.h"

namespace tagbus {

class Target {
 public:
  constexpr Target() = default;

  // Any integer or enum, 0 included.
  template <class Id>
    requires std::is_integral_v<Id>
  TAGBUS_ALWAYS_INLINE constexpr Target(Id id)
      : kind_(kPlainId), number_(static_cast<std::uint64_t>(id)) {}
  template <class Id>
    requires std::is_enum_v<Id>
  TAGBUS_ALWAYS_INLINE constexpr Target(Id id)
      : enum_(TypeId::Of<Id>().Info()),
        number_(static_cast<std::uint64_t>(id)) {}

  // A null pointer is an object that has died, not the lack of a target.
  template <class T>
  Target(T* object) {
    static_assert(internal::Tracked<T>,
                  "tagbus: a target is an id, or an object that derives from "
                  "tagbus::Object or has a public tagbus::Lifetime lifetime");
    if constexpr (internal::Tracked<T>) *this = Target(internal::Track(object));
    if constexpr (std::is_convertible_v<T*, Object*>) kind_ |= kMutableObject;
  }

  template <class T>
  Target(const std::shared_ptr<T>& object) : Target(object.get()) {}

  explicit Target(WeakRef life)
      : kind_(reinterpret_cast<std::uintptr_t>(life.Cell()) | kLifetime),
        number_((std::uint64_t{kind_} << 29U & kHighHalf) | life.Generation()) {
  }

  TAGBUS_ALWAYS_INLINE constexpr bool IsNone() const { return kind_ == 0; }

  // Whether this is an object that has died.
  TAGBUS_ALWAYS_INLINE bool IsDead() const {
    return IsObject() && !Life().IsAlive();
  }

  constexpr std::optional<std::uint64_t> Id() const {
    return IsNone() || IsObject() ? std::nullopt : std::optional(number_);
  }

  // Null unless this was made from an Object that is not const and still lives.
  Object* AsObject() const {
    if ((kind_ & kMutableObject) == 0 || IsDead()) return nullptr;
    return static_cast<Object*>(
        Life().Cell()->Note().load(std::memory_order_relaxed));
  }

  friend constexpr bool operator==(const Target& a, const Target& b) {
    return a.IsIdenticalTo(b) || (a.number_ == b.number_ && AreOneId(a, b));
  }

  template <class State>
  friend State AbslHashValue(State state, const Target& target) {
    return State::combine(std::move(state), target.number_);
  }

  // For tables of targets.

  // The same for equal targets, and seldom for others.
  TAGBUS_ALWAYS_INLINE std::uint64_t Number() const { return number_; }
  // Equal, and for ids of one type too.
  TAGBUS_ALWAYS_INLINE constexpr bool IsIdenticalTo(const Target& other) const {
    return number_ == other.number_ &&
           ((kind_ ^ other.kind_) & ~kMutableObject) == 0;
  }
  TAGBUS_ALWAYS_INLINE constexpr bool IsObject() const {
    return (kind_ & kLifetime) != 0;
  }
  // Word by word, which is quicker for a target that has just been written.
  TAGBUS_ALWAYS_INLINE Target Copy() const {
    Target copy;
    copy.kind_ = kind_;
    copy.number_ = number_;
    return copy;
  }
  // Only if `IsObject()`.
  WeakRef Life() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return {reinterpret_cast<const internal::LifeCell*>(
                kind_ & ~(kLifetime | kMutableObject)),
            static_cast<std::uint32_t>(number_)};
  }

 private:
  static constexpr std::uintptr_t kLifetime = 1;
  static constexpr std::uintptr_t kMutableObject = 2;
  static constexpr std::uintptr_t kPlainId = 4;
  static constexpr std::uint64_t kHighHalf = 0xffffffff00000000;

  TAGBUS_API static bool AreOneId(const Target& a, const Target& b);

  // 0, kPlainId, an enum's type, or a life cell's address with the two flags.
  union {
    std::uintptr_t kind_ = 0;
    const internal::TypeInfo* enum_;
  };
  // An id; or a lifetime's generation, below some bits of its cell's address.
  std::uint64_t number_ = 0;
};

TAGBUS_DECLARE_TYPE(Target, "tagbus::Target");

// An id loses its enum type, and so names that id in any of them.
TAGBUS_API Reference ToReference(const Target& target);
TAGBUS_API Target ToTarget(const Reference& reference);

inline auto TagbusStandIn(internal::About<Target> /*type*/) {
  return internal::StandIn{&ToReference, &ToTarget};
}

}  // namespace tagbus

#endif  // TAGBUS_BUS_TARGET_H_
