#include "tests/model/reference_bus.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

namespace tagbus::test {
namespace {

class ReferenceBus final : public ModelBus {
 public:
  void Register(const Subscription& subscription, Hear hear) override {
    listeners_.push_back({subscription, std::move(hear),
                          Current(subscription.target), listeners_.size()});
    Listener& listener = listeners_.back();
    if (!subscription.replay) return;
    for (const auto& kept : std::vector(retained_)) {
      if (std::ranges::count(retained_, kept) == 0 || IsDead(kept->target))
        continue;
      if (listener.registered && Reaches(*kept, listener))
        Deliver(*kept, {&listener});
    }
  }

  void Unregister(std::size_t listener) override {
    listeners_[listener].registered = false;
  }
  bool IsRegistered(std::size_t listener) override {
    return listeners_[listener].registered;
  }

  void UnregisterAll(int owner) override {
    RemoveListeners(
        [&](const Listener& listener) { return listener.owner == owner; });
  }

  void KillOwner(int owner) override {
    UnregisterAll(owner);
    if (owner > kObjectTargets) return;
    RemoveListeners([&](const Listener& listener) {
      return listener.about == Current(owner);
    });
    ++generations_[static_cast<std::size_t>(owner)];
  }

  bool HasListeners(Tag tag, int target) override {
    return !Reached({{tag, Kind::kAny, 0, target, 0}, Current(target)}).empty();
  }

  int Broadcast(const Message& message, bool retain) override {
    const auto sent =
        std::make_shared<Sent>(Sent{message, Current(message.target)});
    if (retain) {
      if (!MayNest()) return 2;
      ClearRetained(message.tag, message.target);
      retained_.push_back(sent);
      for (Sent* outer : retaining_) {
        outer->superseded |=
            outer->message.tag == message.tag && outer->target == sent->target;
      }
      retaining_.push_back(sent.get());
    }
    const int result = Deliver(*sent, Reached(*sent));
    if (retain) retaining_.pop_back();
    return result;
  }

  int RetainedValue(Tag tag, int target) override {
    for (const auto& kept : retained_) {
      if (kept->message.tag == tag && kept->target == Current(target))
        return ValueOf(kept->message);
    }
    return -1;
  }

  void ClearRetained(Tag tag, int target) override {
    std::erase_if(retained_, [&](const auto& kept) {
      return kept->message.tag == tag && kept->target == Current(target);
    });
  }

  bool Queue(const Message& message, bool /*through_sender*/) override {
    if (queue_.size() >= kQueueLimit) return false;
    queue_.push_back({message, Current(message.target)});
    return true;
  }

  std::size_t Flush(std::size_t budget) override {
    if (std::exchange(flushing_, true)) return 0;
    for (Sent& sent : queue_) sent.due = true;
    std::size_t delivered = 0;
    for (; delivered < budget && !queue_.empty() && queue_.front().due &&
           MayNest();
         ++delivered) {
      const Sent sent = queue_.front();
      queue_.pop_front();
      Deliver(sent, Reached(sent));
    }
    flushing_ = false;
    return delivered;
  }

  std::size_t Pending() override { return queue_.size(); }

  std::size_t Discard(Tag subtree) override {
    return std::erase_if(queue_, [&](const Sent& sent) {
      return sent.message.tag.Matches(subtree);
    });
  }

  void Forget(int target) override {
    RemoveListeners([&](const Listener& listener) {
      return listener.about == Current(target);
    });
    RemoveMessages(
        [&](const Sent& sent) { return sent.target == Current(target); });
  }

  void CloseScope(int scope) override {
    RemoveListeners(
        [&](const Listener& listener) { return listener.scope == scope; });
    RemoveMessages(
        [&](const Sent& sent) { return sent.message.scope == scope; });
  }

  void Clear() override {
    RemoveListeners([](const Listener& /*listener*/) { return true; });
    RemoveMessages([](const Sent& /*sent*/) { return true; });
  }

 private:
  // A target's number, and which of its series it is.
  using About = std::pair<int, int>;

  struct Listener : Subscription {
    Hear hear;
    About about;
    std::size_t number;
    bool registered = true;
  };

  struct Sent {
    Message message;
    About target;
    bool superseded = false;
    bool due = false;
  };

  About Current(int target) const {
    return {target, generations_[static_cast<std::size_t>(target)]};
  }
  bool IsDead(About target) const { return target != Current(target.first); }
  static int ValueOf(const Message& message) {
    return message.kind == Kind::kAny ? 0 : message.value;
  }

  static bool Reaches(const Sent& sent, const Listener& listener) {
    const Tag tag = sent.message.tag;
    return (listener.partial ? tag.Matches(listener.tag)
                             : tag == listener.tag) &&
           (listener.target == 0 || listener.about == sent.target);
  }

  static bool Takes(Kind listener, Kind message) {
    return listener == Kind::kAny || listener == message ||
           (listener == Kind::kBase && message == Kind::kDerived);
  }

  std::vector<Listener*> Reached(const Sent& sent) {
    std::vector<Listener*> reached;
    for (Listener& listener : listeners_) {
      if (listener.registered && Reaches(sent, listener))
        reached.push_back(&listener);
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

  int Deliver(const Sent& sent, const std::vector<Listener*>& copy) {
    if (copy.empty()) return 0;
    if (!MayNest()) return 2;
    ++depth_;
    const bool stopped = std::ranges::any_of(copy, [&](Listener* listener) {
      if (sent.superseded || !listener->registered ||
          !Takes(listener->kind, sent.message.kind)) {
        return false;
      }
      if (listener->once) listener->registered = false;
      return listener->hear(sent.message.tag, ValueOf(sent.message));
    });
    if (--depth_ == 0) overflowed_ = false;
    return stopped ? 1 : 0;
  }

  template <class Select>
  void RemoveListeners(Select select) {
    for (Listener& listener : listeners_) {
      if (select(listener)) listener.registered = false;
    }
  }

  template <class Select>
  void RemoveMessages(Select select) {
    std::erase_if(queue_, select);
    std::erase_if(retained_, [&](const auto& kept) { return select(*kept); });
  }

  std::deque<Listener> listeners_;
  std::deque<Sent> queue_;
  std::vector<std::shared_ptr<Sent>> retained_;
  std::vector<Sent*> retaining_;
  std::array<int, kTargets + 1> generations_{};
  int depth_ = 0;
  bool overflowed_ = false;
  bool flushing_ = false;
};

}  // namespace

std::unique_ptr<ModelBus> MakeReferenceBus() {
  return std::make_unique<ReferenceBus>();
}

}  // namespace tagbus::test
