// The ops of entries that are not listeners.

#ifndef TAGBUS_SRC_DELEGATES_THUNKS_H_
#define TAGBUS_SRC_DELEGATES_THUNKS_H_

#include <cstdint>
#include <limits>

#include "tagbus/delegates/internal/listener.h"

namespace tagbus::internal {

inline constexpr std::uint32_t kNoSlot =
    std::numeric_limits<std::uint32_t>::max();

// A removed listener.
extern const ListenerOps kRemovedOps;

// In a retired block: stands for the listener with its slot and stored serial.
extern const ListenerOps kForwardOps;

struct StoredSerial {
  std::uint32_t halves[2];  // A binding's storage may be aligned to only 4.
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_DELEGATES_THUNKS_H_
