// Tags that stack, such as two effects that both stun, with change events.
//
//   tagbus::TagCountContainer status;
//   status.OnAddedOrRemoved(kStunned).AddObject(&hud, &Hud::ShowStun);
//   status.Add(kStunned);
//
// A count applies to the tag and then to each parent. All are updated before
// the first event. If a listener changes the container, those events wait for
// the present ones, so everyone hears every change in order. A listener may
// destroy the container. It lives here because it needs both tags and
// delegates.

#ifndef TAGBUS_BUS_TAG_COUNT_CONTAINER_H_
#define TAGBUS_BUS_TAG_COUNT_CONTAINER_H_

#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/delegates/multicast_delegate.h"
#include "tagbus/tags/tag.h"
#include "tagbus/tags/tag_container.h"

namespace tagbus {

class TAGBUS_API TagCountContainer {
 public:
  // Given the tag whose count changed, and its count after that change.
  using CountEvent = MulticastDelegate<void(Tag, int)>;

  TagCountContainer() = default;
  TagCountContainer(TagCountContainer&& other) noexcept
      : state_(std::exchange(other.state_, nullptr)) {}
  TagCountContainer& operator=(TagCountContainer other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~TagCountContainer();

  // Each returns whether anything changed. Remove takes at most what was added
  // to that very tag. An invalid tag, a negative `count` or a total past
  // INT_MAX is reported.
  bool Add(Tag tag, int count = 1);
  bool Remove(Tag tag, int count = 1);

  // With those of the tags below it; and without.
  int Count(Tag tag) const;
  int CountExact(Tag tag) const;
  bool HasTag(Tag tag) const { return Count(tag) > 0; }

  // Those that were added themselves, for HasAny and for queries.
  const TagContainer& Tags() const;

  // On every change of the tag's count; and when it leaves or reaches zero.
  CountEvent& OnChanged(Tag tag);
  CountEvent& OnAddedOrRemoved(Tag tag);

  // The same for every tag.
  CountEvent& OnAnyChanged();
  CountEvent& OnAnyAddedOrRemoved();

 private:
  struct State;

  State& MakeState();
  bool Change(Tag tag, int change);

  State* state_ = nullptr;  // Null until it is needed.
};

}  // namespace tagbus

#endif  // TAGBUS_BUS_TAG_COUNT_CONTAINER_H_
