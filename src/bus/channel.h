#ifndef TAGBUS_SRC_BUS_CHANNEL_H_
#define TAGBUS_SRC_BUS_CHANNEL_H_

#include <cstdint>

#include "tagbus/bus/target.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/delegates/internal/listener_list.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

// The listeners that share a tag, a way of matching and a target.
struct ChannelList : ListenerList {
  ChannelList(Tag own_tag, bool is_partial, const Target& own_target)
      : depth(static_cast<std::uint8_t>(own_tag.Depth())),
        partial(is_partial),
        tag(own_tag),
        target(own_target) {}

  // The next partial list up the tree. Lists with a target have none.
  ChannelList* next = nullptr;
  std::uint8_t depth;
  bool partial;
  Tag tag;

  // All that the chain from here reaches, if `cached`: null, the block of its
  // one list that is not empty, or `flat`, a merged copy of several short ones.
  Block* reach = nullptr;
  Block* flat = nullptr;
  std::uint32_t first_row = 0;  // Of the rows that have been filled from it.
  bool cached = false;
  // Lists below whose cache rests on this one, and a bit for each level
  // above at which this one is such a dependent.
  Vector<ChannelList*> dependents;
  std::uint64_t depends_on_levels = 0;

  Target target;
};

// Consecutive entries of one block, which is pinned for as long as the span is
// on the router's stack.
struct Span {
  Span() = default;
  Span(const Entry* first, const Entry* last, Block* pinned, bool has_target)
      : begin(first), end(last), block(pinned), targeted(has_target) {}

  const Entry* begin;
  const Entry* end;
  Block* block;
  bool targeted;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_CHANNEL_H_
