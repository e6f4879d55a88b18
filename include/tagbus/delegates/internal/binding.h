// A callable and its weak owner with their types erased. Listener lists and
// single delegates both keep them this way.

#ifndef TAGBUS_DELEGATES_INTERNAL_BINDING_H_
#define TAGBUS_DELEGATES_INTERNAL_BINDING_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/lifetime.h"
#include "tagbus/core/owner.h"
#include "tagbus/delegates/internal/invoke.h"

namespace tagbus::internal {

// What a binding is made from, with its types still known.
template <class Owner, class Fn>
struct Recipe {
  Owner owner;
  Fn fn;

  bool IsCallable() const {
    return !IsNullCallable(fn) && static_cast<bool>(owner.Lock());
  }
};

template <class Owner, class Fn, class... Bound>
auto MakeRecipe(Owner owner, Fn&& fn, Bound&&... bound) {
  using Whole = decltype(BindArguments(std::forward<Fn>(fn),
                                       std::forward<Bound>(bound)...));
  return Recipe<Owner, Whole>{
      std::move(owner),
      BindArguments(std::forward<Fn>(fn), std::forward<Bound>(bound)...)};
}

// A function without an owner is its own, so that it can be found again.
template <class Fn>
OwnerKey KeyOfFunction([[maybe_unused]] const Fn& fn) {
  OwnerKey key;
  if constexpr (std::is_pointer_v<Fn>) {
    key.id = reinterpret_cast<std::uintptr_t>(fn);
  } else if constexpr (std::is_empty_v<Fn>) {
    key.id = reinterpret_cast<std::uintptr_t>(TypeId::Of<Fn>().Info());
  }
  return key;
}
template <auto kFunction>
OwnerKey KeyOfFunction(const Constant<kFunction>& /*fn*/) {
  return KeyOfFunction(kFunction);
}

template <std::size_t kInlineBytes>
struct Binding {
  void* object;
  const LifeCell* cell;
  std::uint32_t generation;
  std::uint32_t slot;  // A listener's number. It fills what would be padding.
  alignas(void*) std::byte storage[kInlineBytes];  // The callable, or its box.

  template <class T>
  T Read() const {
    return *std::launder(reinterpret_cast<const T*>(storage));
  }
  template <class T>
  void Write(const T& value) {
    ::new (static_cast<void*>(storage)) T(value);
  }
};

// Where an owner is kept. Pointers go in the binding's own fields; anything
// else goes with the callable.
template <class Owner, class Erased>
struct OwnerCodec {
  using Rest = Owner;
  static Rest Store(Erased& /*binding*/, Owner owner) { return owner; }
  static const Owner& Load(const Erased& /*binding*/, const Rest& rest) {
    return rest;
  }
};

struct Nothing {};

template <class Erased>
struct OwnerCodec<NoOwner, Erased> {
  using Rest = Nothing;
  static Rest Store(Erased& /*binding*/, NoOwner /*owner*/) { return {}; }
  static NoOwner Load(const Erased& /*binding*/, Rest /*rest*/) { return {}; }
};

// Stands for a pointer that is known to be alive or dead without a null check.
template <class T>
struct CheckedPointer {
  T* object;
  bool alive;

  explicit operator bool() const { return alive; }
  T* operator->() const { return object; }
  std::add_lvalue_reference_t<T> operator*() const { return *object; }
};

template <class T, class Erased>
struct OwnerCodec<RawOwner<T>, Erased> {
  using Rest = Nothing;
  struct Stored : RawOwner<T> {
    TAGBUS_ALWAYS_INLINE CheckedPointer<T> Lock() const {
      return {this->object, true};
    }
  };
  // `generation` is one more than its distance from its whole, if it has one.
  static Rest Store(Erased& binding, RawOwner<T> owner) {
    binding.object = const_cast<std::remove_const_t<T>*>(owner.object);
    if (owner.whole != 0)
      binding.generation =
          static_cast<std::uint32_t>(After(binding) - owner.whole);
    return {};
  }
  TAGBUS_ALWAYS_INLINE static Stored Load(const Erased& binding,
                                          Rest /*rest*/) {
    return {
        {static_cast<T*>(binding.object),
         binding.generation != 0 ? After(binding) - binding.generation : 0}};
  }
  TAGBUS_ALWAYS_INLINE static std::uintptr_t After(const Erased& binding) {
    return reinterpret_cast<std::uintptr_t>(binding.object) + 1;
  }
};

template <class T, class Erased>
struct OwnerCodec<TrackedOwner<T>, Erased> {
  using Rest = Nothing;
  struct Stored : TrackedOwner<T> {
    TAGBUS_ALWAYS_INLINE CheckedPointer<T> Lock() const {
      return {this->object,
              this->life.Cell()->generation.load(std::memory_order_relaxed) ==
                  this->life.Generation()};
    }
  };
  static Rest Store(Erased& binding, TrackedOwner<T> owner) {
    binding.object = const_cast<std::remove_const_t<T>*>(owner.object);
    binding.cell = owner.life.Cell();
    binding.generation = owner.life.Generation();
    return {};
  }
  TAGBUS_ALWAYS_INLINE static Stored Load(const Erased& binding,
                                          Rest /*rest*/) {
    return {
        {static_cast<T*>(binding.object), {binding.cell, binding.generation}}};
  }
};

// Puts an Owner and an Fn into an `Erased` binding and gets them out again.
//
// A small, trivial callable lies in a binding that `kStaysPut`. Any other
// binding may move or vanish during the call, so it holds only what
// `kMayRunAsCopy`, and has other small callables in a pooled box. The rest are
// boxed on the heap.
template <class Erased, class Owner, class Fn, bool kMayRunAsCopy = false>
class Codec {
  using Owners = OwnerCodec<Owner, Erased>;

