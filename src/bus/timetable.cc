#include "src/bus/timetable.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

namespace tagbus::internal {

void Timetable::Add(HeldMessage* held) {
  if (held->timing.coalesce) {
    held->coalescing = &coalescing_;
    coalescing_.Insert(held);
  }
  if (held->record != nullptr) return;
  held->due = now_ + held->timing.after;
  held->sequence = next_sequence_++;
  delayed_.emplace_hint(delayed_.end(), KeyOf(*held), held);
  delayed_by_key_.Add(held);
}

HeldMessage* Timetable::FindTwin(const MessageView& message) const {
  return static_cast<HeldMessage*>(coalescing_.Find(
      KeptMessage::KeyOf(message.Channel(), message.GetTarget()),
      [&message](const KeptMessage& kept) {
        const QueuedMessage* record =
            static_cast<const HeldMessage&>(kept).record;
        return kept.message.Channel() == message.Channel() &&
               kept.message.GetTarget() == message.GetTarget() &&
               (record == nullptr || record->is_waiting);
      }));
}

void Timetable::Replace(HeldMessage* twin, HeldMessage* held) {
  held->timing = twin->timing;
  held->due = twin->due;
  held->sequence = twin->sequence;
  held->load = twin->load;
  held->record = twin->record;
  twin->StopCoalescing();
  held->coalescing = &coalescing_;
  coalescing_.Insert(held);
  if (held->record != nullptr) {
    held->record->message = held->message;
    *LabelsOf(*held->record) = {held->scopes, held->causes, held};
  } else {
    delayed_[KeyOf(*held)] = held;
    delayed_by_key_.Add(held);
    delayed_by_key_.Remove(twin);
  }
}

HeldMessage* Timetable::TakeDue() {
  if (delayed_.empty() || delayed_.begin()->first.first > now_.Length().count())
    return nullptr;
  HeldMessage* held = delayed_.begin()->second;
  delayed_.erase(delayed_.begin());
  delayed_by_key_.Remove(held);
  return held;
}

Vector<HeldMessage*> Timetable::Take(Vector<HeldMessage*> messages) {
  for (HeldMessage* held : messages) {
    delayed_.erase(KeyOf(*held));
    delayed_by_key_.Remove(held);
    held->StopCoalescing();
  }
  return messages;
}

Vector<HeldMessage*> Timetable::Take(
    const std::optional<Selection>& selection) {
  Vector<HeldMessage*> messages;
  for (const auto& [key, held] : delayed_) {
    if (!selection.has_value() || selection->Has(held->message))
      messages.push_back(held);
  }
  return Take(std::move(messages));
}

Vector<HeldMessage*> Timetable::TakeWithKey(const Target& key) {
  Vector<HeldMessage*> messages;
  for (KeptMessage* kept : delayed_by_key_.WithKey(key))
    messages.push_back(static_cast<HeldMessage*>(kept));
  std::ranges::sort(messages, {},
                    [](const HeldMessage* held) { return KeyOf(*held); });
  return Take(std::move(messages));
}

std::size_t Timetable::DelayedCount(const Selection& selection) const {
  return static_cast<std::size_t>(std::ranges::count_if(
      delayed_,
      [&](const auto& one) { return selection.Has(one.second->message); }));
}

}  // namespace tagbus::internal
