// Typed messages on hierarchical tag channels.
//
//   tagbus::MessageBus bus;
//   auto handle = bus.RegisterListener(kFire, &bar, &HealthBar::OnDamage);
//   bus.BroadcastMessage(kFire, Damage{10});
//   handle.Unregister();
//
// The bus owns its listeners' callables and holds their owners weakly.
// Listeners run by priority, then from the most specific tag up, then in the
// order of registration, and may do anything to the bus, even destroy it. A
// broadcast neither copies its payload nor allocates. One thread uses a bus at
// a time; others reach it through a Sender. docs/architecture.md has every
// promise.

#ifndef TAGBUS_BUS_MESSAGE_BUS_H_
#define TAGBUS_BUS_MESSAGE_BUS_H_

#include <chrono>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tagbus/bus/internal/bus_adapter.h"
#include "tagbus/bus/internal/bus_core.h"
#include "tagbus/bus/internal/payload.h"
#include "tagbus/bus/message_view.h"
#include "tagbus/bus/observer.h"
#include "tagbus/bus/options.h"
#include "tagbus/bus/parcel.h"
#include "tagbus/bus/scope.h"
#include "tagbus/bus/sender.h"
#include "tagbus/bus/shield.h"
#include "tagbus/bus/target.h"
#include "tagbus/core/api.h"
#include "tagbus/core/owner.h"
#include "tagbus/core/source_location.h"
#include "tagbus/delegates/internal/families.h"
#include "tagbus/tags/tag.h"
#include "tagbus/tags/tag_constant.h"

namespace tagbus {

template <class T>
class Stream;
namespace internal {
class StreamLink;
}  // namespace internal

class TAGBUS_API MessageBus {
 public:
  MessageBus();
  MessageBus(const MessageBus&) = delete;
  MessageBus& operator=(const MessageBus&) = delete;
  ~MessageBus();

  // Listening
  //
  // A listener takes an optional Tag, then an optional payload or MessageView,
  // and returns nothing or a Flow. The handle is invalid if the tag is, the
  // owner or the target is dead, or the scope is closed.

  // A method, a callable, or the name of a reflected method, for as long as
  // `owner` lives. core/owner.h says what can be an owner.
  template <internal::TagArgument TagType, internal::OwnerArgument Owner,
            class Fn>
  ListenerHandle RegisterListener(
      const TagType& tag, const Owner& owner, Fn&& listener,
      const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    if constexpr (std::is_convertible_v<Fn, std::string_view>) {
      return RegisterNamed(tag, internal::HoldOwner(owner), listener, options,
                           where);
    } else {
      return Register(tag,
                      internal::MakeRecipe(internal::HoldOwner(owner),
                                           std::forward<Fn>(listener)),
                      options, where);
    }
  }

  // The fastest form: the compiler inlines the method into the delivery loop.
  template <auto kMethod, internal::TagArgument TagType,
            internal::OwnerArgument Owner>
  ListenerHandle RegisterListener(
      const TagType& tag, const Owner& owner,
      const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return RegisterListener(tag, owner, internal::Constant<kMethod>(), options,
                            where);
  }

  // A function, or a lambda that captures nothing.
  template <internal::TagArgument TagType, internal::Stateless Fn>
  ListenerHandle RegisterListener(
      const TagType& tag, Fn&& listener, const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return Register(
        tag,
        internal::MakeRecipe(internal::NoOwner(), std::forward<Fn>(listener)),
        options, where);
  }
  template <auto kFunction, internal::TagArgument TagType>
  ListenerHandle RegisterListener(
      const TagType& tag, const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return RegisterListener(tag, internal::Constant<kFunction>(), options,
                            where);
  }

  template <internal::TagArgument TagType, class Fn>
    requires(!internal::Stateless<Fn> &&
             !internal::OwnerArgument<std::decay_t<Fn>>)
  [[nodiscard(
      "this lambda captures and has no owner: keep its handle, or name "
      "an owner before it")]]
  ListenerHandle RegisterListener(
      const TagType& tag, Fn&& listener, const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return Register(
        tag,
        internal::MakeRecipe(internal::NoOwner(), std::forward<Fn>(listener)),
        options, where);
  }

