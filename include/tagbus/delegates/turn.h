#ifndef TAGBUS_DELEGATES_TURN_H_
#define TAGBUS_DELEGATES_TURN_H_

#include <cstdint>

namespace tagbus {

// What became of a listener's turn in a broadcast.
enum class Turn : std::uint8_t {
  kRan,
  kRanAndStopped,
  kThrew,
  kWrongType,
  kOwnerDead,
  kTargetDead,
  kUnregistered,  // During this broadcast.
  kAfterStop,
  kSuperseded,  // By a newer retained message.
  kPaused,
  kNotEditable,  // It takes a `T&`, and the message may not be changed.
};

}  // namespace tagbus

#endif  // TAGBUS_DELEGATES_TURN_H_
