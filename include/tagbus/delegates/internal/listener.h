// One entry of a listener list, and the thunk that calls it.

#ifndef TAGBUS_DELEGATES_INTERNAL_LISTENER_H_
#define TAGBUS_DELEGATES_INTERNAL_LISTENER_H_

#include <cstddef>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/type_id.h"
#include "tagbus/delegates/internal/binding.h"

namespace tagbus::internal {

class ListenerStore;
struct ListenerOps;

using ListenerBinding = Binding<2 * sizeof(void*)>;

// All that a broadcast reads of a listener. Trivially copyable.
struct Entry {
  const ListenerOps* ops;
  ListenerBinding binding;

  // Whether it hears a payload of this type.
  bool Takes(TypeId type) const;
};

// One broadcast in progress. The bus adds the tag, the sender and the target.
struct Frame {
  ListenerStore* store;
};

// Delivers to [entry, end), which is not empty, and returns false if a listener
// stopped the broadcast. A thunk serves the entries that are its own and then
// hands over to the next one's, which an optimiser turns into a jump.
using Thunk = bool (*)(const Entry* entry, const Entry* end, const Frame& frame,
                       const void* payload, TypeId type);

// The most entries that one call is given. It bounds the stack where handing
// over stays a call.
inline constexpr std::ptrdiff_t kLongestRun = 64;

struct ListenerOps {
  Thunk run;
  // A `once` listener's ops directly follow those it would otherwise have.
  bool once;
  // Whether all entries with these ops take one type.
  bool type_is_fixed;
  // The type that it takes. Null if it hears all.
  TypeId (*payload_type)(const ListenerBinding&);
  BindingOps<ListenerBinding> binding;
};

inline bool Entry::Takes(TypeId type) const {
  return ops->payload_type == nullptr || type.IsA(ops->payload_type(binding));
}

// Like a thunk, but [entry, end) may be empty.
TAGBUS_ALWAYS_INLINE bool RunFrom(const Entry* entry, const Entry* end,
                                  const Frame& frame, const void* payload,
                                  TypeId type) {
  return entry == end || entry->ops->run(entry, end, frame, payload, type);
}

// The rare turns of a thunk, out of line so that it needs no stack frame.
TAGBUS_API bool RunDead(const Entry* entry, const Entry* end,
                        const Frame& frame, const void* payload, TypeId type);
TAGBUS_API bool RunConverted(const Entry* entry, const Entry* end,
                             const Frame& frame, const void* payload,
                             TypeId type);
TAGBUS_API bool RunOnce(const Entry* entry, const Entry* end,
                        const Frame& frame, const void* payload, TypeId type);

// A constant cannot hold the address of a function imported from a DLL.
inline bool OnceThunk(const Entry* entry, const Entry* end, const Frame& frame,
                      const void* payload, TypeId type) {
  return RunOnce(entry, end, frame, payload, type);
}

// `Adapter` knows what a broadcast's payload means:
//   kConstCall<Owner, Fn>  whether Fn can be called as const
//   kCopyable              whether lists of these are ever copied
//   kTypeIsFixed           false if entries with these ops differ in type
//   Call(fn, owner, frame, payload, type)  returns false to stop
//   PayloadType(fn)        optional: the one type that the listener takes
template <class Adapter, class Owner, class Fn>
class Listener {
  using Parts = Codec<ListenerBinding, Owner, Fn,
                      Adapter::template kConstCall<Owner, Fn>>;
  static constexpr bool kIsTyped =
      requires(const Fn& fn) { Adapter::PayloadType(fn); };

 public:
  static Entry Make(Recipe<Owner, Fn>&& recipe, bool once = false) {
    Entry entry{&kOps[once ? 1 : 0], {}};
    Parts::Store(entry.binding, std::move(recipe));
    return entry;
  }

 private:
  enum class Outcome : unsigned char { kNext, kStop, kDead };

  static TypeId PayloadType(const ListenerBinding& binding) {
    return Adapter::PayloadType(Parts::Peek(binding).fn);
  }

  // Serves a whole run of like listeners with one indirect call and one type
  // check. Removing an entry changes its ops, which ends the run.
  TAGBUS_HOT_LOOP static bool Run(const Entry* entry, const Entry* end,
                                  const Frame& frame, const void* payload,
                                  TypeId type) {
    if constexpr (kIsTyped) {
      if (type.Info() != PayloadType(entry->binding).Info()) [[unlikely]] {
        return RunConverted(entry, end, frame, payload, type);
      }
    }
    // The first turn stands apart: a lone listener then meets no loop, and in a
    // run the compiler may keep what that turn read of the payload.
    Outcome outcome = Call(*entry, frame, payload, type);
    if (outcome == Outcome::kNext) [[likely]] {
      if (++entry == end) [[likely]] {
        return true;
      }
      if (!Adapter::kTypeIsFixed || entry->ops != kOps) [[likely]] {
        return entry->ops->run(entry, end, frame, payload, type);
      }
      while ((outcome = Call(*entry, frame, payload, type)) == Outcome::kNext) {
        if (++entry == end) return true;
        if (entry->ops != kOps)
          return entry->ops->run(entry, end, frame, payload, type);
      }
    }
    return outcome == Outcome::kDead &&
           RunDead(entry, end, frame, payload, type);
  }

  TAGBUS_ALWAYS_INLINE static Outcome Call(const Entry& entry,
                                           const Frame& frame,
                                           const void* payload, TypeId type) {
    return Parts::Open(
        entry.binding,
        [&](auto& fn, auto& owner) TAGBUS_INLINE_LAMBDA {
          return Adapter::Call(fn, owner, frame, payload, type)
                     ? Outcome::kNext
                     : Outcome::kStop;
        },
        []() TAGBUS_INLINE_LAMBDA { return Outcome::kDead; });
  }

  static constexpr ListenerOps MakeOps(Thunk run, bool once) {
    ListenerOps ops{
        run, once, Adapter::kTypeIsFixed, nullptr,
        MakeBindingOps<ListenerBinding, Parts, Adapter::kCopyable>()};
    if constexpr (kIsTyped) ops.payload_type = &PayloadType;
    return ops;
  }

  static const ListenerOps kOps[2];
};

template <class Adapter, class Owner, class Fn>
constinit const ListenerOps Listener<Adapter, Owner, Fn>::kOps[2] = {
    MakeOps(&Run, false), MakeOps(&OnceThunk, true)};

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_LISTENER_H_