  // Messages for a coroutine to await. Defined in bus/stream.h.
  template <class T, internal::TagArgument TagType,
            internal::OwnerArgument Owner>
  Stream<T> Listen(const TagType& tag, const Owner& owner,
                   const ListenerOptions& options = {},
                   SourceLocation where = SourceLocation::Current());

  // False for a stale handle or another bus's.
  bool Unregister(ListenerHandle handle);

  // Returns how many listeners `owner` had.
  template <internal::OwnerArgument Owner>
  std::size_t UnregisterAll(const Owner& owner) {
    return UnregisterOwner(internal::KeyOf(owner));
  }

  // Whether a message on `tag` would reach anyone: one of type T, or of any.
  template <class T>
  bool HasListeners(Tag tag, const Target& target = {}) const {
    return WouldReach(tag, TypeId::Of<T>(), target);
  }
  bool HasListeners(Tag tag, const Target& target = {}) const {
    return WouldReach(tag, std::nullopt, target);
  }

  // Inside a listener, the target of the message that it is hearing.
  Target CurrentTarget() const;

  // Broadcasting
  //
  // Listeners run before the call returns. Broadcasting a MessageView forwards
  // its payload, and its target unless `options` names another.

  template <internal::TagArgument TagType, internal::PayloadArgument T>
  TAGBUS_ALWAYS_INLINE BroadcastResult
  BroadcastMessage(const TagType& tag, const T& message,
                   SourceLocation where = SourceLocation::Current()) {
    if constexpr (std::is_same_v<T, MessageView>) {
      return BroadcastMessage(tag, message, SendOptions(), where);
    } else {
      internal::CheckSent<TagType, T>();
      return core_->Broadcast(rows_, TypeId::Of<T>(), std::addressof(message),
                              tag, where);
    }
  }
  template <internal::TagArgument TagType>
  TAGBUS_ALWAYS_INLINE BroadcastResult BroadcastMessage(
      const TagType& tag, SourceLocation where = SourceLocation::Current()) {
    internal::CheckSent<TagType, void>();
    return core_->Broadcast(rows_, {}, nullptr, tag, where);
  }
  template <internal::TagArgument TagType, internal::PayloadArgument T>
  TAGBUS_ALWAYS_INLINE BroadcastResult BroadcastMessage(
      const TagType& tag, const T& message, const SendOptions& options,
      SourceLocation where = SourceLocation::Current()) {
    internal::CheckSent<TagType, T>();
    if constexpr (std::is_same_v<T, MessageView>) {
      return Broadcast(
          {message.Type(), message.Data(), tag,
           options.target.IsNone() ? message.GetTarget() : options.target,
           where},
          options.scope);
    } else {
      return Broadcast({TypeId::Of<T>(), std::addressof(message), tag,
                        options.target, where},
                       options.scope);
    }
  }
  template <internal::TagArgument TagType>
  TAGBUS_ALWAYS_INLINE BroadcastResult
  BroadcastMessage(const TagType& tag, const SendOptions& options,
                   SourceLocation where = SourceLocation::Current()) {
    internal::CheckSent<TagType, void>();
    return Broadcast({{}, nullptr, tag, options.target, where}, options.scope);
  }

  // Retained state

  // Keeps the message as the last for its tag and target, then broadcasts it.
  template <internal::TagArgument TagType, internal::PayloadArgument T>
  TAGBUS_ALWAYS_INLINE BroadcastResult BroadcastRetained(
      const TagType& tag, T&& message, const SendOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    if (!internal::CopiesWhole(message, tag, where)) return {.refused = true};
    return Retain(internal::MakeParcel(tag, std::forward<T>(message),
                                       options.target, where),
                  ScopeRef(options.scope));
  }
  template <internal::TagArgument TagType>
  TAGBUS_ALWAYS_INLINE BroadcastResult
  BroadcastRetained(const TagType& tag, const SendOptions& options = {},
                    SourceLocation where = SourceLocation::Current()) {
    return Retain(internal::MakeParcel(tag, options.target, where),
                  ScopeRef(options.scope));
  }

  // Null or empty if there is none. Valid until it is replaced or cleared.
  template <class T>
  const T* Retained(Tag tag, const Target& target = {}) const {
    const std::optional<MessageView> message = Retained(tag, target);
    return message.has_value() ? message->As<T>() : nullptr;
  }
  std::optional<MessageView> Retained(Tag tag, const Target& target = {}) const;

