// A heap value that a delivery can pin, so that it outlives its own removal.

#ifndef TAGBUS_CORE_INTERNAL_BOX_H_
#define TAGBUS_CORE_INTERNAL_BOX_H_

#include <cstddef>
#include <utility>

#include "tagbus/core/memory.h"

namespace tagbus::internal {

struct BoxHeader {
  explicit BoxHeader(void (*destroyer)(BoxHeader*)) : destroy(destroyer) {}

  void (*destroy)(BoxHeader* box);
  union {
    std::size_t references = 1;
    BoxHeader* next_garbage;  // Once there are none.
  };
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

inline void Release(BoxHeader* box) {
  if (--box->references == 0) box->destroy(box);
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
  ~Garbage() {
    while (first_ != nullptr) {
      BoxHeader* box = std::exchange(first_, first_->next_garbage);
      box->destroy(box);
    }
  }

  void Release(BoxHeader* box) {
    if (--box->references > 0) return;
    box->next_garbage = nullptr;
    *std::exchange(last_, &box->next_garbage) = box;
  }

 private:
  BoxHeader* first_ = nullptr;
  BoxHeader** last_ = &first_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_CORE_INTERNAL_BOX_H_
