// One broadcast in progress, and the one loop that calls listeners. Every
// broadcast of a bus or a multicast delegate puts a Frame on the stack, linked
// to the one outside it.
//
// The rules say that a broadcast works on a copy of its list. A frame reads its
// route in place, and is given the copy only if something is about to move: the
// store then walks its frames, and each takes what it has not yet visited. A
// listener that is removed meanwhile is only marked, and its memory is not used
// again until the frames that may point to it have ended.

#ifndef TAGBUS_DELEGATES_INTERNAL_FRAME_H_
#define TAGBUS_DELEGATES_INTERNAL_FRAME_H_

#include <cstddef>
#include <cstdint>

#include "tagbus/core/api.h"
#include "tagbus/core/type_id.h"
#include "tagbus/delegates/internal/listener.h"
#include "tagbus/delegates/internal/listener_store.h"
#include "tagbus/delegates/turn.h"

namespace tagbus::internal {

struct ThreadNesting;

class Frame {
 public:
  // Has a frame in progress while it lasts. No listener sees this part, so a
  // compiler can keep it in registers. The store may be gone afterwards.
  class Push {
   public:
    TAGBUS_ALWAYS_INLINE explicit Push(Frame& frame)
        : frame_(frame),
          store_(frame.store_),
          outer_(store_.top_),
          depth_(store_.depth_) {
      frame.outer_ = outer_;
      store_.top_ = &frame;
      store_.depth_ = depth_ + 1;
    }
    Push(const Push&) = delete;
    Push& operator=(const Push&) = delete;
    TAGBUS_ALWAYS_INLINE ~Push() {
      if (frame_.exit_work_ == 0 && store_.top_ == &frame_) [[likely]] {
        store_.top_ = outer_;
        store_.depth_ = depth_;
      } else {
        frame_.LeaveSlowly();
      }
    }

   private:
    Frame& frame_;
    ListenerStore& store_;
    Frame* outer_;
    std::uint32_t depth_;
  };

  // `mark` is the host's to choose.
  TAGBUS_ALWAYS_INLINE Frame(ListenerStore& store, const Route& route,
                             std::uint8_t mark = 0)
      : rest_(route.begin, route.end, route.next), store_(store), mark_(mark) {}
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  // Call first, unless the store had room. Past the nesting limit, it leaves
  // nothing to run.
  TAGBUS_API void CheckDepth();

  TAGBUS_ALWAYS_INLINE void Run(const void* payload, TypeId type) {
    if (rest_.IsEmpty()) return;
    for (Listener* const* next = rest_.begin;;) {
      rest_.begin = next + 1;
      (*next)->ops->thunk(**next, payload, *this, type);
      next = rest_.begin;
      if (next != rest_.end) continue;
      const Route* piece = rest_.next;
      if (piece == nullptr) [[likely]] {
        return;
      }
      next = piece->begin;
      rest_.end = piece->end;
      rest_.next = piece->next;
    }
  }

  // Takes the listeners one at a time. For each it calls `run`, which calls
  // Run, and then `tell`, which is also called for those that are skipped.
  using RunTurn = void (*)(Frame& frame);
  using TellTurn = void (*)(Frame& frame, const Listener& listener, Turn turn);
  TAGBUS_API void RunObserved(RunTurn run, TellTurn tell);

  // The listeners still to come are skipped, for this reason.
  TAGBUS_ALWAYS_INLINE void End(Turn reason) {
    rest_ = {};
    ended_by_ = reason;
  }
  TAGBUS_ALWAYS_INLINE bool WasStopped() const {
    return ended_by_ == Turn::kAfterStop;
  }
  TAGBUS_ALWAYS_INLINE bool WasRefused() const {
    return (exit_work_ & kRefused) != 0;
  }

  // Whether it has run to its end with nothing unusual.
  TAGBUS_ALWAYS_INLINE bool IsReusable() const {
    return exit_work_ == 0 && ended_by_ == Turn::kRan;
  }

  ListenerHost& Host() const { return store_.host_; }
  std::uint8_t Mark() const { return mark_; }
  Frame* Outer() const { return outer_; }

  // For thunks.
  TAGBUS_ALWAYS_INLINE Route& Rest() { return rest_; }
  void Skip(Turn reason) { turn_ = reason; }
  // Also removes the listener.
  TAGBUS_API void SkipDead(Listener& listener, Turn reason = Turn::kOwnerDead);

 private:
  friend class ListenerStore;

  // What the frame has to do when it ends.
  enum ExitWork : std::uint8_t {
    kHasCopy = 1,
    kCountedOnThread = 2,
    kLeaveSlowly = 4,
    kRefused = 8
  };

  TAGBUS_API void LeaveSlowly();
  void CopyRoute();
  void Uncount();

  Route rest_;
  ListenerStore& store_;
  Frame* outer_;
  std::uint8_t exit_work_ = 0;
  Turn turn_ = Turn::kRan;
  Turn ended_by_ = Turn::kRan;
  std::uint8_t mark_;

  // Set only with kHasCopy, since most broadcasts never need them.
  Listener** copy_;
  std::uint32_t copy_size_;
  std::uint32_t held_;  // The first removed listener that waits for this frame.
  std::uint64_t first_unseen_serial_;
  // Set only with kCountedOnThread.
  ThreadNesting* thread_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_FRAME_H_
