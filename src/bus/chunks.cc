#include "src/bus/chunks.h"

#include <algorithm>
#include <cstddef>
#include <new>
#include <utility>

#include "tagbus/core/memory.h"

namespace tagbus::internal {
namespace {

constexpr std::size_t kAlwaysKept = 4 * kChunkBytes;
// A flush that needs more is a burst. With the chunks in use, that is 2 MiB.
constexpr std::size_t kMostKept = 60 * kChunkBytes;

void Free(Chunk* chunk) { Deallocate(chunk, chunk->bytes, alignof(Chunk)); }

}  // namespace

Chunk* ChunkPool::Take(std::size_t room) {
  const std::size_t bytes = std::max(sizeof(Chunk) + room, kChunkBytes);
  if (spares_ != nullptr) {
    Chunk* chunk = std::exchange(spares_, spares_->next_spare);
    spare_bytes_ -= chunk->bytes;
    chunk->references = 1;
    if (chunk->bytes >= bytes) return chunk;
    // Trading a small spare for a large one warms the pool to large payloads.
    Free(chunk);
  }
  return ::new (Allocate(bytes, alignof(Chunk))) Chunk{bytes, 1, nullptr};
}

void ChunkPool::Release(Chunk* chunk) {
  if (chunk == nullptr || --chunk->references > 0) return;
  released_bytes_ += chunk->bytes;
  if (spare_bytes_ + chunk->bytes > kMostKept) return Free(chunk);
  chunk->next_spare = std::exchange(spares_, chunk);
  spare_bytes_ += chunk->bytes;
}

bool ChunkPool::Trim() {
  const std::size_t released = std::exchange(released_bytes_, 0);
  usual_bytes_ -= usual_bytes_ / 8;
  if (released <= kMostKept) usual_bytes_ = std::max(usual_bytes_, released);
  FreeSparesAbove(usual_bytes_ + kAlwaysKept);
  return spare_bytes_ > kAlwaysKept;
}

void ChunkPool::FreeSparesAbove(std::size_t bytes) {
  while (spare_bytes_ > bytes) {
    spare_bytes_ -= spares_->bytes;
    Free(std::exchange(spares_, spares_->next_spare));
  }
}

}  // namespace tagbus::internal
