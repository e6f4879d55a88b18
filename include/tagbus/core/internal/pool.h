// Objects that never move and are found by a 32-bit number. Their pages start
// small, and one that empties is given back.

#ifndef TAGBUS_CORE_INTERNAL_POOL_H_
#define TAGBUS_CORE_INTERNAL_POOL_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {

template <class T>
class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { Clear(); }

  // Returns the object and its number. T's constructor must not throw.
  template <class... Args>
  TAGBUS_ALWAYS_INLINE std::pair<T*, std::uint32_t> Make(Args&&... args) {
    if (first_open_ == kNone || pages_[first_open_].items == nullptr)
        [[unlikely]] {
      OpenPage();
    }
    const std::uint32_t index = first_open_;
    Page& page = pages_[index];
    const auto place = static_cast<std::uint32_t>(std::countr_zero(page.free));
    page.free &= page.free - 1;
    if (page.free == 0) first_open_ = page.next_open;
    ++page.used;
    const std::uint32_t number = (index * kLargestPage) + place;
    if constexpr (sizeof...(Args) == 0) {
      return {::new (page.items + place) T, number};  // Not zeroed.
    } else {
      return {::new (page.items + place) T(std::forward<Args>(args)...),
              number};
    }
  }

  TAGBUS_ALWAYS_INLINE void Destroy(std::uint32_t number) {
    const std::uint32_t index = number / kLargestPage;
    Page& page = pages_[index];
    page.items[number % kLargestPage].~T();
    if (page.free == 0) page.next_open = std::exchange(first_open_, index);
    page.free |= std::uint64_t{1} << (number % kLargestPage);
    if (--page.used == 0 && index >= kSmallPages) KeepAsSpare(index);
  }

  TAGBUS_ALWAYS_INLINE T& operator[](std::uint32_t number) const {
    return pages_[number / kLargestPage].items[number % kLargestPage];
  }

  // Null if that object has been destroyed.
  T* Find(std::uint32_t number) const {
    const std::uint32_t index = number / kLargestPage;
    const std::uint32_t place = number % kLargestPage;
    const bool made = index < pages_.size() && place < CapacityOf(index) &&
                      (pages_[index].free >> place & 1U) == 0;
    return made ? pages_[index].items + place : nullptr;
  }

  // The most that it has had room for.
  std::size_t Capacity() const {
    const std::size_t pages = pages_.size();
    return pages <= kSmallPages
               ? (std::size_t{2} << pages) - 2
               : ((pages - kSmallPages + 1) * kLargestPage) - 2;
  }

  // `visit` must not make or destroy any.
  template <class Visit>
  void ForEach(Visit visit) const {
    for (std::uint32_t index = 0; index < pages_.size(); ++index) {
      const Page& page = pages_[index];
      for (std::uint64_t left = AllOf(index) & ~page.free; left != 0;
           left &= left - 1) {
        visit(page.items[std::countr_zero(left)]);
      }
    }
  }

  void Clear() {
    ForEach([](T& item) { item.~T(); });
    for (std::uint32_t index = 0; index < pages_.size(); ++index)
      FreeItems(index);
    Vector<Page>().swap(pages_);
    first_open_ = spare_ = kNone;
  }

 private:
  static constexpr std::uint32_t kLargestPage = 64;
  static constexpr std::uint32_t kSmallPages = 5;
  static constexpr std::uint32_t kNone = ~0U;

  struct Page {
    T* items;            // Null while the page is given back.
    std::uint64_t free;  // A bit for each place.
    std::uint32_t used;
    std::uint32_t next_open;  // The pages with room form a chain.
  };

  static std::uint32_t CapacityOf(std::uint32_t index) {
    return index < kSmallPages ? 2U << index : kLargestPage;
  }
  static std::uint64_t AllOf(std::uint32_t index) {
    return ~std::uint64_t{0} >> (kLargestPage - CapacityOf(index));
  }

  TAGBUS_NOINLINE void OpenPage() {
    if (first_open_ == kNone) {
      first_open_ = static_cast<std::uint32_t>(pages_.size());
      pages_.push_back({nullptr, AllOf(first_open_), 0, kNone});
    }
    pages_[first_open_].items =
        HookAllocator<T>().allocate(CapacityOf(first_open_));
  }
  // The small pages and one that is empty stay, for what comes and goes.
  TAGBUS_NOINLINE void KeepAsSpare(std::uint32_t index) {
    const std::uint32_t earlier = std::exchange(spare_, index);
    if (earlier != kNone && earlier != index && pages_[earlier].used == 0)
      FreeItems(earlier);
  }
  TAGBUS_NOINLINE void FreeItems(std::uint32_t index) {
    if (T* items = std::exchange(pages_[index].items, nullptr))
      HookAllocator<T>().deallocate(items, CapacityOf(index));
  }

  Vector<Page> pages_;
  std::uint32_t first_open_ = kNone;
  std::uint32_t spare_ = kNone;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_CORE_INTERNAL_POOL_H_
