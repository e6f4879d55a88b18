// The rules of the queue: its limit, delays and coalescing.

#ifndef TAGBUS_TESTS_MODEL_REFERENCE_QUEUE_H_
#define TAGBUS_TESTS_MODEL_REFERENCE_QUEUE_H_

#include <algorithm>
#include <cstddef>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "tests/model/model.h"
#include "tests/model/reference_parts.h"

namespace tagbus::test {

class ReferenceQueue {
 public:
  void SetLimit(std::size_t messages) { limit_ = messages; }
  std::size_t Limit() const { return limit_; }
  std::size_t Pending() const { return pending_.size(); }
  std::size_t Delayed() const { return delayed_.size(); }

  std::size_t Count(const Select& select) const {
    return static_cast<std::size_t>(std::ranges::count_if(pending_, select) +
                                    std::ranges::count_if(delayed_, select));
  }

  bool HasRoomFor(const Sent& sent, bool through_sender) {
    return Pending() + Delayed() < limit_ ||
           (!through_sender && WaitingTwin(sent) != nullptr);
  }

  void Add(Sent sent, bool through_sender, std::size_t now) {
    sent.time = now + sent.after;
    if (Sent* twin = WaitingTwin(sent)) {
      sent.time = twin->time;
      sent.in_round = twin->in_round;
      const Sent replaced = std::exchange(*twin, std::move(sent));
      if (through_sender) replaced_.push_back(replaced.payload);
    } else if (sent.after == 0) {
      pending_.push_back(std::move(sent));
    } else {
      const auto place =
          std::ranges::upper_bound(delayed_, sent.time, {}, &Sent::time);
      delayed_.insert(place, std::move(sent));
    }
  }

  void AdvanceTo(std::size_t now) {
    while (!delayed_.empty() && delayed_.front().time <= now) {
      pending_.push_back(std::move(delayed_.front()));
      delayed_.pop_front();
    }
  }

  void BeginRound(std::optional<Tag> only) {
    for (Sent& sent : pending_)
      sent.in_round = !only.has_value() || sent.tag.Matches(*only);
  }
  bool HasNext() const {
    return std::ranges::any_of(pending_, &Sent::in_round);
  }
  Sent TakeNext() {
    const auto next = std::ranges::find_if(pending_, &Sent::in_round);
    Sent sent = std::move(*next);
    pending_.erase(next);
    return sent;
  }

  // Whatever drops messages also drops those that a Sender has replaced.
  void Remove(const Select& select, std::vector<Hold>& removed) {
    Take(pending_, select, removed);
    for (Hold& payload : std::exchange(replaced_, {}))
      removed.push_back(std::move(payload));
    Take(delayed_, select, removed);
  }

 private:
  Sent* WaitingTwin(const Sent& sent) {
    if (!sent.coalesce) return nullptr;
    for (std::deque<Sent>* messages : {&pending_, &delayed_}) {
      for (Sent& old : *messages) {
        if (old.coalesce && old.tag == sent.tag && old.about == sent.about)
          return &old;
      }
    }
    return nullptr;
  }

  std::deque<Sent> pending_;
  std::deque<Sent> delayed_;  // Earliest first.
  std::vector<Hold> replaced_;
  std::size_t limit_ = 0;
};

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_MODEL_REFERENCE_QUEUE_H_
