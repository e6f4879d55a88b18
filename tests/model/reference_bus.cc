// The rules of the bus. It never sweeps, so what a dead owner or target leaves
// is destroyed at the last moment that the rules allow.

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "tests/model/model.h"
#include "tests/model/reference_listeners.h"
#include "tests/model/reference_parts.h"
#include "tests/model/reference_queue.h"
#include "tests/model/reference_stream.h"
#include "tests/model/reference_waits.h"

namespace tagbus::test {
namespace {

using absl::StatusCode;
using reference::Listener;
using reference::Takes;

constexpr auto kAll = [](const auto& /*item*/) { return true; };
constexpr auto kNone = [](const auto& /*item*/) { return false; };

class ReferenceBus final : public ModelBus {
 public:
  explicit ReferenceBus(Audience& audience) : audience_(audience) {}

  const Lives& GetLives() const { return lives_; }

  void Register(const Subscription& subscription) override {
    Listener& listener = listeners_.Add(subscription);
    const std::size_t number = listener.number;
    if (listener.style == Style::kNoting) {
      listener.callable = MakeHold(
          [this, number] { audience_.OnEnd(Ending::kCallable, number); });
    } else if (listener.style == Style::kStream) {
      listener.stream = std::make_unique<ReferenceStream>(
          *this, audience_, lives_, number, listener.owned_by);
      listener.callable = MakeHold([&listener] { listener.stream->Close(); });
    }
    if (const Listener* first = listeners_.Rival(listener)) {
      Unregister(number);
      if (listener.role == Role::kListener) listener.handle = first->number;
      return;
    }
    if (listener.replay) Replay(listener);
    if (listener.stream != nullptr) listener.stream->Run();
  }

  void Unregister(std::size_t listener) override {
    listeners_.ByHandle(listener).registered = false;
    listeners_.ByHandle(listener).callable.reset();
  }
  bool IsRegistered(std::size_t listener) override {
    return listeners_.IsLive(listeners_.ByHandle(listener));
  }
  bool SetPaused(std::size_t listener, bool paused) override {
    if (!IsRegistered(listener)) return false;
    listeners_.ByHandle(listener).paused = paused;
    return true;
  }
  bool ShareValidHandle(std::size_t first, std::size_t second) override {
    return &listeners_.ByHandle(first) == &listeners_.ByHandle(second) &&
           IsRegistered(first);
  }
  void DestroyTask(std::size_t listener) override {
    if (listeners_.ByHandle(listener).role == Role::kWait)
      return waits_.DestroyTask(listener);
    listeners_.ByHandle(listener).stream->DestroyTask();
  }

  void UnregisterAll(std::size_t owner) override {
    RemoveListeners(
        [&](const Listener& l) { return l.owned_by == lives_.Owner(owner); });
  }
  std::size_t UnregisterOnTag(Tag tag, std::size_t owner) override {
    return RemoveListeners([&](const Listener& l) {
      return l.tag == tag && l.owned_by == lives_.Owner(owner);
    });
  }
  std::size_t UnregisterMethod(const Subscription& like) override {
    return RemoveListeners(
        [&](const Listener& l) { return SameMethodAndTag(l, like); });
  }

  void KillOwner(std::size_t owner) override { lives_.Kill(owner); }

  void RemoveExpired() override {
    Remove([&](const Listener& l) { return !listeners_.IsLive(l); },
           [&](const Sent& sent) { return lives_.IsDead(sent.about); });
  }

  bool HasListeners(Tag tag, Kind kind, std::size_t target) override {
    return std::ranges::any_of(
        listeners_.Reached(Address({tag, kind, 0, target, 0})),
        [&](const Listener* l) {
          return listeners_.IsAwake(*l) &&
                 (kind == Kind::kAny || Takes(l->kind, kind));
        });
  }

  Delivery Broadcast(const Message& message) override {
    Sent sent = Lend(message);
    const int result = Deliver(sent, listeners_.Reached(sent));
    return {result, ValueOf(sent)};
  }

  int Retain(const Message& message) override {
    if (!MayNest()) return 2;
    Sent sent = Keep(message, Ending::kRetained);
    const auto same_place = SamePlace(message.tag, message.target);
    std::vector<Hold> replaced;
    Take(retained_, same_place, replaced);
    retained_.push_back(sent);
    for (Sent* outer : retaining_) outer->superseded |= same_place(*outer);

    // One about an object may sweep, and keep what it swept until it is over.
    std::vector<Hold> swept;
    if (message.target != 0 && message.target <= kObjectTargets)
      swept = HoldsOfDeadTargets();

    retaining_.push_back(&sent);
    const int result = Deliver(sent, listeners_.Reached(sent));
    retaining_.pop_back();
    ReleaseInOrder(std::move(swept));
    ReleaseInOrder(std::move(replaced));
    return result;
  }

