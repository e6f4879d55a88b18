// Memory for queued messages. A message is carved from a chunk and never moves;
// a chunk is used again once all its messages are done with.

#ifndef TAGBUS_SRC_BUS_ARENA_H_
#define TAGBUS_SRC_BUS_ARENA_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

namespace tagbus::internal {

struct alignas(std::max_align_t) Chunk {
  // Pieces carved less pieces released. The first are added only when carving
  // ends, so it is 0 again exactly when the chunk is free.
  std::atomic<std::ptrdiff_t> balance;
  std::size_t bytes;  // This header included.
  Chunk* next_spare;
};

// Any thread may use it.
class ChunkPool {
 public:
  ChunkPool() = default;
  ChunkPool(const ChunkPool&) = delete;
  ChunkPool& operator=(const ChunkPool&) = delete;
  ~ChunkPool();

  Chunk* Take(std::size_t room);
  // Adds to the chunk's balance, and takes it back if that makes it free.
  void Settle(Chunk* chunk, std::ptrdiff_t change);
  // Call after each flush: frees what the recent ones have not needed.
  void Trim();

 private:
  void FreeSparesAbove(std::size_t bytes);

  std::mutex mutex_;
  Chunk* spares_ = nullptr;
  std::size_t spare_bytes_ = 0;
  std::size_t taken_bytes_ = 0;  // Since the last Trim.
  std::size_t usual_bytes_ = 0;  // The most taken between two, fading.
};

// One thread carves at a time.
class Arena {
 public:
  struct Piece {
    std::byte* memory;
    Chunk* chunk;
  };

  explicit Arena(ChunkPool& pool) : pool_(pool) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { Seal(); }

  // `size` is a multiple of 8, and so is the piece's address.
  Piece Carve(std::size_t size) {
    if (size > static_cast<std::size_t>(limit_ - cursor_)) [[unlikely]] {
      StartChunk(size);
    }
    ++carved_;
    cursor_ += size;
    return {cursor_ - size, chunk_};
  }

  // Gives up the current chunk.
  void Seal();

 private:
  void StartChunk(std::size_t size);

  ChunkPool& pool_;
  Chunk* chunk_ = nullptr;
  std::byte* cursor_ = nullptr;
  std::byte* limit_ = nullptr;
  std::ptrdiff_t carved_ = 0;
};

// Releases pieces with one atomic operation for each run from one chunk.
class Releaser {
 public:
  explicit Releaser(ChunkPool& pool) : pool_(pool) {}
  Releaser(const Releaser&) = delete;
  Releaser& operator=(const Releaser&) = delete;
  ~Releaser() { SwitchTo(nullptr); }

  void Release(Chunk* chunk) {
    if (chunk != chunk_) [[unlikely]] {
      SwitchTo(chunk);
    }
    ++released_;
  }

 private:
  void SwitchTo(Chunk* chunk) {
    if (chunk_ != nullptr) pool_.Settle(chunk_, -released_);
    chunk_ = chunk;
    released_ = 0;
  }

  ChunkPool& pool_;
  Chunk* chunk_ = nullptr;
  std::ptrdiff_t released_ = 0;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_ARENA_H_
