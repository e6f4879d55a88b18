// Calls a bound callable on its owner. Every kind of callable takes the locked
// owner first, whether or not it has a use for it. The steps are forced inline:
// in a large file, g++ runs out of its budget before it reaches them.

#ifndef TAGBUS_DELEGATES_INTERNAL_INVOKE_H_
#define TAGBUS_DELEGATES_INTERNAL_INVOKE_H_

#include <memory>
#include <type_traits>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/signature.h"
#include "tagbus/reflect/function.h"

namespace tagbus::internal {

// A function or method known at compile time, which the thunk can inline.
template <auto kFunction>
struct Constant {};

// A reflected method whose signature has been checked.
template <class R>
struct ByName {
  const FunctionDescription* function;
};

// Extra arguments that follow the call's own. std::tuple would do, were it
// trivially copyable.
template <class Fn, class Last>
struct WithArgument {
  TAGBUS_NO_UNIQUE_ADDRESS Fn fn;
  Last last;
};

template <class Fn>
std::decay_t<Fn> BindArguments(Fn&& fn) {
  return std::forward<Fn>(fn);
}

// The outermost wrapper appends first, so it holds the first bound argument.
template <class Fn, class First, class... Rest>
auto BindArguments(Fn&& fn, First&& first, Rest&&... rest) {
  using Inner = decltype(BindArguments(std::forward<Fn>(fn),
                                       std::forward<Rest>(rest)...));
  return WithArgument<Inner, std::decay_t<First>>{
      BindArguments(std::forward<Fn>(fn), std::forward<Rest>(rest)...),
      std::forward<First>(first)};
}

// A bound literal, such as 2 for a float, is no longer a constant here. As with
// std::bind, its conversion is not worth a warning.
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#endif

// Invoker<Fn>::Call(fn, owner, args...), where `fn` may be const or not.
template <class Fn>
struct Invoker {
  template <class F, class Owner, class... Args>
  TAGBUS_ALWAYS_INLINE static auto Call(F& fn, Owner& /*owner*/, Args&&... args)
      -> decltype(fn(std::forward<Args>(args)...)) {
    return fn(std::forward<Args>(args)...);
  }
};

template <class Method>
  requires std::is_member_function_pointer_v<Method>
struct Invoker<Method> {
  template <class Owner, class... Args>
  TAGBUS_ALWAYS_INLINE static auto Call(Method method, Owner& owner,
                                        Args&&... args)
      -> decltype(((*owner).*method)(std::forward<Args>(args)...)) {
    return (AsClassOf(method, *owner).*method)(std::forward<Args>(args)...);
  }
};

template <auto kFunction>
struct Invoker<Constant<kFunction>> {
  template <class Owner, class... Args>
    requires std::is_member_function_pointer_v<decltype(kFunction)>
  TAGBUS_ALWAYS_INLINE static auto Call(Constant<kFunction> /*fn*/,
                                        Owner& owner, Args&&... args)
      -> decltype(((*owner).*kFunction)(std::forward<Args>(args)...)) {
    return (AsClassOf(kFunction, *owner).*
            kFunction)(std::forward<Args>(args)...);
  }
  template <class Owner, class... Args, auto kFree = kFunction>
    requires(!std::is_member_function_pointer_v<decltype(kFunction)>)
  TAGBUS_ALWAYS_INLINE static auto Call(Constant<kFunction> /*fn*/,
                                        Owner& /*owner*/, Args&&... args)
      -> decltype(kFree(std::forward<Args>(args)...)) {
    return kFree(std::forward<Args>(args)...);
  }
};

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

template <class R>
struct Invoker<ByName<R>> {
  template <class Owner, class... Args>
  static R Call(ByName<R> named, Owner& owner, Args&&... args) {
    return CallDescribed<R>(*named.function, std::to_address(owner), args...);
  }
};

template <class Fn, class Last>
struct Invoker<WithArgument<Fn, Last>> {
  template <class F, class Owner, class... Args>
  TAGBUS_ALWAYS_INLINE static auto Call(F& bound, Owner& owner, Args&&... args)
      -> decltype(Invoker<Fn>::Call(bound.fn, owner,
                                    std::forward<Args>(args)...,
                                    std::as_const(bound.last))) {
    return Invoker<Fn>::Call(bound.fn, owner, std::forward<Args>(args)...,
                             std::as_const(bound.last));
  }
};

template <class Fn, class Owner, class... Args>
TAGBUS_ALWAYS_INLINE auto Invoke(Fn& fn, Owner& owner, Args&&... args)
    -> decltype(Invoker<std::remove_const_t<Fn>>::Call(
        fn, owner, std::forward<Args>(args)...)) {
  return Invoker<std::remove_const_t<Fn>>::Call(fn, owner,
                                                std::forward<Args>(args)...);
}

template <class Owner>
using Locked = decltype(std::declval<const Owner&>().Lock());

template <class Fn, class Owner, class... Args>
using InvokeResult = decltype(internal::Invoke(std::declval<Fn&>(),
                                               std::declval<Locked<Owner>&>(),
                                               std::declval<Args>()...));

template <class Fn, class Owner, class... Args>
concept CallableWith = requires { typename InvokeResult<Fn, Owner, Args...>; };

// A null pointer, an empty std::function or a name that was not found.
template <class Fn>
bool IsNullCallable([[maybe_unused]] const Fn& fn) {
  if constexpr (std::is_pointer_v<Fn> || std::is_member_pointer_v<Fn> ||
                (std::is_constructible_v<bool, const Fn&> &&
                 !std::is_convertible_v<const Fn&, bool>)) {
    return !static_cast<bool>(fn);
  } else {
    return false;
  }
}
template <class R>
bool IsNullCallable(const ByName<R>& named) {
  return named.function == nullptr;
}
template <class Fn, class Last>
bool IsNullCallable(const WithArgument<Fn, Last>& bound) {
  return IsNullCallable(bound.fn);
}

// Whether the callable has nothing in it that could dangle.
template <class Fn>
concept Stateless = std::is_empty_v<std::decay_t<Fn>> ||
                    std::is_function_v<std::remove_pointer_t<std::decay_t<Fn>>>;

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_INVOKE_H_
