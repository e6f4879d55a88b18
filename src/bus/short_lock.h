#ifndef TAGBUS_SRC_BUS_SHORT_LOCK_H_
#define TAGBUS_SRC_BUS_SHORT_LOCK_H_

#include <atomic>
#include <chrono>
#include <thread>

namespace tagbus::internal {

// A lock that is held for a few instructions. Unlike with std::mutex, releasing
// it is a plain store and never a system call. A thread that finds it taken
// gives up its core, and soon sleeps, so a holder of lower priority gets to
// finish.
class ShortLock {
 public:
  void lock() {
    if (taken_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
      Wait();
    }
  }
  void unlock() { taken_.store(false, std::memory_order_release); }

 private:
  void Wait() {
    constexpr int kYields = 64;
    int tries = 0;
    do {
      if (tries < kYields) {
        ++tries;
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    } while (taken_.load(std::memory_order_relaxed) ||
             taken_.exchange(true, std::memory_order_acquire));
  }

  std::atomic<bool> taken_ = false;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_SHORT_LOCK_H_
