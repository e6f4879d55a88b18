#include "src/bus/arena.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <new>
#include <utility>

#include "tagbus/core/memory.h"

namespace tagbus::internal {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{32} * 1024;
constexpr std::size_t kAlwaysKept = 4 * kChunkBytes;
// A flush that needs more than this, and more than twice the usual, is a burst.
constexpr std::size_t kBurstBytes = std::size_t{2} * 1024 * 1024;

void Free(Chunk* chunk) { Deallocate(chunk, chunk->bytes, alignof(Chunk)); }

}  // namespace

ChunkPool::~ChunkPool() { FreeSparesAbove(0); }

Chunk* ChunkPool::Take(std::size_t room) {
  const std::size_t bytes = std::max(sizeof(Chunk) + room, kChunkBytes);
  Chunk* chunk = nullptr;
  if (const std::lock_guard lock(mutex_); spares_ == nullptr) {
    taken_bytes_ += bytes;
  } else {
    chunk = std::exchange(spares_, spares_->next_spare);
    spare_bytes_ -= chunk->bytes;
    taken_bytes_ += std::max(bytes, chunk->bytes);
  }
  if (chunk != nullptr && chunk->bytes >= bytes) return chunk;
  // Trading a small spare for a large one warms the pool to large payloads.
  if (chunk != nullptr) Free(chunk);
  return ::new (Allocate(bytes, alignof(Chunk))) Chunk{{0}, bytes, nullptr};
}

void ChunkPool::Settle(Chunk* chunk, std::ptrdiff_t change) {
  if (chunk->balance.fetch_add(change, std::memory_order_acq_rel) != -change)
    return;
  const std::lock_guard lock(mutex_);
  chunk->next_spare = std::exchange(spares_, chunk);
  spare_bytes_ += chunk->bytes;
}

void ChunkPool::Trim() {
  std::size_t keep = 0;
  {
    const std::lock_guard lock(mutex_);
    const std::size_t taken = std::exchange(taken_bytes_, 0);
    const std::size_t before = usual_bytes_;
    usual_bytes_ = std::max(taken, before - (before / 8));
    const bool burst = taken > std::max(kBurstBytes, 2 * before);
    keep = (burst ? before : usual_bytes_) + kAlwaysKept;
    if (spare_bytes_ <= keep) return;
  }
  FreeSparesAbove(keep);
}

void ChunkPool::FreeSparesAbove(std::size_t bytes) {
  for (;;) {
    std::unique_lock lock(mutex_);
    if (spare_bytes_ <= bytes) return;
    Chunk* chunk = std::exchange(spares_, spares_->next_spare);
    spare_bytes_ -= chunk->bytes;
    lock.unlock();
    Free(chunk);
  }
}

void Arena::Seal() {
  if (chunk_ != nullptr) pool_.Settle(chunk_, carved_);
  chunk_ = nullptr;
  cursor_ = limit_ = nullptr;
  carved_ = 0;
}

void Arena::StartChunk(std::size_t size) {
  Seal();
  chunk_ = pool_.Take(size);
  cursor_ = reinterpret_cast<std::byte*>(chunk_ + 1);
  limit_ = reinterpret_cast<std::byte*>(chunk_) + chunk_->bytes;
}

}  // namespace tagbus::internal
