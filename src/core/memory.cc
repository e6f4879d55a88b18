#include "tagbus/core/memory.h"

#include <atomic>
#include <cstddef>
#include <cstring>
#include <new>

#include "tagbus/core/diagnostics.h"

namespace tagbus {
namespace {

constinit std::atomic<Allocator*> current_allocator = nullptr;

// Follows each block, so that the hook can change while blocks are out.
struct Trailer {
  Allocator* source;
};

bool IsOverAligned(std::size_t alignment) {
  return alignment > __STDCPP_DEFAULT_NEW_ALIGNMENT__;
}

}  // namespace

Allocator* SetAllocator(Allocator* allocator) {
  return current_allocator.exchange(allocator);
}

namespace internal {

void* Allocate(std::size_t size, std::size_t alignment) noexcept {
  const Trailer trailer{current_allocator.load(std::memory_order_acquire)};
  const std::size_t total = size + sizeof(trailer);
  void* block = nullptr;
  if (trailer.source != nullptr) {
    block = trailer.source->Allocate(total, alignment);
  } else if (IsOverAligned(alignment)) {
    block = ::operator new(total, std::align_val_t{alignment}, std::nothrow);
  } else {
    block = ::operator new(total, std::nothrow);
  }
  if (block == nullptr) Fatal("out of memory");
  std::memcpy(static_cast<std::byte*>(block) + size, &trailer, sizeof(trailer));
  return block;
}

void Deallocate(void* block, std::size_t size, std::size_t alignment) noexcept {
  Trailer trailer{};
  std::memcpy(&trailer, static_cast<std::byte*>(block) + size, sizeof(trailer));
  if (trailer.source != nullptr) {
    trailer.source->Deallocate(block, size + sizeof(trailer), alignment);
  } else if (IsOverAligned(alignment)) {
    ::operator delete(block, std::align_val_t{alignment});
  } else {
    ::operator delete(block);
  }
}

}  // namespace internal
}  // namespace tagbus
