// Typed messages on hierarchical tag channels.
//
//   tagbus::MessageBus bus;
//   auto handle = bus.RegisterListener(kFire, &bar, &HealthBar::OnDamage);
//   bus.BroadcastMessage(kFire, Damage{10});
//   handle.Unregister();
//
// Most calls also work with no tag. They then use ChannelOf<T>() for the
// payload's type, and a listener also hears the types that are declared to
// derive from it:
//
//   bus.RegisterListener<&HealthBar::OnDamage>(&bar);
//   bus.BroadcastMessage(Damage{10});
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
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "tagbus/bus/internal/bus_adapter.h"
#include "tagbus/bus/internal/bus_core.h"
#include "tagbus/bus/internal/erase.h"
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
#include "tagbus/tags/tag.h"
#include "tagbus/tags/tag_constant.h"

namespace tagbus {

template <class T>
class Stream;
namespace internal {
class StreamLink;
template <class>
struct Requests;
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
  // and returns nothing or a Flow. One that takes a `T&` edits the message. The
  // handle is invalid if the tag is, the owner or the target is dead, or the
  // scope is closed. core/owner.h says what can be an owner.

  // A method, a callable, or the name of a reflected method, for as long as
  // `owner` lives.
  template <internal::TagArgument TagType, internal::OwnerArgument Owner,
            class Fn>
  ListenerHandle RegisterListener(
      const TagType& tag, Owner&& owner, Fn&& listener,
      const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return Add(tag,
               internal::EraseListener<TagType>(internal::HoldOwner(owner),
                                                std::forward<Fn>(listener)),
               options, where);
  }
  template <internal::OwnerArgument Owner, class Fn>
  ListenerHandle RegisterListener(
      Owner&& owner, Fn&& listener, const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return RegisterListener(ChannelOfListener<Fn>(), owner,
                            std::forward<Fn>(listener), WithDerived(options),
                            where);
  }

  // The fastest form: the compiler inlines the method into the delivery loop.
  template <auto kMethod, internal::TagArgument TagType,
            internal::MethodOwner Owner>
  ListenerHandle RegisterListener(
      const TagType& tag, Owner&& owner, const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return Add(tag,
               internal::EraseListener<TagType>(internal::HoldOwner(owner),
                                                internal::Constant<kMethod>()),
               options, where);
  }
  template <auto kMethod, internal::MethodOwner Owner>
  ListenerHandle RegisterListener(
      Owner&& owner, const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return RegisterListener<kMethod>(ChannelOfListener<decltype(kMethod)>(),
                                     owner, WithDerived(options), where);
  }
  template <auto kFunction, internal::TagArgument TagType>
  ListenerHandle RegisterListener(
      const TagType& tag, const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return RegisterListener(tag, internal::Constant<kFunction>(), options,
                            where);
  }
  template <auto kFunction>
  ListenerHandle RegisterListener(
      const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return RegisterListener(internal::Constant<kFunction>(), options, where);
  }

  // With no owner: a function, or a lambda that captures nothing or has a
  // scope. `volatile` only makes these lose to the next two wherever those fit.
  template <internal::TagArgument TagType, internal::Unowned Fn>
  ListenerHandle RegisterListener(
      const TagType& tag, Fn&& listener, const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) volatile {
    return const_cast<MessageBus*>(this)->Add(
        tag,
        internal::EraseListener<TagType>(internal::NoOwner(),
                                         std::forward<Fn>(listener)),
        options, where);
  }
  template <internal::Unowned Fn>
  ListenerHandle RegisterListener(
      Fn&& listener, const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) volatile {
    return RegisterListener(ChannelOfListener<Fn>(), std::forward<Fn>(listener),
                            WithDerived(options), where);
  }

