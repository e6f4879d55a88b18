#include "tests/model/player.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "tagbus/tags/tag_constant.h"
#include "tests/model/model.h"

namespace tagbus::test {
namespace {

constinit const std::array<TagConstant, 7> kTags = {
    TagConstant("Model.A.B.C"), TagConstant("Model.A.B"),
    TagConstant("Model.A"),     TagConstant("Model"),
    TagConstant("Model.A.B.D"), TagConstant("Model.E"),
    TagConstant("Apart")};

constexpr std::array<std::string_view, 6> kEndings = {
    "callable destroyed", "stream ended",       "frame destroyed",
    "binding destroyed",  "retained destroyed", "queued destroyed"};

// Of steps within steps. Far below the limits on delegates and on clean-ups.
constexpr int kDeepest = 16;
// Past this many listeners they come one by one, so that every script is quick.
constexpr std::size_t kCrowded = 900;

class Player final : public Audience {
 public:
  explicit Player(std::span<const std::uint8_t> script) : script_(script) {}

  std::vector<Note> Play(const std::function<Model(Audience&)>& make) && {
    {
      const Model model = make(*this);
      bus_ = model.bus.get();
      delegates_ = model.delegates.get();
      // Some scripts keep to plain calls, so that the cached paths get their
      // share.
      plainness_ = 1 + (8 * Pick(4));
      tidy_ = Pick(2) == 0;
      bus_->SetQueueLimit(Pick(3) == 1 ? 200 : 12);
      long_lists_ = Pick(8) == 1;
      while (!script_.empty()) Step();
      for (std::size_t i = 0; i < listeners_.size(); ++i) NoteValid(i);
      bus_->Clear();
      for (std::size_t i = 0; i < kDelegates; ++i) delegates_->Destroy(i);
    }
    return std::move(notes_);
  }

  bool Hear(std::size_t listener, Tag tag, std::size_t value,
            int calls) override {
    notes_.push_back({"listener hears", listener, value, tag, calls});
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

  // A tidy script sweeps the bus after every death. A lazy one does not, and
  // nothing can sweep a delegate, so there an end may come early.
  void OnEnd(Ending ending, std::size_t number) override {
    const Thing thing = ThingOf(ending, number);
    // A full queue may make a copy before it refuses.
    if (ending == Ending::kQueued && !thing.accepted) return;
    const bool dead = lives_.IsDead(thing.owner) || lives_.IsDead(thing.target);
    const bool swept = dead && (!tidy_ || ending == Ending::kBinding);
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
    bool is_stream = false;
    bool accepted = false;  // The call that gave it to the bus has returned.
  };

  Thing ThingOf(Ending ending, std::size_t number) const {
    if (ending == Ending::kBinding) return bindings_[number];
    if (ending == Ending::kRetained || ending == Ending::kQueued)
      return messages_[number];
    return listeners_[number];
  }

  std::size_t Pick(std::size_t choices) {
    if (script_.empty()) return 0;
    const std::size_t byte = script_.front();
    script_ = script_.subspan(1);
    return byte % choices;
  }
  // Mostly 0.
  std::size_t Rarely(std::size_t highest) {
    const std::size_t pick = Pick((2 * highest) + plainness_);
    return pick <= highest ? pick : 0;
  }
  // Among the latest of `count`, which is not 0.
  std::size_t PickRecent(std::size_t count) {
    return count - 1 - (Pick(128) % count);
  }
  Tag PickTag() { return kTags[Pick(kTags.size())]; }
  Kind PickKind() { return static_cast<Kind>((1 + Rarely(3)) % 4); }

  std::size_t NextValue() {
    messages_.emplace_back();
    return messages_.size() - 1;
  }
  Message PickMessage() {
    return {PickTag(), PickKind(), NextValue(), Rarely(kTargets),
            Rarely(kScopes)};
  }
  // More often one with a destructor.
  Message PickKeptMessage() {
    Message message = PickMessage();
    if (Pick(2) == 1) message.kind = Kind::kDerived;
    return message;
  }

  Subscription PickSubscription() {
    constexpr std::array kStyles = {
        Style::kTrivial, Style::kCounting, Style::kNoting, Style::kNoting,
        Style::kNoting,  Style::kMethod,   Style::kMethod, Style::kStream};
    constexpr std::array kPriorities = {0, 1, -1, 2, -2};
    Subscription s{PickTag(),
                   PickKind(),
                   kStyles[Pick(kStyles.size())],
                   Pick(2) == 1,
                   kPriorities[Rarely(4)],
                   Rarely(1) == 1,
                   Rarely(1) == 1,
                   Pick(kOwners + 1),
                   Rarely(kTargets),
                   Rarely(kScopes)};
    if (s.style == Style::kStream) s.kind = Kind::kBase;
    return s;
  }

  template <class Number>
  void NoteResult(std::string_view what, Number number) {
    notes_.push_back({what, static_cast<std::size_t>(number)});
  }
  void NoteValid(std::size_t listener) {
    if (!listeners_[listener].is_stream)
      NoteResult("valid", bus_->IsRegistered(listener));
  }

  void React() {
    if (depth_ == kDeepest) return;
    ++depth_;
    for (std::size_t steps = Rarely(2); steps > 0; --steps) Step();
    --depth_;
  }

  void Register(const Subscription& s, bool in_crowd) {
    const std::size_t number = listeners_.size();
    listeners_.push_back({lives_.Owner(s.owner), lives_.Target(s.target),
                          in_crowd, s.style == Style::kStream});
    ++registering_;
    bus_->Register(s);
    --registering_;
    listeners_[number].accepted = true;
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
      const std::size_t pick = Pick(8);
      subscription.tag = kTags[pick / 2];
      subscription.partial = pick % 2 == 1;
      Register(subscription, true);
    }
  }

