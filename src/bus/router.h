// Keeps the listeners that have no target, and works out which of them a tag
// reaches, in what order.
//
// Each tag that has had listeners is a topic, and so are its ancestors. What
// reaches the tags below a topic is its partial list merged with what reaches
// those below its parent; its own tag also reaches its exact list. Both routes
// are cached. A tag that is no topic shares the route below the nearest one, so
// a subtree listener is stored once however many tags lie below it.
//
// Each tag that is sent on gets a row, which repeats its route where a
// broadcast finds it with one probe. A change to a list marks stale what rests
// on it.

#ifndef TAGBUS_SRC_BUS_ROUTER_H_
#define TAGBUS_SRC_BUS_ROUTER_H_

#include <cstddef>
#include <cstdint>

#include "src/support/pointer_table.h"
#include "tagbus/bus/internal/bus_core.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/internal/pool.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/delegates/internal/listener_list.h"
#include "tagbus/delegates/internal/listener_store.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

class Router {
 public:
  // Keeps `copy` pointing to its rows.
  Router(ListenerStore& store, Rows& copy);

  // Null if the route must be worked out, or the rows are hidden.
  TAGBUS_ALWAYS_INLINE const Route* FindRow(Tag tag) const {
    return shown_.Find(tag);
  }
  void HideRows(bool hidden);
  // Also lets go of the copy.
  void HideRowsForGood();

  // The list for a new listener, whose group is set.
  ListenerList& ListFor(Listener& listener);
  void Remove(Listener& listener, Garbage& garbage);
  void Clear(Garbage& garbage);

  // For a valid tag.
  Route RouteOf(Tag tag);
  TAGBUS_ALWAYS_INLINE Route RespondersOf(Tag tag) const {
    const Topic* topic = FindTopic(tag);
    return topic != nullptr ? topic->responders.Whole() : Route();
  }

  // Calls `visit(list)` for each list that a valid tag reaches. Unlike RouteOf,
  // this changes nothing.
  template <class Visit>
  void ForEachList(Tag tag, Visit visit) {
    const Topic* topic = &NearestTopic(tag);
    if (topic->tag == tag) visit(topic->exact);
    for (; topic != nullptr; topic = topic->parent) visit(topic->partial);
  }

 private:
  // The memory behind a route that is made from several lists.
  struct Merged {
    Vector<Route> pieces;
    Vector<Listener*> flat;
  };

  struct Topic {
    std::uint64_t Key() const { return TagAccess::Index(tag); }

    Tag tag;
    std::uint32_t number = 0;
    Topic* parent = nullptr;
    Topic* next_in_table = nullptr;
    bool has_row = false;  // One that is not stale.
    bool has_subtree_route = false;
    bool is_cached_child = false;  // Of its parent.
    ListenerList exact;
    ListenerList partial;
    ListenerList responders;
    Route subtree_route;
    Merged own_memory;
    Merged subtree_memory;
    // What rests on `subtree_route`: child topics, and the rows of tags that
    // are none.
    Vector<Topic*> cached_children;
    Vector<Tag> tags_sharing_route;
  };

  TAGBUS_ALWAYS_INLINE Topic* FindTopic(Tag tag) const {
    return topics_by_tag_.Find(TagAccess::Index(tag),
                               [tag](const Topic& topic) TAGBUS_INLINE_LAMBDA {
                                 return topic.tag == tag;
                               });
  }
  Topic& NearestTopic(Tag tag);
  Topic& MakeTopic(Tag tag);
  ListenerList& ListToModify(Topic& topic, const Listener& listener);

  Route SubtreeRoute(Topic& topic);
  Route Combine(ListenerList& list, const Route& above, Merged& memory);
  void InvalidateOwnRow(Topic& topic);
  void InvalidateSharedRows(Topic& topic);
  void InvalidateSubtree(Topic& topic);

  Row& Probe(std::uint32_t index);
  Row& AddRow(std::uint32_t index);
  void ResizeRows(std::size_t capacity);

  ListenerStore& store_;
  Rows shown_{};
  Rows* copy_;
  bool hidden_ = false;
  Vector<Row> rows_;
  std::size_t row_count_ = 0;

  Topic root_;  // Above the top-level tags. It has no listeners.
  Pool<Topic> topics_;
  PointerTable<Topic> topics_by_tag_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_ROUTER_H_
