// A registered listener. It stays at one address for as long as it is
// registered, so its callable runs where it lies and lists hold only pointers.

#ifndef TAGBUS_DELEGATES_INTERNAL_LISTENER_H_
#define TAGBUS_DELEGATES_INTERNAL_LISTENER_H_

#include <cstdint>

#include "tagbus/core/api.h"
#include "tagbus/core/source_location.h"
#include "tagbus/core/type_id.h"
#include "tagbus/delegates/internal/binding.h"

namespace tagbus::internal {

class Frame;
struct Listener;
struct ListenerKind;

struct ListenerBinding : Binding<2 * sizeof(void*)> {
  static constexpr bool kStaysPut = true;
};

// Gives a listener its turn.
using Thunk = void (*)(Listener& listener, const void* payload, Frame& frame,
                       TypeId type);

struct ListenerOps {
  Thunk thunk;
  const ListenerKind* kind;  // Null for a removed listener.
};

// What all listeners with one type of owner and callable share.
struct ListenerKind {
  // A listener points to one of these four. `alone` calls it. `in_run` also
  // calls the like listeners that follow, which saves their indirect calls.
  // `guarded` first checks the options that only the bus has.
  ListenerOps alone;
  ListenerOps in_run;
  ListenerOps guarded;
  ListenerOps paused;
  // The one type that a listener takes. Null if it hears all.
  TypeId (*payload_type)(const ListenerBinding&);
  BindingOps<ListenerBinding> binding;
  const void* host_traits;  // What else the host knows of such listeners.
};

// A callable and its owner, not yet registered.
struct ErasedListener {
  const ListenerOps* ops;
  ListenerBinding binding;
};

struct Listener : ErasedListener {
  static constexpr std::uint32_t kLastLine = (1U << 27U) - 1;

  bool IsRemoved() const { return ops->kind == nullptr; }

  // These are for a listener that is not removed.
  const ListenerKind& Kind() const { return *ops->kind; }
  bool IsPaused() const { return ops == &Kind().paused; }
  bool IsOwnerAlive() const {
    return binding.cell != nullptr
               ? WeakRef(binding.cell, binding.generation).IsAlive()
               : Kind().binding.is_alive(binding);
  }
  OwnerKey Owner() const { return Kind().binding.owner(binding); }
  // Void if it hears all.
  TypeId PayloadType() const {
    return Kind().payload_type != nullptr ? Kind().payload_type(binding)
                                          : TypeId();
  }

  SourceLocation Where() const {
    return SourceLocation::Current(file, flags.line);
  }

  // A list is in the order of group, then falling priority, then serial.
  std::uint64_t serial;
  int priority;
  std::uint32_t group;

  const char* file;
  // The host's number for its list. After it has left that, the slot of the
  // next listener in Frame::held_.
  std::uint32_t list;
  struct {
    std::uint32_t line : 27;
    std::uint32_t once : 1;
    std::uint32_t targeted : 1;
    std::uint32_t target_can_die : 1;  // See ListenerHost::IsTargetDead.
    std::uint32_t edits : 1;
    std::uint32_t was_in_run : 1;  // Before it was paused.
  } flags;
};

// The listeners that a broadcast will visit: a piece of an array, and then
// perhaps more pieces.
struct Route {
  using Place = Listener* const*;

  Route() = default;
  TAGBUS_ALWAYS_INLINE constexpr Route(Place first, Place last,
                                       const Route* then = nullptr)
      : end(last), begin(first), next(then) {}

  TAGBUS_ALWAYS_INLINE bool IsEmpty() const { return begin == end; }

  // `end` and `next` lie apart so that no compiler copies them with one load,
  // which would have to wait for the two stores that have just written them.
  Place end = nullptr;
  Place begin = nullptr;
  const Route* next = nullptr;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_LISTENER_H_
