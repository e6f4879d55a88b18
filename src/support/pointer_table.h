// A hash set of pointers, for look-ups that a message waits for. It takes about
// half as long as Abseil's, mainly because consecutive keys seldom collide.
// `item->Key()` gives a number, which several items may share, and the table
// chains them through `item->next_in_table`.

#ifndef TAGBUS_SRC_SUPPORT_POINTER_TABLE_H_
#define TAGBUS_SRC_SUPPORT_POINTER_TABLE_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/vector.h"

namespace tagbus::internal {

template <class T>
class PointerTable {
 public:
  PointerTable() = default;
  PointerTable(const PointerTable&) = delete;
  PointerTable& operator=(const PointerTable&) = delete;

  TAGBUS_ALWAYS_INLINE bool IsEmpty() const { return size_ == 0; }

  // Asks `is_it` about every item with this key, and maybe others, until it
  // says yes. Returns that item, or null.
  template <class IsIt>
  TAGBUS_ALWAYS_INLINE T* Find(std::uint64_t key, IsIt is_it) const {
    T* item = BucketOf(key);
    while (item != nullptr && !is_it(*item)) [[unlikely]] {
      item = item->next_in_table;
    }
    return item;
  }

  TAGBUS_ALWAYS_INLINE void Insert(T* item) {
    if (++size_ * 3 > capacity_ * 2) Resize(2 * capacity_);
    item->next_in_table = std::exchange(BucketOf(item->Key()), item);
  }

  TAGBUS_ALWAYS_INLINE void Erase(T* item) {
    T** link = &BucketOf(item->Key());
    while (*link != item) link = &(*link)->next_in_table;
    *link = item->next_in_table;
    if ((--size_ + 8) * 16 < capacity_) Resize(capacity_ / 4);
  }

  // In no useful order.
  Vector<T*> All() const {
    Vector<T*> all;
    all.reserve(size_);
    for (T* item : std::span(buckets_, capacity_)) {
      for (; item != nullptr; item = item->next_in_table) all.push_back(item);
    }
    return all;
  }

 private:
  TAGBUS_ALWAYS_INLINE T*& BucketOf(std::uint64_t key) const {
    return buckets_[(key * 0x9e3779b97f4a7c15) >> shift_];
  }

  TAGBUS_NOINLINE void Resize(std::size_t capacity) {
    const Vector<T*> all = All();
    storage_ = Vector<T*>(capacity);
    buckets_ = storage_.data();
    capacity_ = capacity;
    shift_ = 64 - std::countr_zero(capacity);
    for (T* item : all)
      item->next_in_table = std::exchange(BucketOf(item->Key()), item);
  }

  T** buckets_ = first_buckets_;
  int shift_ = 63;
  std::size_t capacity_ = 2;
  std::size_t size_ = 0;
  Vector<T*> storage_;
  T* first_buckets_[2] = {};
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_SUPPORT_POINTER_TABLE_H_
