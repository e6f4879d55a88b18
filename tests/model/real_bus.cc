// The library's bus behind the model's interface.

#include <array>
#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tagbus/bus/message_bus.h"
#include "tagbus/bus/stream.h"
#include "tagbus/bus/task.h"
#include "tests/model/model.h"
#include "tests/model/real_parts.h"
#include "tests/model/watcher.h"

namespace tagbus::test {
namespace {

struct Base {
  std::size_t value;
};
struct Padding {
  std::string text = "long enough to live on the heap";
};
struct Derived : Padding, Base {
  Farewell farewell;
};
TAGBUS_DECLARE_BASE(Derived, Base);
struct Unrelated {
  std::size_t value;
  Farewell farewell;
};

std::size_t ValueOf(const Base& message) { return message.value; }
std::size_t ValueOf(const Unrelated& message) { return message.value; }
std::size_t ValueOf(const MessageView& message) {
  if (const auto* base = message.As<Base>()) return base->value;
  return message.HasPayload() ? message.As<Unrelated>()->value : 0;
}

int NumberOf(BroadcastResult result) {
  return (result.stopped ? 1 : 0) + (result.refused ? 2 : 0);
}

class RealBus final : public ModelBus {
 public:
  RealBus(Audience& audience, unsigned watch_seed) : audience_(audience) {
    bus_.SetNestingLimit(kNestingLimit);
    for (auto& owner : owners_) owner = std::make_shared<Object>();
    for (Scope& scope : scopes_) scope = Scope(bus_);
    if (watch_seed != 0) watcher_.emplace(bus_, audience, watch_seed);
  }

  const Owners& GetOwners() const { return owners_; }

  void Register(const Subscription& subscription) override {
    Listener& listener = listeners_.emplace_back(this, listeners_.size());
    if (subscription.style == Style::kStream) {
      listener.task = Await(listener, subscription);
      return;
    }
    switch (subscription.kind) {
      case Kind::kAny:
        return Add<MessageView>(listener, subscription);
      case Kind::kBase:
        return Add<const Base&>(listener, subscription);
      case Kind::kDerived:
        return Add<const Derived&>(listener, subscription);
      case Kind::kUnrelated:
        return Add<Unrelated>(listener, subscription);
    }
  }

  void Unregister(std::size_t listener) override {
    listeners_[listener].handle.Unregister();
    // Not kept locked, since closing may end the frame that owns it.
    Stream<Base>* stream = listeners_[listener].stream.lock().get();
    if (stream != nullptr) stream->Close();
  }
  bool IsRegistered(std::size_t listener) override {
    return listeners_[listener].handle.IsValid();
  }
  void DestroyTask(std::size_t listener) override {
    listeners_[listener].task = Task();
  }

  void UnregisterAll(std::size_t owner) override {
    for (Listener* part : std::exchange(parts_[owner], {}))
      bus_.UnregisterAll(part);
    bus_.UnregisterAll(owners_[owner]);
  }

  // Expired first, as a running listener keeps a shared owner in memory.
  void KillOwner(std::size_t owner) override {
    for (Listener* part : std::exchange(parts_[owner], {})) part->Expire();
    owners_[owner]->Expire();
    owners_[owner] = std::make_shared<Object>();
  }

  void RemoveExpired() override { bus_.RemoveExpired(); }

  bool HasListeners(Tag tag, Kind kind, std::size_t target) override {
    switch (kind) {
      case Kind::kBase:
        return bus_.HasListeners<Base>(tag, TargetAt(target));
      case Kind::kDerived:
        return bus_.HasListeners<Derived>(tag, TargetAt(target));
      case Kind::kUnrelated:
        return bus_.HasListeners<Unrelated>(tag, TargetAt(target));
      default:
        return bus_.HasListeners(tag, TargetAt(target));
    }
  }

  int Broadcast(const Message& message) override {
    return Send(message, {}, [&](const auto&... arguments) {
      return NumberOf(bus_.BroadcastMessage(arguments...));
    });
  }

  int Retain(const Message& message) override {
    return Send(message, {audience_, Ending::kRetained, message.value},
                [&]<class... T>(T&&... arguments) {
                  return NumberOf(
                      bus_.BroadcastRetained(std::forward<T>(arguments)...));
                });
  }

  std::size_t Retained(Tag tag, std::size_t target) override {
    const std::optional<MessageView> kept =
        bus_.Retained(tag, TargetAt(target));
    return kept.has_value() ? ValueOf(*kept) + 1 : 0;
  }
  void ClearRetained(Tag tag, std::size_t target) override {
    bus_.ClearRetained(tag, TargetAt(target));
  }
  void ClearAllRetained() override { bus_.ClearRetained(); }

  void SetQueueLimit(std::size_t messages) override {
    bus_.SetQueueLimit(messages);
  }

  bool Queue(const Message& message, bool through_sender) override {
    return Send(message, {audience_, Ending::kQueued, message.value},
                [&]<class... T>(T&&... arguments) {
                  if (through_sender)
                    return sender_.QueueMessage(std::forward<T>(arguments)...);
                  return bus_.QueueMessage(std::forward<T>(arguments)...);
                });
  }

  std::size_t Flush(std::size_t budget) override {
    return bus_.Flush({.messages = budget});
  }
  std::size_t Pending() override { return bus_.PendingCount(); }
  std::size_t Discard(Tag subtree) override {
    return bus_.DiscardPending(subtree, Match::kPartial);
  }
  void Forget(std::size_t target) override { bus_.Forget(TargetAt(target)); }
  void CloseScope(std::size_t scope) override { scopes_[scope] = Scope(bus_); }
  void Clear() override { bus_.Clear(); }

