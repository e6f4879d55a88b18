// The small values that go into and come out of a MessageBus's calls.

#ifndef TAGBUS_BUS_OPTIONS_H_
#define TAGBUS_BUS_OPTIONS_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "tagbus/bus/game_time.h"
#include "tagbus/bus/scope.h"
#include "tagbus/bus/target.h"
#include "tagbus/core/type_id.h"
#include "tagbus/delegates/handle.h"
#include "tagbus/tags/tag.h"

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
  // If the owner already has this method on this tag, with this match and
  // target, registering gives that handle.
  bool unique = false;
};

struct SendOptions {
  Target target = {};
  ScopeRef scope = {};

  // These two are for QueueMessage alone.

  // It joins the queue once AdvanceTime has gone this far.
  GameTime after = {};
  // If a message with this option waits on the same tag and target, this one's
  // payload takes its place.
  bool coalesce = false;
};

// The last two of SendOptions, for a Parcel.
struct Timing {
  TAGBUS_ALWAYS_INLINE bool IsNone() const {
    return after.IsZero() && !coalesce;
  }

  GameTime after = {};
  bool coalesce = false;
};

struct RequestOptions {
  Target target = {};
};

struct AskOptions {
  Target target = {};
  ScopeRef scope = {};  // Closing it ends the request.
  std::optional<GameTime> timeout = {};
};

// Sends a variable that listeners may change: those that take a `T&` edit it.
template <class T>
class Editable {
 public:
  static_assert(!std::is_const_v<T>,
                "tagbus: Editable takes a variable that is not const");
  explicit Editable(T& message) : message_(message) {}
  T& Get() const { return message_; }

 private:
  T& message_;
};

struct BroadcastResult {
  // A listener returned Flow::kStop.
  bool stopped = false;
  // Nobody was called: the tag is invalid, the scope closed or the nesting
  // limit reached.
  bool refused = false;
};

// A flush ends when any of the first three is used up. The time is checked
// after each message.
struct FlushBudget {
  std::size_t messages = SIZE_MAX;
  std::chrono::nanoseconds time = (std::chrono::nanoseconds::max)();
  // Each further round delivers what was queued during the last.
  int rounds = 1;
  // Takes only the messages on and below this tag, and leaves the rest in
  // order.
  std::optional<Tag> only = {};
};

inline constexpr std::size_t kDefaultQueueLimit = 4'000'000;
inline constexpr std::size_t kDefaultQueueByteLimit = std::size_t{512} << 20U;

namespace internal {
struct OnBus;

// ListenerOptions without a scope. MessageBus::RegisterListener says why.
struct UnscopedOptions {
  operator ListenerOptions() const {
    return {match, priority, once, replay, target, {}, unique};
  }

  Match match = Match::kExact;
  int priority = 0;
  bool once = false;
  bool replay = false;
  Target target = {};
  bool unique = false;
};

}  // namespace internal

// See delegates/handle.h.
using ListenerHandle = internal::Handle<internal::OnBus>;
using ScopedListener = internal::ScopedHandle<internal::OnBus>;

}  // namespace tagbus

#endif  // TAGBUS_BUS_OPTIONS_H_
