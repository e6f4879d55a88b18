// A bus, a few tags and payloads, and a record of who heard what.

#ifndef TAGBUS_TESTS_SUPPORT_BUS_FIXTURE_H_
#define TAGBUS_TESTS_SUPPORT_BUS_FIXTURE_H_

#include <memory>
#include <string>
#include <utility>

#include "gtest/gtest.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/reflect/reflect.h"
#include "tests/support/helpers.h"
#include "tests/support/log_capture.h"

namespace tagbus::test {

TAGBUS_DEFINE_TAG(kCombat, "Combat");
TAGBUS_DEFINE_TAG(kDamage, "Combat.Damage");
TAGBUS_DEFINE_TAG(kFire, "Combat.Damage.Fire");
TAGBUS_DEFINE_TAG(kIce, "Combat.Damage.Ice");
TAGBUS_DEFINE_TAG(kOther, "Other");

struct Damage {
  int amount = 0;
};
TAGBUS_REFLECT(Damage, "test.Damage", &Damage::amount);

struct Heal {
  int amount = 0;
};

struct Bar : Object {
  void OnDamage(const Damage& damage) { taken += damage.amount; }
  int taken = 0;
};

class BusTest : public ::testing::Test {
 protected:
  // Registers a listener that adds `mark` to what is heard.
  ListenerHandle Mark(Tag tag, char mark, const ListenerOptions& options = {}) {
    return bus.RegisterListener(
        tag, &owner, [this, mark] { heard += mark; }, options);
  }

  // Registers one that adds each Damage's amount.
  ListenerHandle Note(Tag tag, const ListenerOptions& options = {}) {
    return bus.RegisterListener(
        tag, &owner,
        [this](const Damage& damage) {
          heard += std::to_string(damage.amount);
        },
        options);
  }

  std::string Heard() { return std::exchange(heard, {}); }

  std::string Send(Tag tag, const SendOptions& options = {}) {
    bus.BroadcastMessage(tag, Damage{1}, options);
    return Heard();
  }

  std::string Flush(FlushBudget budget = {}) {
    bus.Flush(budget);
    return Heard();
  }

  LogCapture log;
  std::string heard;
  Object owner;
  std::unique_ptr<MessageBus> held_bus = std::make_unique<MessageBus>();
  MessageBus& bus = *held_bus;
};

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_SUPPORT_BUS_FIXTURE_H_
