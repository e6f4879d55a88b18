#ifndef TAGBUS_TESTS_SUPPORT_COUNTING_OBSERVER_H_
#define TAGBUS_TESTS_SUPPORT_COUNTING_OBSERVER_H_

#include <cstdint>
#include <vector>

#include "tagbus/bus/observer.h"

namespace tagbus::test {

// Numbers messages from 1, and notes which each turn and end belongs to.
struct CountingObserver final : BusObserver {
  std::uint64_t OnMessage(const MessageView& /*message*/, Origin /*origin*/,
                          std::uint64_t cause) override {
    causes.push_back(cause);
    return causes.size();
  }
  void OnTurn(std::uint64_t message, SourceLocation /*registered_at*/,
              Turn /*turn*/) override {
    turns.push_back(message);
  }
  void OnMessageEnd(std::uint64_t message,
                    BroadcastResult /*result*/) override {
    ends.push_back(message);
  }

  std::vector<std::uint64_t> causes;
  std::vector<std::uint64_t> turns;
  std::vector<std::uint64_t> ends;
};

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_SUPPORT_COUNTING_OBSERVER_H_
