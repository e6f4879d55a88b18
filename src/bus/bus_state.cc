#include "src/bus/bus_state.h"

#include <chrono>
#include <cstddef>
#include <string_view>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "src/support/pruning.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {

bool BusState::AdmitsUnusual(const BusState* bus, Tag tag,
                             const ScopeRef& scope, std::string_view action,
                             const SourceLocation& where) {
  if (!tag.IsValid()) {
    Report(
        where, ": cannot ", action,
        " on an invalid tag; Tag::Find gives one for a name that is unknown");
    return false;
  }
  if (scope.IsClosed()) return false;
  if (scope.bus_ == bus) return true;
  Report(where, ": cannot ", action, " on \"", tag.Name(),
         "\" in another bus's scope");
  return false;
}

ListenerHandle BusState::Register(Tag tag, const Entry& entry,
                                  const ListenerOptions& options,
                                  SourceLocation where) {
  const KeepAlive keep(*this);
  Garbage garbage;
  if (!Admits(this, tag, options.scope, "listen", where) || IsClosed() ||
      options.target.IsDead()) {
    if (entry.ops->binding.boxed)
      garbage.Release(entry.binding.Read<BoxHeader*>());
    return {};
  }
  ChannelList& list = router_.ListFor(tag, options.match == Match::kPartial,
                                      options.target, garbage);
  PublishRows();
  const ListenerId id = Add(list, entry, options.priority, where, garbage);
  if (!options.scope.IsNone()) AddToScope(options.scope, id);
  if (options.replay) Replay(id, tag, options);
  return ListenerHandle(id);
}

void BusState::Replay(ListenerId listener, Tag tag,
                      const ListenerOptions& options) {
  const Vector<RetainedBox*> messages =
      retained_.Matching(tag, options.match, options.target);
  for (RetainedBox* message : messages) ++message->references;
  const absl::Cleanup unpin = [&] {
    for (RetainedBox* message : messages) Release(message);
  };
  // The caller gets no handle if this throws, so nothing may stay registered.
  absl::Cleanup unregister = [&] { Unregister(listener); };
  for (RetainedBox* message : messages) {
    const MessageView& view = message->value.View();
    if (Find(listener) == nullptr) break;
    // One that was replaced meanwhile has reached the listener by itself.
    if (retained_.Find(view.Channel(), view.GetTarget()) != message) continue;
    Deliver(view, Origin::kReplay, 0, listener);
  }
  std::move(unregister).Cancel();
}

BroadcastResult BusState::Retain(const Parcel& parcel,
                                 const SendOptions& options) {
  const KeepAlive keep(*this);
  if (!Admits(this, parcel.tag, options.scope, "broadcast", parcel.where) ||
      !Delivery(*this).IsAllowed()) {
    return {.refused = true};
  }
  RetainedBox* message =
      MakeBox<RetainedMessage>(parcel, LabelsOf(this, options));
  const absl::Cleanup release = [message] { Release(message); };
  if (IsClosed() || options.scope.IsClosed()) return {.refused = true};

  Garbage garbage;
  retained_.Put(message, garbage);
  for (NestedFrame* frame = top_; frame != nullptr; frame = frame->outer) {
    frame->superseded |= frame->origin == Origin::kRetained &&
                         frame->tag == parcel.tag &&
                         *frame->target == options.target;
  }
  return Deliver(message->value.View(), Origin::kRetained);
}

bool BusState::Queue(const Parcel& parcel, const SendOptions& options) {
  if (!Admits(this, parcel.tag, options.scope, "queue", parcel.where))
    return false;
  const KeepAlive keep(*this);
  if (options.target.IsNone() && options.scope.IsNone() && observer_ == nullptr)
      [[likely]] {
    return queue_.Push(parcel, nullptr);
  }
  const Labels labels = LabelsOf(this, options);
  return queue_.Push(parcel, &labels);
}

