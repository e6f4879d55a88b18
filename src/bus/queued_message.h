// A queued message, which lies in an arena with its labels and payload behind
// it, and a list of them.

#ifndef TAGBUS_SRC_BUS_QUEUED_MESSAGE_H_
#define TAGBUS_SRC_BUS_QUEUED_MESSAGE_H_

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include "src/bus/arena.h"
#include "src/bus/key_index.h"
#include "tagbus/bus/internal/payload.h"
#include "tagbus/core/internal/value_ops.h"
#include "tagbus/core/source_location.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

struct alignas(8) QueuedMessage {
  // All but the payload, whose constructor is user code. `labels` may be null.
  TAGBUS_ALWAYS_INLINE static QueuedMessage* Reserve(Arena& arena,
                                                     const Parcel& parcel,
                                                     const Labels* labels) {
    constexpr std::size_t kUnit = alignof(QueuedMessage);
    static_assert(sizeof(Labels) % kUnit == 0);
    const std::size_t slack =
        parcel.ops->alignment > kUnit ? parcel.ops->alignment - 1 : 0;
    const std::size_t header =
        sizeof(QueuedMessage) + (labels != nullptr ? sizeof(Labels) : 0);
    const auto [memory, chunk] = arena.Carve(
        (header + slack + parcel.ops->size + kUnit - 1) / kUnit * kUnit);
    const std::size_t padding =
        (0 - reinterpret_cast<std::uintptr_t>(memory + header)) & slack;
    if (labels != nullptr)
      ::new (memory + sizeof(QueuedMessage)) Labels(*labels);
    return ::new (memory) QueuedMessage{
        .ops = parcel.ops,
        .chunk = chunk,
        .file = parcel.where.File(),
        .line = parcel.where.Line(),
        .tag = parcel.tag,
        .payload_offset = static_cast<std::uint32_t>(header + padding),
        .has_labels = labels != nullptr};
  }

  void* Payload() {
    return ops->type.IsVoid()
               ? nullptr
               : reinterpret_cast<std::byte*>(this) + payload_offset;
  }
  TypeId Type() const { return ops->type; }
  SourceLocation Where() const { return SourceLocation::Current(file, line); }
  const Labels* GetLabels() const {
    return has_labels ? std::launder(reinterpret_cast<const Labels*>(this + 1))
                      : nullptr;
  }

  // Gives the memory back if the constructor throws.
  void ConstructPayload(void* source, ChunkPool& pool) {
    struct Undo {
      ChunkPool& pool;
      Chunk* chunk;
      ~Undo() {
        if (chunk != nullptr) pool.Settle(chunk, -1);
      }
    } undo{pool, chunk};
    ops->construct(Payload(), source);
    undo.chunk = nullptr;
  }

  void Destroy(Releaser& releaser) {
    ops->Destroy(Payload());
    releaser.Release(chunk);
  }

  QueuedMessage* next = nullptr;
  QueuedMessage* previous = nullptr;
  const ValueOps* ops;
  Chunk* chunk;
  const char* file;
  std::uint32_t line;
  Tag tag;
  std::uint32_t payload_offset;
  bool has_labels;
};

struct MessageList {
  void Append(QueuedMessage* message) {
    message->next = nullptr;
    message->previous = last;
    (last != nullptr ? last->next : first) = message;
    last = message;
    ++size;
  }

  void Append(const MessageList& more) {
    if (more.size == 0) return;
    more.first->previous = last;
    (last != nullptr ? last->next : first) = more.first;
    last = more.last;
    size += more.size;
  }

  void Unlink(QueuedMessage* message) {
    (message->previous != nullptr ? message->previous->next : first) =
        message->next;
    (message->next != nullptr ? message->next->previous : last) =
        message->previous;
    --size;
  }

  QueuedMessage* first = nullptr;
  QueuedMessage* last = nullptr;
  std::size_t size = 0;
};

// Holds discarded messages until it goes out of scope, as Garbage does boxes.
class Discarded {
 public:
  explicit Discarded(ChunkPool& pool) : pool_(pool) {}
  Discarded(const Discarded&) = delete;
  Discarded& operator=(const Discarded&) = delete;
  ~Discarded() {
    if (messages_.size == 0) return;
    for (Releaser releaser(pool_); messages_.first != nullptr;) {
      std::exchange(messages_.first, messages_.first->next)->Destroy(releaser);
    }
    pool_.Trim();
  }

  void Add(QueuedMessage* message) { messages_.Append(message); }
  std::size_t Size() const { return messages_.size; }

 private:
  ChunkPool& pool_;
  MessageList messages_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_QUEUED_MESSAGE_H_
