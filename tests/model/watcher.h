// Observes a bus and looks into it, neither of which may change what it does.

#ifndef TAGBUS_TESTS_MODEL_WATCHER_H_
#define TAGBUS_TESTS_MODEL_WATCHER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "tagbus/bus/message_bus.h"
#include "tests/model/model.h"

namespace tagbus::test {

// Observers know a listener by where it was registered, so its number is its
// line. That of a stream or a wait runs unseen, and has line 0.
inline SourceLocation PlaceOf(std::size_t listener) {
  return SourceLocation::Current("script", static_cast<unsigned>(listener + 1));
}
inline SourceLocation PlaceOfStreams() {
  return SourceLocation::Current("script", 0);
}

// Checks that the turns reported as run are the listeners that ran.
class TurnChecker final : public BusObserver {
 public:
  explicit TurnChecker(Audience& audience) : audience_(audience) {}

  bool IsAttached() const { return attached_; }
  void Toggle(MessageBus& bus);
  void OnRun(std::size_t listener);
  bool IsInMessage() const { return !open_.empty(); }

  std::uint64_t OnMessage(const MessageView& message, Origin origin,
                          std::uint64_t cause) override;
  void OnTurn(std::uint64_t message, SourceLocation registered_at,
              Turn turn) override;
  void OnMessageEnd(std::uint64_t message, BroadcastResult result) override;

 private:
  struct Delivery {
    std::uint64_t number = 0;
    std::vector<std::size_t> ran;
    std::vector<std::size_t> reported;
    bool stopped = false;
  };

  Delivery* Innermost(std::uint64_t message);

  Audience& audience_;
  std::vector<Delivery> open_;
  std::uint64_t messages_ = 0;
  bool attached_ = false;
};

class Watcher {
 public:
  // The seed chooses one observer or two, and whether they come and go.
  Watcher(MessageBus& bus, Audience& audience, unsigned seed);
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  void OnRun(std::size_t listener);
  void Look(Tag tag, const Target& target);

 private:
  MessageBus& bus_;
  Audience& audience_;
  std::minstd_rand random_;
  std::array<TurnChecker, 2> checkers_;
  std::size_t used_;
  bool toggles_;
};

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_MODEL_WATCHER_H_
