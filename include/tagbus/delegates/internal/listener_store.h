// Owns the listeners of one multicast delegate or one bus, and knows the
// broadcasts that are in progress on it. Its host decides which list each
// listener is in.

#ifndef TAGBUS_DELEGATES_INTERNAL_LISTENER_STORE_H_
#define TAGBUS_DELEGATES_INTERNAL_LISTENER_STORE_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/core/owner.h"
#include "tagbus/delegates/handle.h"
#include "tagbus/delegates/internal/listener.h"
#include "tagbus/delegates/internal/listener_list.h"

namespace tagbus::internal {

inline constexpr int kDefaultMaxNesting = 256;

class TAGBUS_API ListenerHost {
 public:
  // Finds the listener's list, and calls ListenerStore::Remove.
  virtual void Remove(Listener& listener, Garbage& garbage) = 0;
  // Whether a listener that `target_can_die` has ended although its owner
  // lives.
  virtual bool IsTargetDead(const Listener& /*listener*/) const {
    return false;
  }
  // After ReportRemovals: a call that is about to unregister listeners, and
  // then each listener that is about to be removed, for any reason.
  virtual void OnUnregistering(SourceLocation /*where*/) {}
  virtual void OnRemoving(const Listener& /*listener*/) {}
  // For the report at the nesting limit.
  virtual std::string DescribeNesting() const = 0;
  // See ListenerStore::CallWhenIdle.
  virtual void OnIdle() = 0;

 protected:
  ~ListenerHost() = default;
};

class TAGBUS_API ListenerStore {
 public:
  // Keeps the store from counting as idle, and so from being deleted.
  class KeepAlive {
   public:
    TAGBUS_ALWAYS_INLINE explicit KeepAlive(ListenerStore& store)
        : store_(store) {
      ++store_.keeps_;
    }
    KeepAlive(const KeepAlive&) = delete;
    KeepAlive& operator=(const KeepAlive&) = delete;
    TAGBUS_ALWAYS_INLINE ~KeepAlive() {
      --store_.keeps_;
      if (store_.call_when_idle_) [[unlikely]] {
        store_.CallIfIdle();
      }
    }

   private:
    ListenerStore& store_;
  };

  // Broadcasts nested up to `usual_depth` are not counted toward the limit that
  // the stores of a thread share; nesting.cc explains.
  ListenerStore(ListenerHost& host, std::uint8_t usual_depth);
  ListenerStore(const ListenerStore&) = delete;
  ListenerStore& operator=(const ListenerStore&) = delete;
  ~ListenerStore();

  // Has ListenerHost::OnIdle called once no Frame or KeepAlive is left. Call it
  // under one of them.
  void CallWhenIdle();

  // Adding and removing

  // Takes over the callable. Fill in the rest, and then call Insert.
  Listener& Make(const ErasedListener& erased);
  // With `keep_sorted` the list never needs tidying, but adding costs a move of
  // the listeners behind. May remove dead listeners, through the host.
  ListenerId Insert(ListenerList& list, Listener& listener, bool keep_sorted,
                    Garbage& garbage);
  // The listener must not be used afterwards.
  void Remove(ListenerList& list, Listener& listener, Garbage& garbage);
  void RemoveAll(ListenerList& list, Garbage& garbage);

  // These destroy the callables, so the store may be gone afterwards.
  bool Unregister(ListenerId id, SourceLocation where = {});
  std::size_t Unregister(Vector<Listener*> listeners,
                         SourceLocation where = {});
  void ReportRemovals(bool report) { reports_removals_ = report; }

  // False if it is not registered.
  bool SetPaused(ListenerId id, bool paused);
  // Changes whenever a listener is resumed.
  std::uint32_t Resumptions() const;

  // Sorts the list, and drops the removed listeners from it.
  void Tidy(ListenerList& list);

  // Dead owners

  // Adds `credit`, and sweeps once the total reaches the number of listeners,
  // so that the cost is constant for each call.
  void SweepSoon(std::int32_t credit, Garbage& garbage);
  // Removes every listener that is not live.
  void Sweep(Garbage& garbage);

  // Looking

  // Null unless `id` is a registered listener of this store.
  Listener* Find(ListenerId id);
  ListenerId IdOf(const Listener& listener) const {
    return {anchor_, listener.binding.slot, listener.serial};
  }
  // Whether it is registered and would run.
  bool IsLive(const Listener& listener) const {
    return !listener.IsRemoved() && listener.IsOwnerAlive() &&
           (listener.flags.target_can_die == 0 ||
            !host_.IsTargetDead(listener));
  }
  // These two give registered listeners, in no useful order.
  Vector<Listener*> All();
  Vector<Listener*> OwnedBy(const OwnerKey& owner);
  bool HasOwner(const OwnerKey& owner);

  // Broadcasts in progress

  // The one that began last, or null.
  TAGBUS_ALWAYS_INLINE Frame* Top() const { return top_; }
  // Call before moving or freeing anything that a Route may point to.
  TAGBUS_ALWAYS_INLINE void CopyRoutesInUse() {
    if (top_ != nullptr) CopyRoutes();
  }

  void SetMaxNesting(int limit);
  // Whether one more broadcast needs no check of its depth.
  TAGBUS_ALWAYS_INLINE bool CanNestUnchecked() const {
    return depth_ < unchecked_depth_;
  }
  // Whether one more would be allowed. Reports the first refusal.
  TAGBUS_ALWAYS_INLINE bool MayNest() {
    return CanNestUnchecked() || MayNestTo(depth_ + 1, nullptr);
  }
  // Refuses broadcasts until those in progress have ended.
  void RefuseNesting();

 private:
  friend class Frame;
  struct Extra;

  // Allocated when a second listener or a nesting limit needs it.
  Extra& GetExtra();
  Listener& At(std::uint32_t slot);
  void Recycle(Listener& listener);
  void MarkRemoved(Listener& listener, Garbage& garbage);
  void SortLast(ListenerList& list);
  void Compact(ListenerList& list);
  void Reallocate(ListenerList& list, std::uint32_t size,
                  std::uint32_t capacity);
  void BeforeMoving(ListenerList& list);
  void RemoveInOrder(Vector<Listener*>& listeners, Garbage& garbage);
  void SweepAfterAdding(const ListenerList& list, Garbage& garbage);
  void SweepIfMuchIsDead(const ListenerList& list, Garbage& garbage);
  template <class Visit>
  void ForEach(Visit visit);
  template <class Visit>
  void ForEachOwnedBy(const OwnerKey& owner, Visit visit);

  void CopyRoutes();
  void CallIfIdle();
  bool MayNestTo(std::uint32_t depth, const Route* route);
  std::uint32_t UncountedDepth() const;
  void JoinOverflow(BoxHeader* overflow);

  Frame* top_ = nullptr;
  // A broadcast that is nested deeper has to ask. 0 after an overflow.
  std::uint32_t unchecked_depth_;
  std::uint32_t depth_ = 0;
  std::uint64_t next_serial_;
  ListenerHost& host_;
  Extra* extra_ = nullptr;
  std::uint32_t anchor_;
  std::uint32_t count_ = 0;
  std::uint32_t keeps_ = 0;
  std::uint8_t usual_depth_;
  bool call_when_idle_ = false;
  bool first_is_taken_ = false;
  bool reports_removals_ = false;
  Listener first_;  // Slot 0. The others are in a pool.
};

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_LISTENER_STORE_H_