  struct Parts {
    TAGBUS_NO_UNIQUE_ADDRESS typename Owners::Rest owner;
    TAGBUS_NO_UNIQUE_ADDRESS Fn fn;
  };

  static constexpr bool kIsSmall =
      std::is_trivially_copy_constructible_v<Parts> &&
      std::is_trivially_destructible_v<Parts> &&
      sizeof(Parts) <= sizeof(Erased::storage) &&
      alignof(Parts) <= alignof(void*);
  static_assert(sizeof(Erased::storage) <= kPooledValueBytes);

 public:
  static constexpr bool kBoxed =
      !kIsSmall || !(Erased::kStaysPut || kMayRunAsCopy);

  static constexpr bool kByName =
      std::is_same_v<Fn, ByName<void>> && requires(Owner owner) { owner.life; };

  static void Store(Erased& binding, Recipe<Owner, Fn>&& recipe) {
    Parts parts{Owners::Store(binding, std::move(recipe.owner)),
                std::move(recipe.fn)};
    if constexpr (kBoxed) {
      binding.template Write<BoxHeader*>(Boxed(std::move(parts)));
    } else {
      binding.Write(parts);
    }
  }

  // Returns `on_alive(fn, locked_owner)` or `on_dead()`. The first may do
  // anything to `binding`.
  template <class OnAlive, class OnDead>
  TAGBUS_ALWAYS_INLINE static decltype(auto) Open(const Erased& binding,
                                                  OnAlive on_alive,
                                                  OnDead on_dead) {
    if constexpr (kBoxed) {
      Box<Parts>* box = BoxOf(binding);
      auto owner = Owners::Load(binding, box->value.owner).Lock();
      if (!owner) [[unlikely]] {
        return on_dead();
      }
      const BoxPin pin(box);
      return on_alive(box->value.fn, owner);
    } else {
      std::conditional_t<Erased::kStaysPut, Parts&, Parts> parts =
          const_cast<Parts&>(Peek(binding));
      auto owner = Owners::Load(binding, parts.owner).Lock();
      if (!owner) [[unlikely]] {
        return on_dead();
      }
      return on_alive(parts.fn, owner);
    }
  }

  static bool IsAlive(const Erased& binding) {
    return static_cast<bool>(Owners::Load(binding, Peek(binding).owner).Lock());
  }

  static OwnerKey Key(const Erased& binding) {
    if constexpr (std::is_same_v<Owner, NoOwner>) {
      return KeyOfFunction(Peek(binding).fn);
    } else {
      return Owners::Load(binding, Peek(binding).owner).Key();
    }
  }

  static BoxHeader* CloneBox(const Erased& binding) {
    return Boxed(Peek(binding));
  }

  TAGBUS_ALWAYS_INLINE static const Parts& Peek(const Erased& binding) {
    if constexpr (kBoxed) {
      return BoxOf(binding)->value;
    } else {
      return *std::launder(reinterpret_cast<const Parts*>(binding.storage));
    }
  }

 private:
  template <class Source>
  static BoxHeader* Boxed(Source&& parts) {
    if constexpr (kIsSmall) {
      return MakePooledBox<Parts>(parts);
    } else {
      return MakeBox<Parts>(std::forward<Source>(parts));
    }
  }
  static Box<Parts>* BoxOf(const Erased& binding) {
    return static_cast<Box<Parts>*>(binding.template Read<BoxHeader*>());
  }
};

// What a list or a delegate needs to know of a binding, besides how to call it.
template <class Erased>
struct BindingOps {
  bool boxed;
  bool (*is_alive)(const Erased&);
  OwnerKey (*owner)(const Erased&);
  BoxHeader* (*clone_box)(const Erased&);  // Set if boxed and ever copied.
  bool by_name;  // Whether its storage is a ByName, as in a dynamic delegate.
};

template <class Erased, class BindingCodec, bool kCopyable>
constexpr BindingOps<Erased> MakeBindingOps() {
  BindingOps<Erased> ops{BindingCodec::kBoxed, &BindingCodec::IsAlive,
                         &BindingCodec::Key, nullptr, BindingCodec::kByName};
  if constexpr (kCopyable && BindingCodec::kBoxed) {
    ops.clone_box = &BindingCodec::CloneBox;
  }
  return ops;
}

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_BINDING_H_
