// All of a bus. It is on the heap so that a delivery can finish after its
// MessageBus has been destroyed. delivery.cc takes a message to its listeners;
// bus_state.cc has the rest.

#ifndef TAGBUS_SRC_BUS_BUS_STATE_H_
#define TAGBUS_SRC_BUS_BUS_STATE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "src/bus/channel.h"
#include "src/bus/key_index.h"
#include "src/bus/message_queue.h"
#include "src/bus/retained.h"
#include "src/bus/router.h"
#include "src/support/hash_containers.h"
#include "tagbus/bus/internal/bus_core.h"
#include "tagbus/bus/message_view.h"
#include "tagbus/bus/observer.h"
#include "tagbus/bus/options.h"
#include "tagbus/core/lifetime.h"

namespace tagbus::internal {

class BusState final : public BusCore {
 public:
  BusState() = default;
  ~BusState() override = default;

  // Whether `tag` is valid and `scope` is none or an open one of `bus`. Any
  // thread may ask. `action` names the call in a report.
  static bool Admits(const BusState* bus, Tag tag, const ScopeRef& scope,
                     std::string_view action, const SourceLocation& where) {
    return (tag.IsValid() && scope.IsNone()) ||
           AdmitsUnusual(bus, tag, scope, action, where);
  }
  static Labels LabelsOf(const BusState* bus, const SendOptions& options,
                         const ScopeRef& sender_scope = {}) {
    return {options.target,
            {options.scope.life_, sender_scope.life_},
            CurrentCause(bus)};
  }
  // The observer's number for the message of `bus` that this thread is in.
  static std::uint64_t CurrentCause(const BusState* bus);

  ListenerHandle Register(Tag tag, const Entry& entry,
                          const ListenerOptions& options, SourceLocation where);

  // The state may be gone when it returns. The message's tag is valid.
  BroadcastResult Deliver(const MessageView& message, Origin origin,
                          std::uint64_t cause = 0, ListenerId only = {});
  BroadcastResult Retain(const Parcel& parcel, const SendOptions& options);
  bool Queue(const Parcel& parcel, const SendOptions& options);
  std::size_t Flush(FlushBudget budget);
  Target CurrentTarget() const {
    return top_ != nullptr ? *top_->target : Target();
  }

  ScopeRef OpenScope();
  void CloseScope(const ScopeRef& scope);
  void Forget(const Target& target);
  void RemoveExpired();
  void Clear();
  void Shutdown();

  void SetObserver(BusObserver* observer);
  BusObserver* Observer() const { return observer_; }
  ListenerInfo Describe(const Entry& entry) const;

  Router& GetRouter() { return router_; }
  MessageQueue& GetQueue() { return queue_; }
  RetainedStore& GetRetained() { return retained_; }
  WeakRef Weak() const { return lifetime_.Weak(); }

  // Call after anything that may have moved the router's rows.
  void PublishRows() {
    const auto& rows = router_.Rows();
    BusCore::PublishRows(
        rows.data(),
        observer_ == nullptr ? static_cast<std::uint32_t>(rows.size()) : 0);
  }

 private:
  // A delivery that did not start inline.
  struct NestedFrame : MessageFrame {
    const Delivery& delivery;
    NestedFrame* outer;
    Origin origin;
    bool superseded;
  };

  struct OpenedScope {
    Lifetime lifetime;
    Vector<ListenerId> listeners;
  };

  // The types that a listener has been reported for.
  struct Mismatches {
    std::uint64_t serial = 0;
    Vector<std::uint64_t> types;
  };

  class Observation;

  static bool AdmitsUnusual(const BusState* bus, Tag tag, const ScopeRef& scope,
                            std::string_view action,
                            const SourceLocation& where);

  void DeleteSelf() override;
  void OnChange(ListenerList& list) override;
  bool IsCurrent(const ListenerList& list) const override;
  std::string DescribeNesting() const override;
  Mismatch OnTypeMismatch(const Entry& entry, const Frame& frame, TypeId sent,
                          TypeId taken) override;

  const ChannelList& ChannelOf(const Entry& entry) const {
    return static_cast<const ChannelList&>(*Lists()[RecordOf(entry).list]);
  }
  bool RunRoute(const Router::Route& route, const NestedFrame& frame,
                const MessageView& message);
  bool RunObserved(const Router::Route& route, const NestedFrame& frame,
                   const MessageView& message, Observation& observation);
  Turn Foresee(const Entry& entry, bool targeted, const NestedFrame& frame,
               TypeId type) const;
  void Replay(ListenerId listener, Tag tag, const ListenerOptions& options);
  void AddToScope(const ScopeRef& scope, ListenerId listener);
  void DropMessagesWithKey(const Target& key, Garbage& garbage,
                           Discarded& discarded);

  Lifetime lifetime_;
  Router router_{*this};
  MessageQueue queue_{this};
  RetainedStore retained_;
  NestedFrame* top_ = nullptr;
  HashMap<const LifeCell*, std::unique_ptr<OpenedScope, Deleter>> scopes_;
  HashMap<std::uint32_t, Mismatches> mismatches_;  // By slot.

  BusObserver* observer_ = nullptr;
  std::uint64_t observer_changes_ = 0;
  struct Awaiting {
    const Entry* entry;
    bool targeted;
    SourceLocation registered_at;
  };
  Vector<Awaiting> awaiting_;  // A stack, like the router's spans.
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_BUS_STATE_H_
