#include "tests/model/watcher.h"

#include <cstddef>
#include <cstdint>

namespace tagbus::test {
namespace {

void Attach(MessageBus& bus, BusObserver* observer, bool attach) {
  if (attach) {
    bus.AddObserver(observer);
  } else {
    bus.RemoveObserver(observer);
  }
}

}  // namespace

void TurnChecker::Toggle(MessageBus& bus) {
  attached_ = !attached_;
  Attach(bus, this, attached_);
  open_.clear();
}

void TurnChecker::OnRun(std::size_t listener) {
  if (!open_.empty()) open_.back().ran.push_back(PlaceOf(listener).Line());
}

std::uint64_t TurnChecker::OnMessage(const MessageView& /*message*/,
                                     Origin /*origin*/,
                                     std::uint64_t /*cause*/) {
  if (!attached_) audience_.OnFault("a removed observer is told of a message");
  return open_.emplace_back().number = ++messages_;
}

void TurnChecker::OnTurn(std::uint64_t message, SourceLocation registered_at,
                         Turn turn) {
  Delivery* delivery = Innermost(message);
  if (delivery == nullptr) return;
  delivery->stopped |= turn == Turn::kRanAndStopped;
  if ((turn == Turn::kRan || turn == Turn::kRanAndStopped) &&
      registered_at.Line() != PlaceOfStreams().Line()) {
    delivery->reported.push_back(registered_at.Line());
  }
}

void TurnChecker::OnMessageEnd(std::uint64_t message, BroadcastResult result) {
  const Delivery* delivery = Innermost(message);
  if (delivery == nullptr) return;
  if (delivery->reported != delivery->ran)
    audience_.OnFault("the turns reported are not the listeners that ran");
  if (delivery->stopped != result.stopped)
    audience_.OnFault("the turns and the result disagree about a stop");
  open_.pop_back();
}

TurnChecker::Delivery* TurnChecker::Innermost(std::uint64_t message) {
  if (!open_.empty() && open_.back().number == message) return &open_.back();
  audience_.OnFault("an observer is told of a message that it is not in");
  return nullptr;
}

Watcher::Watcher(MessageBus& bus, Audience& audience, unsigned seed)
    : bus_(bus),
      audience_(audience),
      random_(seed),
      checkers_{TurnChecker(audience), TurnChecker(audience)},
      used_(1 + (seed % checkers_.size())),
      toggles_(seed / 2 % 2 == 1) {
  for (std::size_t i = 0; i < used_; ++i) checkers_[i].Toggle(bus_);
}

Watcher::~Watcher() {
  for (TurnChecker& checker : checkers_) {
    if (checker.IsInMessage())
      audience_.OnFault("an observer is not told of a message's end");
    if (checker.IsAttached()) checker.Toggle(bus_);
  }
}

void Watcher::OnRun(std::size_t listener) {
  if (!toggles_ && !checkers_[0].IsInMessage())
    audience_.OnFault("a listener runs for a message that was not observed");
  for (TurnChecker& checker : checkers_) checker.OnRun(listener);
}

void Watcher::Look(Tag tag, const Target& target) {
  const auto choice = random_() % 64;
  if (choice < 1) {
    static_cast<void>(bus_.Listeners());
  } else if (choice < 7) {
    static_cast<void>(bus_.Listeners(tag, target));
  } else if (choice < 9) {
    static_cast<void>(bus_.ListenerCounts());
  } else if (choice < 17) {
    static_cast<void>(bus_.HasListeners(tag, target));
  } else if (choice < 20) {
    static_cast<void>(bus_.PendingCount());
  } else if (choice < 23) {
    static_cast<void>(bus_.PendingCount(tag, Match::kPartial));
  } else if (choice < 25) {
    static_cast<void>(bus_.DelayedCount(tag, Match::kPartial));
  } else if (choice < 29 && toggles_) {
    checkers_[random_() % used_].Toggle(bus_);
  }
}

}  // namespace tagbus::test
