#ifndef TAGBUS_SRC_BUS_SHORT_LOCK_H_
#define TAGBUS_SRC_BUS_SHORT_LOCK_H_

#include <atomic>
#include <chrono>
#include <thread>

namespace tagbus::internal {

// A lock that is held for a few instructions. Unlike with std::mutex, releasing
// it is a plain store and never a system call. It costs nothing until it is
// told that other threads may use it.
class ShortLock {
 public:
  // Call it unlocked, before any other thread can reach the lock.
  void Share() { shared_ = true; }
  bool IsShared() const { return shared_; }

  void lock() {
    if (shared_ && taken_.exchange(true, std::memory_order_acquire))
        [[unlikely]] {
      Wait();
    }
  }
  void unlock() { taken_.store(false, std::memory_order_release); }

 private:
  // Yielding does not help a holder of lower priority, but a sleep can last a
  // whole frame on Windows. So it sleeps only after a long wait.
  void Wait() {
    using std::chrono::steady_clock;
    const auto patience = steady_clock::now() + std::chrono::milliseconds(2);
    do {
      if (steady_clock::now() < patience) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    } while (taken_.load(std::memory_order_relaxed) ||
             taken_.exchange(true, std::memory_order_acquire));
  }

  std::atomic<bool> taken_ = false;
  bool shared_ = false;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_SHORT_LOCK_H_
