#include "tests/model/player.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "tests/model/choices.h"
#include "tests/model/model.h"

namespace tagbus::test {
namespace {

constexpr std::array<std::string_view, 6> kEndings = {
    "callable destroyed", "stream ended",       "frame destroyed",
    "binding destroyed",  "retained destroyed", "queued destroyed"};

// Of steps within steps. Far below the limits on delegates and on clean-ups.
constexpr int kDeepest = 16;
// Past this many listeners they come one by one, so that every script is quick.
constexpr std::size_t kCrowded = 900;

class Player final : public Audience, private Choices {
 public:
  explicit Player(std::span<const std::uint8_t> script) : Choices(script) {}

  std::vector<Note> Play(const std::function<Model(Audience&)>& make) && {
    {
      const Model model = make(*this);
      bus_ = model.bus.get();
      delegates_ = model.delegates.get();
      tidy_ = Pick(2) == 0;
      const std::size_t queue_limit = Pick(3) == 1 ? 200 : 12;
      bus_->SetLimits(queue_limit, Pick(4) == 1 ? 2 : 5);
      long_lists_ = Pick(8) == 1;
      while (!IsUsedUp()) Step();
      for (std::size_t i = 0; i < listeners_.size(); ++i) NoteValid(i);
      bus_->Clear();
      for (std::size_t i = 0; i < kDelegates; ++i) delegates_->Destroy(i);
    }
    return std::move(notes_);
  }

  bool Hear(std::size_t listener, Tag tag, std::size_t value,
            int calls) override {
    notes_.push_back({"listener hears", listener, value, tag, calls});
    if (listeners_[listener].subscription.role == Role::kReplies) {
      replies_.push_back(value % kEdit);
      if (Pick(3) == 1) UseReply(replies_.size() - 1);
    }
    if (listeners_[listener].in_crowd && (listener + value) % 61 != 0)
      return false;
    React();
    return Pick(32) == 1;
  }

  void HearDelegate(std::size_t binding, std::size_t value,
                    int calls) override {
    notes_.push_back({"binding hears", binding, value, {}, calls});
    React();
  }

  void OnResume(std::size_t wait, Outcome outcome) override {
    NoteResult("resumed", wait);
    NoteOutcome(outcome);
    React();
  }

  // A tidy script sweeps the bus after every death. A lazy one does not, and
  // nothing can sweep a delegate, so there an end may come early. So may that
  // of a payload that a Sender replaces.
  void OnEnd(Ending ending, std::size_t number) override {
    const Thing thing = ThingOf(ending, number);
    // A full queue may make a copy before it refuses.
    if (ending == Ending::kQueued && !thing.accepted) return;
    const bool dead = lives_.IsDead(thing.owner) || lives_.IsDead(thing.target);
    const bool swept = thing.replaced_by_sender ||
                       (dead && (!tidy_ || ending == Ending::kBinding));
    notes_.push_back({.what = kEndings[static_cast<std::size_t>(ending)],
                      .number = number,
                      .sort = swept ? Note::Sort::kSwept : Note::Sort::kFirm,
                      .in_registration = registering_ > 0});
    if (tidy_ && !swept && (!thing.in_crowd || number % 13 == 0)) React();
  }

  void OnFault(const char* what) override {
    notes_.push_back({.what = what, .sort = Note::Sort::kFault});
  }

 private:
  // A listener, a binding or a message.
  struct Thing {
    Life owner = {};  // This and `target` are those whose death removes it.
    Life target = {};
    bool in_crowd = false;  // It seldom acts, or it would use up the script.
    bool has_task = false;
    bool accepted = false;  // The call that gave it to the bus has returned.
    bool replaced_by_sender = false;  // Unless it had left the queue by then.
    Subscription subscription = {};
  };

  Thing ThingOf(Ending ending, std::size_t number) const {
    if (ending == Ending::kBinding) return bindings_[number];
    if (ending == Ending::kRetained || ending == Ending::kQueued)
      return messages_[number];
    return listeners_[number];
  }