  std::size_t Retained(Tag tag, std::size_t target) override {
    const auto kept = std::ranges::find_if(retained_, SamePlace(tag, target));
    return kept == retained_.end() ? 0 : ValueOf(*kept) + 1;
  }
  void ClearRetained(Tag tag, std::size_t target) override {
    Remove(kNone, SamePlace(tag, target));
  }
  void ClearAllRetained() override { Remove(kNone, kAll); }

  void SetLimits(std::size_t queued, int nesting) override {
    queue_.SetLimit(queued);
    nesting_limit_ = nesting;
  }

  bool Queue(const Message& message, bool through_sender) override {
    if (!queue_.HasRoomFor(Address(message), through_sender)) return false;
    queue_.Add(Keep(message, Ending::kQueued), through_sender, now_);
    return true;
  }

  std::size_t Flush(const FlushPlan& plan) override {
    if (std::exchange(flushing_, true)) return 0;
    const auto dead = [&](const auto& item) {
      return lives_.IsDead(item.about);
    };
    std::size_t delivered = 0;
    for (int round = 0; round < plan.rounds; ++round) {
      queue_.BeginRound(plan.only);
      waits_.BeginRound(plan.only);
      Remove(dead, dead, kNone);
      for (; delivered < plan.messages && queue_.HasNext() && MayNest();
           ++delivered) {
        Sent sent = queue_.TakeNext();
        Deliver(sent, listeners_.Reached(sent));
      }
      // The budget is for messages, so a round always ends with its replies.
      while (waits_.HasNext() && MayNest()) {
        ++depth_;
        waits_.DeliverNext();
        Unnest();
      }
      if (delivered == plan.messages) break;
    }
    flushing_ = false;
    return delivered;
  }

  void AdvanceTime(std::size_t elapsed) override {
    now_ += elapsed;
    queue_.AdvanceTo(now_);
    waits_.AdvanceTo(now_);
    Remove(kNone, kNone, kNone);  // For what Senders have replaced.
  }

  std::size_t Pending() override { return queue_.Pending(); }
  std::size_t Delayed() override { return queue_.Delayed(); }

  std::size_t Discard(Tag subtree) override {
    const auto below = [&](const Sent& sent) {
      return sent.tag.Matches(subtree);
    };
    const std::size_t count = queue_.Count(below);
    Remove(kNone, kNone, below);
    return count;
  }

  void Forget(std::size_t target) override {
    const auto about = [&](const auto& item) {
      return item.about == lives_.Target(target);
    };
    Remove(about, about, about);
  }

  void CloseScope(std::size_t scope) override {
    const auto within = [&](const auto& item) { return item.scope == scope; };
    Remove(within, within, within);
  }

  void Clear() override { Remove(kAll, kAll, kAll); }

  Outcome Request(const Message& question, bool mistyped) override {
    const std::optional<Outcome> at_once = Pose(question, mistyped, {});
    return at_once.has_value() ? *at_once : waits_.EndRequest(question.value);
  }
  void Ask(const Message& question,
           std::optional<std::size_t> timeout) override {
    const std::size_t wait = StartWait(question.tag, question.scope, timeout);
    waits_.Await(wait, Pose(question, false, wait));
  }
  void Delay(std::size_t length, std::size_t scope) override {
    waits_.Await(StartWait({}, scope, length), {});
  }
  bool SendReply(std::size_t question, Outcome outcome) override {
    return waits_.Reply(question, outcome);
  }
  void DropReply(std::size_t question) override {
    waits_.Reply(question, {StatusCode::kAborted});
  }

 private:
  using SelectListener = std::function<bool(const Listener&)>;

  // Empty if the responder was given a Reply.
  std::optional<Outcome> Pose(const Message& question, bool mistyped,
                              std::optional<std::size_t> wait) {
    Sent sent = Lend(question);
    Listener* responder = listeners_.Responder(sent.tag, sent.about);
    if (responder == nullptr) return Outcome{StatusCode::kNotFound};
    if (mistyped || !Takes(*responder, sent))
      return Outcome{StatusCode::kInvalidArgument};
    if (!MayNest()) return Outcome{StatusCode::kResourceExhausted};
    waits_.MakeReply(question.value, wait);
    Deliver(sent, {responder});
    if (responder->role == Role::kReplies) return std::nullopt;
    return Outcome{StatusCode::kOk, sent.value + responder->number};
  }

  // Whatever removes it cancels it, in its turn among the listeners.
  std::size_t StartWait(Tag tag, std::size_t scope,
                        std::optional<std::size_t> timeout) {
    Listener& listener = listeners_.Add({});
    listener.role = Role::kWait;
    listener.scope = scope;
    const std::size_t wait = listener.number;
    listener.callable =
        MakeHold([this, wait] { waits_.End(wait, {StatusCode::kCancelled}); });
    if (timeout.has_value()) *timeout += now_;
    waits_.Start(wait, tag, timeout);
    waits_.AdvanceTo(now_);
    return wait;
  }

  Sent Address(const Message& message) const {
    return {message, lives_.Target(message.target)};
  }

