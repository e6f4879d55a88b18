#include "src/bus/taps.h"

#include <algorithm>
#include <cstdint>

namespace tagbus::internal {

void Taps::Add(BusObserver* observer) {
  if (observer != nullptr &&
      std::ranges::find(taps_, observer, &Tap::observer) == taps_.end()) {
    taps_.push_back({observer, ++last_id_, {}});
  }
}

void Taps::Remove(BusObserver* observer) {
  std::erase_if(taps_,
                [=](const Tap& tap) { return tap.observer == observer; });
}

void Taps::Clear() { taps_.clear(); }

// The last, unless fibers have made messages overlap.
Taps::Open* Taps::Tap::Find(const MessageFrame& frame) {
  const auto found =
      std::find_if(open.rbegin(), open.rend(),
                   [&frame](const Open& one) { return one.frame == &frame; });
  return found != open.rend() ? &*found : nullptr;
}

Causes Taps::CurrentCauses() const {
  Causes causes;
  for (const Tap& tap : taps_) {
    if (tap.CurrentCause() != 0) causes.push_back({tap.id, tap.CurrentCause()});
  }
  return causes;
}

bool Taps::Begin(const MessageFrame& frame, const Causes* causes) {
  bool wanted = false;
  for (Tap& tap : taps_) {
    std::uint64_t cause = tap.CurrentCause();
    if (causes != nullptr) {
      const auto own = std::ranges::find(*causes, tap.id, &Cause::tap);
      cause = own != causes->end() ? own->number : 0;
    }
    const std::uint64_t number = tap.observer->OnMessage(
        frame.Message(), static_cast<Origin>(frame.Mark()), cause);
    tap.open.push_back({&frame, number, number != 0 ? number : cause});
    wanted |= number != 0;
  }
  return wanted;
}

void Taps::Tell(const MessageFrame& frame, const Listener& listener,
                Turn turn) {
  for (Tap& tap : taps_) {
    const Open* open = tap.Find(frame);
    if (open != nullptr && open->number != 0)
      tap.observer->OnTurn(open->number, listener.Where(), turn);
  }
}

void Taps::End(const MessageFrame& frame) {
  for (Tap& tap : taps_) {
    const Open* open = tap.Find(frame);
    if (open == nullptr) continue;
    const std::uint64_t number = open->number;
    tap.open.erase(tap.open.begin() + (open - tap.open.data()));
    if (number != 0) tap.observer->OnMessageEnd(number, frame.Result());
  }
}

}  // namespace tagbus::internal
