// The slow paths of a frame: taking its copy, telling of each turn, and ending.

#include "tagbus/delegates/internal/frame.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "src/delegates/store_extra.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {

void ListenerStore::CopyRoutes() {
  for (Frame* frame = top_; frame != nullptr; frame = frame->outer_) {
    if ((frame->exit_work_ & Frame::kHasCopy) == 0) frame->CopyRoute();
  }
}

void Frame::CopyRoute() {
  exit_work_ |= kHasCopy;
  held_ = kNoSlot;
  first_unseen_serial_ = store_.next_serial_;
  copy_ = nullptr;
  copy_size_ = 0;
  for (const Route* piece = &rest_; piece != nullptr; piece = piece->next)
    copy_size_ += static_cast<std::uint32_t>(piece->end - piece->begin);
  if (copy_size_ > 0) {
    Listener** out = copy_ = HookAllocator<Listener*>().allocate(copy_size_);
    for (const Route* piece = &rest_; piece != nullptr; piece = piece->next)
      out = std::copy(piece->begin, piece->end, out);
  }
  rest_ = {copy_, copy_ + copy_size_};
}

void Frame::RunObserved(RunTurn run, TellTurn tell) {
  // The place is kept here, where CopyRoute could not move it.
  if ((exit_work_ & kHasCopy) == 0) CopyRoute();
  for (Listener* const& listener : std::span(rest_.begin, rest_.end)) {
    if (ended_by_ != Turn::kRan) {
      tell(*this, *listener, ended_by_);
      continue;
    }
    Turn turn = Turn::kThrew;
    const absl::Cleanup after = [&] { tell(*this, *listener, turn); };
    rest_ = {&listener, &listener + 1};
    turn_ = Turn::kRan;
    run(*this);
    turn = WasStopped() ? Turn::kRanAndStopped : turn_;
  }
}

void Frame::SkipDead(Listener& listener, Turn reason) {
  Skip(reason);
  Garbage garbage;
  if (!listener.IsRemoved()) store_.host_.Remove(listener, garbage);
}

void Frame::LeaveSlowly() {
  if ((exit_work_ & kCountedOnThread) != 0) Uncount();
  // Frames end out of order when listeners suspend their fibers.
  Frame** link = &store_.top_;
  for (; *link != this; link = &(*link)->outer_)
    (*link)->exit_work_ |= kLeaveSlowly;
  *link = outer_;
  --store_.depth_;

  if ((exit_work_ & kHasCopy) != 0) {
    if (copy_size_ > 0)
      HookAllocator<Listener*>().deallocate(copy_, copy_size_);
    if (held_ != kNoSlot) store_.CopyRoutesInUse();
    while (held_ != kNoSlot) {
      Listener& listener = store_.At(held_);
      held_ = listener.list;
      store_.Recycle(listener);
    }
  }
  if (store_.top_ != nullptr) return;
  if (store_.extra_ != nullptr && store_.extra_->held_overflow != nullptr)
    Release(std::exchange(store_.extra_->held_overflow, nullptr));
  if (store_.call_when_idle_) store_.CallIfIdle();
}

void ListenerStore::CallWhenIdle() {
  call_when_idle_ = true;
  for (Frame* frame = top_; frame != nullptr; frame = frame->outer_)
    frame->exit_work_ |= Frame::kLeaveSlowly;
}

void ListenerStore::CallIfIdle() {
  if (keeps_ > 0) return;
  if (top_ != nullptr) return CallWhenIdle();
  call_when_idle_ = false;
  host_.OnIdle();
}

}  // namespace tagbus::internal
