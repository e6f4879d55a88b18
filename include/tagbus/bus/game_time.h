// A length of game time. A bus reads no clock for delays and timeouts: the game
// tells it how much time has passed, with AdvanceTime.

#ifndef TAGBUS_BUS_GAME_TIME_H_
#define TAGBUS_BUS_GAME_TIME_H_

#include <chrono>
#include <type_traits>

#include "tagbus/core/api.h"

namespace tagbus {

class GameTime {
 public:
  constexpr GameTime() = default;

  // Any duration, such as 1500ms or 1.5s, to the nearest nanosecond. One that
  // is negative or no number is zero, and one of over 292 years is that.
  template <class Count, class Period>
  constexpr GameTime(std::chrono::duration<Count, Period> duration) {
    using Given = std::chrono::duration<Count, Period>;
    if constexpr (std::is_convertible_v<Given, std::chrono::nanoseconds> &&
                  std::is_signed_v<Count>) {
      using Wide = std::chrono::duration<std::chrono::nanoseconds::rep, Period>;
      if (duration.count() > 0)
        length_ = duration > std::chrono::duration_cast<Wide>(kLongest)
                      ? kLongest
                      : duration;
    } else {
      const std::chrono::duration<double, std::nano> roughly = duration;
      if (roughly.count() >= 9.2e18) {
        length_ = kLongest;
      } else if (roughly.count() > 0) {
        length_ = std::chrono::round<std::chrono::nanoseconds>(roughly);
      }
    }
  }

  constexpr std::chrono::nanoseconds Length() const { return length_; }
  TAGBUS_ALWAYS_INLINE constexpr bool IsZero() const {
    return length_.count() == 0;
  }

  friend constexpr GameTime operator+(GameTime a, GameTime b) {
    a.length_ =
        a.length_ > kLongest - b.length_ ? kLongest : a.length_ + b.length_;
    return a;
  }
  friend constexpr auto operator<=>(GameTime, GameTime) = default;

 private:
  static constexpr auto kLongest = (std::chrono::nanoseconds::max)();

  std::chrono::nanoseconds length_{};
};

}  // namespace tagbus

#endif  // TAGBUS_BUS_GAME_TIME_H_
