#ifndef TAGBUS_TESTS_SUPPORT_COUNTING_ALLOCATOR_H_
#define TAGBUS_TESTS_SUPPORT_COUNTING_ALLOCATOR_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>

#include "tagbus/core/memory.h"

namespace tagbus::test {

// Counts what goes through the allocation hook while it lives.
class AllocationCounter {
 public:
  AllocationCounter() : previous_(SetAllocator(&Counts())) {}
  AllocationCounter(const AllocationCounter&) = delete;
  AllocationCounter& operator=(const AllocationCounter&) = delete;
  ~AllocationCounter() { SetAllocator(previous_); }

  std::int64_t Allocations() const {
    return Counts().allocations - first_allocations_;
  }
  std::int64_t BytesInUse() const { return Counts().bytes - first_bytes_; }

 private:
  struct Counting final : Allocator {
    void* Allocate(std::size_t size, std::size_t alignment) noexcept override {
      ++allocations;
      bytes += static_cast<std::int64_t>(size);
      return ::operator new(size, std::align_val_t{alignment}, std::nothrow);
    }
    void Deallocate(void* block, std::size_t size,
                    std::size_t alignment) noexcept override {
      bytes -= static_cast<std::int64_t>(size);
      ::operator delete(block, std::align_val_t{alignment});
    }

    std::atomic<std::int64_t> allocations = 0;
    std::atomic<std::int64_t> bytes = 0;
  };

  // Blocks may outlive a counter, and so their allocator must.
  static Counting& Counts() { return internal::Immortal<Counting>(); }

  Allocator* previous_;
  std::int64_t first_allocations_ = Counts().allocations;
  std::int64_t first_bytes_ = Counts().bytes;
};

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_SUPPORT_COUNTING_ALLOCATOR_H_