  std::size_t NextValue() {
    messages_.emplace_back();
    return messages_.size() - 1;
  }

  template <class Number>
  void NoteResult(std::string_view what, Number number) {
    notes_.push_back({what, static_cast<std::size_t>(number)});
  }
  // In a lazy script the count includes the dead that no sweep has found.
  void NoteRemoved(std::string_view what, std::size_t count) {
    if (tidy_) NoteResult(what, count);
  }
  void NoteOutcome(Outcome outcome) {
    notes_.push_back(
        {"status", static_cast<std::size_t>(outcome.code), outcome.answer});
  }
  void NoteValid(std::size_t listener) {
    if (!listeners_[listener].has_task)
      NoteResult("valid", bus_->IsRegistered(listener));
  }

  void React() {
    if (depth_ == kDeepest) return;
    ++depth_;
    for (std::size_t steps = Rarely(2); steps > 0; --steps) Step();
    --depth_;
  }

  std::size_t Register(Subscription s, bool in_crowd,
                       std::optional<std::size_t> object = {}) {
    const std::size_t number = listeners_.size();
    s.object = object.value_or(number);
    listeners_.push_back({.owner = lives_.Owner(s.owner),
                          .target = lives_.Target(s.target),
                          .in_crowd = in_crowd,
                          .has_task = s.style == Style::kStream,
                          .subscription = s});
    ++registering_;
    bus_->Register(s);
    --registering_;
    listeners_[number].accepted = true;
    if (s.style == Style::kMethod && !in_crowd) methods_.push_back(number);
    return number;
  }

  void RegisterAlike(std::size_t count) {
    const Subscription subscription = PickSubscription();
    for (std::size_t i = 0; i < count && listeners_.size() < kCrowded; ++i)
      Register(subscription, count > 8);
  }

  // On several tags, exact and partial.
  void RegisterForTarget(std::size_t target, std::size_t count) {
    Subscription subscription = PickSubscription();
    subscription.target = target;
    for (; count > 0 && listeners_.size() < kCrowded; --count) {
      PickPlace(subscription);
      Register(subscription, true);
    }
  }

  void Retain() {
    const Message message = PickKeptMessage(NextValue());
    messages_[message.value].target = lives_.Target(message.target);
    NoteResult("retain", bus_->Retain(message));
  }

  void Queue(const Message& message, bool through_sender) {
    const bool accepted = bus_->Queue(message, through_sender);
    messages_[message.value].accepted = accepted;
    NoteResult("queue", accepted);
    if (!accepted || !message.coalesce) return;
    std::size_t& last = twins_[{message.tag.Name(), message.target}];
    if (through_sender) messages_[last].replaced_by_sender = true;
    last = std::max(last, message.value);
  }

  // Then drops some of them, by their target or their scope.
  void QueueBurst() {
    Message message = PickQueuedMessage(0);
    const bool delays = message.after != 0;
    const std::size_t stride = 1 + Pick(3);
    for (std::size_t i = 33 + Pick(16); i > 0; --i) {
      message.value = NextValue();
      message.target = i / stride % (kTargets + 1);
      message.scope = i % (kScopes + 1);
      if (delays) message.after = i * stride % 4;
      messages_.back().in_crowd = true;
      Queue(message, i % 7 == 0);
    }
    if (Pick(2) == 1) return bus_->Forget(1 + Pick(kTargets));
    bus_->CloseScope(1 + Pick(kScopes));
  }

  void Kill(std::size_t owner) {
    lives_.Kill(owner);
    bus_->KillOwner(owner);
    if (tidy_) bus_->RemoveExpired();
  }

