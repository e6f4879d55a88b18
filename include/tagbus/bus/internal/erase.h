// Checks a listener or a responder at compile time, and erases its types.

#ifndef TAGBUS_BUS_INTERNAL_ERASE_H_
#define TAGBUS_BUS_INTERNAL_ERASE_H_

#include <string_view>
#include <type_traits>
#include <utility>

#include "tagbus/bus/internal/bus_adapter.h"
#include "tagbus/bus/internal/payload.h"
#include "tagbus/bus/options.h"
#include "tagbus/core/owner.h"
#include "tagbus/delegates/internal/families.h"
#include "tagbus/delegates/internal/thunk.h"

namespace tagbus::internal {

// What can only be meant as the owner of a method, though it may not be a valid
// one.
template <class T, class Plain = std::remove_cvref_t<T>>
concept MethodOwner =
    OwnerArgument<T> || (std::is_class_v<Plain> && !TagArgument<Plain> &&
                         !std::is_same_v<Plain, ListenerOptions>);

// A callable that comes with no owner before it.
template <class Fn>
concept Unowned =
    !OwnerArgument<std::decay_t<Fn>> && !TagArgument<std::decay_t<Fn>> &&
    !std::is_same_v<std::decay_t<Fn>, ListenerOptions>;
template <class Fn>
concept Capturing = Unowned<Fn> && !Stateless<Fn>;

// Its `ops` is null for a dead owner or a null function.
template <class Adapter, class Owner, class Fn>
TAGBUS_ALWAYS_INLINE ErasedListener
EraseIfCallable(Recipe<Owner, Fn>&& recipe) {
  if (!recipe.IsCallable()) return {};
  return Thunks<Adapter, Owner, Fn>::Erase(std::move(recipe));
}

template <class TagType, class Adapter, class Owner, class Fn>
TAGBUS_ALWAYS_INLINE ErasedListener EraseChecked(Recipe<Owner, Fn>&& recipe) {
  constexpr bool kCallable = Adapter::template kCallable<Owner, Fn>;
  static_assert(kCallable,
                "tagbus: this listener cannot be called: a method needs an "
                "owner of its class, and a move-only payload a reference");
  static_assert(kChannelServes<TagType, typename Adapter::Taken>,
                "tagbus: this channel was defined with another payload type");
  if constexpr (kCallable) {
    return EraseIfCallable<Adapter>(std::move(recipe));
  } else {
    return {};
  }
}

template <class TagType, class Owner, class Fn>
TAGBUS_ALWAYS_INLINE ErasedListener EraseListener(Owner owner, Fn&& listener) {
  if constexpr (std::is_convertible_v<Fn, std::string_view> &&
                !std::is_same_v<Owner, NoOwner>) {
    auto recipe = MakeRecipe(
        std::move(owner),
        FindListener(DescribeFunctionsOf<PointeeOf<Owner>>(), listener));
    return recipe.fn.payload.IsVoid()
               ? EraseIfCallable<NamedAdapter<false>>(std::move(recipe))
               : EraseIfCallable<NamedAdapter<true>>(std::move(recipe));
  } else if constexpr (AdapterOf<Fn>::kIsListener) {
    return EraseChecked<TagType, AdapterOf<std::decay_t<Fn>>>(
        MakeRecipe(std::move(owner), std::forward<Fn>(listener)));
  } else {
    static_assert(kAlwaysFalse<Fn>,
                  "tagbus: write a listener as void([Tag,] [const Payload& or "
                  "Payload&]), "
                  "or returning tagbus::Flow, with no auto parameters");
    return {};
  }
}

template <class TagType, class Owner, class Fn>
ErasedListener EraseResponder(Owner owner, Fn&& responder) {
  if constexpr (ResponderOf<Fn>::kIsResponder) {
    return EraseChecked<TagType, ResponderOf<std::decay_t<Fn>>>(
        MakeRecipe(std::move(owner), std::forward<Fn>(responder)));
  } else {
    static_assert(
        kAlwaysFalse<Fn>,
        "tagbus: write a responder as Answer([Tag,] [const Question&]), or as "
        "void([Tag,] [const Question&,] tagbus::Reply<Answer>)");
    return {};
  }
}

}  // namespace tagbus::internal

#endif  // TAGBUS_BUS_INTERNAL_ERASE_H_
