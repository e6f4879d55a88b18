// The calls of MessageBus that only pass a question on. The others are beside
// the part of BusState that serves them.

#include "tagbus/bus/message_bus.h"

#include <chrono>
#include <cstddef>
#include <optional>

#include "src/bus/bus_state.h"
#include "tagbus/core/memory.h"

namespace tagbus {

using internal::BusState;
using internal::Garbage;

MessageBus::MessageBus() : core_(internal::New<BusState>(rows_)) {}

MessageBus::~MessageBus() { StateOf(core_).Shutdown(); }

Target MessageBus::CurrentTarget() const {
  const auto* frame =
      static_cast<const internal::MessageFrame*>(core_->listeners.Top());
  return frame != nullptr ? frame->Message().GetTarget() : Target();
}

std::optional<MessageView> MessageBus::Retained(Tag tag,
                                                const Target& target) const {
  const auto* kept = StateOf(core_).GetRetained().Find(tag, target);
  return kept != nullptr ? std::optional(kept->message) : std::nullopt;
}

std::size_t MessageBus::ClearRetained(Tag tag, const Target& target) {
  const BusState::Call call(StateOf(core_));
  Garbage garbage;
  return StateOf(core_).GetRetained().Remove(tag, target, garbage);
}

std::size_t MessageBus::ClearRetained() {
  const BusState::Call call(StateOf(core_));
  Garbage garbage;
  return StateOf(core_).GetRetained().Clear(garbage);
}

Sender MessageBus::MakeSender(ScopeRef scope) {
  return {StateOf(core_).ShareInbox(), scope};
}

bool MessageBus::WaitForMessages(
    std::optional<std::chrono::nanoseconds> timeout) {
  return StateOf(core_).GetQueue().GetInbox().Wait(
      PendingCount() > 0 || !StateOf(core_).GetQueue().Wakes().empty(),
      timeout);
}

std::size_t MessageBus::PendingCount() const {
  const BusState::Call call(StateOf(core_));
  return StateOf(core_).GetQueue().Size();
}

std::size_t MessageBus::PendingCount(Tag tag, Match match) const {
  const BusState::Call call(StateOf(core_));
  return StateOf(core_).GetQueue().Count({tag, match});
}

std::size_t MessageBus::DelayedCount() const {
  return StateOf(core_).GetQueue().GetTimetable().DelayedCount();
}

std::size_t MessageBus::DelayedCount(Tag tag, Match match) const {
  return StateOf(core_).GetQueue().GetTimetable().DelayedCount({tag, match});
}

void MessageBus::AdvanceTime(GameTime elapsed) {
  StateOf(core_).AdvanceTime(elapsed);
}

std::chrono::nanoseconds MessageBus::Now() const {
  return StateOf(core_).GetQueue().GetTimetable().Now().Length();
}

std::size_t MessageBus::DiscardPending() {
  const BusState::Call call(StateOf(core_));
  Garbage garbage;
  return StateOf(core_).GetQueue().Discard(std::nullopt, garbage);
}

std::size_t MessageBus::DiscardPending(Tag tag, Match match) {
  const BusState::Call call(StateOf(core_));
  Garbage garbage;
  return StateOf(core_).GetQueue().Discard({{tag, match}}, garbage);
}

void MessageBus::RemoveExpired() { StateOf(core_).RemoveExpired(); }

void MessageBus::Clear(SourceLocation where) { StateOf(core_).Clear(where); }

void MessageBus::SetQueueLimit(std::size_t messages) {
  StateOf(core_).GetQueue().SetLimits(messages, QueueByteLimit());
}

std::size_t MessageBus::QueueLimit() const {
  return StateOf(core_).GetQueue().MessageLimit();
}

void MessageBus::SetQueueByteLimit(std::size_t bytes) {
  StateOf(core_).GetQueue().SetLimits(QueueLimit(), bytes);
}

std::size_t MessageBus::QueueByteLimit() const {
  return StateOf(core_).GetQueue().ByteLimit();
}

void MessageBus::SetNestingLimit(int broadcasts) {
  core_->listeners.SetMaxNesting(broadcasts);
}

void MessageBus::AddObserver(BusObserver* observer) {
  StateOf(core_).SetObserver(observer, true);
}

void MessageBus::RemoveObserver(BusObserver* observer) {
  StateOf(core_).SetObserver(observer, false);
}

ListenerShield* MessageBus::SetShield(ListenerShield* shield) {
  return StateOf(core_).SetShield(shield);
}

WeakRef MessageBus::Weak() const { return StateOf(core_).Weak(); }

Scope::Scope(MessageBus& bus) : ref_(StateOf(bus.core_).OpenScope()) {}

void ScopeRef::Close(SourceLocation where) const {
  if (life_.IsAlive()) bus_->CloseScope(*this, where);
}

}  // namespace tagbus
