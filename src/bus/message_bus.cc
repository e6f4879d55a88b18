#include "tagbus/bus/message_bus.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "src/bus/bus_state.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/memory.h"

namespace tagbus {
namespace {

using internal::BusState;
using internal::Entry;
using internal::Garbage;

auto Selects(Tag tag, Match match) {
  return [tag, match](Tag sent) {
    return match == Match::kPartial ? sent.Matches(tag) : sent == tag;
  };
}

template <class Select>
std::size_t Discard(BusState& bus, Select select) {
  TAGBUS_INTERNAL_CHECK_THREAD(bus);
  const BusState::KeepAlive keep(bus);
  internal::Discarded discarded(bus.GetQueue().Pool());
  bus.GetQueue().Discard(select, discarded);
  return discarded.Size();
}

// Calls `visit(entry)` in delivery order until it returns false.
template <class Visit>
bool ForEachReached(BusState& bus, Tag tag, const Target& target,
                    bool with_dead, Visit visit) {
  TAGBUS_INTERNAL_CHECK_THREAD(bus);
  if (!tag.IsValid() || bus.IsClosed()) return true;
  const internal::Router::Route route(bus.GetRouter(), tag, target);
  bus.PublishRows();
  return route.ForEach(
      [&](const Entry& entry, const internal::Span& /*span*/) {
        return visit(entry);
      },
      with_dead);
}

}  // namespace

MessageBus::MessageBus() : core_(internal::New<BusState>()) {}

MessageBus::~MessageBus() {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  State().Shutdown();
}

BusState& MessageBus::State() const { return static_cast<BusState&>(*core_); }

ListenerHandle MessageBus::Add(Tag tag, const Entry& entry,
                               const ListenerOptions& options,
                               SourceLocation where) {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  return State().Register(tag, entry, options, where);
}

bool MessageBus::Unregister(ListenerHandle handle) {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  Garbage garbage;
  return core_->Remove(handle.Id(), garbage);
}

std::size_t MessageBus::UnregisterOwner(const internal::OwnerKey& owner) {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  Garbage garbage;
  return core_->RemoveOwner(owner, garbage);
}

bool MessageBus::WouldReach(Tag tag, std::optional<TypeId> type,
                            const Target& target) const {
  return !ForEachReached(State(), tag, target, /*with_dead=*/false,
                         [&](const Entry& entry) {
                           return !core_->Has(core_->IdOf(entry)) ||
                                  (type.has_value() && !entry.Takes(*type));
                         });
}

Target MessageBus::CurrentTarget() const { return State().CurrentTarget(); }

BroadcastResult MessageBus::BroadcastView(Tag tag, const MessageView& message,
                                          const SendOptions& options,
                                          SourceLocation where) {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  if (!BusState::Admits(&State(), tag, options.scope, "broadcast", where)) {
    return {.refused = true};
  }
  const Target& target =
      options.target.IsNone() ? message.GetTarget() : options.target;
  if (target.IsNone())
    return core_->Broadcast(tag, message.Data(), message.Type(), where);
  return State().Deliver({message.Type(), message.Data(), tag, target, where},
                         Origin::kBroadcast);
}

BroadcastResult MessageBus::Retain(const internal::Parcel& parcel,
                                   const SendOptions& options) {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  return State().Retain(parcel, options);
}

std::optional<MessageView> MessageBus::Retained(Tag tag,
                                                const Target& target) const {
  const internal::RetainedBox* message =
      State().GetRetained().Find(tag, target);
  return message != nullptr ? std::optional(message->value.View())
                            : std::nullopt;
}

std::size_t MessageBus::ClearRetained(Tag tag, const Target& target) {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  internal::RetainedBox* message = State().GetRetained().Find(tag, target);
  if (message == nullptr) return 0;
  Garbage garbage;
  State().GetRetained().Remove(message, garbage);
  return 1;
}

std::size_t MessageBus::ClearRetained() {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  Garbage garbage;
  return State().GetRetained().Clear(garbage);
}

bool MessageBus::Queue(const internal::Parcel& parcel,
                       const SendOptions& options) {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  return State().Queue(parcel, options);
}

Sender MessageBus::MakeSender(ScopeRef scope) {
  return {State().GetQueue().GetInbox(), scope};
}

std::size_t MessageBus::Flush(FlushBudget budget) {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  return State().Flush(budget);
}

bool MessageBus::WaitForMessages(
    std::optional<std::chrono::nanoseconds> timeout) {
  return State().GetQueue().GetInbox()->Wait(PendingCount() > 0, timeout);
}

std::size_t MessageBus::PendingCount() const {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  return State().GetQueue().Size();
}

std::size_t MessageBus::PendingCount(Tag tag, Match match) const {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  return State().GetQueue().Count(Selects(tag, match));
}

std::size_t MessageBus::DiscardPending() {
  return Discard(State(), [](Tag /*tag*/) { return true; });
}

std::size_t MessageBus::DiscardPending(Tag tag, Match match) {
  return Discard(State(), Selects(tag, match));
}

void MessageBus::Forget(const Target& target) {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  State().Forget(target);
}

void MessageBus::RemoveExpired() {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  State().RemoveExpired();
}

void MessageBus::Clear() {
  TAGBUS_INTERNAL_CHECK_THREAD(*core_);
  State().Clear();
}

void MessageBus::SetQueueLimit(std::size_t messages) {
  State().GetQueue().GetInbox()->SetLimit(messages);
}

std::size_t MessageBus::QueueLimit() const {
  return State().GetQueue().GetInbox()->Limit();
}

void MessageBus::SetNestingLimit(int broadcasts) {
  core_->SetMaxNesting(broadcasts);
}

std::vector<ListenerInfo> MessageBus::Listeners() const {
  std::vector<ListenerInfo> listeners;
  for (const internal::ListenerList* list : core_->Lists()) {
    if (list == nullptr || list->block == nullptr) continue;
    for (const Entry& entry : *list->block) {
      if (!BusState::IsRemoved(entry))
        listeners.push_back(State().Describe(entry));
    }
  }
  std::ranges::sort(
      listeners, [](const ListenerInfo& a, const ListenerInfo& b) {
        return a.tag != b.tag ? a.tag < b.tag
                              : a.handle.Id().serial < b.handle.Id().serial;
      });
  return listeners;
}

std::vector<ListenerInfo> MessageBus::Listeners(Tag tag,
                                                const Target& target) const {
  std::vector<ListenerInfo> listeners;
  ForEachReached(State(), tag, target, /*with_dead=*/true,
                 [&](const Entry& entry) {
                   listeners.push_back(State().Describe(entry));
                   return true;
                 });
  return listeners;
}

std::vector<std::pair<Tag, std::size_t>> MessageBus::ListenerCounts() const {
  std::vector<std::pair<Tag, std::size_t>> counts;
  for (const internal::ListenerList* list : core_->Lists()) {
    const auto* channel = static_cast<const internal::ChannelList*>(list);
    if (list == nullptr || list->live == 0 || channel->target.IsDead())
      continue;
    counts.emplace_back(channel->tag,
                        std::ranges::count_if(*list->block, &BusState::IsLive));
  }
  return counts;
}

void MessageBus::SetObserver(BusObserver* observer) {
  State().SetObserver(observer);
}

BusObserver* MessageBus::Observer() const { return State().Observer(); }

WeakRef MessageBus::Weak() const { return State().Weak(); }

Scope::Scope(MessageBus& bus) : ref_(bus.State().OpenScope()) {}

void ScopeRef::Close() const {
  if (!life_.IsAlive()) return;
  TAGBUS_INTERNAL_CHECK_THREAD(*bus_);
  bus_->CloseScope(*this);
}

}  // namespace tagbus
