// Objects that can be referred to weakly without a shared_ptr. Derive from
// Object, or give the class a public `Lifetime` member named `lifetime`:
//
//   class HealthBar : public tagbus::Object { ... };
//   struct Door { tagbus::Lifetime lifetime; };
//
// Asking whether one is alive is a load and a compare. They may be built on any
// thread; once they listen, they die on the thread that delivers to them.

#ifndef TAGBUS_CORE_LIFETIME_H_
#define TAGBUS_CORE_LIFETIME_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#include "tagbus/core/api.h"

namespace tagbus {
namespace internal {

inline constexpr std::size_t kCellsPerPage = 2048;

// Cells are reused but never freed, so a stale reference can always read its
// own.
struct LifeCell {
  // A pointer that lies one page of cells further on, which keeps the cells
  // themselves dense. It is the Object that has the cell, or for a free cell
  // the next free one.
  std::atomic<void*>& Note() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return *std::launder(reinterpret_cast<std::atomic<void*>*>(
        reinterpret_cast<std::uintptr_t>(this) +
        (kCellsPerPage * sizeof(LifeCell))));
  }

  // Counts the lifetimes that have used it.
  std::atomic<std::uint32_t> generation;
  // Whether the present one's end goes into the DeathLog.
  mutable std::atomic<bool> watched;
};

}  // namespace internal

// A trivially copyable view of a Lifetime, safe to keep after it has ended.
class WeakRef {
 public:
  constexpr WeakRef() = default;
  constexpr WeakRef(const internal::LifeCell* cell, std::uint32_t generation)
      : cell_(cell), generation_(generation) {}

  bool IsAlive() const {
    return cell_ != nullptr &&
           cell_->generation.load(std::memory_order_relaxed) == generation_;
  }

  constexpr const internal::LifeCell* Cell() const { return cell_; }
  constexpr std::uint32_t Generation() const { return generation_; }

  friend constexpr bool operator==(WeakRef, WeakRef) = default;

 private:
  const internal::LifeCell* cell_ = nullptr;
  std::uint32_t generation_ = 0;
};

class Lifetime {
 public:
  TAGBUS_API Lifetime();
  Lifetime(const Lifetime&) = delete;
  Lifetime& operator=(const Lifetime&) = delete;
  ~Lifetime() { Expire(); }

  // Ends the lifetime now. A destructor that can broadcast calls this first, so
  // that its half-destroyed object does not hear the message.
  TAGBUS_API void Expire();

  bool IsAlive() const { return Weak().IsAlive(); }
  WeakRef Weak() const { return {cell_, generation_}; }

 private:
  internal::LifeCell* cell_;
  std::uint32_t generation_;
};

class Object {
 public:
  Object() {
    tagbus_lifetime_.Weak().Cell()->Note().store(this,
                                                 std::memory_order_relaxed);
  }
  virtual ~Object() = default;

  // See Lifetime::Expire.
  void Expire() { tagbus_lifetime_.Expire(); }

  friend WeakRef WeakRefOf(const Object& object) {
    return object.tagbus_lifetime_.Weak();
  }

 private:
  Lifetime tagbus_lifetime_;
};

namespace internal {

template <class T>
concept HasLifetimeMember =
    std::is_same_v<std::remove_cv_t<decltype(T::lifetime)>, Lifetime>;

template <class T>
concept Tracked =
    std::is_convertible_v<T*, const Object*> ||
    std::is_same_v<std::remove_cv_t<T>, Lifetime> || HasLifetimeMember<T>;

// A null object counts as dead.
template <Tracked T>
WeakRef Track(T* object) {
  if (object == nullptr) return {};
  if constexpr (std::is_convertible_v<T*, const Object*>) {
    return WeakRefOf(static_cast<const Object&>(*object));
  } else if constexpr (HasLifetimeMember<T>) {
    return object->lifetime.Weak();
  } else {
    return object->Weak();
  }
}

}  // namespace internal
}  // namespace tagbus

#endif  // TAGBUS_CORE_LIFETIME_H_
