// Ends a cycle of broadcasts before it overflows the stack.
//
// Each store limits its own depth. That is not enough for a cycle through many
// stores, so the stores of a thread also share a limit. It counts only frames
// that are unusually deep in their own store, which a cycle's soon are. So
// ordinary nesting touches nothing thread-local, and fibers that are suspended
// in the listeners of separate stores use none of it up.
//
// A cycle that branches would take for ever to unwind if each branch ran to the
// limit again. So reaching a limit begins an overflow, and the stores on the
// cycle refuse every broadcast until all of them have finished theirs.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

#include "src/delegates/store_extra.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/lifetime.h"
#include "tagbus/delegates/internal/frame.h"

namespace tagbus::internal {

struct ThreadNesting {
  // Atomic, since a fiber may end its frame on another thread.
  std::atomic<int> deep_frames = 0;
  BoxHeader* overflow = nullptr;  // Until those frames have ended.
};

namespace {

// It lasts while a store on the cycle has a frame.
using Overflow = Box<Lifetime>;

constinit thread_local ThreadNesting this_thread;

}  // namespace

void ListenerStore::SetMaxNesting(int limit) {
  GetExtra().max_nesting = static_cast<std::uint32_t>(std::max(limit, 1));
  unchecked_depth_ = 0;  // The next broadcast works it out.
}

// Depth that is allowed above 256 does not count toward the thread's limit.
std::uint32_t ListenerStore::UncountedDepth() const {
  constexpr std::uint32_t kDefault = kDefaultMaxNesting;
  const std::uint32_t limit =
      extra_ != nullptr ? extra_->max_nesting : kDefault;
  return std::min(limit, usual_depth_ + std::max(limit, kDefault) - kDefault);
}

// A broadcast that nobody on `route` would hear is no reason for an overflow.
bool ListenerStore::MayNestTo(std::uint32_t depth, const Route* route) {
  const bool overflowed = extra_ != nullptr && extra_->overflow.IsAlive();
  if (!overflowed) unchecked_depth_ = UncountedDepth();
  if (depth <= unchecked_depth_) return true;
  const std::uint32_t limit =
      extra_ != nullptr ? extra_->max_nesting : kDefaultMaxNesting;
  const bool thread_is_full = this_thread.overflow != nullptr ||
                              this_thread.deep_frames >= kDefaultMaxNesting;
  if (!overflowed && depth <= limit && !thread_is_full) return true;
  const auto is_live = [this](const Listener* one) { return IsLive(*one); };
  while (route != nullptr && std::none_of(route->begin, route->end, is_live)) {
    route = route->next;
    if (route == nullptr) return true;
  }
  if (overflowed) return false;

  if (this_thread.overflow != nullptr) {
    JoinOverflow(this_thread.overflow);
    return false;
  }
  RefuseNesting();
  if (thread_is_full) {
    this_thread.overflow = extra_->held_overflow;
    ++this_thread.overflow->references;
  }
  Report("broadcasts are nested ", thread_is_full ? kDefaultMaxNesting : limit,
         " deep, the limit",
         thread_is_full ? " for a thread's buses and delegates together" : "",
         "; more are refused until the outermost returns: ",
         host_.DescribeNesting());
  return false;
}

void ListenerStore::RefuseNesting() {
  if (top_ == nullptr) return;
  Overflow* overflow = MakeBox<Lifetime>();
  JoinOverflow(overflow);
  Release(overflow);
}

void ListenerStore::JoinOverflow(BoxHeader* overflow) {
  Extra& extra = GetExtra();
  if (extra.held_overflow != nullptr) return;
  extra.held_overflow = overflow;
  ++overflow->references;
  extra.overflow = static_cast<Overflow*>(overflow)->value.Weak();
  unchecked_depth_ = 0;
  for (Frame* frame = top_; frame != nullptr; frame = frame->outer_)
    frame->exit_work_ |= Frame::kLeaveSlowly;
}

void Frame::CheckDepth() {
  if (store_.depth_ <= store_.unchecked_depth_) return;
  if (!store_.MayNestTo(store_.depth_, &rest_)) {
    exit_work_ |= kRefused;
    rest_ = {};
  } else if (store_.depth_ > store_.UncountedDepth()) {
    exit_work_ |= kCountedOnThread;
    thread_ = &this_thread;
    ++thread_->deep_frames;
  }
}

void Frame::Uncount() {
  if (thread_ == &this_thread && thread_->overflow != nullptr)
    store_.JoinOverflow(thread_->overflow);
  if (--thread_->deep_frames == 0 && thread_->overflow != nullptr)
    Release(std::exchange(thread_->overflow, nullptr));
}

}  // namespace tagbus::internal
