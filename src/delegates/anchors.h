// Lets a handle find its store, or learn that it is gone. Anchors are reused
// but never freed, and serials go on counting from one store to the next.

#ifndef TAGBUS_SRC_DELEGATES_ANCHORS_H_
#define TAGBUS_SRC_DELEGATES_ANCHORS_H_

#include <cstdint>

namespace tagbus::internal {

class ListenerStore;

struct AnchorLease {
  std::uint32_t index;
  std::uint64_t next_serial;
};

AnchorLease AcquireAnchor(ListenerStore* store);
void ReleaseAnchor(AnchorLease lease);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_DELEGATES_ANCHORS_H_
