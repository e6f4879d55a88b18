// What the multicast kinds share. Each decides who may Broadcast and Clear.

#ifndef TAGBUS_DELEGATES_INTERNAL_MULTICAST_H_
#define TAGBUS_DELEGATES_INTERNAL_MULTICAST_H_

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/owner.h"
#include "tagbus/delegates/delegate.h"
#include "tagbus/delegates/handle.h"
#include "tagbus/delegates/internal/binding.h"
#include "tagbus/delegates/internal/families.h"
#include "tagbus/delegates/internal/multicast_adapter.h"
#include "tagbus/delegates/internal/multicast_core.h"

namespace tagbus::internal {

template <class Function, class Slot = PointerSlot>
class Multicast;

template <class R, class... Args, class Slot>
class Multicast<R(Args...), Slot> {
  static_assert(std::is_void_v<R>,
                "tagbus: a multicast signature returns void; for a result, use "
                "a Delegate or a reference parameter");

  using Function = R(Args...);
  using Adapter = MulticastAdapter<void(Args...)>;

 public:
  // The handle is invalid for a dead owner, a null function or a name that does
  // not fit. families.h lists the forms.
  TAGBUS_INTERNAL_FAMILIES(DelegateHandle, [[nodiscard]], Add, Function,
                           Append);

  DelegateHandle Add(Delegate<Function> delegate) {
    return Append(MakeRecipe(DelegateOwner<Function>{std::move(delegate)},
                             Constant<&Delegate<Function>::ExecuteIfBound>()));
  }

  // False for a stale handle or another delegate's.
  bool Remove(DelegateHandle handle) { return core_.Remove(handle); }

  // Returns how many were removed.
  template <OwnerArgument Owner>
  std::size_t RemoveAll(const Owner& owner) {
    return core_.RemoveAll(KeyOf(owner));
  }

  // Listeners whose owners have died do not count.
  bool IsBound() const { return core_.IsBound(); }

  template <OwnerArgument Owner>
  bool IsBoundTo(const Owner& owner) const {
    return core_.IsBoundTo(KeyOf(owner));
  }

 protected:
  // A value is copied once, as a listener may destroy the caller's.
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  TAGBUS_ALWAYS_INLINE void Broadcast(Args... args) const {
    Adapter::Broadcast(core_, args...);
  }
  void Clear() { core_.Clear(); }

  MulticastCore<Slot>& Core() { return core_; }
  const MulticastCore<Slot>& Core() const { return core_; }

 private:
  template <class Owner, class Fn>
  DelegateHandle Append(Recipe<Owner, Fn>&& recipe) {
    constexpr bool kFits = Adapter::template kCallable<Owner, Fn>;
    static_assert(kFits,
                  "tagbus: this callable does not fit the delegate: it must "
                  "take the delegate's arguments, then the bound ones");
    RequireCopyable<Fn>();
    if constexpr (kFits && std::is_copy_constructible_v<Fn>) {
      if (recipe.IsCallable()) {
        return core_.Add(Thunks<Adapter, Owner, Fn>::Erase(std::move(recipe)));
      }
    }
    return {};
  }

  MulticastCore<Slot> core_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_MULTICAST_H_
