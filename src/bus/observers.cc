#include "src/bus/observers.h"

#include <algorithm>
#include <cstdint>

namespace tagbus::internal {

void Observers::Add(BusObserver* observer) {
  if (observer != nullptr &&
      std::ranges::find(observers_, observer, &Entry::observer) ==
          observers_.end()) {
    observers_.push_back({observer, ++last_id_, {}});
  }
}

void Observers::Remove(BusObserver* observer) {
  std::erase_if(observers_,
                [=](const Entry& entry) { return entry.observer == observer; });
}

void Observers::Clear() { observers_.clear(); }

// The last, unless fibers have made messages overlap.
Observers::Open* Observers::Entry::Find(const MessageFrame& frame) {
  const auto found =
      std::find_if(open.rbegin(), open.rend(),
                   [&frame](const Open& one) { return one.frame == &frame; });
  return found != open.rend() ? &*found : nullptr;
}

Causes Observers::CurrentCauses() const {
  Causes causes;
  for (const Entry& entry : observers_) {
    if (entry.CurrentCause() != 0)
      causes.push_back({entry.id, entry.CurrentCause()});
  }
  return causes;
}

bool Observers::Begin(const MessageFrame& frame, const Causes* causes) {
  bool wanted = false;
  for (Entry& entry : observers_) {
    std::uint64_t cause = entry.CurrentCause();
    if (causes != nullptr) {
      const auto own = std::ranges::find(*causes, entry.id, &Cause::observer);
      cause = own != causes->end() ? own->number : 0;
    }
    const std::uint64_t number = entry.observer->OnMessage(
        frame.Message(), static_cast<Origin>(frame.Mark()), cause);
    entry.open.push_back({&frame, number, number != 0 ? number : cause});
    wanted |= number != 0;
  }
  return wanted;
}

void Observers::Tell(const MessageFrame& frame, const Listener& listener,
                     Turn turn) {
  for (Entry& entry : observers_) {
    const Open* open = entry.Find(frame);
    if (open == nullptr || open->number == 0) continue;
    const MessageView& message = frame.Message();
    if (listener.flags.edits != 0 &&
        (turn == Turn::kRan || turn == Turn::kRanAndStopped))
      entry.observer->OnEdit(open->number, message);
    if (static_cast<Origin>(frame.Mark()) == Origin::kRequest) {
      const auto& question = static_cast<const Question&>(message);
      if (question.answer != nullptr)
        entry.observer->OnAnswer(
            open->number,
            message.WithPayload(question.answer_type, question.answer)
                .WithEditing(false));
    }
    entry.observer->OnTurn(open->number, listener.Where(), turn);
  }
}

void Observers::TellRemoval(const ListenerInfo& listener,
                            const Removal& removal) {
  for (const Entry& entry : observers_)
    entry.observer->OnRemoval(listener, removal);
}

void Observers::End(const MessageFrame& frame) {
  for (Entry& entry : observers_) {
    const Open* open = entry.Find(frame);
    if (open == nullptr) continue;
    const std::uint64_t number = open->number;
    entry.open.erase(entry.open.begin() + (open - entry.open.data()));
    if (number != 0) entry.observer->OnMessageEnd(number, frame.Result());
  }
}

}  // namespace tagbus::internal
