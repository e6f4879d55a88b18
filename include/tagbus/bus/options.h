// The small values that go into and come out of a MessageBus's calls.

#ifndef TAGBUS_BUS_OPTIONS_H_
#define TAGBUS_BUS_OPTIONS_H_

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "tagbus/bus/scope.h"
#include "tagbus/bus/target.h"
#include "tagbus/core/type_id.h"
#include "tagbus/delegates/handle.h"

namespace tagbus {

enum class Match : std::uint8_t {
  kExact,    // The listener's own tag.
  kPartial,  // That, and every tag below it.
};

// What a listener may return. kStop ends that one broadcast.
enum class Flow : std::uint8_t { kContinue, kStop };
TAGBUS_DECLARE_TYPE(Flow, "tagbus::Flow");

struct ListenerOptions {
  Match match = Match::kExact;
  int priority = 0;     // Higher runs first.
  bool once = false;    // Removed just before it first runs.
  bool replay = false;  // First hears the retained messages that it matches.
  Target target = {};   // If set, hears only messages about it.
  ScopeRef scope = {};
};

struct SendOptions {
  Target target = {};
  ScopeRef scope = {};
};

struct BroadcastResult {
  // A listener returned Flow::kStop.
  bool stopped = false;
  // Nobody was called: the tag is invalid, the scope closed or the nesting
  // limit reached.
  bool refused = false;
};

// A flush ends when either is used up. The time is checked after each message.
struct FlushBudget {
  std::size_t messages = SIZE_MAX;
  std::chrono::nanoseconds time = (std::chrono::nanoseconds::max)();
};

inline constexpr std::size_t kDefaultQueueLimit = 4'000'000;
inline constexpr std::size_t kDefaultQueueByteLimit = std::size_t{512} << 20U;

namespace internal {
struct OnBus;
}  // namespace internal

// See delegates/handle.h.
using ListenerHandle = internal::Handle<internal::OnBus>;
using ScopedListener = internal::ScopedHandle<internal::OnBus>;

}  // namespace tagbus

#endif  // TAGBUS_BUS_OPTIONS_H_
