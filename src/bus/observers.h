// The observers of a bus, and the messages that each has been told of and that
// have not ended.

#ifndef TAGBUS_SRC_BUS_OBSERVERS_H_
#define TAGBUS_SRC_BUS_OBSERVERS_H_

#include <cstdint>

#include "src/bus/labels.h"
#include "tagbus/bus/internal/bus_core.h"
#include "tagbus/bus/observer.h"
#include "tagbus/core/internal/vector.h"

namespace tagbus::internal {

class Observers {
 public:
  bool IsEmpty() const { return observers_.empty(); }
  void Add(BusObserver* observer);
  void Remove(BusObserver* observer);
  void Clear();

  // Those of a message that is sent now.
  Causes CurrentCauses() const;

  // Null `causes` stands for the current ones. Returns whether any observer
  // wants to hear of the message's turns.
  bool Begin(const MessageFrame& frame, const Causes* causes);
  void Tell(const MessageFrame& frame, const Listener& listener, Turn turn);
  void End(const MessageFrame& frame);
  void TellRemoval(const ListenerInfo& listener, const Removal& removal);

 private:
  struct Open {
    const MessageFrame* frame;
    std::uint64_t number;  // 0 if the observer left it out.
    std::uint64_t cause_of_nested;
  };
  struct Entry {
    std::uint64_t CurrentCause() const {
      return open.empty() ? 0 : open.back().cause_of_nested;
    }
    // Null if the message began before the observer was added.
    Open* Find(const MessageFrame& frame);

    BusObserver* observer;
    std::uint64_t id;  // Unlike the observer's address, never used again.
    Vector<Open> open;
  };

  Vector<Entry> observers_;
  std::uint64_t last_id_ = 0;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_OBSERVERS_H_
