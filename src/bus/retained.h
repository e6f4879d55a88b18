// The last retained message of each tag and target.

#ifndef TAGBUS_SRC_BUS_RETAINED_H_
#define TAGBUS_SRC_BUS_RETAINED_H_

#include <cstddef>
#include <cstdint>

#include "src/bus/key_index.h"
#include "src/bus/sweep_timer.h"
#include "src/support/hash_containers.h"
#include "tagbus/bus/internal/payload.h"
#include "tagbus/bus/message_view.h"
#include "tagbus/bus/options.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/internal/vector.h"

namespace tagbus::internal {

class RetainedMessage {
 public:
  // Runs the payload's constructor.
  RetainedMessage(const Parcel& parcel, const Labels& labels);

  const MessageView& View() const { return view_; }

 private:
  friend class RetainedStore;

  ErasedValue payload_;
  MessageView view_;
  Labels labels_;
  std::uint64_t age_rank_ = 0;
};

// Boxed, so that a delivery can pin the message that it is reading.
using RetainedBox = Box<RetainedMessage>;

class RetainedStore {
 public:
  // Takes a reference of its own.
  void Put(RetainedBox* message, Garbage& garbage);
  RetainedBox* Find(Tag tag, const Target& target) const;

  // Those that such a listener hears, oldest first.
  Vector<RetainedBox*> Matching(Tag tag, Match match,
                                const Target& target) const;

  void Remove(RetainedBox* message, Garbage& garbage);
  void RemoveWithKey(const Target& key, Garbage& garbage);
  void RemoveExpired(Garbage& garbage);
  void OnFlush(Garbage& garbage) {
    if (sweep_timer_.IsDueAtFlush()) RemoveExpired(garbage);
  }
  std::size_t Clear(Garbage& garbage);

 private:
  using ByTarget = HashMap<Target, RetainedBox*>;

  Vector<RetainedBox*> All() const;
  static Vector<RetainedBox*> OldestFirst(Vector<RetainedBox*> messages);

  HashMap<Tag, ByTarget> by_tag_;
  KeyIndex<RetainedBox> by_key_;
  std::uint64_t next_age_rank_ = 0;
  SweepTimer sweep_timer_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_RETAINED_H_
