// Who a listener belongs to. A listener never runs after its owner has died.
// An owner is any of:
//
//   - a pointer or a reference to an Object, or to a class with a `lifetime`
//   member;
//   - a std::shared_ptr or std::weak_ptr, held weakly and locked for each call;
//   - an engine's own handle, through OwnerTraits;
//   - `Unmanaged(pointer)`, when the caller promises to unregister in time.

#ifndef TAGBUS_CORE_OWNER_H_
#define TAGBUS_CORE_OWNER_H_

#include <cstdint>
#include <memory>
#include <type_traits>

#include "tagbus/core/api.h"
#include "tagbus/core/lifetime.h"
#include "tagbus/core/type_id.h"

namespace tagbus {

// Specialise this to make a copyable handle an owner:
//
//   template <>
//   struct tagbus::OwnerTraits<EnemyRef> {
//     // Null once dead. A smart pointer is held until the call returns.
//     static Enemy* Lock(const EnemyRef& ref);
//     // Tells owners apart, for UnregisterAll, RemoveAll and IsBoundTo.
//     static std::uint64_t Id(const EnemyRef& ref);
//   };
template <class Handle>
struct OwnerTraits {};

namespace internal {

// The most derived object that a polymorphic one is part of; otherwise 0.
template <class T>
std::uintptr_t WholeOf([[maybe_unused]] T* object) {
#if !defined(_MSC_VER) || defined(_CPPRTTI)  // Only MSVC needs RTTI for this.
  if constexpr (requires {
                  requires sizeof(T) != 0 && std::is_polymorphic_v<T>;
                }) {
    const volatile void* whole = dynamic_cast<const volatile void*>(object);
    return reinterpret_cast<std::uintptr_t>(whole);
  }
#endif
  return 0;
}

// Identifies an owner, however it is held and through whichever base class.
struct OwnerKey {
  bool IsNone() const { return id == 0 && !is_handle; }
  // The bytes from `id` on in which its base classes lie.
  std::uint64_t Size() const {
    return is_handle || type.IsVoid() ? 0 : type.Info()->size;
  }

  // This is a listener's key, and `asked` is one that a caller has just given.
  TAGBUS_API bool IsSameOwner(const OwnerKey& asked) const;

  WeakRef life;          // Set if the owner has a Lifetime.
  std::uint64_t id = 0;  // An engine handle's id, or else the object's address.
  TypeId type;           // Of the handle or the object. Void if incomplete.
  bool is_handle = false;
  std::uintptr_t whole = 0;  // See WholeOf.
  // Asks again. An object under construction is its own whole.
  std::uintptr_t (*whole_now)(std::uintptr_t address) = nullptr;
};

// Does not read the object, which may be gone.
template <class T>
OwnerKey KeyOfAddress(T* object, WeakRef life, std::uintptr_t whole) {
  OwnerKey key;
  key.life = life;
  key.id = reinterpret_cast<std::uintptr_t>(object);
  if constexpr (std::is_class_v<T> && requires { sizeof(T); }) {
    key.type = TypeId::Of<T>();
    key.whole = whole;
    key.whole_now = [](std::uintptr_t address) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      return WholeOf(reinterpret_cast<T*>(address));
    };
  }
  return key;
}

template <class T>
OwnerKey KeyOfObject(T* object) {
  WeakRef life;
  if constexpr (Tracked<T>) life = Track(object);
  return KeyOfAddress(object, life, WholeOf(object));
}

// The ways to hold an owner. Lock() gives something that is false once the
// owner is dead and otherwise points to it.

struct NoOwner {
  static bool Lock() { return true; }
  static OwnerKey Key() { return {}; }
};

template <class T>
struct RawOwner {
  T* object;
  std::uintptr_t whole = WholeOf(object);

  T* Lock() const { return object; }
  OwnerKey Key() const { return KeyOfAddress(object, {}, whole); }
};

template <class T>
struct TrackedOwner {
  T* object;
  WeakRef life;

  T* Lock() const { return life.IsAlive() ? object : nullptr; }
  OwnerKey Key() const { return KeyOfAddress(object, life, WholeOf(Lock())); }
};

template <class T>
struct SharedOwner {
  std::weak_ptr<T> object;

