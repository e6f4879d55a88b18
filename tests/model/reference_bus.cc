// The rules of the bus. It never sweeps, so what a dead owner or target leaves
// is destroyed at the last moment that the rules allow.

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "tests/model/model.h"
#include "tests/model/reference_parts.h"
#include "tests/model/reference_stream.h"

namespace tagbus::test {
namespace {

constexpr auto kAll = [](const auto& /*item*/) { return true; };
constexpr auto kNone = [](const auto& /*item*/) { return false; };

class ReferenceBus final : public ModelBus {
 public:
  explicit ReferenceBus(Audience& audience) : audience_(audience) {}

  const Lives& GetLives() const { return lives_; }

  void Register(const Subscription& subscription) override {
    const std::size_t number = listeners_.size();
    listeners_.push_back({subscription, number,
                          lives_.Owner(subscription.owner),
                          lives_.Target(subscription.target)});
    Listener& listener = listeners_.back();
    if (listener.style == Style::kNoting) {
      listener.callable = MakeHold(
          [this, number] { audience_.OnEnd(Ending::kCallable, number); });
    } else if (listener.style == Style::kStream) {
      listener.stream = std::make_unique<ReferenceStream>(
          *this, audience_, lives_, number, listener.owned_by);
      listener.callable = MakeHold([&listener] { listener.stream->Close(); });
    }
    if (listener.replay) Replay(listener);
    if (listener.stream != nullptr) listener.stream->Run();
  }

  void Unregister(std::size_t listener) override {
    listeners_[listener].registered = false;
    listeners_[listener].callable.reset();
  }
  bool IsRegistered(std::size_t listener) override {
    return IsLive(listeners_[listener]);
  }
  void DestroyTask(std::size_t listener) override {
    listeners_[listener].stream->DestroyTask();
  }

  void UnregisterAll(std::size_t owner) override {
    Remove([&](const Listener& l) { return l.owned_by == lives_.Owner(owner); },
           kNone, kNone);
  }

  void KillOwner(std::size_t owner) override { lives_.Kill(owner); }

  void RemoveExpired() override {
    Remove([&](const Listener& l) { return !IsLive(l); },
           [&](const Sent& sent) { return lives_.IsDead(sent.about); }, kNone);
  }

  bool HasListeners(Tag tag, Kind kind, std::size_t target) override {
    return std::ranges::any_of(
        Reached(Address({tag, kind, 0, target, 0})), [&](const Listener* l) {
          return IsLive(*l) && (kind == Kind::kAny || Takes(l->kind, kind));
        });
  }

  int Broadcast(const Message& message) override {
    const Sent sent = Address(message);
    return Deliver(sent, Reached(sent));
  }

  int Retain(const Message& message) override {
    if (!MayNest()) return 2;
    Sent sent = Keep(message, Ending::kRetained);
    const auto same_place = SamePlace(message.tag, message.target);
    std::vector<Hold> replaced;
    Take(retained_, same_place, replaced);
    retained_.push_back(sent);
    for (Sent* outer : retaining_) outer->superseded |= same_place(*outer);

    retaining_.push_back(&sent);
    const int result = Deliver(sent, Reached(sent));
    retaining_.pop_back();
    ReleaseInOrder(std::move(replaced));
    return result;
  }

  std::size_t Retained(Tag tag, std::size_t target) override {
    const auto kept = std::ranges::find_if(retained_, SamePlace(tag, target));
    return kept == retained_.end() ? 0 : ValueOf(*kept) + 1;
  }
  void ClearRetained(Tag tag, std::size_t target) override {
    Remove(kNone, SamePlace(tag, target), kNone);
  }
  void ClearAllRetained() override { Remove(kNone, kAll, kNone); }

  void SetQueueLimit(std::size_t messages) override { queue_limit_ = messages; }

  bool Queue(const Message& message, bool /*through_sender*/) override {
    if (queue_.size() >= queue_limit_) return false;
    queue_.push_back(Keep(message, Ending::kQueued));
    return true;
  }

  std::size_t Flush(std::size_t budget) override {
    if (std::exchange(flushing_, true)) return 0;
    for (Sent& sent : queue_) sent.due = true;
    const auto dead = [&](const auto& item) {
      return lives_.IsDead(item.about);
    };
    Remove(dead, dead, kNone);
    std::size_t delivered = 0;
    for (; delivered < budget && !queue_.empty() && queue_.front().due &&
           MayNest();
         ++delivered) {
      const Sent sent = std::move(queue_.front());
      queue_.pop_front();
      Deliver(sent, Reached(sent));
    }
    flushing_ = false;
    return delivered;
  }

  std::size_t Pending() override { return queue_.size(); }

