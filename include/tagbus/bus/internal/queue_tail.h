// The end of a bus's queue, to which the usual message is appended inline.

#ifndef TAGBUS_BUS_INTERNAL_QUEUE_TAIL_H_
#define TAGBUS_BUS_INTERNAL_QUEUE_TAIL_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>

#include "tagbus/bus/parcel.h"
#include "tagbus/core/api.h"

namespace tagbus::internal {

// A number of messages and their bytes in one word, so that one addition counts
// both.
using Load = std::uint64_t;

// A record in the queue. Its labels, if it has any, and its payload follow.
struct alignas(8) QueuedMessage : Parcel {
  static constexpr std::size_t kUnit = 8;

  TAGBUS_ALWAYS_INLINE static constexpr std::size_t SizeWith(std::size_t more) {
    return sizeof(QueuedMessage) + ((more + kUnit - 1) / kUnit * kUnit);
  }
  TAGBUS_ALWAYS_INLINE static constexpr Load LoadOf(std::size_t size) {
    return (Load{size / kUnit} << 32U) + 1;
  }

  // All but the labels and the payload.
  TAGBUS_ALWAYS_INLINE QueuedMessage(const Parcel& parcel, void* payload,
                                     std::size_t bytes, bool labelled)
      : Parcel{parcel.message
                   .WithPayload(parcel.message.Type(),
                                parcel.message.HasPayload() ? payload : nullptr)
                   .WithEditing(true),
               parcel.ops},
        size(static_cast<std::uint32_t>(bytes)),
        has_labels(labelled),
        needs_destroying(labelled || !parcel.ops->IsTrivial()),
        can_batch(!needs_destroying && parcel.message.GetTarget().IsNone()) {}

  std::uint32_t size;  // With all that follows.
  bool has_labels;
  bool needs_destroying;
  bool can_batch;  // No destructor, labels or target, and not discarded.
  bool is_waiting = true;  // Until it is delivered or discarded.
};

struct QueueTail {
  // Whether a payload runs no user code when copied and needs no padding.
  TAGBUS_ALWAYS_INLINE static bool CanAppend(const Parcel& parcel) {
    const ValueOps& ops = *parcel.ops;
    return ops.type.Info() == parcel.message.Type().Info() && ops.IsTrivial() &&
           ops.alignment <= QueuedMessage::kUnit;
  }

  // For a payload that `CanAppend`. False if there is no room.
  TAGBUS_ALWAYS_INLINE bool Append(const Parcel& parcel) {
    const std::size_t size = QueuedMessage::SizeWith(parcel.ops->size);
    std::byte* const record = cursor;
    if (reinterpret_cast<std::uintptr_t>(record) + size >
        limit.load(std::memory_order_relaxed)) [[unlikely]] {
      return false;
    }
    cursor = record + size;
    std::byte* const payload = record + sizeof(QueuedMessage);
    ::new (record) QueuedMessage(parcel, payload, size, false);
    parcel.ConstructAt(payload);
    AddLoad(QueuedMessage::LoadOf(size));
    return true;
  }

  // Only the bus's thread changes the load.
  TAGBUS_ALWAYS_INLINE void AddLoad(Load change) {
    load.store(load.load(std::memory_order_relaxed) + change,
               std::memory_order_relaxed);
  }

  std::byte* cursor = nullptr;
  // Where the room ends. It is 0, which sends the caller out of line, whenever
  // there is more to check: the queue is nearly full, the bus is observed, or a
  // Sender has posted a message that must go first.
  std::atomic<std::uintptr_t> limit = 0;
  std::atomic<Load> load = 0;
  std::atomic<bool> inbox_has_messages = false;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_BUS_INTERNAL_QUEUE_TAIL_H_
