// Keeps the listeners that have a target. Each target has one list, sorted by
// list key, so that those for a message lie side by side. Nothing is cached: a
// message about a target finds them with one probe, and runs them before, after
// or among the listeners that its tag reaches.

#ifndef TAGBUS_SRC_BUS_TARGET_LISTS_H_
#define TAGBUS_SRC_BUS_TARGET_LISTS_H_

#include <cstddef>
#include <cstdint>

#include "src/bus/order.h"
#include "src/support/pointer_table.h"
#include "tagbus/bus/message_view.h"
#include "tagbus/bus/target.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/internal/pool.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/delegates/internal/listener_list.h"
#include "tagbus/delegates/internal/listener_store.h"

namespace tagbus::internal {

class TargetLists {
 public:
  // Any route with the listeners of a message's target merged in.
  class Splice {
   public:
    Splice(TargetLists& lists, const MessageView& message, Route& route);
    Splice(const Splice&) = delete;
    Splice& operator=(const Splice&) = delete;
    ~Splice();

   private:
    TargetLists& lists_;
    Route second_;
    Vector<Route> pieces_;
  };

  explicit TargetLists(ListenerStore& store) : store_(store) {}

  // The list for a new listener, whose group is set.
  ListenerList& ListFor(Listener& listener, const Target& target);
  const Target& TargetOf(const Listener& listener) const {
    return pool_[listener.list].target;
  }
  void Remove(Listener& listener, Garbage& garbage);
  void Forget(const Target& target, Garbage& garbage);
  void ForgetDead(Garbage& garbage);
  void Clear(Garbage& garbage);

  // The usual case of a Splice: the target's listeners all go before `route` or
  // all after it, and `second` holds the later part. False, with nothing
  // changed, if it is not that simple.
  TAGBUS_ALWAYS_INLINE bool Join(const MessageView& message, Route& route,
                                 Route& second) const {
    const Target& target = message.GetTarget();
    const List* list = table_.Find(
        target.Number(), [&target](const List& other) TAGBUS_INLINE_LAMBDA {
          return other.target.Number() == target.Number();
        });
    if (list == nullptr) return true;
    if (list->shares_number || !list->target.IsIdenticalTo(target))
        [[unlikely]] {
      return false;
    }
    const Tag tag = message.Channel();
    std::uint32_t key = ListKeyOf(tag, kExactKey);
    // Listeners by type are partial, and mostly hear their own tag.
    if (list->shallowest_partial != kNoPartial) {
      if (tag.Depth() > list->shallowest_partial) return false;
      const bool has_only_partial = IsPartial(**list->listeners.begin());
      if (has_only_partial || Search(*list, key).IsEmpty()) {
        key |= kPartialKey;
      } else if (!Search(*list, key | kPartialKey).IsEmpty()) {
        return false;
      }
    }
    const auto [begin, end] = On(*list, key);
    if (begin == end) return true;
    if (route.IsEmpty()) {
      route = {begin, end};
    } else if (route.next == nullptr && RunsBefore(route.end[-1], *begin))
        [[likely]] {
      second = {begin, end};
      route.next = &second;
    } else if (RunsBefore(end[-1], *route.begin)) {
      second = {route.begin, route.end, route.next};
      route = {begin, end, &second};
    } else {
      return false;
    }
    return true;
  }

  // Calls `visit(list, part)` for each part of a list that a message reaches.
  template <class Visit>
  void ForEachPart(Tag tag, const Target& target, Visit visit) const {
    table_.Find(target.Number(), [&](const List& list) {
      if (list.target != target) return false;
      visit(list.listeners, On(list, ListKeyOf(tag, kExactKey)));
      if (!IsPartial(*list.listeners.end()[-1])) return false;
      for (Tag level = tag; level.IsValid(); level = level.Parent())
        visit(list.listeners, On(list, ListKeyOf(level, kPartialKey)));
      return false;
    });
  }

  // Calls `visit(part)` for the listeners with that key.
  template <class Visit>
  void ForEachOn(std::uint32_t key, const Target& target, Visit visit) const {
    table_.Find(target.Number(), [&](const List& list) {
      if (list.target == target) visit(On(list, key));
      return false;
    });
  }

 private:
  static constexpr std::uint8_t kNoPartial = 0xff;

  // Unlike a Route, it is returned in registers.
  struct Part {
    Route::Place begin;
    Route::Place end;
    bool IsEmpty() const { return begin == end; }
    operator Route() const { return {begin, end}; }
  };

  // It is never empty.
  struct List {
    explicit List(const Target& of) : target(of.Copy()) {}
    std::uint64_t Key() const { return target.Number(); }

    TAGBUS_NO_UNIQUE_ADDRESS ListenerList listeners;
    bool shares_number = false;  // Another list has had its target's number.
    std::uint8_t shallowest_partial = kNoPartial;  // Of all that it has had.
    Target target;
    List* next_in_table = nullptr;
  };

  TAGBUS_ALWAYS_INLINE static Part On(const List& list, std::uint32_t key) {
    constexpr std::ptrdiff_t kFew = 8;
    Route::Place begin = list.listeners.begin();
    const Route::Place last = list.listeners.end();
    if (last - begin > kFew) [[unlikely]] {
      return Search(list, key);
    }
    while (ListKeyOf(**begin) != key) {
      if (++begin == last) return {};
    }
    Route::Place end = begin + 1;
    while (end != last && ListKeyOf(**end) == key) ++end;
    return {begin, end};
  }
  static Part Search(const List& list, std::uint32_t key);
  void Destroy(List& list, Garbage& garbage);

  ListenerStore& store_;
  PointerTable<List> table_;
  Pool<List> pool_;
  Vector<Vector<Route>> spare_pieces_;  // So that a warm Splice allocates none.
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_TARGET_LISTS_H_
