// The one listener list, which every multicast delegate and every channel of
// the bus uses: an array of pointers to listeners. Its ListenerStore changes
// it.
//
// Removing a listener only marks it, and one that belongs before others is
// still added at the end. Either may leave the list untidy, and it is tidied
// before the next broadcast reads it.

#ifndef TAGBUS_DELEGATES_INTERNAL_LISTENER_LIST_H_
#define TAGBUS_DELEGATES_INTERNAL_LISTENER_LIST_H_

#include <cstdint>

#include "tagbus/core/api.h"
#include "tagbus/delegates/internal/listener.h"

namespace tagbus::internal {

class ListenerList {
 public:
  ListenerList() = default;
  ListenerList(const ListenerList&) = delete;
  ListenerList& operator=(const ListenerList&) = delete;

  // With the removed listeners that are still in it.
  TAGBUS_ALWAYS_INLINE Listener* const* begin() const {
    return size_ <= kInline ? inline_ : heap_.items;
  }
  TAGBUS_ALWAYS_INLINE Listener* const* end() const { return begin() + size_; }
  TAGBUS_ALWAYS_INLINE Route Whole() const { return {begin(), end()}; }

  // Removed listeners do not count. An empty list owns no memory.
  TAGBUS_ALWAYS_INLINE bool IsEmpty() const { return size_ == 0; }
  TAGBUS_ALWAYS_INLINE bool IsUntidy() const { return untidy_; }

  // Changes whenever listeners move within the list. Two lists of one store
  // that have ever been long never have the same.
  std::uint32_t Layout() const { return layout_; }

 private:
  friend class ListenerStore;

  static constexpr std::uint32_t kInline = 2;

  Listener** Items() { return const_cast<Listener**>(begin()); }
  std::uint32_t Capacity() const {
    return size_ <= kInline ? kInline : heap_.capacity;
  }

  struct Heap {
    Listener** items;
    std::uint32_t capacity;
  };
  union {
    Listener* inline_[kInline];
    Heap heap_;
  };
  std::uint32_t size_ = 0;
  std::uint32_t registered_ = 0;
  std::uint32_t layout_ = 0;
  bool unsorted_ = false;
  bool untidy_ = false;
};

// Lets two neighbours be called in one run, if they are alike.
inline void JoinRun(Listener& first, Listener& second) {
  const ListenerKind* kind = first.ops->kind;
  const auto may_join = [kind](const ListenerOps* ops) {
    return ops == &kind->alone || ops == &kind->in_run;
  };
  if (kind != second.ops->kind || kind == nullptr ||
      kind->in_run.thunk == nullptr || !may_join(first.ops) ||
      !may_join(second.ops)) {
    return;
  }
  first.ops = second.ops = &kind->in_run;
}

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_LISTENER_LIST_H_
