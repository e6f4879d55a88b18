// Adds listeners and responders to a bus, and removes them one by one.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "src/bus/bus_state.h"
#include "src/bus/order.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus {
namespace internal {
namespace {

TAGBUS_ALWAYS_INLINE std::uint32_t KeyFlagFor(Role role, Match match) {
  if (role != Role::kListener) [[unlikely]] {
    return role == Role::kResponder ? kResponderKey : kWaiterKey;
  }
  return match == Match::kPartial ? kPartialKey : kExactKey;
}

// A method's type has no declared name, so two modules know it only by
// spelling.
bool Calls(const Listener& listener, const FunctionRef& function) {
  const FunctionRef own = TraitsOf(listener).function(listener.binding);
  return !own.type.IsVoid() &&
         (own.type == function.type ||
          !ExplainNearMiss(own.type, function.type).empty()) &&
         own.equal(own.value, function.value);
}

}  // namespace

TAGBUS_ALWAYS_INLINE ListenerHandle
BusState::Register(Tag tag, const ErasedListener& erased,
                   const ListenerOptions& options, SourceLocation where) {
  const Call call(*this);
  Garbage garbage;
  const Target& target = options.target;
  const ListenerTraits& traits = TraitsOf(erased);
  std::optional<ListenerHandle> instead;
  if (!Admits(this, tag, options.scope, "listen", where) || closed_ ||
      target.IsDead()) {
    instead.emplace();
  } else if (options.unique || traits.role == Role::kResponder) [[unlikely]] {
    instead = FindRival(tag, erased, options, where);
  }
  if (instead.has_value()) [[unlikely]] {
    if (erased.ops->kind->binding.boxed)
      garbage.Release(erased.binding.Read<BoxHeader*>(), 0);
    return *instead;
  }
  if (target.IsObject()) dead_targets_.Watch(target.Life());
  const bool once = options.once;
  const bool targeted = !target.IsNone();
  // An owner that is its own target is checked anyway.
  const bool target_can_die =
      target.IsObject() && target.Life().Cell() != erased.binding.cell;
  Listener& listener = listeners.Make(erased);
  listener.file = where.File();
  listener.flags = {where.Line() & Listener::kLastLine,
                    once,
                    targeted,
                    target_can_die,
                    traits.edits,
                    false};
  listener.priority = options.priority;
  listener.group = GroupOf(tag, KeyFlagFor(traits.role, options.match));
  if (once || target_can_die) listener.ops = &listener.Kind().guarded;

  ListenerList& list = targeted             ? targets_.ListFor(listener, target)
                       : IsWaiter(listener) ? waiters_.List()
                                            : router_.ListFor(listener);
  const ListenerId id =
      listeners.Insert(list, listener, /*keep_sorted=*/targeted, garbage);
  if (!options.scope.IsNone()) AddToScope(options.scope, id);
  if (options.replay && traits.role == Role::kListener)
    Replay(id, tag, options);
  return ListenerHandle(id);
}

ListenerHandle BusState::AddListener(Tag tag, const ErasedListener& erased,
                                     const ListenerOptions& options,
                                     SourceLocation where) {
  return Register(tag, erased, options, where);
}

// What to give the caller instead of registering: a unique listener's first
// handle, or none for a second responder.
std::optional<ListenerHandle> BusState::FindRival(
    Tag tag, const ErasedListener& erased, const ListenerOptions& options,
    SourceLocation where) {
  const ListenerTraits& traits = TraitsOf(erased);
  const FunctionRef function = traits.function(erased.binding);
  const OwnerKey owner = erased.ops->kind->binding.owner(erased.binding);
  const auto is_twin = [&](const Listener& other) {
    return listeners.IsLive(other) && other.Owner().IsSameOwner(owner) &&
           Calls(other, function);
  };
  if (traits.role == Role::kResponder) {
    const Listener* first = FindResponder(tag, options.target);
    if (first == nullptr) return std::nullopt;
    if (options.unique && is_twin(*first))
      return ListenerHandle(listeners.IdOf(*first));
    Report(where, ": cannot respond on \"", tag.Name(),
           "\": it already has a responder",
           options.target.IsNone() ? "" : " for that target",
           ", registered at ", first->Where());
    return ListenerHandle();
  }
  if (function.type.IsVoid()) {
    Report(
        where, ": `unique` does nothing for this listener on \"", tag.Name(),
        "\": it needs a method, a function or a lambda that captures nothing");
    return std::nullopt;
  }

  const std::uint32_t key =
      ListKeyOf(tag, KeyFlagFor(traits.role, options.match));
  const Listener* first = nullptr;
  const auto consider = [&](const Listener* other) {
    if (ListKeyOf(*other) == key && is_twin(*other) &&
        (first == nullptr || other->serial < first->serial))
      first = other;
  };
  if (options.target.IsNone()) {
    for (const Listener* other : listeners.OwnedBy(owner)) {
      if (other->flags.targeted == 0) consider(other);
    }
  } else {
    targets_.ForEachOn(key, options.target, [&](const Route& part) {
      std::for_each(part.begin, part.end, consider);
    });
  }
  if (first == nullptr) return std::nullopt;
  return ListenerHandle(listeners.IdOf(*first));
}

void BusState::RemoveOnce(Listener& listener) {
  Garbage garbage;
  removal_ = {Removal::Cause::kOnce, {}};
  Remove(listener, garbage);
}

void BusState::OnUnregistering(SourceLocation where) {
  removal_ = {Removal::Cause::kUnregistered, where};
}

void BusState::OnRemoving(const Listener& listener) {
  if (IsWaiter(listener) || observers_.IsEmpty()) return;
  const ListenerInfo info = Describe(listener);
  Removal removal = removal_;
  if (info.target.IsDead()) removal = {Removal::Cause::kTargetDead, {}};
  if (!listener.IsOwnerAlive()) removal = {Removal::Cause::kOwnerDead, {}};
  observers_.TellRemoval(info, removal);
}

void BusState::Remove(Listener& listener, Garbage& garbage) {
  const Call call(*this);
  if (listener.flags.targeted != 0) {
    targets_.Remove(listener, garbage);
  } else if (IsWaiter(listener)) {
    waiters_.Remove(listener, garbage);
  } else {
    router_.Remove(listener, garbage);
  }
}

bool BusState::IsTargetDead(const Listener& listener) const {
  return targets_.TargetOf(listener).IsDead();
}

}  // namespace internal

ListenerHandle MessageBus::Add(Tag tag, const internal::ErasedListener& erased,
                               const ListenerOptions& options,
                               SourceLocation where) {
  if (erased.ops == nullptr) return {};
  return StateOf(core_).Register(tag, erased, options, where);
}

bool MessageBus::Unregister(ListenerHandle handle, SourceLocation where) {
  return core_->listeners.Unregister(handle.Id(), where);
}

std::size_t MessageBus::Remove(std::optional<Tag> tag,
                               const internal::OwnerKey& owner,
                               const internal::FunctionRef& function,
                               SourceLocation where) {
  internal::Vector<internal::Listener*> chosen =
      core_->listeners.OwnedBy(owner);
  std::erase_if(chosen, [&](const internal::Listener* listener) {
    return (tag.has_value() && TagOf(*listener) != *tag) ||
           (!function.type.IsVoid() && !internal::Calls(*listener, function));
  });
  return core_->listeners.Unregister(std::move(chosen), where);
}

}  // namespace tagbus
