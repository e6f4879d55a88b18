// A heap value that a delivery can pin, so that it outlives its own removal.

#ifndef TAGBUS_CORE_INTERNAL_BOX_H_
#define TAGBUS_CORE_INTERNAL_BOX_H_

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {

struct BoxHeader {
  explicit BoxHeader(void (*destroyer)(BoxHeader*)) : destroy(destroyer) {}

  void (*destroy)(BoxHeader* box);
  union {
    std::size_t references = 1;
    BoxHeader* next_garbage;  // Once there are none.
  };
  std::uint64_t rank = 0;  // Its turn among the garbage.
};

template <class T>
struct Box : BoxHeader {
  template <class... Args>
  explicit Box(std::in_place_t /*unused*/, Args&&... args)
      : BoxHeader([](BoxHeader* box) { Delete(static_cast<Box*>(box)); }),
        value(std::forward<Args>(args)...) {}

  T value;
};

template <class T, class... Args>
Box<T>* MakeBox(Args&&... args) {
  return New<Box<T>>(std::in_place, std::forward<Args>(args)...);
}

// A box for a small value that needs no destructor, from a pool.
inline constexpr std::size_t kPooledValueBytes = 4 * sizeof(void*);
TAGBUS_API void* TakePooledBox();
TAGBUS_API void GivePooledBox(BoxHeader* box);

template <class T>
Box<T>* MakePooledBox(const T& value) {
  auto* box = ::new (TakePooledBox()) Box<T>(std::in_place, value);
  box->destroy = &GivePooledBox;
  return box;
}

// Destroys a chain of boxes by rank. Destructors may release more; past 256
// such levels on one thread, those wait until the destructor in hand has
// returned, so that a long chain of clean-ups needs little stack.
TAGBUS_API void DestroyBoxes(BoxHeader* first);

inline void Release(BoxHeader* box) {
  if (--box->references > 0) return;
  box->next_garbage = nullptr;
  DestroyBoxes(box);
}

class BoxPin {
 public:
  explicit BoxPin(BoxHeader* box) : box_(box) { ++box_->references; }
  BoxPin(const BoxPin&) = delete;
  BoxPin& operator=(const BoxPin&) = delete;
  ~BoxPin() { Release(box_); }

 private:
  BoxHeader* box_;
};

// Holds released boxes until it goes out of scope. Their destructors are user
// code, which may call back in, so they must wait until our state is whole.
class Garbage {
 public:
  Garbage() = default;
  Garbage(const Garbage&) = delete;
  Garbage& operator=(const Garbage&) = delete;
  TAGBUS_ALWAYS_INLINE ~Garbage() {
    if (first_ != nullptr) DestroyBoxes(first_);
  }

  // Lower ranks go first, in whatever order they were found.
  void Release(BoxHeader* box, std::uint64_t rank) {
    if (--box->references > 0) return;
    box->rank = rank;
    box->next_garbage = std::exchange(first_, box);
  }

 private:
  BoxHeader* first_ = nullptr;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_CORE_INTERNAL_BOX_H_