  // Each returns how many messages it dropped.
  std::size_t ClearRetained(Tag tag, const Target& target = {});
  std::size_t ClearRetained();

  // The queue

  // Copies or moves the message for the next Flush. False if the queue is full,
  // the scope closed or the tag invalid.
  template <internal::TagArgument TagType, internal::PayloadArgument T>
  TAGBUS_ALWAYS_INLINE bool QueueMessage(
      const TagType& tag, T&& message, const SendOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    using Payload = std::remove_cvref_t<T>;
    if (!internal::CopiesWhole(message, tag, where)) return false;
    const Parcel parcel = internal::MakeParcel(tag, std::forward<T>(message),
                                               options.target, where);
    if constexpr (std::is_trivially_copy_constructible_v<Payload> &&
                  sizeof(Payload) <= 64) {
      if (Append(parcel, options.scope)) return true;
      Payload copy(message);  // So the fast path never takes its address.
      return QueueSlowly({parcel.message.WithPayload(TypeId::Of<Payload>(),
                                                     std::addressof(copy)),
                          parcel.ops},
                         ScopeRef(options.scope));
    } else if constexpr (std::is_trivially_destructible_v<Payload>) {
      return Queue(parcel, options.scope);
    } else {
      return QueueSlowly(parcel, ScopeRef(options.scope));
    }
  }
  template <internal::TagArgument TagType>
  TAGBUS_ALWAYS_INLINE bool QueueMessage(
      const TagType& tag, const SendOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return Queue(internal::MakeParcel(tag, options.target, where),
                 options.scope);
  }

  Sender MakeSender(ScopeRef scope = {});

  // Delivers, oldest first, what was queued before the call, and returns how
  // many messages that was. Inside another flush it does nothing.
  std::size_t Flush(FlushBudget budget = {});

  // Sleeps until there is something to flush. False if the time runs out or a
  // Sender calls StopWaiting.
  bool WaitForMessages(std::optional<std::chrono::nanoseconds> timeout = {});

  std::size_t PendingCount() const;
  std::size_t DiscardPending();
  // These two read the whole queue.
  std::size_t PendingCount(Tag tag, Match match = Match::kExact) const;
  std::size_t DiscardPending(Tag tag, Match match = Match::kExact);

  // Removing

  // Drops the target's listeners, and its retained and queued messages.
  void Forget(const Target& target);

  // Frees now what dead owners and targets have left. The bus otherwise does so
  // as it goes.
  void RemoveExpired();

  // Drops every listener, queued and retained message. Senders and scopes stay
  // open.
  void Clear();

  // Limits

  void SetQueueLimit(std::size_t messages);
  std::size_t QueueLimit() const;
  // A message counts as 64 bytes and its payload's sizeof. At most 16 GiB.
  void SetQueueByteLimit(std::size_t bytes);
  std::size_t QueueByteLimit() const;
  void SetNestingLimit(int broadcasts);

  // For tools

  // By tag name, then in the order of registration.
  std::vector<ListenerInfo> Listeners() const;
  // Those whose turn would come for a message on `tag`, in that order.
  std::vector<ListenerInfo> Listeners(Tag tag, const Target& target = {}) const;

  // The living listeners of each tag, in no order and perhaps in several parts.
  // Far cheaper than listing them.
  std::vector<std::pair<Tag, std::size_t>> ListenerCounts() const;

  // Observers are told in the order of adding. Remove one before destroying it.
  // Adding it twice, or removing one that is not there, does nothing.
  void AddObserver(BusObserver* observer);
  void RemoveObserver(BusObserver* observer);

  // For messages that are sent from now on. Null for none. Returns the last.
  ListenerShield* SetShield(ListenerShield* shield);

  // QueueMessage and BroadcastRetained for a type that is known at run time.
  TAGBUS_ALWAYS_INLINE bool Queue(const Parcel& parcel,
                                  const ScopeRef& scope = {}) {
    // The copies let a compiler build the originals only in the queue.
    return Append(parcel, scope) ||
           QueueSlowly(Parcel(parcel), ScopeRef(scope));
  }
  BroadcastResult Retain(const Parcel& parcel, const ScopeRef& scope = {});