  void ListenerStep() {
    if (listeners_.empty()) return;
    const std::size_t listener = PickRecent(listeners_.size());
    // One that is still being replayed to has no handle yet.
    if (!listeners_[listener].accepted) return;
    const bool has_task = listeners_[listener].has_task;
    const bool is_wait = listeners_[listener].subscription.role == Role::kWait;
    const std::size_t choice = Pick(8);
    if (choice < 4 && !is_wait) return bus_->Unregister(listener);
    if (has_task) return choice < 6 ? bus_->DestroyTask(listener) : void();
    if (choice == 4) return NoteValid(listener);
    NoteResult("paused", bus_->SetPaused(listener, choice != 5));
    paused_.push_back(listener);
  }

  void Resume() {
    if (paused_.empty()) return;
    NoteResult("unpaused",
               bus_->SetPaused(paused_[PickRecent(paused_.size(), 4)], false));
  }

  // Registers or removes a method on an object that has had one before.
  void MethodStep() {
    if (methods_.empty()) return;
    const std::size_t first = methods_[PickRecent(methods_.size(), 4)];
    if (lives_.IsDead(listeners_[first].owner)) return;
    const Subscription s = Vary(listeners_[first].subscription);
    const std::size_t choice = Pick(6);
    if (choice == 1) return NoteRemoved("by method", bus_->UnregisterMethod(s));
    if (choice == 2 && s.owner != 0)
      return NoteRemoved("by tag", bus_->UnregisterOnTag(s.tag, s.owner));
    const std::size_t second = Register(s, false, s.object);
    NoteResult("same handle", bus_->ShareValidHandle(first, second));
  }

  void Wait(bool is_delay) {
    const std::size_t number = listeners_.size();
    listeners_.push_back({.has_task = true});
    listeners_.back().subscription.role = Role::kWait;
    const std::size_t time = Pick(6);
    if (is_delay) {
      bus_->Delay(time, Rarely(kScopes));
    } else {
      const Message question = PickQuestion(NextValue());
      bus_->Ask(question, Pick(2) == 1 ? std::optional(time) : std::nullopt);
    }
    listeners_[number].accepted = true;
  }

  void UseReply(std::size_t index) {
    const std::size_t question = replies_[index];
    const std::size_t choice = Pick(8);
    if (choice < 2) {
      std::erase(replies_, question);
      return bus_->DropReply(question);
    }
    const Outcome outcome = choice == 2
                                ? Outcome{absl::StatusCode::kOutOfRange}
                                : Outcome{absl::StatusCode::kOk, NextValue()};
    NoteResult("reply", bus_->SendReply(question, outcome));
  }

  void RequestStep() {
    const std::size_t choice = Pick(16);
    if (choice < 3) return NoteValid(Register(PickResponder(), false));
    if (choice < 6) {
      const Message question = PickQuestion(NextValue());
      return NoteOutcome(bus_->Request(question, Pick(8) == 1));
    }
    if (choice < 13) return Wait(choice < 8);
    if (!replies_.empty()) UseReply(PickRecent(replies_.size(), 4));
  }

  void Broadcast() {
    const Delivery delivery = bus_->Broadcast(PickMessage(NextValue()));
    notes_.push_back({"broadcast", static_cast<std::size_t>(delivery.result),
                      delivery.value});
  }

  void Step() {
    bus_->Look();
    const std::size_t choice = Pick(51);
    if (choice < 8) return Broadcast();
    if (choice < 14) return void(Register(PickSubscription(), false));
    if (choice < 20) return ListenerStep();
    if (choice < 22) return Retain();
    if (choice < 27) return Queue(PickQueuedMessage(NextValue()), choice < 24);
    if (choice < 29) return NoteResult("flush", bus_->Flush(PickFlush()));
    if (choice < 30) return Kill(1 + Pick(kOwners));
    if (choice < 36) return DelegateStep();
    if (choice < 37) return bus_->AdvanceTime(Pick(5));
    if (choice < 38) return Resume();
    if (choice < 40) return MethodStep();
    if (choice < 46) return RequestStep();
    RareStep();
  }