  // Any other lambda lasts until its handle removes it. Braces that name a
  // scope do not fit UnscopedOptions, and so get no warning.
  template <
      internal::TagArgument TagType, internal::Capturing Fn,
      std::convertible_to<ListenerOptions> Options = internal::UnscopedOptions>
  [[nodiscard(
      "this lambda captures and has no owner: keep its handle, or name an "
      "owner or a scope")]]
  ListenerHandle RegisterListener(
      const TagType& tag, Fn&& listener, const Options& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return Add(tag,
               internal::EraseListener<TagType>(internal::NoOwner(),
                                                std::forward<Fn>(listener)),
               options, where);
  }
  template <internal::Capturing Fn, std::convertible_to<ListenerOptions>
                                        Options = internal::UnscopedOptions>
  [[nodiscard(
      "this lambda captures and has no owner: keep its handle, or name an "
      "owner or a scope")]]
  ListenerHandle RegisterListener(
      Fn&& listener, const Options& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return RegisterListener(ChannelOfListener<Fn>(), std::forward<Fn>(listener),
                            WithDerived(options), where);
  }

  // Messages for a coroutine to await. These need bus/stream.h.
  template <class T = void, internal::TagArgument TagType,
            internal::OwnerArgument Owner>
  Stream<T> Listen(const TagType& tag, Owner&& owner,
                   const ListenerOptions& options = {},
                   SourceLocation where = SourceLocation::Current());
  template <class T, internal::OwnerArgument Owner>
  Stream<T> Listen(Owner&& owner, const ListenerOptions& options = {},
                   SourceLocation where = SourceLocation::Current()) {
    return Listen<T>(ChannelOf<T>(), owner, WithDerived(options), where);
  }

  // False for a stale handle or another bus's.
  bool Unregister(ListenerHandle handle,
                  SourceLocation where = SourceLocation::Current());

  // The rest return how many listeners they removed. On a tag, that is whatever
  // their match and target.
  template <auto kMethod, internal::OwnerArgument Owner>
  std::size_t Unregister(Tag tag, const Owner& owner,
                         SourceLocation where = SourceLocation::Current()) {
    return Remove(tag, internal::KeyOf(owner),
                  internal::FunctionRef::To(internal::Constant<kMethod>()),
                  where);
  }
  template <auto kMethod, internal::OwnerArgument Owner>
  std::size_t Unregister(const Owner& owner,
                         SourceLocation where = SourceLocation::Current()) {
    return Unregister<kMethod>(ChannelOfListener<decltype(kMethod)>(), owner,
                               where);
  }
  template <auto kFunction>
  std::size_t Unregister(Tag tag,
                         SourceLocation where = SourceLocation::Current()) {
    return Remove(tag, internal::KeyOfFunction(kFunction),
                  internal::FunctionRef::To(internal::Constant<kFunction>()),
                  where);
  }
  template <auto kFunction>
  std::size_t Unregister(SourceLocation where = SourceLocation::Current()) {
    return Unregister<kFunction>(ChannelOfListener<decltype(kFunction)>(),
                                 where);
  }
  template <internal::OwnerArgument Owner>
  std::size_t UnregisterAll(Tag tag, const Owner& owner,
                            SourceLocation where = SourceLocation::Current()) {
    return Remove(tag, internal::KeyOf(owner), {}, where);
  }
  template <internal::OwnerArgument Owner>
  std::size_t UnregisterAll(const Owner& owner,
                            SourceLocation where = SourceLocation::Current()) {
    return Remove(std::nullopt, internal::KeyOf(owner), {}, where);
  }

