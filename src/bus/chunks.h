// Memory for queued messages. Records lie in sequence in a chunk and never
// move, and a chunk is used again once nothing refers to it. The inbox's lock
// guards all of this.

#ifndef TAGBUS_SRC_BUS_CHUNKS_H_
#define TAGBUS_SRC_BUS_CHUNKS_H_

#include <cstddef>

namespace tagbus::internal {

inline constexpr std::size_t kChunkBytes = std::size_t{32} * 1024;

struct alignas(8) Chunk {
  std::byte* begin() { return reinterpret_cast<std::byte*>(this + 1); }
  std::byte* end() { return reinterpret_cast<std::byte*>(this) + bytes; }

  std::size_t bytes;  // This header included.
  std::size_t references;
  Chunk* next_spare;
};

// Consecutive records, and one reference to their chunk.
struct Segment {
  std::byte* begin = nullptr;
  std::byte* end = nullptr;
  Chunk* chunk = nullptr;
};

class ChunkPool {
 public:
  ChunkPool() = default;
  ChunkPool(const ChunkPool&) = delete;
  ChunkPool& operator=(const ChunkPool&) = delete;
  ~ChunkPool() { FreeSparesAbove(0); }

  // With one reference.
  Chunk* Take(std::size_t room);
  // Takes null too.
  void Release(Chunk* chunk);
  // Call after a flush: frees what the recent ones have not needed. Returns
  // whether a later call could free more.
  bool Trim();

 private:
  void FreeSparesAbove(std::size_t bytes);

  Chunk* spares_ = nullptr;
  std::size_t spare_bytes_ = 0;
  std::size_t released_bytes_ = 0;  // Since the last Trim.
  std::size_t usual_bytes_ = 0;     // The most released between two, fading.
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_CHUNKS_H_
