// The allocation hook. Listeners, callables, queues and the tag table get their
// memory from it.
//
//   class Heap : public tagbus::Allocator { ... };
//   static Heap heap;
//   tagbus::SetAllocator(&heap);
//
// The hook may be replaced at any time: each block goes back to the allocator
// that gave it, which must therefore outlive its blocks.

#ifndef TAGBUS_CORE_MEMORY_H_
#define TAGBUS_CORE_MEMORY_H_

#include <cstddef>
#include <new>
#include <utility>

#include "tagbus/core/api.h"

namespace tagbus {

// Called from any thread that uses tagbus. Must not call tagbus.
class Allocator {
 public:
  virtual ~Allocator() = default;

  // Returning null stops the program.
  virtual void* Allocate(std::size_t size, std::size_t alignment) noexcept = 0;
  virtual void Deallocate(void* block, std::size_t size,
                          std::size_t alignment) noexcept = 0;
};

// Returns the previous allocator. Null stands for `operator new`.
TAGBUS_API Allocator* SetAllocator(Allocator* allocator);

namespace internal {

TAGBUS_API void* Allocate(std::size_t size, std::size_t alignment) noexcept;
TAGBUS_API void Deallocate(void* block, std::size_t size,
                           std::size_t alignment) noexcept;

// Lets a standard container use the hook.
template <class T>
struct HookAllocator {
  using value_type = T;

  HookAllocator() = default;
  template <class U>
  HookAllocator(const HookAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(Allocate(count * sizeof(T), alignof(T)));
  }
  void deallocate(T* block, std::size_t count) {
    Deallocate(static_cast<void*>(block), count * sizeof(T), alignof(T));
  }
  friend bool operator==(HookAllocator, HookAllocator) { return true; }
};

struct Deleter {
  template <class T>
  void operator()(T* object) const {
    object->~T();
    HookAllocator<T>().deallocate(object, 1);
  }
};

template <class T, class... Args>
T* New(Args&&... args) {
  // Gives the memory back if the constructor throws.
  struct Reservation {
    T* memory = HookAllocator<T>().allocate(1);
    ~Reservation() {
      if (memory != nullptr) HookAllocator<T>().deallocate(memory, 1);
    }
  } reservation;
  T* object = ::new (static_cast<void*>(reservation.memory))
      T(std::forward<Args>(args)...);
  reservation.memory = nullptr;
  return object;
}

template <class T>
void Delete(T* object) {
  Deleter()(object);
}

// The process's one T. It is never destroyed, so static destructors may use it.
// Call this from a source file: a header would make one for each module.
template <class T>
T& Immortal() {
  alignas(T) static std::byte storage[sizeof(T)];
  static T* const instance = ::new (static_cast<void*>(storage)) T();
  return *instance;
}

}  // namespace internal
}  // namespace tagbus

#endif  // TAGBUS_CORE_MEMORY_H_