  void RareStep() {
    const Tag tag = PickTag();
    const std::size_t target = Pick(kTargets + 1);
    switch (Pick(17)) {
      case 0:
        return bus_->UnregisterAll(1 + Pick(kOwners));
      case 1:
        return bus_->Forget(std::max<std::size_t>(target, 1));
      case 2:
        return bus_->CloseScope(1 + Pick(kScopes));
      case 3:
        return Pick(8) == 1 ? bus_->Clear() : void();
      case 4:
        if (Pick(8) == 1) return bus_->ClearAllRetained();
        return bus_->ClearRetained(tag, target);
      case 5:
        return NoteResult("discard", bus_->Discard(tag));
      case 6:
        return Pick(2) == 1 ? bus_->RemoveExpired() : void();
      case 7:
        if (std::exchange(long_lists_, false))
          return RegisterAlike(601 + Pick(64));
        return RegisterAlike(Pick(4) == 1 ? Pick(80) : 3);
      case 8:
        return RegisterForTarget(std::max<std::size_t>(target, 1), Pick(48));
      case 9:
        return Pick(2) == 1 ? QueueBurst() : void();
      case 10:
        NoteResult("delayed", bus_->Delayed());
        return NoteResult("pending", bus_->Pending());
      case 11:
      case 12:
        return NoteResult("retained", bus_->Retained(tag, target));
      case 13:
        return NoteRemoved("by tag",
                           bus_->UnregisterOnTag(tag, 1 + Pick(kOwners)));
      default:
        return NoteResult(
            "has listeners",
            bus_->HasListeners(tag, static_cast<Kind>(Pick(4)), target));
    }
  }

  void DelegateStep() {
    const std::size_t delegate = Pick(kDelegates);
    const std::size_t choice = Pick(32);
    if (choice < 12) {
      const std::size_t owner = Pick(kOwners + 1);
      const auto style = static_cast<Style>(std::min<std::size_t>(Pick(4), 2));
      bindings_.push_back({lives_.Owner(owner)});
      return delegates_->Add(delegate, style, owner);
    }
    if (choice < 22) return delegates_->Broadcast(delegate, NextValue());
    if (bindings_.empty()) return;
    const std::size_t binding = PickRecent(bindings_.size());
    switch (choice) {
      case 22:
      case 23:
        return delegates_->Remove(delegate, binding);
      case 24:
        return delegates_->Unregister(binding);
      case 25:
        return NoteResult("binding valid", delegates_->IsRegistered(binding));
      case 26:
        return NoteResult("removed",
                          delegates_->RemoveAll(delegate, 1 + Pick(kOwners)));
      case 27:
        return delegates_->CopyFromTwin(delegate);
      case 28:
        return delegates_->MoveFromTwin(delegate);
      case 29:
        if (Pick(2) == 1) return delegates_->Destroy(delegate);
        return delegates_->Clear(delegate);
      default:
        return NoteResult("bound", delegates_->IsBound(delegate));
    }
  }

  ModelBus* bus_ = nullptr;
  ModelDelegates* delegates_ = nullptr;
  Lives lives_;
  std::vector<Thing> listeners_;
  std::vector<Thing> bindings_;
  std::vector<Thing> messages_ = {{}};  // By value, and none has 0.
  std::vector<std::size_t> methods_;    // This and the next hold listeners.
  std::vector<std::size_t> paused_;
  std::vector<std::size_t> replies_;  // The questions whose Reply is kept.
  // The last value that was queued with `coalesce`, by tag and target.
  std::map<std::pair<std::string_view, std::size_t>, std::size_t> twins_;
  std::vector<Note> notes_;
  bool tidy_ = true;
  bool long_lists_ = false;
  int depth_ = 0;
  int registering_ = 0;
};

}  // namespace

std::vector<Note> Play(std::span<const std::uint8_t> script,
                       const std::function<Model(Audience&)>& make) {
  return Player(script).Play(make);
}

}  // namespace tagbus::test
