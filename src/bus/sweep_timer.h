#ifndef TAGBUS_SRC_BUS_SWEEP_TIMER_H_
#define TAGBUS_SRC_BUS_SWEEP_TIMER_H_

#include <cstddef>
#include <cstdint>

#include "tagbus/core/lifetime.h"

namespace tagbus::internal {

// Says when to sweep a table for what dead targets have left, so that sweeping
// costs a constant for each addition and for each flush.
class SweepTimer {
 public:
  void Added() { ++additions_; }

  bool IsDueBeforeAddition() const {
    constexpr std::size_t kLeastBetweenSweeps = 256;
    return additions_ > (kept_ / 2) + kLeastBetweenSweeps;
  }

  // A small table is swept by the first flush after a death.
  bool IsDueAtFlush() {
    constexpr std::size_t kCreditPerFlush = 128;
    if (kept_ + additions_ == 0 || deaths_ == DeathCount()) return false;
    flush_credit_ += kCreditPerFlush;
    return flush_credit_ >= kept_;
  }

  void Swept(std::size_t kept) {
    kept_ = kept;
    additions_ = flush_credit_ = 0;
    deaths_ = DeathCount();
  }

 private:
  std::size_t kept_ = 0;
  std::size_t additions_ = 0;
  std::size_t flush_credit_ = 0;
  std::uint64_t deaths_ = 0;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_SWEEP_TIMER_H_