  // These turn `{10}` after a tag into a compile error.
  template <internal::TagArgument TagType, class T>
  BroadcastResult BroadcastMessage(const TagType& /*tag*/,
                                   std::initializer_list<T> /*braces*/) {
    return {internal::RefuseBraces<T>()};
  }
  template <internal::TagArgument TagType, class T>
  BroadcastResult BroadcastRetained(const TagType& /*tag*/,
                                    std::initializer_list<T> /*braces*/) {
    return {internal::RefuseBraces<T>()};
  }
  template <internal::TagArgument TagType, class T>
  bool QueueMessage(const TagType& /*tag*/,
                    std::initializer_list<T> /*braces*/) {
    return internal::RefuseBraces<T>();
  }

  // Lets a tool tell whether the bus is still there.
  WeakRef Weak() const;

 private:
  friend class Scope;
  friend class internal::StreamLink;

  template <class TagType, class Owner, class Fn>
  ListenerHandle Register(const TagType& tag,
                          internal::Recipe<Owner, Fn>&& recipe,
                          const ListenerOptions& options,
                          SourceLocation where) {
    using Adapter = internal::AdapterOf<Fn>;
    static_assert(Adapter::kIsListener,
                  "tagbus: write a listener as void([Tag,] [const Payload&]), "
                  "or returning tagbus::Flow, with no auto parameters");
    if constexpr (Adapter::kIsListener) {
      constexpr bool kCallable = Adapter::template kCallable<Owner, Fn>;
      static_assert(
          kCallable,
          "tagbus: this listener cannot be called: a method needs an "
          "owner of its class, and a move-only payload a const reference");
      static_assert(
          internal::kChannelServes<TagType, typename Adapter::Taken>,
          "tagbus: this channel was defined with another payload type");
      if constexpr (kCallable)
        return Erase<Adapter>(tag, std::move(recipe), options, where);
    }
    return {};
  }

  template <class Owner>
  ListenerHandle RegisterNamed(Tag tag, Owner owner, std::string_view name,
                               const ListenerOptions& options,
                               SourceLocation where) {
    auto recipe = internal::MakeRecipe(
        std::move(owner),
        internal::FindListener(
            internal::DescribeFunctionsOf<internal::PointeeOf<Owner>>(), name));
    return recipe.fn.payload.IsVoid()
               ? Erase<internal::NamedAdapter<false>>(tag, std::move(recipe),
                                                      options, where)
               : Erase<internal::NamedAdapter<true>>(tag, std::move(recipe),
                                                     options, where);
  }

  template <class Adapter, class Owner, class Fn>
  ListenerHandle Erase(Tag tag, internal::Recipe<Owner, Fn>&& recipe,
                       const ListenerOptions& options, SourceLocation where) {
    if (!recipe.IsCallable()) return {};
    return Add(tag,
               internal::Thunks<Adapter, Owner, Fn>::Erase(std::move(recipe)),
               options, where);
  }

  ListenerHandle Add(Tag tag, const internal::ErasedListener& erased,
                     const ListenerOptions& options, SourceLocation where);
  std::size_t UnregisterOwner(const internal::OwnerKey& owner);
  bool WouldReach(Tag tag, std::optional<TypeId> type,
                  const Target& target) const;
  TAGBUS_ALWAYS_INLINE BroadcastResult Broadcast(const MessageView& message,
                                                 const ScopeRef& scope) {
    return scope.IsNone() ? core_->Broadcast(message)
                          : BroadcastInScope(message, ScopeRef(scope));
  }
  BroadcastResult BroadcastInScope(const MessageView& message,
                                   const ScopeRef& scope);
  TAGBUS_ALWAYS_INLINE bool Append(const Parcel& parcel,
                                   const ScopeRef& scope) {
    return scope.IsNone() && parcel.message.Channel().IsValid() &&
           internal::QueueTail::CanAppend(parcel) &&
           core_->queue_tail.Append(parcel);
  }
  bool QueueSlowly(const Parcel& parcel, const ScopeRef& scope);

  internal::Rows rows_{};
  internal::BusCore* core_;  // Outlives this if it is destroyed in a listener.
};

}  // namespace tagbus

#endif  // TAGBUS_BUS_MESSAGE_BUS_H_
