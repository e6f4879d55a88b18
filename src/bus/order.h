// The order in which a bus's listeners run, and merging routes into it.

#ifndef TAGBUS_SRC_BUS_ORDER_H_
#define TAGBUS_SRC_BUS_ORDER_H_

#include <cstdint>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/delegates/internal/listener.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

// A listener's group is the key of its list, above the depth of its tag. That
// key is the tag's index and at most one of these flags.
inline constexpr std::uint32_t kDepthBits = 7;
inline constexpr std::uint32_t kExactKey = 0;
inline constexpr std::uint32_t kPartialKey = 1U << (31 - kDepthBits);
inline constexpr std::uint32_t kResponderKey = kPartialKey / 2;
inline constexpr std::uint32_t kWaiterKey = kPartialKey / 4;

TAGBUS_ALWAYS_INLINE std::uint32_t ListKeyOf(Tag tag, std::uint32_t flag) {
  return TagAccess::Index(tag) | flag;
}
TAGBUS_ALWAYS_INLINE std::uint32_t ListKeyOf(const Listener& listener) {
  return listener.group >> kDepthBits;
}
inline std::uint32_t GroupOf(Tag tag, std::uint32_t flag) {
  return (ListKeyOf(tag, flag) << kDepthBits) |
         static_cast<std::uint32_t>(tag.Depth());
}
inline Tag TagOf(const Listener& listener) {
  return TagAccess::At(ListKeyOf(listener) % kWaiterKey);
}
inline int DepthOf(const Listener& listener) {
  return static_cast<int>(listener.group % (1U << kDepthBits));
}
inline bool IsPartial(const Listener& listener) {
  return (ListKeyOf(listener) & kPartialKey) != 0;
}
inline bool IsResponder(const Listener& listener) {
  return (ListKeyOf(listener) & kResponderKey) != 0;
}
inline bool IsWaiter(const Listener& listener) {
  return (ListKeyOf(listener) & kWaiterKey) != 0;
}

// Higher priority, then the deeper tag, then the earlier registration.
TAGBUS_ALWAYS_INLINE bool RunsBefore(const Listener* a, const Listener* b) {
  constexpr std::uint32_t kDepth = (1U << kDepthBits) - 1;
  if (a->priority != b->priority) return a->priority > b->priority;
  if (((a->group ^ b->group) & kDepth) != 0)
    return (a->group & kDepth) > (b->group & kDepth);
  return a->serial < b->serial;
}

// Merges two routes that are in order. No listener is copied: the result is
// pieces of the same arrays, kept in `pieces`, which neither may be using.
Route Merge(Route a, Route b, Vector<Route>& pieces);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_ORDER_H_
