// The last retained message of each tag and target.

#ifndef TAGBUS_SRC_BUS_RETAINED_H_
#define TAGBUS_SRC_BUS_RETAINED_H_

#include <cstddef>
#include <cstdint>

#include "src/bus/kept_message.h"
#include "src/support/hash_containers.h"
#include "src/support/pointer_table.h"
#include "tagbus/bus/message_view.h"
#include "tagbus/bus/options.h"
#include "tagbus/bus/parcel.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/internal/vector.h"

namespace tagbus::internal {

class RetainedStore {
 public:
  TAGBUS_ALWAYS_INLINE bool IsEmpty() const { return table_.IsEmpty(); }

  // The usual way to retain: a plain payload takes the place of the last one,
  // which nobody is reading. Null, with nothing changed, in any other case.
  TAGBUS_ALWAYS_INLINE KeptMessage* Overwrite(const Parcel& parcel,
                                              WeakRef scope) {
    const MessageView& sent = parcel.message;
    KeptMessage* kept = table_.Find(
        KeptMessage::KeyOf(sent.Channel(), sent.GetTarget()),
        [&sent](const KeptMessage& other) TAGBUS_INLINE_LAMBDA {
          return other.message.Channel() == sent.Channel() &&
                 other.message.GetTarget().IsIdenticalTo(sent.GetTarget());
        });
    if (kept == nullptr || !kept->Overwrite(parcel, scope)) return nullptr;
    kept->sequence = next_sequence_++;
    return kept;
  }

  // Takes a reference of its own, unless the message's target is dead.
  void Put(KeptMessage* message, Garbage& garbage);

  // A plain id can stand for several. Then this is the newest.
  KeptMessage* Find(Tag tag, const Target& target) const;
  // Finds a message again, for as long as it is neither replaced nor removed.
  struct Ticket {
    std::uint64_t key;
    std::uint64_t sequence;
  };
  KeptMessage* Find(Ticket ticket) const;
  // Those that such a listener hears, oldest first.
  Vector<KeptMessage*> Matching(Tag tag, Match match,
                                const Target& target) const;

  // Those that give a number do not count messages about dead objects.
  std::size_t Remove(Tag tag, const Target& target, Garbage& garbage);
  // Those of a target or a scope.
  void RemoveWithKey(const Target& key, Garbage& garbage);
  void RemoveDead(Garbage& garbage);
  std::size_t Clear(Garbage& garbage);

 private:
  using Messages = HashSet<KeptMessage*>;
  // A tag that has messages on it or below it.
  struct Branch {
    Messages messages;
    HashSet<Tag> children;
  };

  void Remove(KeptMessage* message, Garbage& garbage);
  void Gather(Tag tag, Match match, Vector<KeptMessage*>& messages) const;

  PointerTable<KeptMessage> table_;
  KeptIndex by_key_;
  HashMap<Tag, Branch> by_tag_;
  // Above every listener's serial, so that garbage takes listeners first.
  std::uint64_t next_sequence_ = std::uint64_t{1} << 63U;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_RETAINED_H_