  // Whether a message on `tag` would reach anyone: one of type T, or of any.
  template <class T>
  bool HasListeners(Tag tag = ChannelOf<T>(), const Target& target = {}) const {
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
  // its payload, and its target unless `options` names another. Listeners may
  // edit a temporary, or a variable that is wrapped in Editable. A typed
  // channel takes its payload in braces, and needs none if that is an empty
  // struct.

  template <internal::TagArgument TagType,
            internal::PayloadArgument T = internal::InBraces<TagType>>
  TAGBUS_ALWAYS_INLINE BroadcastResult
  BroadcastMessage(const TagType& tag, T&& message,
                   SourceLocation where = SourceLocation::Current()) {
    using Sent = internal::Sent<T>;
    if constexpr (std::is_same_v<typename Sent::Type, MessageView>) {
      return core_->Broadcast(internal::ViewOf(tag, message, {}, where));
    } else {
      internal::CheckSent<TagType, typename Sent::Type>();
      return core_->Broadcast(rows_, TypeId::Of<typename Sent::Type>(),
                              Sent::AddressOf(message), tag, where,
                              Sent::kEditable);
    }
  }
  template <internal::TagArgument TagType>
  TAGBUS_ALWAYS_INLINE BroadcastResult BroadcastMessage(
      const TagType& tag, SourceLocation where = SourceLocation::Current()) {
    const MessageView view = internal::ViewOf(tag, {}, where);
    return core_->Broadcast(rows_, view.Type(), view.Data(), view.Channel(),
                            where, view.IsEditable());
  }
  template <internal::ByTypeArgument T>
  TAGBUS_ALWAYS_INLINE BroadcastResult BroadcastMessage(
      T&& message, SourceLocation where = SourceLocation::Current()) {
    return BroadcastMessage(internal::ChannelOfSent<T>(),
                            std::forward<T>(message), where);
  }

  template <internal::TagArgument TagType,
            internal::PayloadArgument T = internal::InBraces<TagType>>
  TAGBUS_ALWAYS_INLINE BroadcastResult
  BroadcastMessage(const TagType& tag, T&& message, const SendOptions& options,
                   SourceLocation where = SourceLocation::Current()) {
    return Broadcast(
        internal::ViewOf(tag, std::forward<T>(message), options.target, where),
        options);
  }
  template <internal::BareTagArgument TagType>
  TAGBUS_ALWAYS_INLINE BroadcastResult
  BroadcastMessage(const TagType& tag, const SendOptions& options,
                   SourceLocation where = SourceLocation::Current()) {
    return Broadcast(internal::ViewOf(tag, options.target, where), options);
  }
  template <internal::ByTypeArgument T>
  TAGBUS_ALWAYS_INLINE BroadcastResult
  BroadcastMessage(T&& message, const SendOptions& options,
                   SourceLocation where = SourceLocation::Current()) {
    return BroadcastMessage(internal::ChannelOfSent<T>(),
                            std::forward<T>(message), options, where);
  }

  // Requests
  //
  // These need bus/request.h, which says how a request can end. A tag and
  // target have one responder, which listeners' handles and calls can remove. A
  // request about a target that has none goes to the tag's untargeted one.

  // It takes what a listener takes. It returns the answer or an absl::StatusOr,
  // or takes a Reply last and returns nothing.
  template <internal::TagArgument TagType, internal::OwnerArgument Owner,
            class Fn>
  ListenerHandle RegisterResponder(
      const TagType& tag, Owner&& owner, Fn&& responder,
      const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return Add(tag,
               internal::EraseResponder<TagType>(internal::HoldOwner(owner),
                                                 std::forward<Fn>(responder)),
               options, where);
  }
  template <internal::OwnerArgument Owner, class Fn>
  ListenerHandle RegisterResponder(
      Owner&& owner, Fn&& responder, const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return RegisterResponder(
        internal::ChannelOfHeard<internal::ResponderOf<Fn>>(), owner,
        std::forward<Fn>(responder), options, where);
  }
  template <auto kMethod, internal::TagArgument TagType,
            internal::OwnerArgument Owner>
  ListenerHandle RegisterResponder(
      const TagType& tag, Owner&& owner, const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return RegisterResponder(tag, owner, internal::Constant<kMethod>(), options,
                             where);
  }
  template <auto kMethod, internal::OwnerArgument Owner>
  ListenerHandle RegisterResponder(
      Owner&& owner, const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return RegisterResponder(owner, internal::Constant<kMethod>(), options,
                             where);
  }
  template <internal::TagArgument TagType, internal::Unowned Fn>
    requires internal::Stateless<Fn>
  ListenerHandle RegisterResponder(
      const TagType& tag, Fn&& responder, const ListenerOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return Add(tag,
               internal::EraseResponder<TagType>(internal::NoOwner(),
                                                 std::forward<Fn>(responder)),
               options, where);
  }

  // Returns an absl::StatusOr<A>: the answer that the responder gives at once.
  template <class A, internal::TagArgument TagType,
            internal::PayloadArgument T = internal::InBraces<TagType>>
  TAGBUS_ALWAYS_INLINE auto Request(
      const TagType& tag, T&& question, const RequestOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return internal::Requests<A>::Request(
        core_, internal::ViewOf(tag, std::forward<T>(question), options.target,
                                where));
  }
  template <class A, internal::BareTagArgument TagType>
  auto Request(const TagType& tag, const RequestOptions& options = {},
               SourceLocation where = SourceLocation::Current()) {
    return internal::Requests<A>::Request(
        core_, internal::ViewOf(tag, options.target, where));
  }
  template <class A, internal::ByTypeArgument T>
  TAGBUS_ALWAYS_INLINE auto Request(
      T&& question, const RequestOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return Request<A>(internal::ChannelOfSent<T>(), std::forward<T>(question),
                      options, where);
  }

  // Calls the responder now, and returns an Answer<A> to await or poll.
  template <class A, internal::TagArgument TagType,
            internal::PayloadArgument T = internal::InBraces<TagType>>
  auto Ask(const TagType& tag, T&& question, const AskOptions& options = {},
           SourceLocation where = SourceLocation::Current()) {
    return internal::Requests<A>::Ask(
        core_,
        internal::ViewOf(tag, std::forward<T>(question), options.target, where),
        options);
  }
  template <class A, internal::BareTagArgument TagType>
  auto Ask(const TagType& tag, const AskOptions& options = {},
           SourceLocation where = SourceLocation::Current()) {
    return internal::Requests<A>::Ask(
        core_, internal::ViewOf(tag, options.target, where), options);
  }
  template <class A, internal::ByTypeArgument T>
  auto Ask(T&& question, const AskOptions& options = {},
           SourceLocation where = SourceLocation::Current()) {
    return Ask<A>(internal::ChannelOfSent<T>(), std::forward<T>(question),
                  options, where);
  }

  // `co_await` it to be resumed by the first flush after so much game time. If
  // the bus or the scope ends first, the coroutine is given up.
  template <class Deferred = void>
  auto Delay(GameTime length, const ScopeRef& scope = {},
             SourceLocation where = SourceLocation::Current()) {
    return internal::Requests<Deferred>::Delay(core_, length, scope, where);
  }

  // Retained state

  // Keeps the message as the last for its tag and target, then broadcasts it.
  template <internal::TagArgument TagType,
            internal::PayloadArgument T = internal::InBraces<TagType>>
  TAGBUS_ALWAYS_INLINE BroadcastResult BroadcastRetained(
      const TagType& tag, T&& message, const SendOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    if (!internal::CopiesWhole(message, tag, where)) return {.refused = true};
    return RetainWith(internal::MakeParcel(tag, std::forward<T>(message),
                                           options.target, where),
                      options);
  }
  template <internal::BareTagArgument TagType>
  TAGBUS_ALWAYS_INLINE BroadcastResult
  BroadcastRetained(const TagType& tag, const SendOptions& options = {},
                    SourceLocation where = SourceLocation::Current()) {
    return RetainWith(internal::MakeParcel(tag, options.target, where),
                      options);
  }
  template <internal::ByTypeArgument T>
  TAGBUS_ALWAYS_INLINE BroadcastResult
  BroadcastRetained(T&& message, const SendOptions& options = {},
                    SourceLocation where = SourceLocation::Current()) {
    return BroadcastRetained(internal::ChannelOfSent<T>(),
                             std::forward<T>(message), options, where);
  }

  // Null or empty if there is none. Valid until it is replaced or cleared.
  template <class T>
  const T* Retained(Tag tag = ChannelOf<T>(), const Target& target = {}) const {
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
  template <internal::TagArgument TagType,
            internal::PayloadArgument T = internal::InBraces<TagType>>
  TAGBUS_ALWAYS_INLINE bool QueueMessage(
      const TagType& tag, T&& message, const SendOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    using Payload = std::remove_cvref_t<T>;
    if (!internal::CopiesWhole(message, tag, where)) return false;
    const Parcel parcel = internal::MakeParcel(tag, std::forward<T>(message),
                                               options.target, where);
    const Timing timing = internal::TimingOf(options);
    if constexpr (std::is_trivially_copy_constructible_v<Payload> &&
                  sizeof(Payload) <= 64) {
      if (Append(parcel, options.scope, timing)) return true;
      // The copy spares the fast path from taking the message's address.
      // NOLINTNEXTLINE(performance-unnecessary-copy-*,bugprone-use-after-move)
      Payload copy(message);
      return QueueSlowly({parcel.message.WithPayload(TypeId::Of<Payload>(),
                                                     std::addressof(copy)),
                          parcel.ops},
                         ScopeRef(options.scope), timing);
    } else if constexpr (std::is_trivially_destructible_v<Payload>) {
      return Queue(parcel, options.scope, timing);
    } else {
      return QueueSlowly(parcel, ScopeRef(options.scope), timing);
    }
  }
  template <internal::BareTagArgument TagType>
  TAGBUS_ALWAYS_INLINE bool QueueMessage(
      const TagType& tag, const SendOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return Queue(internal::MakeParcel(tag, options.target, where),
                 options.scope, internal::TimingOf(options));
  }
  template <internal::ByTypeArgument T>
  TAGBUS_ALWAYS_INLINE bool QueueMessage(
      T&& message, const SendOptions& options = {},
      SourceLocation where = SourceLocation::Current()) {
    return QueueMessage(internal::ChannelOfSent<T>(), std::forward<T>(message),
                        options, where);
  }

  Sender MakeSender(ScopeRef scope = {});

  // Delivers, oldest first, what was queued before the call, and returns how
  // many messages that was. Then it resumes the coroutines whose replies or
  // times have come. Inside another flush it does nothing.
  std::size_t Flush(const FlushBudget& budget = {});

  // Moves game time on. Delayed messages that are due join the queue, earliest
  // first, for the next flush.
  void AdvanceTime(GameTime elapsed);
  // The sum of those calls.
  std::chrono::nanoseconds Now() const;

  // Sleeps until there is something to flush. False if the time runs out or a
  // Sender calls StopWaiting.
  bool WaitForMessages(std::optional<std::chrono::nanoseconds> timeout = {});

  // A delayed message is not pending until it is due, but is discarded too.
  std::size_t PendingCount() const;
  std::size_t DelayedCount() const;
  std::size_t DiscardPending();
  // These three read the whole queue.
  std::size_t PendingCount(Tag tag, Match match = Match::kExact) const;
  std::size_t DelayedCount(Tag tag, Match match = Match::kExact) const;
  std::size_t DiscardPending(Tag tag, Match match = Match::kExact);

  // Removing

  // Drops the target's listeners, and its retained and queued messages.
  void Forget(const Target& target,
              SourceLocation where = SourceLocation::Current());

  // Frees now what dead owners and targets have left. The bus otherwise does so
  // as it goes.
  void RemoveExpired();

  // Drops every listener, queued and retained message. Senders and scopes stay
  // open.
  void Clear(SourceLocation where = SourceLocation::Current());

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
                                  const ScopeRef& scope = {},
                                  Timing timing = {}) {
    // The copies let a compiler build the originals only in the queue.
    return Append(parcel, scope, timing) ||
           QueueSlowly(Parcel(parcel), ScopeRef(scope), timing);
  }
  BroadcastResult Retain(const Parcel& parcel, const ScopeRef& scope = {});

  // Lets a tool tell whether the bus is still there.
  WeakRef Weak() const;

  // These only turn two mistakes into compile errors of one line.
  template <internal::BareTagArgument TagType, class T>
  bool BroadcastMessage(const TagType& /*tag*/,
                        std::initializer_list<T> /*braces*/) {
    return internal::RefuseBraces<T>();
  }
  template <internal::BareTagArgument TagType, class T>
  bool BroadcastRetained(const TagType& /*tag*/,
                         std::initializer_list<T> /*braces*/) {
    return internal::RefuseBraces<T>();
  }
  template <internal::BareTagArgument TagType, class T>
  bool QueueMessage(const TagType& /*tag*/,
                    std::initializer_list<T> /*braces*/) {
    return internal::RefuseBraces<T>();
  }
  template <class A, internal::BareTagArgument TagType, class T>
  bool Request(const TagType& /*tag*/, std::initializer_list<T> /*braces*/) {
    return internal::RefuseBraces<T>();
  }
  template <class A, internal::BareTagArgument TagType, class T>
  bool Ask(const TagType& /*tag*/, std::initializer_list<T> /*braces*/) {
    return internal::RefuseBraces<T>();
  }
  template <internal::PayloadArgument T>
  bool BroadcastMessage(const char* /*name*/, T&& /*message*/) {
    return internal::RefuseString<T>();
  }
  template <internal::PayloadArgument T>
  bool QueueMessage(const char* /*name*/, T&& /*message*/) {
    return internal::RefuseString<T>();
  }

 private:
  friend class Scope;
  friend class internal::StreamLink;

  template <class Fn>
  static constexpr const auto& ChannelOfListener() {
    return internal::ChannelOfHeard<internal::AdapterOf<Fn>>();
  }
  static ListenerOptions WithDerived(ListenerOptions options) {
    options.match = Match::kPartial;
    return options;
  }

  ListenerHandle Add(Tag tag, const internal::ErasedListener& erased,
                     const ListenerOptions& options, SourceLocation where);
  // A void `function` stands for any.
  std::size_t Remove(std::optional<Tag> tag, const internal::OwnerKey& owner,
                     const internal::FunctionRef& function,
                     SourceLocation where);
  bool WouldReach(Tag tag, std::optional<TypeId> type,
                  const Target& target) const;

  TAGBUS_ALWAYS_INLINE BroadcastResult Broadcast(const MessageView& message,
                                                 const SendOptions& options) {
    if (!internal::TimingOf(options).IsNone()) return RefuseTiming(message);
    return options.scope.IsNone()
               ? core_->Broadcast(message)
               : BroadcastInScope(message, ScopeRef(options.scope));
  }
  TAGBUS_ALWAYS_INLINE BroadcastResult RetainWith(const Parcel& parcel,
                                                  const SendOptions& options) {
    if (!internal::TimingOf(options).IsNone())
      return RefuseTiming(parcel.message);
    return Retain(parcel, ScopeRef(options.scope));
  }
  static BroadcastResult RefuseTiming(const MessageView& message);
  BroadcastResult BroadcastInScope(const MessageView& message,
                                   const ScopeRef& scope);
  TAGBUS_ALWAYS_INLINE bool Append(const Parcel& parcel, const ScopeRef& scope,
                                   Timing timing) {
    return scope.IsNone() && timing.IsNone() &&
           parcel.message.Channel().IsValid() &&
           internal::QueueTail::CanAppend(parcel) &&
           core_->queue_tail.Append(parcel);
  }
  bool QueueSlowly(const Parcel& parcel, const ScopeRef& scope, Timing timing);

  internal::Rows rows_{};
  internal::BusCore* core_;  // Outlives this if it is destroyed in a listener.
};

}  // namespace tagbus

#endif  // TAGBUS_BUS_MESSAGE_BUS_H_
