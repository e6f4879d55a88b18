// All of a bus. It is on the heap so that a delivery can finish after its
// MessageBus has been destroyed.
//
//   delivery.cc      takes a message to its listeners
//   flush.cc         queueing and flushing
//   turns.cc         the slow turns of one listener
//   requests.cc      takes a request to its responder
//   waiters.cc       waiting for a reply or a time
//   registration.cc  adds listeners, and removes them one by one
//   bus_state.cc     scopes, removing in bulk and the end of the bus
//   queries.cc       answers questions about listeners, and changes nothing

#ifndef TAGBUS_SRC_BUS_BUS_STATE_H_
#define TAGBUS_SRC_BUS_BUS_STATE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "absl/status/status.h"
#include "src/bus/message_queue.h"
#include "src/bus/observers.h"
#include "src/bus/retained.h"
#include "src/bus/router.h"
#include "src/bus/target_lists.h"
#include "src/bus/waiters.h"
#include "src/support/hash_containers.h"
#include "tagbus/bus/internal/bus_core.h"
#include "tagbus/bus/message_view.h"
#include "tagbus/bus/observer.h"
#include "tagbus/bus/options.h"
#include "tagbus/bus/shield.h"
#include "tagbus/core/internal/death_log.h"
#include "tagbus/core/lifetime.h"

namespace tagbus::internal {

class FlushTimer;
class Wait;

// Only how the library itself is built decides this. When it is true, every
// call goes out of line to be checked.
#ifdef NDEBUG
inline constexpr bool kChecksThreads = false;
#else
inline constexpr bool kChecksThreads = true;
#endif

class BusState final : public BusCore, public ListenerHost {
 public:
  // A call into the bus. It keeps the state from being deleted, and without
  // NDEBUG reports a second thread that enters while one is inside.
  class Call {
   public:
    TAGBUS_ALWAYS_INLINE explicit Call(BusState& bus)
        : keep_(bus.listeners),
          entered_(kChecksThreads && bus.EnterThread() ? &bus : nullptr) {}
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    TAGBUS_ALWAYS_INLINE ~Call() {
      if (kChecksThreads && entered_ != nullptr)
        entered_->thread_inside_.store(nullptr, std::memory_order_relaxed);
    }

   private:
    ListenerStore::KeepAlive keep_;
    BusState* entered_;
  };

  explicit BusState(Rows& rows);

  // Whether `tag` is valid and `scope` is none or an open one of `bus`. Any
  // thread may ask. `action` names the call in a report.
  TAGBUS_ALWAYS_INLINE static bool Admits(const BusState* bus, Tag tag,
                                          const ScopeRef& scope,
                                          const char* action,
                                          SourceLocation where) {
    return (tag.IsValid() && scope.IsNone()) ||
           AdmitsUnusual(bus, tag, scope, action, where);
  }
  // The same, and whether its ops are those of its payload.
  TAGBUS_ALWAYS_INLINE static bool Admits(const BusState* bus,
                                          const Parcel& parcel,
                                          const ScopeRef& scope,
                                          const char* action) {
    return Admits(bus, parcel.message.Channel(), scope, action,
                  parcel.message.SentFrom()) &&
           (parcel.ops->type == parcel.message.Type() ||
            ReportWrongOps(parcel));
  }
  static WeakRef LifeOf(const ScopeRef& scope) {
    return scope.IsNone() ? WeakRef() : scope.life_;
  }

  // Sending. The state may be gone when these return.

  // `record` is the message's own, if it comes from the queue.
  inline BroadcastResult Send(const MessageView& message, Origin origin,
                              QueuedMessage* record = nullptr);
  inline BroadcastResult Retain(const Parcel& parcel, const ScopeRef& scope);
  inline std::size_t Flush(const FlushBudget& budget);
  bool Queue(const Parcel& parcel, const ScopeRef& scope, Timing timing);
  void AdvanceTime(GameTime elapsed);
  inline absl::Status Pose(Question& question);
  ListenerHandle StartWait(const std::shared_ptr<Wait>& wait,
                           const ScopeRef& scope,
                           std::optional<GameTime> timeout);
  std::shared_ptr<Inbox> ShareInbox();