std::size_t BusState::Flush(FlushBudget budget) {
  using Clock = std::chrono::steady_clock;
  if (queue_.IsFlushing()) return 0;
  const KeepAlive keep(*this);
  MessageQueue::Batch batch(queue_);
  {
    Garbage garbage;
    router_.Targets().OnFlush(garbage);
    retained_.OnFlush(garbage);
  }
  Releaser releaser(queue_.Pool());
  const bool timed = budget.time != FlushBudget().time;
  const Clock::time_point start = timed ? Clock::now() : Clock::time_point();
  const bool nested = IsDelivering();

  std::size_t delivered = 0;
  while (!batch.IsEmpty() && delivered < budget.messages) {
    // A message that would be refused stays queued.
    if (nested && !Delivery(*this).IsAllowed()) break;
    QueuedMessage* message = batch.Pop();
    const absl::Cleanup destroy = [&] { message->Destroy(releaser); };
    const Labels* labels = message->GetLabels();
    if (labels == nullptr && observer_ == nullptr) [[likely]] {
      Broadcast(message->tag, message->Payload(), message->Type(),
                message->Where());
    } else {
      Deliver({message->Type(), message->Payload(), message->tag,
               labels != nullptr ? labels->target : Target(), message->Where()},
              Origin::kQueue, labels != nullptr ? labels->cause : 0);
    }
    ++delivered;
    if (timed && Clock::now() - start >= budget.time) break;
  }
  return delivered;
}

ScopeRef BusState::OpenScope() {
  ScopeRef scope;
  scope.named_ = true;
  if (IsClosed()) return scope;
  std::unique_ptr<OpenedScope, Deleter> opened(New<OpenedScope>());
  scope.life_ = opened->lifetime.Weak();
  scope.bus_ = this;
  scopes_.emplace(scope.life_.Cell(), std::move(opened));
  return scope;
}

void BusState::AddToScope(const ScopeRef& scope, ListenerId listener) {
  AppendPruning(scopes_.find(scope.life_.Cell())->second->listeners, listener,
                [this](ListenerId id) { return Find(id) == nullptr; });
}

void BusState::CloseScope(const ScopeRef& scope) {
  const KeepAlive keep(*this);
  Discarded discarded(queue_.Pool());
  Garbage garbage;
  const auto node = scopes_.extract(scope.life_.Cell());
  node.mapped()->lifetime.Expire();
  for (const ListenerId listener : node.mapped()->listeners)
    Remove(listener, garbage);
  DropMessagesWithKey(Target(scope.life_), garbage, discarded);
}

void BusState::Forget(const Target& target) {
  const KeepAlive keep(*this);
  Discarded discarded(queue_.Pool());
  Garbage garbage;
  router_.Targets().Forget(target, garbage);
  DropMessagesWithKey(target, garbage, discarded);
}

void BusState::DropMessagesWithKey(const Target& key, Garbage& garbage,
                                   Discarded& discarded) {
  retained_.RemoveWithKey(key, garbage);
  queue_.DiscardWithKey(key, discarded);
}

void BusState::RemoveExpired() {
  Garbage garbage;
  router_.Targets().RemoveExpired(garbage);
  for (ListenerList* list : Lists()) {
    if (list != nullptr) RemoveDeadOwners(*list, garbage);
  }
  retained_.RemoveExpired(garbage);
}

void BusState::Clear() {
  const KeepAlive keep(*this);
  Discarded discarded(queue_.Pool());
  Garbage garbage;
  router_.Clear(garbage);
  PublishRows();
  mismatches_.clear();
  retained_.Clear(garbage);
  queue_.Discard([](Tag /*tag*/) { return true; }, discarded);
}

void BusState::Shutdown() {
  const KeepAlive keep(*this);
  MarkClosed();
  lifetime_.Expire();
  SetObserver(nullptr);
  queue_.GetInbox()->Close();
  scopes_.clear();
  Clear();
}

void BusState::SetObserver(BusObserver* observer) {
  observer_ = observer;
  ++observer_changes_;
  PublishRows();
}

ListenerInfo BusState::Describe(const Entry& entry) const {
  const ChannelList& list = ChannelOf(entry);
  const auto payload_type = entry.ops->payload_type;
  return {.handle = ListenerHandle(IdOf(entry)),
          .tag = list.tag,
          .match = list.partial ? Match::kPartial : Match::kExact,
          .priority = RecordOf(entry).priority,
          .once = entry.ops->once,
          .target = list.target,
          .payload =
              payload_type != nullptr ? payload_type(entry.binding) : TypeId(),
          .registered_at = RecordOf(entry).Where()};
}

void BusState::DeleteSelf() { Delete(this); }

void BusState::OnChange(ListenerList& list) {
  router_.Invalidate(static_cast<ChannelList&>(list));
}

bool BusState::IsCurrent(const ListenerList& list) const {
  return !static_cast<const ChannelList&>(list).target.IsDead();
}

}  // namespace tagbus::internal
