// Carries a multicast delegate's arguments through the listener list.

#ifndef TAGBUS_DELEGATES_INTERNAL_MULTICAST_ADAPTER_H_
#define TAGBUS_DELEGATES_INTERNAL_MULTICAST_ADAPTER_H_

#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/delegates/internal/invoke.h"
#include "tagbus/delegates/internal/thunk.h"

namespace tagbus::internal {

// No listener can move from or change an argument that was passed by value.
template <class T>
using SharedArgument =
    std::conditional_t<std::is_lvalue_reference_v<T>, T, const T&>;

template <class Function>
struct MulticastAdapter;

template <class... Args>
struct MulticastAdapter<void(Args...)> {
  static_assert(!(std::is_rvalue_reference_v<Args> || ...),
                "tagbus: several listeners cannot each move from an argument: "
                "take it by value or by const reference");

  using Pack = std::tuple<SharedArgument<Args>...>;

  template <class Owner, class Fn>
  static constexpr bool kCallable =
      CallableWith<Fn, Owner, SharedArgument<Args>...>;
  static constexpr bool kCopyable = true;
  static constexpr Thunk kGuard = nullptr;

  // A lone argument is the payload itself.
  template <class Core>
  TAGBUS_ALWAYS_INLINE static void Broadcast(const Core& core,
                                             SharedArgument<Args>... args) {
    if constexpr (sizeof...(Args) == 1) {
      core.Broadcast(std::addressof(args)...);
    } else {
      const Pack pack(args...);
      core.Broadcast(&pack);
    }
  }

  template <class Fn, class Owner>
  TAGBUS_ALWAYS_INLINE static void Call(Fn& fn, Owner& owner,
                                        const Frame& /*frame*/,
                                        const void* payload, TypeId /*type*/) {
    const auto call = [&](SharedArgument<Args>... args) TAGBUS_INLINE_LAMBDA {
      static_cast<void>(internal::Invoke(fn, owner, args...));
    };
    if constexpr (sizeof...(Args) == 1) {
      call(*static_cast<std::add_pointer_t<SharedArgument<Args>>>(
          const_cast<void*>(payload))...);
    } else {
      std::apply(call, *static_cast<const Pack*>(payload));
    }
  }
};

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_MULTICAST_ADAPTER_H_
