// Fits a listener's parameters to a message. A listener takes an optional Tag,
// then an optional payload or MessageView, and returns nothing or a Flow.

#ifndef TAGBUS_BUS_INTERNAL_BUS_ADAPTER_H_
#define TAGBUS_BUS_INTERNAL_BUS_ADAPTER_H_

#include <memory>
#include <string_view>
#include <type_traits>

#include "tagbus/bus/internal/bus_core.h"
#include "tagbus/bus/internal/payload.h"
#include "tagbus/bus/message_view.h"
#include "tagbus/bus/options.h"
#include "tagbus/core/api.h"
#include "tagbus/core/internal/signature.h"
#include "tagbus/delegates/internal/invoke.h"
#include "tagbus/delegates/internal/thunk.h"
#include "tagbus/reflect/function.h"

namespace tagbus::internal {

template <class T>
concept TagParameter = std::is_same_v<T, Tag> || std::is_same_v<T, const Tag&>;

template <class T>
concept PayloadParameter = kIsPayload<std::remove_cvref_t<T>> &&
                           (!std::is_reference_v<T> ||
                            std::is_same_v<T, const std::remove_cvref_t<T>&>);

// The slow turns, in turns.cc: a payload that is not exactly the listener's
// type, and a listener that is `once` or whose target can die.
TAGBUS_API void RunConverted(Listener& listener, const void* payload,
                             Frame& frame, TypeId type);
TAGBUS_API void RunGuarded(Listener& listener, const void* payload,
                           Frame& frame, TypeId type);

// What every adapter of the bus has. delegates/internal/thunk.h lists the rest.
struct BusAdapterBase {
  static constexpr bool kCopyable = false;
  static constexpr bool kTypeIsFixed = true;
  // A constant cannot hold the address of a function imported from a DLL.
  static void Guard(Listener& listener, const void* payload, Frame& frame,
                    TypeId type) {
    RunGuarded(listener, payload, frame, type);
  }
  static constexpr Thunk kGuard = &Guard;
  static void OnOtherType(Listener& listener, const void* payload, Frame& frame,
                          TypeId type) {
    RunConverted(listener, payload, frame, type);
  }
};

// `Payload` is void for a listener that takes none.
template <class R, class Payload, class... Params>
struct BusAdapter : BusAdapterBase {
  static constexpr bool kIsListener =
      std::is_void_v<R> || std::is_same_v<R, Flow>;
  static constexpr bool kTakesView = std::is_same_v<Payload, MessageView>;
  using Taken = std::conditional_t<kTakesView, void, Payload>;

  template <class Owner, class Fn>
  static constexpr bool kCallable = CallableWith<Fn, Owner, const Params&...>;

  template <class Fn>
    requires(!std::is_void_v<Taken>)
  TAGBUS_ALWAYS_INLINE static constexpr TypeId PayloadType(const Fn& /*fn*/) {
    return TypeId::Of<Taken>();
  }

  template <class Fn, class Owner>
  TAGBUS_ALWAYS_INLINE static void Call(Fn& fn, Owner& owner,
                                        [[maybe_unused]] Frame& frame,
                                        [[maybe_unused]] const void* payload,
                                        [[maybe_unused]] TypeId type) {
    if constexpr (std::is_void_v<R>) {
      internal::Invoke(fn, owner, Argument<Params>(frame, payload, type)...);
    } else if (internal::Invoke(fn, owner,
                                Argument<Params>(frame, payload, type)...) ==
               Flow::kStop) {
      frame.End(Turn::kAfterStop);
    }
  }

  template <class T>
  TAGBUS_ALWAYS_INLINE static decltype(auto) Argument(const Frame& frame,
                                                      const void* payload,
                                                      TypeId type) {
    const MessageView& message =
        static_cast<const MessageFrame&>(frame).Message();
    if constexpr (std::is_same_v<T, Tag>) {
      return message.Channel();
    } else if constexpr (std::is_same_v<T, MessageView>) {
      return message.WithPayload(type, payload);
    } else {
      return *static_cast<const T*>(payload);
    }
  }
};

template <class Function>
struct AdapterFor {
  static constexpr bool kIsListener = false;
};
template <class R>
struct AdapterFor<R()> : BusAdapter<R, void> {};
template <class R, TagParameter T>
struct AdapterFor<R(T)> : BusAdapter<R, void, Tag> {};
template <class R, PayloadParameter P>
struct AdapterFor<R(P)>
    : BusAdapter<R, std::remove_cvref_t<P>, std::remove_cvref_t<P>> {};
template <class R, TagParameter T, PayloadParameter P>
struct AdapterFor<R(T, P)>
    : BusAdapter<R, std::remove_cvref_t<P>, Tag, std::remove_cvref_t<P>> {};

template <class Fn>
struct AdapterOf : AdapterFor<void> {};
template <HasSignature Fn>
struct AdapterOf<Fn> : AdapterFor<SignatureOf<Fn>> {};
template <auto kFunction>
struct AdapterOf<Constant<kFunction>> : AdapterOf<decltype(kFunction)> {};

// A listener bound by name, whose parameters are known only at run time.
struct NamedListener {
  const FunctionDescription* function;  // Null if it was not found.
  TypeId payload;                       // Void if it hears all.
};

inline bool IsNullCallable(const NamedListener& named) {
  return named.function == nullptr;
}

// Reports a name that is unknown or is no listener's.
TAGBUS_API NamedListener FindListener(const TypeDescription& type,
                                      std::string_view name);
TAGBUS_API void CallListener(const NamedListener& named, void* object,
                             Frame& frame, const void* payload, TypeId type);

template <bool kTyped>
struct NamedAdapter : BusAdapterBase {
  static constexpr bool kTypeIsFixed = !kTyped;

  static TypeId PayloadType(const NamedListener& named)
    requires kTyped
  {
    return named.payload;
  }

  template <class Owner>
  static void Call(const NamedListener& named, Owner& owner, Frame& frame,
                   const void* payload, TypeId type) {
    CallListener(named, std::to_address(owner), frame, payload, type);
  }
};

}  // namespace tagbus::internal

#endif  // TAGBUS_BUS_INTERNAL_BUS_ADAPTER_H_