  // Changing

  inline ListenerHandle Register(Tag tag, const ErasedListener& erased,
                                 const ListenerOptions& options,
                                 SourceLocation where);
  // The same, out of line.
  ListenerHandle AddListener(Tag tag, const ErasedListener& erased,
                             const ListenerOptions& options,
                             SourceLocation where);
  ScopeRef OpenScope();
  void CloseScope(const ScopeRef& scope, SourceLocation where);
  inline void Forget(const Target& target, SourceLocation where);
  void RemoveExpired();
  void Clear(SourceLocation where);
  void Shutdown();
  void SetObserver(BusObserver* observer, bool observing);
  ListenerShield* SetShield(ListenerShield* shield) {
    router_.HideRows(kChecksThreads || !observers_.IsEmpty() ||
                     shield != nullptr);
    return std::exchange(shield_, shield);
  }

  // Looking

  bool WouldReach(Tag tag, std::optional<TypeId> type, const Target& target);
  // Calls `visit(list, part)` for each part of a list that a message reaches.
  template <class Visit>
  void ForEachPart(Tag tag, const Target& target, Visit visit);
  ListenerInfo Describe(const Listener& listener) const;

  MessageQueue& GetQueue() { return queue_; }
  RetainedStore& GetRetained() { return retained_; }
  WeakRef Weak() const { return lifetime_.Weak(); }

  // For turns.cc. False if the listener just filters that type out.
  bool ReportWrongType(const Listener& listener, const MessageView& message);
  // Runs the one listener that is left in `frame`, behind any shield.
  static void RunTurn(Frame& frame);
  void ReportNotEditable(const Listener& listener, const MessageView& message);
  void RemoveOnce(Listener& listener);

  void Remove(Listener& listener, Garbage& garbage) override;
  bool IsTargetDead(const Listener& listener) const override;

 private:
  struct OpenedScope {
    Lifetime lifetime;
    Vector<ListenerId> listeners;
  };

  static bool AdmitsUnusual(const BusState* bus, Tag tag, const ScopeRef& scope,
                            const char* action, SourceLocation where);

  static bool ReportWrongOps(const Parcel& parcel);

  std::string DescribeNesting() const override;
  void OnIdle() override;
  void OnUnregistering(SourceLocation where) override;
  void OnRemoving(const Listener& listener) override;
  bool IsFirstReport(const Listener& listener, std::uint64_t fault);
  bool EnterThread();

  inline BroadcastResult SendShallow(const MessageView& message, Origin origin,
                                     QueuedMessage* record);
  BroadcastResult DeliverChecked(const Route& route, const MessageView& message,
                                 Origin origin);
  BroadcastResult SendSlowly(const MessageView& message, Origin origin,
                             QueuedMessage* record);
  BroadcastResult DeliverObserved(const Route& route,
                                  const MessageView& message, Origin origin,
                                  QueuedMessage* record);
  std::size_t SendBatch(MessageQueue::Batch& batch, const QueuedMessage& first,
                        std::size_t most);
  KeptMessage* Keep(const Parcel& parcel, const ScopeRef& scope,
                    Garbage& garbage);
  inline BroadcastResult SendRetained(KeptMessage& kept);
  BroadcastResult SendRetainedShallow(const MessageView& message);
  bool BeginObserved(const MessageFrame& frame, const Route& route,
                     QueuedMessage* record);
  void Replay(ListenerId id, Tag tag, const ListenerOptions& options);
  void ShareCauses();
  bool Hold(const Parcel& parcel, const ScopeRef& scope, Timing timing);
  template <class Batch>
  std::size_t FlushRound(Batch& batch, const FlushBudget& budget,
                         std::size_t most, const FlushTimer& timer,
                         bool is_first);
  void DeliverWakes(std::size_t count, const std::optional<Tag>& only);

