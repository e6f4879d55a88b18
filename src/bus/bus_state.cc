#include "src/bus/bus_state.h"

#include <atomic>
#include <memory>
#include <optional>
#include <utility>

#include "src/support/pruning.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/memory.h"

namespace tagbus {
namespace internal {

BusState::BusState(Rows& rows)
    : BusCore(static_cast<ListenerHost&>(*this)), router_(listeners, rows) {
  router_.HideRows(kChecksThreads);
}

bool BusState::AdmitsUnusual(const BusState* bus, Tag tag,
                             const ScopeRef& scope, const char* action,
                             SourceLocation where) {
  if (!tag.IsValid()) {
    Report(
        where, ": cannot ", action,
        " on an invalid tag; Tag::Find gives one for a name that is unknown");
    return false;
  }
  if (scope.bus_ != nullptr && scope.IsClosed()) return false;
  if (scope.bus_ == bus) return true;
  Report(where, ": cannot ", action, " on \"", tag.Name(),
         scope.bus_ != nullptr
             ? "\" in another bus's scope"
             : "\" in a Scope that has no bus, or has been moved from: assign "
               "it tagbus::Scope(bus) first");
  return false;
}

bool BusState::ReportWrongOps(const Parcel& parcel) {
  Report(parcel.message.SentFrom(), ": a Parcel on \"",
         parcel.message.Channel().Name(), "\" holds a ",
         parcel.message.Type().Name(), " but the means to copy a ",
         parcel.ops->type.Name(), ": give it its type's value_ops");
  return false;
}

// Relaxed, so that the check hides no race from a thread sanitizer.
bool BusState::EnterThread() {
  static thread_local char this_thread;
  const void* inside = thread_inside_.load(std::memory_order_relaxed);
  if (inside == nullptr) {
    thread_inside_.store(&this_thread, std::memory_order_relaxed);
  } else if (inside != &this_thread && !reported_threads_.exchange(true)) {
    Report(
        "two threads are using one bus at once: only a Sender may cross "
        "threads");
  }
  return inside == nullptr;
}

// Scopes

ScopeRef BusState::OpenScope() {
  ScopeRef scope;
  scope.named_ = true;
  scope.bus_ = this;
  if (closed_) return scope;
  std::unique_ptr<OpenedScope, Deleter> opened(New<OpenedScope>());
  scope.life_ = opened->lifetime.Weak();
  scopes_.emplace(scope.life_.Cell(), std::move(opened));
  return scope;
}

void BusState::AddToScope(const ScopeRef& scope, ListenerId listener) {
  AppendPruning(
      scopes_.find(scope.life_.Cell())->second->listeners, listener,
      [this](ListenerId id) { return listeners.Find(id) == nullptr; });
}

void BusState::CloseScope(const ScopeRef& scope, SourceLocation where) {
  const Call call(*this);
  Garbage garbage;
  removal_ = {Removal::Cause::kScopeClosed, where};
  const auto node = scopes_.extract(scope.life_.Cell());
  ShrinkIfSparse(scopes_);
  node.mapped()->lifetime.Expire();
  for (const ListenerId id : node.mapped()->listeners) {
    if (Listener* listener = listeners.Find(id)) Remove(*listener, garbage);
  }
  retained_.RemoveWithKey(Target(scope.life_), garbage);
  queue_.LockAndCollect();  // A Sender that has not posted now sees it closed.
  queue_.DiscardWithKey(Target(scope.life_), garbage);
}

// Removing

TAGBUS_ALWAYS_INLINE void BusState::Forget(const Target& target,
                                           SourceLocation where) {
  const Call call(*this);
  Garbage garbage;
  removal_ = {Removal::Cause::kForgotten, where};
  targets_.Forget(target, garbage);
  if (!retained_.IsEmpty()) retained_.RemoveWithKey(target, garbage);
  if (queue_.HoldsAny()) queue_.DiscardWithKey(target, garbage);
}

void BusState::RemoveDeadTargets(Garbage& garbage) {
  if (!dead_targets_.HasNews()) return;
  const std::optional<Vector<WeakRef>> news = dead_targets_.TakeNews();
  if (!news.has_value()) {
    targets_.ForgetDead(garbage);
    retained_.RemoveDead(garbage);
    return;
  }
  for (const WeakRef life : *news) {
    targets_.Forget(Target(life), garbage);
    if (!retained_.IsEmpty()) retained_.RemoveWithKey(Target(life), garbage);
  }
}

void BusState::RemoveExpired() {
  const Call call(*this);
  Garbage garbage;
  listeners.Sweep(garbage);
  retained_.RemoveDead(garbage);
}

void BusState::Clear(SourceLocation where) {
  const Call call(*this);
  Garbage garbage;
  removal_ = {Removal::Cause::kCleared, where};
  router_.Clear(garbage);
  targets_.Clear(garbage);
  waiters_.Clear(garbage);
  wrong_types_.clear();
  retained_.Clear(garbage);
  queue_.Discard(std::nullopt, garbage);
}

void BusState::Shutdown() {
  const Call call(*this);
  closed_ = true;
  listeners.CallWhenIdle();
  lifetime_.Expire();
  observers_.Clear();
  router_.HideRowsForGood();
  queue_.GetInbox().Close();
  scopes_.clear();
  Clear({});
}

void BusState::OnIdle() { Delete(this); }

void BusState::SetObserver(BusObserver* observer, bool observing) {
  observing ? observers_.Add(observer) : observers_.Remove(observer);
  SetShield(shield_);  // Hides or shows the rows.
  listeners.ReportRemovals(!observers_.IsEmpty());
  queue_.CloseTail();
  ShareCauses();
}

}  // namespace internal

void MessageBus::Forget(const Target& target, SourceLocation where) {
  StateOf(core_).Forget(target, where);
}

}  // namespace tagbus
