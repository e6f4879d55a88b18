// Small items that are used again but never freed. Each thread keeps a few free
// ones, so that taking and giving seldom takes a lock.
//
// `Page` has an array `items`, and a static `Link(item)` that gives a free
// item's std::atomic<void*> to the next.

#ifndef TAGBUS_SRC_CORE_CACHED_POOL_H_
#define TAGBUS_SRC_CORE_CACHED_POOL_H_

#include <atomic>
#include <cstddef>
#include <mutex>

#include "tagbus/core/api.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {

template <class Page>
class CachedPool {
 public:
  using Item = typename decltype(Page::items)::value_type;

  CachedPool() { AddItemsOf(first_); }

  static Item* Take() {
    if (cache.items.count == 0) Balance(1);
    return cache.items.Pop();
  }

  static void Give(Item* item) {
    cache.items.Push(item);
    if (cache.items.count > cache.capacity) Balance(0);
  }

 private:
  struct FreeItems {
    void Push(Item* item) {
      Page::Link(*item).store(first, std::memory_order_relaxed);
      first = item;
      ++count;
    }
    Item* Pop() {
      Item* item = first;
      first =
          static_cast<Item*>(Page::Link(*item).load(std::memory_order_relaxed));
      --count;
      return item;
    }

    Item* first;
    std::size_t count;
  };
  struct Cache {
    FreeItems items;
    std::size_t capacity;  // 0 before its first use and after its thread's end.
  };
  struct LinkedPage : Page {
    LinkedPage* next = nullptr;  // Shows a leak checker that it is in use.
  };

  // Leaves the cache half full, and with at least `least` items.
  TAGBUS_NOINLINE static void Balance(std::size_t least) {
    static thread_local const struct ThreadEnd {
      ThreadEnd() { cache.capacity = 128; }
      ~ThreadEnd() {
        cache.capacity = 0;
        Immortal<CachedPool>().Refill(0);
      }
    } thread_end;
    Immortal<CachedPool>().Refill((cache.capacity / 2) + least);
  }

  void Refill(std::size_t count) {
    const std::lock_guard lock(mutex_);
    while (cache.items.count > count) free_.Push(cache.items.Pop());
    while (cache.items.count < count) {
      if (free_.count == 0) {
        newest_ = newest_->next = New<LinkedPage>();
        AddItemsOf(*newest_);
      }
      cache.items.Push(free_.Pop());
    }
  }

  void AddItemsOf(Page& page) {
    for (Item& item : page.items) free_.Push(&item);
  }

  static inline constinit thread_local Cache cache{};

  std::mutex mutex_;
  FreeItems free_{};
  LinkedPage first_;
  LinkedPage* newest_ = &first_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_CORE_CACHED_POOL_H_
