// The hidden listeners of a bus's Asks and Delays, and when each times out.
// include/tagbus/bus/internal/wait.h explains them.

#ifndef TAGBUS_SRC_BUS_WAITERS_H_
#define TAGBUS_SRC_BUS_WAITERS_H_

#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "src/bus/inbox.h"
#include "src/bus/labels.h"
#include "src/support/hash_containers.h"
#include "tagbus/delegates/internal/listener_list.h"
#include "tagbus/delegates/internal/listener_store.h"

namespace tagbus::internal {

class Waiters {
 public:
  explicit Waiters(ListenerStore& store) : store_(store) {}

  ListenerList& List() { return list_; }
  void SetDeadline(ListenerId waiter, GameTime due);
  // Appends a wake for each whose deadline has come, earliest first.
  void WakeDue(GameTime now, Vector<Wake>& wakes);

  // What observers are told has caused a waiter's message. Null if nothing.
  void SetCauses(std::uint64_t serial, Causes causes);
  const Causes* CausesOf(const Listener& waiter) const;

  void Remove(Listener& listener, Garbage& garbage);
  void Clear(Garbage& garbage);

 private:
  ListenerStore& store_;
  ListenerList list_;
  // By due time, and ties by serial.
  using Key = std::pair<std::int64_t, std::uint64_t>;
  std::map<Key, ListenerId, std::less<>,
           HookAllocator<std::pair<const Key, ListenerId>>>
      deadlines_;
  HashMap<std::uint64_t, std::int64_t> due_by_serial_;
  HashMap<std::uint64_t, Causes> causes_by_serial_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_WAITERS_H_
