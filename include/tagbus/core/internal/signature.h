// Reads the result and parameters of a function, method or function object.

#ifndef TAGBUS_CORE_INTERNAL_SIGNATURE_H_
#define TAGBUS_CORE_INTERNAL_SIGNATURE_H_

#include <type_traits>
#include <utility>

#include "tagbus/core/api.h"

namespace tagbus::internal {

// These are only named inside decltype. A noexcept function converts to each.
template <class R, class... Args>
auto PlainSignature(R (*)(Args...)) -> R (*)(Args...);
template <class R, class C, class... Args>
auto PlainSignature(R (C::*)(Args...)) -> R (*)(Args...);
template <class R, class C, class... Args>
auto PlainSignature(R (C::*)(Args...) const) -> R (*)(Args...);
template <class R, class C, class... Args>
auto PlainSignature(R (C::*)(Args...) &) -> R (*)(Args...);
template <class R, class C, class... Args>
auto PlainSignature(R (C::*)(Args...) const&) -> R (*)(Args...);
template <class Functor>
  requires std::is_class_v<Functor>
auto PlainSignature(const Functor&)
    -> decltype(PlainSignature(&Functor::operator()));

// False for generic lambdas and overloaded function objects.
template <class Fn>
concept HasSignature = requires(Fn fn) { internal::PlainSignature(fn); };

// `R(Args...)`.
template <class Fn>
using SignatureOf = std::remove_pointer_t<decltype(internal::PlainSignature(
    std::declval<Fn>()))>;

// `object` as the class that declares `method`. Calling an inherited method on
// the derived class gets a false aliasing warning from g++.
template <class Method, class Class, class T>
TAGBUS_ALWAYS_INLINE constexpr auto& AsClassOf(Method Class::* /*method*/,
                                               T& object) {
  return static_cast<
      std::conditional_t<std::is_const_v<T>, const Class, Class>&>(object);
}

}  // namespace tagbus::internal

#endif  // TAGBUS_CORE_INTERNAL_SIGNATURE_H_
