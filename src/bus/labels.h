// What a queued message may carry besides its parcel.

#ifndef TAGBUS_SRC_BUS_LABELS_H_
#define TAGBUS_SRC_BUS_LABELS_H_

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include "src/bus/kept_message.h"
#include "src/support/pointer_table.h"
#include "tagbus/bus/internal/queue_tail.h"
#include "tagbus/bus/options.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {

// One observer's number for the message during which another was sent.
struct Cause {
  std::uint64_t observer;
  std::uint64_t number;
};
using Causes = Vector<Cause>;

// A message that is delayed or may be coalesced. Its payload must outlast its
// delay or be replaced, so it is not in the queue's record, which points here.
struct HeldMessage : KeptMessage {
  HeldMessage(const Parcel& source, const Scopes& in_scopes, Timing its_timing)
      : KeptMessage(
            source, in_scopes, /*editable=*/true,
            [](BoxHeader* box) { Delete(static_cast<HeldMessage*>(box)); }),
        timing(its_timing) {}

  void StopCoalescing() {
    if (coalescing != nullptr) std::exchange(coalescing, nullptr)->Erase(this);
  }

  Timing timing;
  Load load = 0;  // What it was posted as, if it was delayed.
  std::uint32_t timer = 0;
  QueuedMessage* record = nullptr;                  // Null while it is delayed.
  PointerTable<KeptMessage>* coalescing = nullptr;  // The table that it is in.
  Causes causes;
};

struct Labels {
  Scopes scopes;
  Causes causes;
  HeldMessage* held = nullptr;
};

TAGBUS_ALWAYS_INLINE QueuedMessage& RecordAt(std::byte* memory) {
  return *reinterpret_cast<QueuedMessage*>(memory);
}

// Null if it has none.
TAGBUS_ALWAYS_INLINE Labels* LabelsOf(QueuedMessage& record) {
  return record.has_labels
             ? std::launder(reinterpret_cast<Labels*>(&record + 1))
             : nullptr;
}

TAGBUS_ALWAYS_INLINE const Scopes& ScopesOf(QueuedMessage& record) {
  return record.has_labels ? LabelsOf(record)->scopes : kNoScopes;
}

inline void DestroyContents(QueuedMessage& record) {
  record.ops->Destroy(const_cast<void*>(record.message.Data()));
  if (!record.has_labels) return;
  HeldMessage* held = LabelsOf(record)->held;
  LabelsOf(record)->~Labels();
  if (held == nullptr) return;
  held->StopCoalescing();
  Release(held);
}

// The messages of a tag or a subtree.
struct Selection {
  bool Has(const MessageView& message) const {
    return match == Match::kPartial ? message.Channel().Matches(tag)
                                    : message.Channel() == tag;
  }
  Tag tag;
  Match match;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_LABELS_H_