  // Exactly that target's, or exactly the untargeted one. Null if there is
  // none.
  inline Listener* FindResponder(Tag tag, const Target& target);
  absl::Status PoseSlowly(Question& question, Listener* responder);
  std::optional<ListenerHandle> FindRival(Tag tag, const ErasedListener& erased,
                                          const ListenerOptions& options,
                                          SourceLocation where);

  void AddToScope(const ScopeRef& scope, ListenerId listener);
  void RemoveDeadTargets(Garbage& garbage);

  bool closed_ = false;
  TargetLists targets_{listeners};
  MessageQueue queue_{this, listeners, queue_tail};
  DeathLog dead_targets_;
  RetainedStore retained_;
  Router router_;
  Waiters waiters_{listeners};
  std::size_t wakes_delivered_ = 0;
  Observers observers_;
  ListenerShield* shield_ = nullptr;
  Removal removal_;  // Why the listeners that are being removed are, if alive.
  Lifetime lifetime_;
  HashMap<const LifeCell*, std::unique_ptr<OpenedScope, Deleter>> scopes_;

  // The types that the listener in a slot has been reported for.
  struct WrongTypes {
    std::uint64_t serial = 0;
    Vector<std::uint64_t> types;
  };
  HashMap<std::uint32_t, WrongTypes> wrong_types_;
  // See WouldReach.
  HashMap<std::tuple<std::uint32_t, std::ptrdiff_t, std::uint64_t>,
          std::ptrdiff_t>
      searches_;

  std::atomic<const void*> thread_inside_ = nullptr;
  std::atomic<bool> reported_threads_ = false;
};

inline BusState& StateOf(BusCore* core) {
  return static_cast<BusState&>(*core);
}

TAGBUS_ALWAYS_INLINE BroadcastResult BusState::Send(const MessageView& message,
                                                    Origin origin,
                                                    QueuedMessage* record) {
  return listeners.CanNestUnchecked() ? SendShallow(message, origin, record)
                                      : SendSlowly(message, origin, record);
}

// A row is found only for a valid tag on an open bus that nobody observes.
// Unoptimised, this has a large frame, which a deep cycle must not repeat.
#ifdef __OPTIMIZE__
TAGBUS_ALWAYS_INLINE
#else
inline
#endif
BroadcastResult BusState::SendShallow(const MessageView& message, Origin origin,
                                      QueuedMessage* record) {
  if (const Route* row = router_.FindRow(message.Channel())) [[likely]] {
    Route route(row->begin, row->end, row->next);
    Route second;
    if (message.GetTarget().IsNone() || targets_.Join(message, route, second))
        [[likely]] {
      return Deliver(route, message, origin);
    }
  }
  return SendSlowly(message, origin, record);
}

TAGBUS_ALWAYS_INLINE Listener* BusState::FindResponder(Tag tag,
                                                       const Target& target) {
  Listener* found = nullptr;
  const auto search = [&](const Route& part) TAGBUS_INLINE_LAMBDA {
    for (Route::Place at = part.begin; found == nullptr && at != part.end;
         ++at) {
      if (listeners.IsLive(**at)) found = *at;
    }
  };
  if (target.IsNone()) {
    search(router_.RespondersOf(tag));
  } else {
    targets_.ForEachOn(ListKeyOf(tag, kResponderKey), target, search);
  }
  return found;
}

// Tells types apart without pointing to them, as their module may be unloaded.
inline std::uint64_t FingerprintOf(TypeId type) {
  if (type.IsVoid()) return 0;
  const TypeInfo& info = *type.Info();
  return info.name_hash + info.size +
         (info.declared ? 0 : reinterpret_cast<std::uintptr_t>(&info));
}

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_BUS_STATE_H_