  std::size_t Discard(Tag subtree) override {
    return Remove(kNone, kNone,
                  [&](const Sent& sent) { return sent.tag.Matches(subtree); });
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

 private:
  struct Listener : Subscription {
    std::size_t number;
    Life owned_by;
    Life about;
    bool registered = true;
    int calls = 0;
    std::unique_ptr<ReferenceStream> stream = nullptr;
    Hold callable = nullptr;
  };

  struct Sent : Message {
    Life about;
    Hold payload = nullptr;
    bool superseded = false;
    bool due = false;
  };

  using Select = std::function<bool(const Sent&)>;

  Sent Address(const Message& message) const {
    return {message, lives_.Target(message.target)};
  }

  Sent Keep(const Message& message, Ending ending) {
    Sent sent = Address(message);
    if (HasDestructor(message.kind)) {
      sent.payload = MakeHold([this, ending, value = message.value] {
        audience_.OnEnd(ending, value);
      });
    }
    return sent;
  }

  Select SamePlace(Tag tag, std::size_t target) const {
    return [tag, about = lives_.Target(target)](const Sent& sent) {
      return sent.tag == tag && sent.about == about;
    };
  }

  bool IsLive(const Listener& listener) const {
    return listener.registered && !lives_.IsDead(listener.owned_by) &&
           !lives_.IsDead(listener.about);
  }

  static std::size_t ValueOf(const Message& message) {
    return message.kind == Kind::kAny ? 0 : message.value;
  }

  static bool Reaches(const Sent& sent, const Listener& listener) {
    return listener.registered &&
           (listener.partial ? sent.tag.Matches(listener.tag)
                             : sent.tag == listener.tag) &&
           (listener.target == 0 || listener.about == sent.about);
  }

  static bool Takes(Kind listener, Kind message) {
    return listener == Kind::kAny || listener == message ||
           (listener == Kind::kBase && message == Kind::kDerived);
  }

  std::vector<Listener*> Reached(const Sent& sent) {
    std::vector<Listener*> reached;
    for (Listener& listener : listeners_) {
      if (Reaches(sent, listener)) reached.push_back(&listener);
    }
    std::ranges::sort(reached, std::greater<>(), [](const Listener* listener) {
      return std::tuple(listener->priority, listener->tag.Depth(),
                        ~listener->number);
    });
    return reached;
  }

  bool MayNest() {
    overflowed_ = overflowed_ || depth_ >= kNestingLimit;
    return !overflowed_;
  }

  void Replay(Listener& listener) {
    std::vector<std::size_t> values;
    values.reserve(retained_.size());
    for (const Sent& kept : retained_) values.push_back(kept.value);
    for (const std::size_t value : values) {
      const auto kept = std::ranges::find(retained_, value, &Sent::value);
      if (kept == retained_.end() || lives_.IsDead(kept->about)) continue;
      if (Reaches(*kept, listener)) Deliver(Sent(*kept), {&listener});
    }
  }

  int Deliver(const Sent& sent, const std::vector<Listener*>& copy) {
    // A message that nobody would hear is not refused.
    const bool heard = std::ranges::any_of(
        copy, [&](const Listener* listener) { return IsLive(*listener); });
    if (heard && !MayNest()) return 2;
    if (overflowed_ || depth_ >= kNestingLimit) return 0;
    ++depth_;
    const bool stopped = std::ranges::any_of(copy, [&](Listener* listener) {
      return !sent.superseded && TakeTurn(*listener, sent);
    });
    if (--depth_ == 0) overflowed_ = false;
    return stopped ? 1 : 0;
  }

  // Returns true to stop.
  bool TakeTurn(Listener& listener, const Sent& sent) {
    if (!IsLive(listener)) {
      Unregister(listener.number);
      return false;
    }
    if (!Takes(listener.kind, sent.kind)) return false;
    const Hold running = listener.callable;
    if (listener.once) Unregister(listener.number);
    if (listener.stream != nullptr) {
      listener.stream->Feed(sent.value, listener.once, queue_limit_);
      return false;
    }
    if (listener.style == Style::kCounting || listener.style == Style::kNoting)
      ++listener.calls;
    return audience_.Hear(listener.number, sent.tag, ValueOf(sent),
                          listener.calls);
  }

  static void Take(std::deque<Sent>& messages, const Select& select,
                   std::vector<Hold>& removed) {
    for (const Sent& sent : messages) {
      if (select(sent)) removed.push_back(sent.payload);
    }
    std::erase_if(messages, select);
  }

  // First makes the bus whole. Then destroys callables in the order of
  // registration, retained payloads oldest first, and queued ones in order.
  std::size_t Remove(const std::function<bool(const Listener&)>& listeners,
                     const Select& retained, const Select& queued) {
    std::vector<Hold> removed;
    for (Listener& listener : listeners_) {
      if (!listener.registered || !listeners(listener)) continue;
      listener.registered = false;
      removed.push_back(std::move(listener.callable));
    }
    Take(retained_, retained, removed);
    Take(queue_, queued, removed);
    const std::size_t count = removed.size();
    ReleaseInOrder(std::move(removed));
    return count;
  }

  Audience& audience_;
  Lives lives_;
  std::deque<Listener> listeners_;
  std::deque<Sent> retained_;
  std::deque<Sent> queue_;
  std::vector<Sent*> retaining_;
  std::size_t queue_limit_ = 0;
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
