// The rules of replies, and of the Tasks that await an Ask or a Delay. A wait
// goes by its listener's number, and a reply by its question's value.

#ifndef TAGBUS_TESTS_MODEL_REFERENCE_WAITS_H_
#define TAGBUS_TESTS_MODEL_REFERENCE_WAITS_H_

#include <algorithm>
#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "tests/model/model.h"

namespace tagbus::test {

class ReferenceWaits {
 public:
  ReferenceWaits(ModelBus& bus, Audience& audience)
      : bus_(bus), audience_(audience) {}

  // A Delay has no tag.
  void Start(std::size_t wait, Tag tag, std::optional<std::size_t> deadline) {
    waits_[wait] = {tag};
    if (deadline.has_value()) deadlines_.emplace(*deadline, wait);
  }

  // The coroutine reaches its co_await. An answer given at once stands, even if
  // the responder also closed the scope.
  void Await(std::size_t wait, std::optional<Outcome> at_once) {
    if (at_once.has_value()) waits_[wait].outcome = at_once;
    if (waits_[wait].outcome.has_value()) return Resume(wait);
    waits_[wait].suspended = true;
  }

  // Only the first end counts.
  void End(std::size_t wait, Outcome outcome) {
    if (waits_[wait].outcome.has_value()) return;
    waits_[wait].outcome = outcome;
    if (std::exchange(waits_[wait].suspended, false)) Resume(wait);
  }

  void DestroyTask(std::size_t wait) {
    if (!std::exchange(waits_[wait].suspended, false)) return;
    bus_.Unregister(wait);
    audience_.OnEnd(Ending::kFrame, wait);
  }

  // A Request has no wait.
  void MakeReply(std::size_t question, std::optional<std::size_t> wait) {
    replies_[question] = {wait};
  }
  bool Reply(std::size_t question, Outcome outcome) {
    ReplyState& reply = replies_.at(question);
    if (reply.sent.has_value()) return false;
    reply.sent = outcome;
    if (reply.wait.has_value()) arrivals_.push_back({*reply.wait, outcome});
    return true;
  }
  Outcome EndRequest(std::size_t question) {
    Reply(question, {absl::StatusCode::kFailedPrecondition});
    return *replies_.at(question).sent;
  }

  void AdvanceTo(std::size_t now) {
    while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
      const std::size_t wait = deadlines_.extract(deadlines_.begin()).mapped();
      arrivals_.push_back(
          {wait,
           {IsDelay(wait) ? absl::StatusCode::kOk
                          : absl::StatusCode::kDeadlineExceeded}});
    }
  }

  void BeginRound(std::optional<Tag> only) {
    for (Arrival& arrival : arrivals_) {
      arrival.in_round =
          !only.has_value() || waits_[arrival.wait].tag.Matches(*only);
    }
  }
  bool HasNext() {
    std::erase_if(arrivals_, [&](const Arrival& arrival) {
      return !bus_.IsRegistered(arrival.wait);
    });
    return std::ranges::any_of(arrivals_, &Arrival::in_round);
  }
  void DeliverNext() {
    const auto next = std::ranges::find_if(arrivals_, &Arrival::in_round);
    const Arrival arrival = *next;
    arrivals_.erase(next);
    End(arrival.wait, arrival.outcome);
    bus_.Unregister(arrival.wait);
  }

 private:
  struct Wait {
    Tag tag;
    std::optional<Outcome> outcome = {};
    bool suspended = false;
  };
  struct ReplyState {
    std::optional<std::size_t> wait;
    std::optional<Outcome> sent = {};
  };
  struct Arrival {
    std::size_t wait;
    Outcome outcome;
    bool in_round = false;
  };

  bool IsDelay(std::size_t wait) { return !waits_[wait].tag.IsValid(); }

  // A cancelled Delay gives its coroutine up.
  void Resume(std::size_t wait) {
    bus_.Unregister(wait);
    const Outcome outcome = *waits_[wait].outcome;
    if (!IsDelay(wait) || outcome.code == absl::StatusCode::kOk)
      audience_.OnResume(wait, outcome);
    audience_.OnEnd(Ending::kFrame, wait);
  }

  ModelBus& bus_;
  Audience& audience_;
  std::map<std::size_t, Wait> waits_;
  std::map<std::size_t, ReplyState> replies_;
  std::multimap<std::size_t, std::size_t> deadlines_;
  std::deque<Arrival> arrivals_;
};

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_MODEL_REFERENCE_WAITS_H_
