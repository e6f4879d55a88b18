// Erases the types of a callable and its owner behind thunks that check the
// payload's type, check the owner, and call.

#ifndef TAGBUS_DELEGATES_INTERNAL_THUNK_H_
#define TAGBUS_DELEGATES_INTERNAL_THUNK_H_

#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/type_id.h"
#include "tagbus/delegates/internal/binding.h"
#include "tagbus/delegates/internal/frame.h"
#include "tagbus/delegates/internal/listener.h"

namespace tagbus::internal {

inline void SkipPaused(Listener& /*listener*/, const void* /*payload*/,
                       Frame& frame, TypeId /*type*/) {
  frame.Skip(Turn::kPaused);
}

// `Adapter` knows what a broadcast's payload means:
//   Call(fn, owner, frame, payload, type)
//   kCopyable        whether lists of these are ever copied
//   kGuard           the thunk for ListenerKind::guarded, or null
//   kTraits<Parts, Fn>  optional: ListenerKind::host_traits points to it
// and, for listeners that take one type:
//   PayloadType(fn)  that type
//   kTypeIsFixed     false if listeners of this kind differ in it
//   Admits(frame)    false if the message does not suit it although the type
//   does OnOtherType      the thunk for that, and for a payload of any other
//   type
template <class Adapter, class Owner, class Fn>
class Thunks {
  using Parts = Codec<ListenerBinding, Owner, Fn>;
  static constexpr bool kIsTyped =
      requires(const Fn& fn) { Adapter::PayloadType(fn); };

 public:
  static ErasedListener Erase(Recipe<Owner, Fn>&& recipe) {
    ErasedListener erased;
    erased.ops = &kKind.alone;
    erased.binding.object = nullptr;
    erased.binding.cell = nullptr;
    erased.binding.generation = 0;
    Parts::Store(erased.binding, std::move(recipe));
    return erased;
  }

 private:
  TAGBUS_ALWAYS_INLINE static TypeId TypeTaken(const ListenerBinding& binding) {
    return Adapter::PayloadType(Parts::Peek(binding).fn);
  }
  static TypeId PayloadType(const ListenerBinding& binding) {
    return TypeTaken(binding);
  }

  // Nothing follows the call, so an optimiser makes it a jump.
  TAGBUS_HOT_LOOP static void Alone(Listener& listener, const void* payload,
                                    Frame& frame, TypeId type) {
    if constexpr (kIsTyped) {
      if (type.Info() != TypeTaken(listener.binding).Info() ||
          !Adapter::Admits(frame)) [[unlikely]] {
        return Adapter::OnOtherType(listener, payload, frame, type);
      }
    }
    Call(listener, payload, frame, type, []() TAGBUS_INLINE_LAMBDA {});
  }

  TAGBUS_HOT_LOOP static void InRun(Listener& first, const void* payload,
                                    Frame& frame, TypeId type) {
    if constexpr (kIsTyped) {
      if (type.Info() != TypeTaken(first.binding).Info() ||
          !Adapter::Admits(frame)) [[unlikely]] {
        return Adapter::OnOtherType(first, payload, frame, type);
      }
    }
    Route& rest = frame.Rest();
    Listener* const* next = rest.begin;
    Listener* const* const end = rest.end;
    for (Listener* listener = &first;; ++next) {
      // Stored this late, it need not be read back after an inlined call.
      const bool ran = Call(*listener, payload, frame, type,
                            [&]() TAGBUS_INLINE_LAMBDA { rest.begin = next; });
      // If the frame was ended or given a copy, `next` is no longer its place.
      if (!ran || rest.begin != next || next == end) return;
      listener = *next;
      if (listener->ops != &kKind.in_run) return;
    }
  }

  template <class Prepare>
  TAGBUS_ALWAYS_INLINE static bool Call(Listener& listener, const void* payload,
                                        Frame& frame, TypeId type,
                                        Prepare prepare) {
    return Parts::Open(
        listener.binding,
        [&](auto& fn, auto& owner) TAGBUS_INLINE_LAMBDA {
          prepare();
          Adapter::Call(fn, owner, frame, payload, type);
          return true;
        },
        [&]() TAGBUS_INLINE_LAMBDA {
          prepare();
          frame.SkipDead(listener);
          return false;
        });
  }

  static constexpr ListenerKind MakeKind() {
    ListenerKind kind{
        {&Alone, &kKind},
        {&InRun, &kKind},
        {Adapter::kGuard, &kKind},
        {&SkipPaused, &kKind},
        nullptr,
        MakeBindingOps<ListenerBinding, Parts, Adapter::kCopyable>(),
        nullptr};
    if constexpr (requires { Adapter::template kTraits<Parts, Fn>; })
      kind.host_traits = &Adapter::template kTraits<Parts, Fn>;
    if constexpr (kIsTyped) {
      kind.payload_type = &PayloadType;
      if (!Adapter::kTypeIsFixed) kind.in_run.thunk = nullptr;
    }
    return kind;
  }

  static const ListenerKind kKind;
};

template <class Adapter, class Owner, class Fn>
constinit const ListenerKind Thunks<Adapter, Owner, Fn>::kKind = MakeKind();

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_THUNK_H_
