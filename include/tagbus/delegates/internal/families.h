// The binding families, written once. A delegate kind gets all seven under its
// own verb: BindLambda, CreateLambda and AddLambda differ only in where the
// recipe goes. Extra arguments are stored, and follow the call's own.
//
//   Static(function, ...)          Raw(pointer, method, ...)
//   Lambda(callable, ...)          Shared(shared_or_weak_ptr, method, ...)
//   WeakLambda(owner, callable, ...)   Object(owner, method, ...)
//   Function(owner, "Name", ...)
//
// Static, Raw, Shared and Object also take the function as a template argument,
// which lets the compiler inline it: AddObject<&T::Method>(&object).

#ifndef TAGBUS_DELEGATES_INTERNAL_FAMILIES_H_
#define TAGBUS_DELEGATES_INTERNAL_FAMILIES_H_

#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tagbus/core/owner.h"
#include "tagbus/delegates/internal/binding.h"
#include "tagbus/delegates/internal/invoke.h"
#include "tagbus/reflect/function.h"

namespace tagbus::internal {

template <class Owner>
using PointeeOf =
    std::remove_reference_t<decltype(*std::declval<Locked<Owner>>())>;

template <class Function>
struct Families;

template <class R, class... Args>
struct Families<R(Args...)> {
  template <class Fn, class... Bound>
  static auto Static(Fn fn, Bound&&... bound) {
    static_assert(Stateless<Fn>,
                  "tagbus: the Static family takes a function; for a lambda "
                  "that captures, use the Lambda or WeakLambda family");
    return MakeRecipe(NoOwner(), fn, std::forward<Bound>(bound)...);
  }

  template <class Fn, class... Bound>
  static auto Lambda(Fn&& fn, Bound&&... bound) {
    return MakeRecipe(NoOwner(), std::forward<Fn>(fn),
                      std::forward<Bound>(bound)...);
  }

  template <class T, class... Rest>
  static auto Raw(T* object, Rest&&... rest) {
    return MakeRecipe(Unmanaged(object), std::forward<Rest>(rest)...);
  }

  template <class Pointer, class... Rest>
  static auto Shared(const Pointer& object, Rest&&... rest) {
    static_assert(
        requires { object.use_count(); },
        "tagbus: the Shared family takes a shared_ptr or a weak_ptr");
    return Object(object, std::forward<Rest>(rest)...);
  }

  template <class Owner, class... Rest>
  static auto Object(Owner&& owner, Rest&&... rest) {
    static_assert(
        OwnerArgument<Owner>,
        "tagbus: the owner comes first, as an Object, a pointer, a shared_ptr, "
        "a weak_ptr or a handle that has OwnerTraits");
    return MakeRecipe(HoldOwner(owner), std::forward<Rest>(rest)...);
  }

  template <class Owner, class... Rest>
  static auto WeakLambda(Owner&& owner, Rest&&... rest) {
    return Object(owner, std::forward<Rest>(rest)...);
  }

  template <class Owner, class... Bound>
  static auto Function(Owner&& owner, std::string_view name, Bound&&... bound) {
    const FunctionDescription* function = FindFunction(
        DescribeFunctionsOf<PointeeOf<decltype(HoldOwner(owner))>>(),
        {name, &kSignatureOf<R(Args..., std::decay_t<Bound>...)>});
    return Object(owner, ByName<R>{function}, std::forward<Bound>(bound)...);
  }
};

template <class Fn>
constexpr void RequireCopyable() {
  static_assert(std::is_copy_constructible_v<Fn>,
                "tagbus: a delegate can be copied, so its callable must be "
                "too: hold what cannot be copied in a std::shared_ptr");
}

}  // namespace tagbus::internal

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declaration parts.
#define TAGBUS_INTERNAL_FAMILY(prefix, Verb, Family, Signature, sink) \
  template <class... Parts>                                           \
  prefix Verb##Family(Parts&&... parts) {                             \
    return sink(::tagbus::internal::Families<Signature>::Family(      \
        std::forward<Parts>(parts)...));                              \
  }

#define TAGBUS_INTERNAL_METHOD_FAMILY(prefix, Verb, Family, Signature, sink) \
  TAGBUS_INTERNAL_FAMILY(prefix, Verb, Family, Signature, sink)              \
  template <auto kMethod, class Holder, class... Bound>                      \
  prefix Verb##Family(Holder&& owner, Bound&&... bound) {                    \
    return Verb##Family(owner, ::tagbus::internal::Constant<kMethod>(),      \
                        std::forward<Bound>(bound)...);                      \
  }

// `prefix` is the specifiers and return type. `unowned` is an attribute for a
// lambda that captures and has no owner.
#define TAGBUS_INTERNAL_FAMILIES(prefix, unowned, Verb, Signature, sink) \
  TAGBUS_INTERNAL_FAMILY(prefix, Verb, Static, Signature, sink)          \
  template <auto kFunction, class... Bound>                              \
  prefix Verb##Static(Bound&&... bound) {                                \
    return Verb##Static(::tagbus::internal::Constant<kFunction>(),       \
                        std::forward<Bound>(bound)...);                  \
  }                                                                      \
  TAGBUS_INTERNAL_FAMILY(prefix, Verb, Lambda, Signature, sink)          \
  template <class Fn, class... Bound>                                    \
    requires(!::tagbus::internal::Stateless<Fn>)                         \
  unowned prefix Verb##Lambda(Fn&& fn, Bound&&... bound) {               \
    return sink(::tagbus::internal::Families<Signature>::Lambda(         \
        std::forward<Fn>(fn), std::forward<Bound>(bound)...));           \
  }                                                                      \
  TAGBUS_INTERNAL_METHOD_FAMILY(prefix, Verb, Raw, Signature, sink)      \
  TAGBUS_INTERNAL_METHOD_FAMILY(prefix, Verb, Shared, Signature, sink)   \
  TAGBUS_INTERNAL_METHOD_FAMILY(prefix, Verb, Object, Signature, sink)   \
  TAGBUS_INTERNAL_FAMILY(prefix, Verb, WeakLambda, Signature, sink)      \
  TAGBUS_INTERNAL_FAMILY(prefix, Verb, Function, Signature, sink)        \
  static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)

#endif  // TAGBUS_DELEGATES_INTERNAL_FAMILIES_H_