  std::shared_ptr<T> Lock() const { return UnlessExpired(object.lock()); }
  OwnerKey Key() const { return KeyOfObject(object.lock().get()); }

  static std::shared_ptr<T> UnlessExpired(std::shared_ptr<T> locked) {
    if constexpr (Tracked<T>) {
      if (!Track(locked.get()).IsAlive()) return nullptr;
    }
    return locked;
  }
};

template <class Handle>
concept EngineHandle =
    requires(const Handle& handle) { OwnerTraits<Handle>::Lock(handle); };

template <class Handle>
struct HandleOwner {
  static_assert(
      requires(const Handle& h) { OwnerTraits<Handle>::Id(h); },
      "tagbus: OwnerTraits needs `static std::uint64_t Id(const Handle&)`");
  Handle handle;

  auto Lock() const { return OwnerTraits<Handle>::Lock(handle); }
  OwnerKey Key() const {
    return {{}, OwnerTraits<Handle>::Id(handle), TypeId::Of<Handle>(), true};
  }
};

template <class T>
auto HoldOwner(T* object) {
  if constexpr (EngineHandle<T*>) {
    return HandleOwner<T*>{object};
  } else if constexpr (Tracked<T>) {
    return TrackedOwner<T>{object, Track(object)};
  } else {
    static_assert(
        !std::is_base_of_v<Object, T>,
        "tagbus: this owner's tagbus::Object base is private or ambiguous: "
        "derive from it publicly, and once");
    static_assert(std::is_base_of_v<Object, T>,
                  "tagbus: this owner could dangle: derive it from "
                  "tagbus::Object, give it a public tagbus::Lifetime lifetime, "
                  "pass a shared_ptr, or write tagbus::Unmanaged(pointer)");
    return RawOwner<T>{object};
  }
}
template <class T>
SharedOwner<T> HoldOwner(const std::shared_ptr<T>& object) {
  return {object};
}
template <class T>
SharedOwner<T> HoldOwner(const std::weak_ptr<T>& object) {
  return {object};
}
template <class T>
RawOwner<T> HoldOwner(RawOwner<T> owner) {
  return owner;
}
template <class T>
TrackedOwner<T> HoldOwner(TrackedOwner<T> owner) {
  return owner;
}
template <EngineHandle Handle>
  requires(!std::is_pointer_v<Handle>)
HandleOwner<Handle> HoldOwner(const Handle& handle) {
  return {handle};
}

template <class T>
inline constexpr bool kIsWrappedOwner = EngineHandle<T>;
template <class T>
inline constexpr bool kIsWrappedOwner<std::shared_ptr<T>> = true;
template <class T>
inline constexpr bool kIsWrappedOwner<std::weak_ptr<T>> = true;
template <class T>
inline constexpr bool kIsWrappedOwner<RawOwner<T>> = true;
template <class T>
inline constexpr bool kIsWrappedOwner<TrackedOwner<T>> = true;

template <class T>
concept OwnerPointer =
    std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>;

// An object that is passed by reference.
template <class T>
concept OwnerObject =
    std::is_class_v<T> && !kIsWrappedOwner<std::remove_cv_t<T>>;

template <OwnerObject T>
auto HoldOwner(T& object) {
  return HoldOwner(std::addressof(object));
}

// What may be written where an owner is expected.
template <class T, class Plain = std::remove_cvref_t<T>>
concept OwnerArgument = kIsWrappedOwner<Plain> || OwnerPointer<Plain> ||
                        (std::is_class_v<Plain> &&
                         (Tracked<Plain> || std::is_base_of_v<Object, Plain>));

// Unlike HoldOwner, this takes any pointer: nothing is kept.
template <class Owner>
OwnerKey KeyOf(const Owner& owner) {
  if constexpr (kIsWrappedOwner<Owner>) {
    return HoldOwner(owner).Key();
  } else if constexpr (OwnerObject<Owner>) {
    return KeyOfObject(std::addressof(owner));
  } else {
    return KeyOfObject(owner);
  }
}

}  // namespace internal

// An owner whose death tagbus cannot see: unregister before it dies.
template <class T>
internal::RawOwner<T> Unmanaged(T* object) {
  return {object};
}

}  // namespace tagbus

#endif  // TAGBUS_CORE_OWNER_H_
