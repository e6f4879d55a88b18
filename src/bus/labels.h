// What a queued message may carry besides its parcel.

#ifndef TAGBUS_SRC_BUS_LABELS_H_
#define TAGBUS_SRC_BUS_LABELS_H_

#include <array>
#include <cstdint>
#include <new>

#include "tagbus/bus/internal/queue_tail.h"
#include "tagbus/bus/target.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/core/lifetime.h"

namespace tagbus::internal {

// One observer's number for the message during which another was sent.
struct Cause {
  std::uint64_t observer;
  std::uint64_t number;
};
using Causes = Vector<Cause>;

// A message's own and its sender's. Each has no cell if there is none.
using Scopes = std::array<WeakRef, 2>;

struct Labels {
  Scopes scopes;
  Causes causes;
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

// Calls `use` with its target and its scopes. A scope has a lifetime of its
// own, so as a key it is like an object.
template <class Use>
TAGBUS_ALWAYS_INLINE void ForEachKey(QueuedMessage& record, Use use) {
  if (!record.message.GetTarget().IsNone()) use(record.message.GetTarget());
  if (!record.has_labels) return;
  for (const WeakRef scope : LabelsOf(record)->scopes) {
    if (scope.Cell() != nullptr) use(Target(scope));
  }
}

inline void DestroyContents(QueuedMessage& record) {
  record.ops->Destroy(const_cast<void*>(record.message.Data()));
  if (record.has_labels) LabelsOf(record)->~Labels();
}

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_LABELS_H_
