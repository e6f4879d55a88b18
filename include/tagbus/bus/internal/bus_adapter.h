// Fits a listener's parameters to a message. A listener takes an optional Tag,
// then an optional payload or MessageView, and returns nothing or a Flow.

#ifndef TAGBUS_BUS_INTERNAL_BUS_ADAPTER_H_
#define TAGBUS_BUS_INTERNAL_BUS_ADAPTER_H_

#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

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
concept PayloadParameter =
    kIsPayload<std::remove_cvref_t<T>> && !std::is_rvalue_reference_v<T> &&
    !std::is_same_v<T, MessageView&>;

struct NamedListener;

// A function or method whose type is erased, to be compared with another.
struct FunctionRef {
  template <class Fn>
  static FunctionRef To([[maybe_unused]] const Fn& fn) {
    if constexpr (std::is_empty_v<Fn>) {
      return {TypeId::Of<Fn>(), nullptr,
              [](const void*, const void*) { return true; }};
    } else if constexpr (std::is_scalar_v<Fn> ||
                         std::is_same_v<Fn, NamedListener>) {
      return {TypeId::Of<Fn>(), static_cast<const void*>(&fn),
              [](const void* a, const void* b) {
                return *static_cast<const Fn*>(a) == *static_cast<const Fn*>(b);
              }};
    } else {
      return {};
    }
  }
  template <auto kFunction>
  static FunctionRef To(const Constant<kFunction>& /*fn*/) {
    static constexpr auto kValue = kFunction;
    return To(kValue);
  }

  TypeId type;  // Void for a callable that has state, which equals no other.
  const void* value = nullptr;
  bool (*equal)(const void* a, const void* b) = nullptr;
};

template <class Parts>
FunctionRef FunctionIn(const ListenerBinding& binding) {
  return FunctionRef::To(Parts::Peek(binding).fn);
}

// A waiter is the hidden listener of an Ask or a Delay.
enum class Role : std::uint8_t { kListener, kResponder, kWaiter };

// ListenerKind::host_traits points to one.
struct ListenerTraits {
  Role role;
  bool edits;
  FunctionRef (*function)(const ListenerBinding& binding);
  // A responder's.
  TypeId question = {};
  TypeId answer = {};
};

inline const ListenerTraits& TraitsOf(const ErasedListener& listener) {
  return *static_cast<const ListenerTraits*>(listener.ops->kind->host_traits);
}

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
  template <class Parts, class Fn>
  static constexpr ListenerTraits kTraits{Role::kListener, false,
                                          &FunctionIn<Parts>};
  TAGBUS_ALWAYS_INLINE static bool Admits(const Frame& /*frame*/) {
    return true;
  }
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

// `Payload` is void for a listener that takes none. `Params` are references.
template <class R, class Payload, class... Params>
struct BusAdapter : BusAdapterBase {
  static constexpr bool kIsListener =
      std::is_void_v<R> || std::is_same_v<R, Flow>;
  static constexpr bool kTakesView = std::is_same_v<Payload, MessageView>;
  using Taken = std::conditional_t<kTakesView, void, Payload>;

  static constexpr bool kEdits =
      (!std::is_const_v<std::remove_reference_t<Params>> || ...);

  template <class Parts, class Fn>
  static constexpr ListenerTraits kTraits{Role::kListener, kEdits,
                                          &FunctionIn<Parts>};

  template <class Owner, class Fn, class... More>
  static constexpr bool kCallable = CallableWith<Fn, Owner, Params..., More...>;

  TAGBUS_ALWAYS_INLINE static bool Admits(const Frame& frame) {
    return !kEdits ||
           static_cast<const MessageFrame&>(frame).Message().IsEditable();
  }

  template <class Fn>
    requires(!std::is_void_v<Taken>)
  TAGBUS_ALWAYS_INLINE static constexpr TypeId PayloadType(const Fn& /*fn*/) {
    return TypeId::Of<Taken>();
  }

  template <class Fn, class Owner>
  TAGBUS_ALWAYS_INLINE static void Call(Fn& fn, Owner& owner, Frame& frame,
                                        const void* payload, TypeId type) {
    if constexpr (std::is_void_v<R>) {
      Invoke(fn, owner, frame, payload, type);
    } else if (Invoke(fn, owner, frame, payload, type) == Flow::kStop) {
      frame.End(Turn::kAfterStop);
    }
  }

  template <class Fn, class Owner, class... More>
  TAGBUS_ALWAYS_INLINE static decltype(auto) Invoke(
      Fn& fn, Owner& owner, [[maybe_unused]] const Frame& frame,
      [[maybe_unused]] const void* payload, [[maybe_unused]] TypeId type,
      More&&... more) {
    return internal::Invoke(fn, owner,
                            Argument<Params>(frame, payload, type)...,
                            std::forward<More>(more)...);
  }

  template <class Param>
  TAGBUS_ALWAYS_INLINE static decltype(auto) Argument(const Frame& frame,
                                                      const void* payload,
                                                      TypeId type) {
    const MessageView& message =
        static_cast<const MessageFrame&>(frame).Message();
    if constexpr (std::is_same_v<Param, const Tag&>) {
      return message.Channel();
    } else if constexpr (std::is_same_v<Param, const MessageView&>) {
      return message.WithPayload(type, payload);
    } else {
      return *static_cast<std::remove_reference_t<Param>*>(
          const_cast<void*>(payload));
    }
  }
};

// A listener that takes a value is given a const reference.
template <class P>
using Given = std::conditional_t<std::is_reference_v<P>, P, const P&>;

template <class Function>
struct AdapterFor {
  static constexpr bool kIsListener = false;
  using Taken = void;
};
template <class R>
struct AdapterFor<R()> : BusAdapter<R, void> {};
template <class R, TagParameter T>
struct AdapterFor<R(T)> : BusAdapter<R, void, const Tag&> {};
template <class R, PayloadParameter P>
struct AdapterFor<R(P)> : BusAdapter<R, std::remove_cvref_t<P>, Given<P>> {};
template <class R, TagParameter T, PayloadParameter P>
struct AdapterFor<R(T, P)>
    : BusAdapter<R, std::remove_cvref_t<P>, const Tag&, Given<P>> {};

template <class Function>
struct ResponderFor;  // In bus/request.h.

// Void if it has no one signature.
template <class Fn>
struct SignatureOrVoid {
  using Type = void;
};
template <HasSignature Fn>
struct SignatureOrVoid<Fn> {
  using Type = SignatureOf<Fn>;
};
template <auto kFunction>
struct SignatureOrVoid<Constant<kFunction>>
    : SignatureOrVoid<decltype(kFunction)> {};

template <class Fn>
struct AdapterOf
    : AdapterFor<typename SignatureOrVoid<std::decay_t<Fn>>::Type> {};
template <class Fn>
struct ResponderOf
    : ResponderFor<typename SignatureOrVoid<std::decay_t<Fn>>::Type> {};

// A listener bound by name, whose parameters are known only at run time.
struct NamedListener {
  const FunctionDescription* function;  // Null if it was not found.
  TypeId payload;                       // Void if it hears all.

  friend bool operator==(const NamedListener&, const NamedListener&) = default;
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
