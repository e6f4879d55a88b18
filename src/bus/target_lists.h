// The listener lists of each target, found at a cost that does not depend on
// how many targets there are.

#ifndef TAGBUS_SRC_BUS_TARGET_LISTS_H_
#define TAGBUS_SRC_BUS_TARGET_LISTS_H_

#include <cstddef>

#include "src/bus/channel.h"
#include "src/bus/sweep_timer.h"
#include "src/support/hash_containers.h"
#include "tagbus/bus/target.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/delegates/internal/listener_list.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

class TargetLists {
 public:
  explicit TargetLists(ListenerStore& store) : store_(store) {}

  ChannelList& ListFor(Tag tag, bool partial, const Target& target,
                       Garbage& garbage);

  // Writes the lists of `target` that hear `tag` and are not empty, the most
  // specific first, and returns the end.
  ChannelList** Collect(Tag tag, const Target& target, ChannelList** out) const;

  void Forget(const Target& target, Garbage& garbage);
  void RemoveExpired(Garbage& garbage);
  void OnFlush(Garbage& garbage) {
    if (sweep_timer_.IsDueAtFlush()) RemoveExpired(garbage);
  }
  void Clear(Garbage& garbage);

 private:
  struct OfTarget {
    Vector<ChannelList*> lists;  // By tag index, then exact before partial.
    bool has_partial = false;
  };

  void Destroy(ChannelList* list, Garbage& garbage);

  ListenerStore& store_;
  HashMap<Target, OfTarget> targets_;
  SweepTimer sweep_timer_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_TARGET_LISTS_H_