  void Retain() {
    const Message message = PickKeptMessage();
    messages_[message.value].target = lives_.Target(message.target);
    NoteResult("retain", bus_->Retain(message));
  }

  void Queue(const Message& message, bool through_sender) {
    const bool accepted = bus_->Queue(message, through_sender);
    messages_[message.value].accepted = accepted;
    NoteResult("queue", accepted);
  }

  // Then drops some of them, by their target or their scope.
  void QueueBurst() {
    Message message = PickKeptMessage();
    const std::size_t stride = 1 + Pick(3);
    for (std::size_t i = 33 + Pick(16); i > 0; --i) {
      message.value = NextValue();
      message.target = i / stride % (kTargets + 1);
      message.scope = i % (kScopes + 1);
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
    if (Pick(3) != 1) return bus_->Unregister(listener);
    if (listeners_[listener].is_stream) return bus_->DestroyTask(listener);
    NoteValid(listener);
  }

  void Step() {
    bus_->Look();
    const std::size_t choice = Pick(38);
    if (choice < 8)
      return NoteResult("broadcast", bus_->Broadcast(PickMessage()));
    if (choice < 14) return Register(PickSubscription(), false);
    if (choice < 20) return ListenerStep();
    if (choice < 22) return Retain();
    if (choice < 25) return Queue(PickKeptMessage(), choice == 22);
    if (choice < 26) return NoteResult("flush", bus_->Flush(Pick(16)));
    if (choice < 27) return Kill(1 + Pick(kOwners));
    if (choice < 33) return DelegateStep();
    RareStep();
  }

  void RareStep() {
    const Tag tag = PickTag();
    const std::size_t target = Pick(kTargets + 1);
    switch (Pick(16)) {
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
        return NoteResult("pending", bus_->Pending());
      case 11:
      case 12:
        return NoteResult("retained", bus_->Retained(tag, target));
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

  std::span<const std::uint8_t> script_;
  ModelBus* bus_ = nullptr;
  ModelDelegates* delegates_ = nullptr;
  Lives lives_;
  std::vector<Thing> listeners_;
  std::vector<Thing> bindings_;
  std::vector<Thing> messages_ = {{}};  // By value, and none has 0.
  std::vector<Note> notes_;
  std::size_t plainness_ = 1;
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