  // At the route of the latest message, which may well be in use.
  void Look() override {
    if (watcher_.has_value())
      watcher_->Look(latest_.tag, TargetAt(latest_.target));
  }

 private:
  // As the owner of its own method, it is a part of the script's owner.
  struct Listener : Object {
    Listener(RealBus* on, std::size_t as) : bus(on), number(as) {}

    Flow Hear(Tag tag, std::size_t value, int calls) const {
      if (bus->watcher_.has_value()) bus->watcher_->OnRun(number);
      return bus->audience_.Hear(number, tag, value, calls) ? Flow::kStop
                                                            : Flow::kContinue;
    }
    template <class Payload>
    // NOLINTNEXTLINE(performance-unnecessary-value-param)
    Flow Method(Tag tag, Payload payload) const {
      return Hear(tag, ValueOf(payload), 0);
    }

    RealBus* bus;
    std::size_t number;
    ListenerHandle handle;
    std::weak_ptr<Stream<Base>> stream;
    Task task;
  };

  Target TargetAt(std::size_t target) const {
    if (target == 0) return {};
    return target <= kObjectTargets ? Target(owners_[target].get())
                                    : Target(target - kObjectTargets - 1);
  }

  ScopeRef ScopeAt(std::size_t scope) const {
    return scope == 0 ? ScopeRef() : scopes_[scope];
  }

  ListenerOptions OptionsOf(const Subscription& s) const {
    return {s.partial ? Match::kPartial : Match::kExact,
            s.priority,
            s.once,
            s.replay,
            TargetAt(s.target),
            ScopeAt(s.scope)};
  }

  // NOLINTBEGIN(performance-unnecessary-value-param)
  template <class Payload>
  void Add(Listener& listener, const Subscription& s) {
    if (s.style == Style::kMethod) {
      parts_[s.owner].push_back(&listener);
      listener.handle = bus_.RegisterListener<&Listener::Method<Payload>>(
          s.tag, &listener, OptionsOf(s), PlaceOf(listener.number));
    } else if (s.style == Style::kTrivial) {
      AddCallable(listener, s, [&listener](Tag tag, Payload payload) {
        return listener.Hear(tag, ValueOf(payload), 0);
      });
    } else if (s.style == Style::kCounting) {
      AddCallable(listener, s,
                  [&listener, calls = 0](Tag tag, Payload payload) mutable {
                    return listener.Hear(tag, ValueOf(payload), ++calls);
                  });
    } else {
      AddCallable(
          listener, s,
          [&listener, calls = 0,
           farewell = Farewell(audience_, Ending::kCallable, listener.number)](
              Tag tag, Payload payload) mutable {
            return listener.Hear(tag, ValueOf(payload), ++calls);
          });
    }
  }
  // NOLINTEND(performance-unnecessary-value-param)

  template <class Fn>
  void AddCallable(Listener& listener, const Subscription& s, Fn fn) {
    const auto add = [&](const auto&... owner) {
      listener.handle =
          bus_.RegisterListener(s.tag, owner..., std::move(fn), OptionsOf(s),
                                PlaceOf(listener.number));
    };
    if (s.owner == 0) return add();
    if (s.owner <= kPlainOwners) return add(owners_[s.owner].get());
    add(owners_[s.owner]);
  }

  // A stream needs an owner, so owner 0 is here one that never dies.
  std::shared_ptr<Stream<Base>> Listen(const Subscription& s) {
    const auto listen = [&](const auto& owner) {
      return std::make_shared<Stream<Base>>(
          bus_.Listen<Base>(s.tag, owner, OptionsOf(s), PlaceOfStreams()));
    };
    if (s.owner <= kPlainOwners) return listen(owners_[s.owner].get());
    return listen(owners_[s.owner]);
  }

  Task Await(Listener& listener, Subscription subscription) {
    const Farewell frame(audience_, Ending::kFrame, listener.number);
    const std::shared_ptr<Stream<Base>> stream = Listen(subscription);
    listener.stream = stream;
    while (const std::optional<Base> message = co_await stream->Next())
      audience_.Hear(listener.number, {}, message->value, 0);
    audience_.OnEnd(Ending::kStream, listener.number);
  }

  // The farewell is said only by a payload that the bus has taken.
  template <class Call>
  auto Send(const Message& message, Farewell farewell, Call call)
      -> decltype(call(Tag(), SendOptions())) {
    latest_ = message;
    const SendOptions options{TargetAt(message.target), ScopeAt(message.scope)};
    const auto send = [&](auto payload) {
      Farewell& left_behind = payload.farewell;
      const auto result = call(message.tag, std::move(payload), options);
      left_behind.Cancel();
      return result;
    };
    if (message.kind == Kind::kDerived)
      return send(Derived{{}, {message.value}, std::move(farewell)});
    if (message.kind == Kind::kUnrelated)
      return send(Unrelated{message.value, std::move(farewell)});
    farewell.Cancel();
    if (message.kind == Kind::kAny) return call(message.tag, options);
    return call(message.tag, Base{message.value}, options);
  }

  Audience& audience_;
  std::deque<Listener> listeners_;
  MessageBus bus_;
  Sender sender_ = bus_.MakeSender();
  Owners owners_;
  std::array<std::vector<Listener*>, kOwners + 1> parts_;
  std::array<Scope, kScopes + 1> scopes_;
  std::optional<Watcher> watcher_;
  Message latest_{};
};

}  // namespace

Model MakeReal(Audience& audience, unsigned watch_seed) {
  auto bus = std::make_unique<RealBus>(audience, watch_seed);
  auto delegates = MakeRealDelegates(audience, bus->GetOwners());
  return {std::move(bus), std::move(delegates)};
}

}  // namespace tagbus::test
