#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tagbus/bus/message_bus.h"
#include "tests/model/reference_bus.h"

namespace tagbus::test {
namespace {

struct Base {
  int value;
};
struct Padding {
  std::string text = "long enough to live on the heap";
};
struct Derived : Padding, Base {};
TAGBUS_DECLARE_BASE(Derived, Base);
struct Unrelated {
  int value;
};

int ValueOf(const MessageView& message) {
  if (const auto* base = message.As<Base>()) return base->value;
  return message.HasPayload() ? message.As<Unrelated>()->value : 0;
}

class Watcher final : public BusObserver {
  std::uint64_t OnMessage(const MessageView& /*message*/, Origin /*origin*/,
                          std::uint64_t cause) override {
    return cause + 1;
  }
  void OnTurn(std::uint64_t /*message*/, SourceLocation /*where*/,
              Turn /*turn*/) override {}
  void OnMessageEnd(std::uint64_t /*message*/,
                    BroadcastResult /*result*/) override {}
};

class RealBus final : public ModelBus {
 public:
  RealBus() {
    bus_.SetNestingLimit(kNestingLimit);
    bus_.SetQueueLimit(kQueueLimit);
    for (auto& owner : owners_) owner = std::make_shared<Object>();
    for (Scope& scope : scopes_) scope = Scope(bus_);
  }

  void Register(const Subscription& subscription, Hear hear) override {
    const Hear* kept = &hears_.emplace_back(std::move(hear));
    const auto flow = [](bool stop) {
      return stop ? Flow::kStop : Flow::kContinue;
    };
    // Some callables are stored inline and some in a box.
    const auto boxed = std::make_shared<const Hear*>(kept);
    switch (subscription.kind) {
      case Kind::kAny:
        return Add(subscription, [=](MessageView m) {
          return flow((*kept)(m.Channel(), ValueOf(m)));
        });
      case Kind::kBase:
        return Add(subscription, [=](Tag tag, const Base& m) {
          return flow((*kept)(tag, m.value));
        });
      case Kind::kDerived:
        return Add(subscription, [=](Tag tag, const Derived& m) {
          return flow((**boxed)(tag, m.value));
        });
      case Kind::kUnrelated:
        return Add(subscription, [=](Tag tag, Unrelated m) mutable {
          return flow((**boxed)(tag, m.value));
        });
    }
  }

  void Unregister(std::size_t listener) override {
    handles_[listener].Unregister();
  }
  bool IsRegistered(std::size_t listener) override {
    return handles_[listener].IsValid();
  }
  void UnregisterAll(int owner) override { bus_.UnregisterAll(OwnerAt(owner)); }

  // Expired first, as a running listener keeps a shared owner in memory.
  void KillOwner(int owner) override {
    OwnerAt(owner)->Expire();
    OwnerAt(owner) = std::make_shared<Object>();
  }

  bool HasListeners(Tag tag, int target) override {
    return bus_.HasListeners(tag, TargetAt(target));
  }

  int Broadcast(const Message& message, bool retain) override {
    const BroadcastResult result = Send(message, [&](auto&&... arguments) {
      return retain ? bus_.BroadcastRetained(arguments...)
                    : bus_.BroadcastMessage(arguments...);
    });
    return (result.stopped ? 1 : 0) + (result.refused ? 2 : 0);
  }

  int RetainedValue(Tag tag, int target) override {
    const std::optional<MessageView> kept =
        bus_.Retained(tag, TargetAt(target));
    return kept.has_value() ? ValueOf(*kept) : -1;
  }

  void ClearRetained(Tag tag, int target) override {
    bus_.ClearRetained(tag, TargetAt(target));
  }

  bool Queue(const Message& message, bool through_sender) override {
    return Send(message, [&](auto&&... arguments) {
      return through_sender ? sender_.QueueMessage(arguments...)
                            : bus_.QueueMessage(arguments...);
    });
  }

  std::size_t Flush(std::size_t budget) override {
    return bus_.Flush({.messages = budget});
  }
  std::size_t Pending() override { return bus_.PendingCount(); }
  std::size_t Discard(Tag subtree) override {
    return bus_.DiscardPending(subtree, Match::kPartial);
  }
  void Forget(int target) override { bus_.Forget(TargetAt(target)); }
  void CloseScope(int scope) override {
    scopes_[static_cast<std::size_t>(scope)] = Scope(bus_);
  }
  void Clear() override { bus_.Clear(); }

  void Disturb(bool observe) override {
    bus_.SetObserver(observe ? &watcher_ : nullptr);
    bus_.RemoveExpired();
  }

 private:
  std::shared_ptr<Object>& OwnerAt(int owner) {
    return owners_[static_cast<std::size_t>(owner)];
  }

  Target TargetAt(int target) {
    if (target == 0) return {};
    return target <= kObjectTargets ? Target(OwnerAt(target).get())
                                    : Target(target - kObjectTargets - 1);
  }

  ScopeRef ScopeAt(int scope) const {
    return scope == 0 ? ScopeRef() : scopes_[static_cast<std::size_t>(scope)];
  }

  template <class Fn>
  void Add(const Subscription& s, const Fn& fn) {
    const ListenerOptions options{s.partial ? Match::kPartial : Match::kExact,
                                  s.priority,
                                  s.once,
                                  s.replay,
                                  TargetAt(s.target),
                                  ScopeAt(s.scope)};
    const std::size_t number = handles_.size();
    handles_.emplace_back();
    ListenerHandle handle;
    if (s.owner == 0) {
      handle = bus_.RegisterListener(s.tag, fn, options);
    } else if (s.owner <= kOwners - 2) {
      handle =
          bus_.RegisterListener(s.tag, OwnerAt(s.owner).get(), fn, options);
    } else {
      handle = bus_.RegisterListener(s.tag, OwnerAt(s.owner), fn, options);
    }
    handles_[number] = handle;
  }

  template <class Call>
  auto Send(const Message& message, Call call)
      -> decltype(call(Tag(), SendOptions())) {
    const SendOptions options{TargetAt(message.target), ScopeAt(message.scope)};
    switch (message.kind) {
      case Kind::kBase:
        return call(message.tag, Base{message.value}, options);
      case Kind::kDerived:
        return call(message.tag, Derived{{}, {message.value}}, options);
      case Kind::kUnrelated:
        return call(message.tag, Unrelated{message.value}, options);
      default:
        return call(message.tag, options);
    }
  }

  Watcher watcher_;
  std::deque<Hear> hears_;
  MessageBus bus_;
  Sender sender_ = bus_.MakeSender();
  std::vector<ListenerHandle> handles_;
  std::array<std::shared_ptr<Object>, kOwners + 1> owners_;
  std::array<Scope, kScopes + 1> scopes_;
};

}  // namespace

std::unique_ptr<ModelBus> MakeRealBus() { return std::make_unique<RealBus>(); }

}  // namespace tagbus::test