  Sent Lend(const Message& message) const {
    Sent sent = Address(message);
    sent.editable = message.passing != Passing::kReadOnly;
    return sent;
  }

  Sent Keep(const Message& message, Ending ending) {
    Sent sent = Address(message);
    sent.editable = ending == Ending::kQueued;
    if (HasDestructor(message.kind)) {
      sent.payload = MakeHold([this, ending, value = message.value] {
        audience_.OnEnd(ending, value);
      });
    }
    return sent;
  }

  std::vector<Hold> HoldsOfDeadTargets() {
    std::vector<Hold> holds;
    for (const Listener& listener : listeners_.All()) {
      if (lives_.IsDead(listener.about)) holds.push_back(listener.callable);
    }
    for (const Sent& kept : retained_) {
      if (lives_.IsDead(kept.about)) holds.push_back(kept.payload);
    }
    return holds;
  }

  Select SamePlace(Tag tag, std::size_t target) const {
    return [tag, about = lives_.Target(target)](const Sent& sent) {
      return sent.tag == tag && sent.about == about;
    };
  }

  static std::size_t ValueOf(const Message& message) {
    return message.kind == Kind::kAny ? 0 : message.value;
  }

  bool MayNest() {
    overflowed_ = overflowed_ || depth_ >= nesting_limit_;
    return !overflowed_;
  }

  void Unnest() {
    if (--depth_ == 0) overflowed_ = false;
  }

  void Replay(Listener& listener) {
    std::vector<std::size_t> values;
    values.reserve(retained_.size());
    for (const Sent& kept : retained_) values.push_back(kept.value);
    for (const std::size_t value : values) {
      const auto kept = std::ranges::find(retained_, value, &Sent::value);
      if (kept == retained_.end() || lives_.IsDead(kept->about)) continue;
      Sent sent = *kept;
      if (Reaches(sent, listener)) Deliver(sent, {&listener});
    }
  }

  int Deliver(Sent& sent, const std::vector<Listener*>& copy) {
    // A message that nobody would hear is not refused.
    const bool heard = std::ranges::any_of(copy, [&](const Listener* listener) {
      return listeners_.IsLive(*listener);
    });
    if (heard && !MayNest()) return 2;
    if (overflowed_ || depth_ >= nesting_limit_) return 0;
    ++depth_;
    const bool stopped = std::ranges::any_of(copy, [&](Listener* listener) {
      return !sent.superseded && TakeTurn(*listener, sent);
    });
    Unnest();
    return stopped ? 1 : 0;
  }

  // Returns true to stop.
  bool TakeTurn(Listener& listener, Sent& sent) {
    if (listener.paused) return false;
    if (!listeners_.IsLive(listener)) {
      Unregister(listener.number);
      return false;
    }
    if (!Takes(listener, sent)) return false;
    const Hold running = listener.callable;
    if (listener.once) Unregister(listener.number);
    if (listener.stream != nullptr) {
      listener.stream->Feed(sent.value, listener.once, queue_.Limit());
      return false;
    }
    if (listener.style == Style::kCounting || listener.style == Style::kNoting)
      ++listener.calls;
    if (listener.edits) sent.value += kEdit;
    return audience_.Hear(listener.object, sent.tag, ValueOf(sent),
                          listener.calls);
  }

  std::size_t RemoveListeners(const SelectListener& select) {
    const auto count = std::ranges::count_if(
        listeners_.All(),
        [&](const Listener& l) { return l.registered && select(l); });
    Remove(select, kNone);
    return static_cast<std::size_t>(count);
  }

  // First makes the bus whole. Then destroys callables in the order of
  // registration, retained payloads oldest first, queued ones in order, and
  // delayed ones by their time.
  void Remove(const SelectListener& listeners, const Select& retained,
              const Select& queued = nullptr) {
    std::vector<Hold> removed;
    for (Listener& listener : listeners_.All()) {
      if (!listener.registered || !listeners(listener)) continue;
      listener.registered = false;
      removed.push_back(std::move(listener.callable));
    }
    Take(retained_, retained, removed);
    if (queued != nullptr) queue_.Remove(queued, removed);
    ReleaseInOrder(std::move(removed));
  }

  Audience& audience_;
  Lives lives_;
  reference::Listeners listeners_{lives_};
  std::deque<Sent> retained_;
  ReferenceQueue queue_;
  ReferenceWaits waits_{*this, audience_};
  std::vector<Sent*> retaining_;
  std::size_t now_ = 0;
  int nesting_limit_ = 0;
  int depth_ = 0;
  bool overflowed_ = false;
  bool flushing_ = false;
};

}  // namespace

Model MakeReference(Audience& audience) {
  auto bus = std::make_unique<ReferenceBus>(audience);
  auto delegates = MakeReferenceDelegates(audience, bus->GetLives());
  return {std::move(bus), std::move(delegates)};
}

}  // namespace tagbus::test
