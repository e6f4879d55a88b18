// The library's bus behind the model's interface.

#include <array>
#include <chrono>
#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/bus/request.h"
#include "tagbus/bus/stream.h"
#include "tagbus/bus/task.h"
#include "tests/model/model.h"
#include "tests/model/real_messages.h"
#include "tests/model/real_parts.h"
#include "tests/model/watcher.h"

namespace tagbus::test {
namespace {

using payloads::Base;
using payloads::Derived;
using payloads::RealTag;
using payloads::Receive;
using payloads::Unrelated;

GameTime TimeOf(std::size_t milliseconds) {
  return std::chrono::duration<std::size_t, std::milli>(milliseconds);
}

template <class A>
Outcome OutcomeOf(const absl::StatusOr<A>& answer) {
  return {answer.status().code(), answer.value_or(A())};
}

int NumberOf(BroadcastResult result) {
  return (result.stopped ? 1 : 0) + (result.refused ? 2 : 0);
}

class RealBus final : public ModelBus {
 public:
  RealBus(Audience& audience, unsigned watch_seed) : audience_(audience) {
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
    payloads::WithParameter(subscription, [&]<class Payload> {
      if (subscription.role == Role::kListener)
        return Add<Payload>(listener, subscription);
      AddResponder<Payload>(listener, subscription);
    });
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
  bool SetPaused(std::size_t listener, bool paused) override {
    const ListenerHandle handle = listeners_[listener].handle;
    const bool valid = paused ? handle.Pause() : handle.Resume();
    return valid && handle.IsPaused() == paused;
  }
  bool ShareValidHandle(std::size_t first, std::size_t second) override {
    return listeners_[first].handle == listeners_[second].handle &&
           IsRegistered(first);
  }
  void DestroyTask(std::size_t listener) override {
    listeners_[listener].task = Task();
  }

  void UnregisterAll(std::size_t owner) override {
    for (Listener* part : std::exchange(parts_[owner], {}))
      bus_.UnregisterAll(part);
    bus_.UnregisterAll(owners_[owner]);
  }

  std::size_t UnregisterOnTag(Tag tag, std::size_t owner) override {
    std::size_t count = 0;
    for (Listener* part : parts_[owner])
      count += bus_.UnregisterAll(RealTag(tag), part);
    return count + bus_.UnregisterAll(RealTag(tag), owners_[owner]);
  }

  std::size_t UnregisterMethod(const Subscription& like) override {
    const Listener* object = &listeners_[like.object];
    return payloads::WithParameter(like, [&]<class Payload> {
      constexpr auto kMethod = &Listener::Method<Payload>;
      if constexpr (!std::is_same_v<Payload, MessageView>) {
        if (IsByType(like.tag)) return bus_.Unregister<kMethod>(object);
      }
      return bus_.Unregister<kMethod>(like.tag, object);
    });
  }

  // Expired first, as a running listener keeps a shared owner in memory.
  void KillOwner(std::size_t owner) override {
    for (Listener* part : std::exchange(parts_[owner], {})) part->Expire();
    owners_[owner]->Expire();
    owners_[owner] = std::make_shared<Object>();
  }

  void RemoveExpired() override { bus_.RemoveExpired(); }

  bool HasListeners(Tag tag, Kind kind, std::size_t target) override {
    tag = RealTag(tag);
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

  Delivery Broadcast(const Message& message) override {
    const SendOptions options = Prepare(message);
    std::size_t value = 0;
    const BroadcastResult result =
        payloads::Lend(message, value, [&]<class... T>(T&&... arguments) {
          // The form without options has a path of its own.
          if (message.target == 0 && message.scope == 0 &&
              message.value % 2 == 0)
            return bus_.BroadcastMessage(std::forward<T>(arguments)...);
          return bus_.BroadcastMessage(std::forward<T>(arguments)..., options);
        });
    return {NumberOf(result), value};
  }

  int Retain(const Message& message) override {
    const SendOptions options = Prepare(message);
    return NumberOf(payloads::Give(
        message, {audience_, Ending::kRetained, message.value},
        [&]<class... T>(T&&... arguments) {
          return bus_.BroadcastRetained(std::forward<T>(arguments)..., options);
        }));
  }

  std::size_t Retained(Tag tag, std::size_t target) override {
    const std::optional<MessageView> kept =
        bus_.Retained(RealTag(tag), TargetAt(target));
    return kept.has_value() ? payloads::ValueOf(*kept) + 1 : 0;
  }
  void ClearRetained(Tag tag, std::size_t target) override {
    bus_.ClearRetained(RealTag(tag), TargetAt(target));
  }
  void ClearAllRetained() override { bus_.ClearRetained(); }

  void SetLimits(std::size_t queued, int nesting) override {
    bus_.SetQueueLimit(queued);
    bus_.SetNestingLimit(nesting);
  }

  // A Sender's replacement holds room of its own until the bus has seen it, so
  // after one a refusal counts only if the bus has looked.
  bool Queue(const Message& message, bool through_sender) override {
    bool accepted = Offer(message, through_sender);
    if (!through_sender) return accepted;
    if (!accepted && std::exchange(sender_has_coalesced_, false)) {
      static_cast<void>(bus_.PendingCount());
      accepted = Offer(message, through_sender);
    }
    sender_has_coalesced_ |= accepted && message.coalesce;
    return accepted;
  }

  std::size_t Flush(const FlushPlan& plan) override {
    FlushBudget budget{.messages = plan.messages, .rounds = plan.rounds};
    if (plan.only.has_value()) budget.only = RealTag(*plan.only);
    return bus_.Flush(budget);
  }
  void AdvanceTime(std::size_t elapsed) override {
    bus_.AdvanceTime(TimeOf(elapsed));
  }
  std::size_t Pending() override { return bus_.PendingCount(); }
  std::size_t Delayed() override { return bus_.DelayedCount(); }
  std::size_t Discard(Tag subtree) override {
    return bus_.DiscardPending(RealTag(subtree), Match::kPartial);
  }
  void Forget(std::size_t target) override { bus_.Forget(TargetAt(target)); }
  void CloseScope(std::size_t scope) override { scopes_[scope] = Scope(bus_); }
  void Clear() override { bus_.Clear(); }

  Outcome Request(const Message& question, bool mistyped) override {
    const RequestOptions options{Prepare(question).target};
    if (mistyped) {
      return OutcomeOf(bus_.Request<unsigned char>(
          RealTag(question.tag), Base{question.value}, options));
    }
    std::size_t value = 0;
    return payloads::Lend(question, value, [&]<class... T>(T&&... arguments) {
      return OutcomeOf(
          bus_.Request<std::size_t>(std::forward<T>(arguments)..., options));
    });
  }

  void Ask(const Message& question,
           std::optional<std::size_t> timeout) override {
    Listener& wait = listeners_.emplace_back(this, listeners_.size());
    AskOptions options{Prepare(question).target, ScopeAt(question.scope)};
    if (timeout.has_value()) options.timeout = TimeOf(*timeout);
    std::size_t value = 0;
    wait.task = AwaitAnswer(
        wait.number,
        payloads::Lend(question, value, [&]<class... T>(T&&... arguments) {
          return bus_.Ask<std::size_t>(std::forward<T>(arguments)..., options,
                                       PlaceOfStreams());
        }));
  }

  void Delay(std::size_t length, std::size_t scope) override {
    Listener& wait = listeners_.emplace_back(this, listeners_.size());
    wait.task = AwaitDelay(wait.number, length, scope);
  }

  bool SendReply(std::size_t question, Outcome outcome) override {
    const Reply<std::size_t>& reply = replies_.at(question);
    if (outcome.code == absl::StatusCode::kOk)
      return reply.Send(outcome.answer);
    return reply.Send(absl::Status(outcome.code, "from the script"));
  }
  void DropReply(std::size_t question) override { replies_[question] = {}; }

  // At the route of the latest message, which may well be in use.
  void Look() override {
    if (watcher_.has_value())
      watcher_->Look(RealTag(latest_.tag), TargetAt(latest_.target));
  }

 private:
  // As the owner of its own method, it is a part of the script's owner.
  struct Listener : Object {
    Listener(RealBus* on, std::size_t as) : bus(on), number(as) {}

    Flow Hear(Tag tag, std::size_t value, int calls) const {
      if (bus->watcher_.has_value()) bus->watcher_->OnRun(number);
      return bus->audience_.Hear(number, payloads::ScriptTag(tag), value, calls)
                 ? Flow::kStop
                 : Flow::kContinue;
    }
    template <class Payload>
    // NOLINTNEXTLINE(performance-unnecessary-value-param)
    Flow Method(Tag tag, Payload payload) const {
      return Hear(tag, Receive<Payload>(payload), 0);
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
            ScopeAt(s.scope),
            s.unique};
  }

  SendOptions Prepare(const Message& message) {
    latest_ = message;
    return {TargetAt(message.target), ScopeAt(message.scope),
            TimeOf(message.after), message.coalesce};
  }

  bool Offer(const Message& message, bool through_sender) {
    const SendOptions options = Prepare(message);
    return payloads::Give(
        message, {audience_, Ending::kQueued, message.value},
        [&]<class... T>(T&&... arguments) {
          if (through_sender)
            return sender_.QueueMessage(std::forward<T>(arguments)..., options);
          return bus_.QueueMessage(std::forward<T>(arguments)..., options);
        });
  }

  template <class Payload>
  ListenerHandle AddMethod(const Subscription& s) {
    constexpr auto kMethod = &Listener::Method<Payload>;
    Listener* object = &listeners_[s.object];
    parts_[s.owner].push_back(object);
    ListenerOptions options = OptionsOf(s);
    if constexpr (!std::is_same_v<Payload, MessageView>) {
      if (IsByType(s.tag)) {
        options.match = {};  // It must hear derived types unasked.
        return bus_.RegisterListener<kMethod>(object, options,
                                              PlaceOf(s.object));
      }
    }
    return bus_.RegisterListener<kMethod>(s.tag, object, options,
                                          PlaceOf(s.object));
  }

  // NOLINTBEGIN(performance-unnecessary-value-param)
  template <class Payload>
  void Add(Listener& listener, const Subscription& s) {
    if (s.style == Style::kMethod) {
      listener.handle = AddMethod<Payload>(s);
    } else if (s.style == Style::kTrivial) {
      AddCallable(listener, s, [&listener](Tag tag, Payload payload) {
        return listener.Hear(tag, Receive<Payload>(payload), 0);
      });
    } else if (s.style == Style::kCounting) {
      AddCallable(listener, s,
                  [&listener, calls = 0](Tag tag, Payload payload) mutable {
                    return listener.Hear(tag, Receive<Payload>(payload),
                                         ++calls);
                  });
    } else {
      AddCallable(
          listener, s,
          [&listener, calls = 0,
           farewell = Farewell(audience_, Ending::kCallable, listener.number)](
              Tag tag, Payload payload) mutable {
            return listener.Hear(tag, Receive<Payload>(payload), ++calls);
          });
    }
  }

  template <class Payload>
  void AddResponder(Listener& listener, const Subscription& s) {
    const auto add = [&](auto fn) {
      listener.handle = bus_.RegisterResponder(
          RealTag(s.tag), owners_[s.owner].get(), std::move(fn), OptionsOf(s),
          PlaceOf(listener.number));
    };
    Farewell farewell(audience_, Ending::kCallable, listener.number);
    if (s.role == Role::kAnswers) {
      return add([&listener, calls = 0, held = std::move(farewell)](
                     Tag tag, Payload payload) mutable {
        const std::size_t value = Receive<Payload>(payload);
        listener.Hear(tag, value, ++calls);
        return value + listener.number;
      });
    }
    add([this, &listener, calls = 0, held = std::move(farewell)](
            Tag tag, Payload payload, Reply<std::size_t> reply) mutable {
      const std::size_t value = Receive<Payload>(payload);
      replies_[value % kEdit] = std::move(reply);
      listener.Hear(tag, value, ++calls);
    });
  }
  // NOLINTEND(performance-unnecessary-value-param)

  template <class Fn>
  void AddCallable(Listener& listener, const Subscription& s, Fn fn) {
    const auto add = [&](const auto&... owner) {
      listener.handle =
          bus_.RegisterListener(RealTag(s.tag), owner..., std::move(fn),
                                OptionsOf(s), PlaceOf(listener.number));
    };
    if (s.owner == 0) return add();
    if (s.owner <= kPlainOwners) return add(owners_[s.owner].get());
    add(owners_[s.owner]);
  }

  // A stream needs an owner, so owner 0 is here one that never dies.
  std::shared_ptr<Stream<Base>> Listen(const Subscription& s) {
    const auto listen = [&](const auto& owner) {
      return std::make_shared<Stream<Base>>(bus_.Listen<Base>(
          RealTag(s.tag), owner, OptionsOf(s), PlaceOfStreams()));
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

  Task AwaitAnswer(std::size_t wait, Answer<std::size_t> asked) {
    const Farewell frame(audience_, Ending::kFrame, wait);
    Answer<std::size_t> answer =
        std::move(asked);  // So it ends before `frame`.
    const absl::StatusOr<std::size_t> result = co_await answer;
    audience_.OnResume(wait, OutcomeOf(result));
  }

  Task AwaitDelay(std::size_t wait, std::size_t length, std::size_t scope) {
    const Farewell frame(audience_, Ending::kFrame, wait);
    co_await bus_.Delay(TimeOf(length), ScopeAt(scope), PlaceOfStreams());
    audience_.OnResume(wait, {absl::StatusCode::kOk});
  }

  Audience& audience_;
  std::deque<Listener> listeners_;
  MessageBus bus_;
  Sender sender_ = bus_.MakeSender();
  Owners owners_;
  std::array<std::vector<Listener*>, kOwners + 1> parts_;
  std::array<Scope, kScopes + 1> scopes_;
  std::map<std::size_t, Reply<std::size_t>> replies_;
  std::optional<Watcher> watcher_;
  Message latest_{};
  bool sender_has_coalesced_ = false;
};

}  // namespace

Model MakeReal(Audience& audience, unsigned watch_seed) {
  auto bus = std::make_unique<RealBus>(audience, watch_seed);
  auto delegates = MakeRealDelegates(audience, bus->GetOwners());
  return {std::move(bus), std::move(delegates)};
}

}  // namespace tagbus::test
