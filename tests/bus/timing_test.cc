// Delayed and coalesced messages, rounds, and flushing one subtree.

#include <chrono>
#include <limits>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "tests/support/bus_fixture.h"
#include "tests/support/counting_allocator.h"

namespace tagbus::test {
namespace {

using std::chrono_literals::operator""ms;  // NOLINT(misc-unused-using-decls)
using std::chrono_literals::operator""s;

class Timed : public BusTest {
 protected:
  Timed() { Note(kCombat, {.match = Match::kPartial}); }
  std::string After(GameTime elapsed) {
    bus.AdvanceTime(elapsed);
    return Flush();
  }
};

struct Holding : Damage {
  std::shared_ptr<void> held;
};
TAGBUS_DECLARE_BASE(Holding, Damage);

TEST_F(Timed, DelayedMessagesJoinTheQueueEarliestFirstAndTiesInOrder) {
  bus.QueueMessage(kFire, Damage{3}, {.after = 1.5s});
  bus.MakeSender().QueueMessage(kIce, Damage{4}, {.after = 1500ms});
  bus.QueueMessage(kIce, Holding{{2}, nullptr}, {.after = 1s});
  bus.QueueMessage(kFire, Damage{9}, {.after = std::chrono::hours::max()});
  bus.QueueMessage(kFire, Damage{0}, {.after = -1s});
  EXPECT_EQ(bus.PendingCount(), 1U);
  EXPECT_EQ(bus.DelayedCount(), 4U);
  EXPECT_EQ(bus.DelayedCount(kIce), 2U);
  EXPECT_EQ(After(999ms), "0");
  bus.QueueMessage(kFire, Damage{1});
  bus.AdvanceTime(501ms);
  bus.QueueMessage(kFire, Damage{5});
  EXPECT_EQ(Flush(), "12345");
  EXPECT_EQ(After(std::chrono::duration<float>(
                std::numeric_limits<float>::quiet_NaN())),
            "");
  EXPECT_EQ(bus.Now(), 1500ms);
}

TEST_F(Timed, ADelayedMessageCountsAsQueuedForRemovalAndLimits) {
  const auto held = std::make_shared<int>();
  Scope level(bus);
  bus.SetQueueLimit(4);
  bus.QueueMessage(kFire, Holding{{1}, held}, {.scope = level, .after = 1s});
  bus.QueueMessage(kFire, Holding{{2}, held}, {.target = 7, .after = 1s});
  bus.QueueMessage(kIce, Holding{{3}, held}, {.after = 1s});
  bus.QueueMessage(kFire, Damage{4}, {.after = 1s});
  EXPECT_FALSE(bus.QueueMessage(kFire, Damage{5}));
  EXPECT_TRUE(IsOneLine(log.Take(), "the queue is full"));
  level.Close();
  bus.Forget(7);
  EXPECT_EQ(bus.DiscardPending(kIce), 1U);
  EXPECT_EQ(held.use_count(), 1);
  EXPECT_TRUE(bus.QueueMessage(kFire, Damage{5}));
  EXPECT_EQ(After(1s), "54");

  bus.QueueMessage(kFire, Holding{{6}, held}, {.after = 1s});
  held_bus.reset();
  EXPECT_EQ(held.use_count(), 1);
}

TEST_F(Timed, ManyDelaysKeepTheirOrderThroughForgetting) {
  std::minstd_rand random(1);
  std::multimap<unsigned, int> expected;
  std::vector<int> arrived;
  bus.RegisterListener(kOther, &owner, [&](const Damage& damage) {
    arrived.push_back(damage.amount);
  });
  std::vector<int> in_order;
  for (unsigned now = 0, next = 0; now < 300; ++now) {
    for (int i = 0; i < 20; ++i, ++next) {
      const auto delay = static_cast<unsigned>(1 + (random() % 40));
      const Damage damage{static_cast<int>(next)};
      const SendOptions options{.target = next % 7,
                                .after = std::chrono::seconds(delay)};
      next % 5 == 0
          ? bus.QueueMessage(kOther, Holding{damage, nullptr}, options)
          : bus.QueueMessage(kOther, damage, options);
      expected.emplace(now + delay, damage.amount);
    }
    if (const int id = static_cast<int>(random() % 20); id < 7) {
      bus.Forget(id);
      std::erase_if(expected,
                    [id](const auto& one) { return one.second % 7 == id; });
    }
    ASSERT_EQ(bus.DelayedCount(), expected.size());
    After(1s);
    while (!expected.empty() && expected.begin()->first <= now + 1)
      in_order.push_back(expected.extract(expected.begin()).mapped());
  }
  EXPECT_EQ(arrived, in_order);
}

TEST_F(Timed, ABroadcastCannotBeDelayedOrCoalesced) {
  EXPECT_EQ(Send(kFire, {.after = 1s}), "");
  EXPECT_TRUE(IsOneLine(log.Take(), "use QueueMessage"));
  EXPECT_TRUE(
      bus.BroadcastRetained(kFire, Damage{1}, {.coalesce = true}).refused);
  EXPECT_TRUE(IsOneLine(log.Take(), "use QueueMessage"));
}

TEST_F(Timed, ACoalescedMessageReplacesItsTwinInThatOnesPlace) {
  const auto held = std::make_shared<int>();
  bus.QueueMessage(kFire, Damage{0});
  bus.QueueMessage(kFire, Holding{{9}, held}, {.coalesce = true});
  bus.QueueMessage(kFire, Damage{9}, {.target = 1, .coalesce = true});
  bus.QueueMessage(kIce, Damage{9}, {.after = 1s, .coalesce = true});
  bus.QueueMessage(kFire, Damage{3});
  bus.SetQueueLimit(5);
  EXPECT_TRUE(bus.QueueMessage(kFire, Damage{1}, {.coalesce = true}));
  EXPECT_EQ(held.use_count(), 1);
  EXPECT_TRUE(
      bus.QueueMessage(kFire, Damage{2}, {.target = 1, .coalesce = true}));
  bus.SetQueueLimit(100);
  std::thread([sender = bus.MakeSender()] {
    sender.QueueMessage(kIce, Damage{4}, {.coalesce = true});
  }).join();
  EXPECT_EQ(bus.PendingCount(), 4U);
  EXPECT_EQ(Flush(), "0123");
  EXPECT_EQ(After(1s), "4");
}

TEST_F(Timed, AMessageThatIsBeingDeliveredIsNotReplaced) {
  bus.RegisterListener(
      kFire, &owner,
      [this] { bus.QueueMessage(kFire, Damage{2}, {.coalesce = true}); },
      {.once = true});
  bus.QueueMessage(kFire, Damage{1}, {.coalesce = true});
  EXPECT_EQ(Flush(), "1");
  EXPECT_EQ(Flush(), "2");
}

TEST_F(Timed, ASenderReplacesATwinThatTheRunningFlushHasNotReached) {
  bus.RegisterListener(kOther, &owner, [sender = bus.MakeSender()] {
    sender.QueueMessage(kFire, Damage{2}, {.coalesce = true});
  });
  bus.QueueMessage(kOther);
  bus.QueueMessage(kFire, Damage{1}, {.coalesce = true});
  EXPECT_EQ(Flush(), "2");
  EXPECT_EQ(Flush(), "");
}

TEST_F(Timed, WhatASenderHasReplacedTakesNoRoomFromTheBus) {
  const Sender sender = bus.MakeSender();
  bus.SetQueueLimit(2);
  sender.QueueMessage(kFire, Damage{1}, {.coalesce = true});
  sender.QueueMessage(kFire, Damage{2}, {.coalesce = true});
  EXPECT_TRUE(bus.QueueMessage(kIce, Damage{3}, {.after = 1s}));
  EXPECT_EQ(After(1s), "23");
}

// A traced bus cannot overwrite in place, and must not differ in this.
TEST_F(Timed, OverwritingInPlaceAlsoDestroysWhatASenderReplaced) {
  const auto held = std::make_shared<int>();
  bus.QueueMessage(kFire, Damage{1}, {.coalesce = true});
  bus.QueueMessage(kIce, Holding{{2}, held}, {.coalesce = true});
  bus.MakeSender().QueueMessage(kIce, Damage{3}, {.coalesce = true});
  bus.QueueMessage(kFire, Damage{4}, {.coalesce = true});
  EXPECT_EQ(held.use_count(), 1);
  EXPECT_EQ(Flush(), "43");
}

TEST_F(Timed, ACoalescedPayloadBringsItsOwnScope) {
  Scope plugin(bus);
  for (int i = 0; i < 20; ++i) bus.QueueMessage(kOther);
  bus.QueueMessage(kFire, Damage{1}, {.coalesce = true});
  bus.QueueMessage(kIce, Damage{2}, {.scope = plugin, .coalesce = true});
  bus.Forget(5);
  bus.QueueMessage(kFire, Damage{3}, {.scope = plugin, .coalesce = true});
  bus.QueueMessage(kIce, Damage{4}, {.coalesce = true});
  plugin.Close();
  EXPECT_EQ(Flush(), "4");
}

TEST_F(Timed, RoundsDeliverWhatListenersQueueAndNoMore) {
  bus.RegisterListener(kFire, &owner, [this](const Damage& damage) {
    bus.QueueMessage(kFire, Damage{damage.amount + 1});
  });
  bus.QueueMessage(kFire, Damage{1});
  EXPECT_EQ(Flush({.rounds = 3}), "123");
  EXPECT_EQ(Flush({.messages = 2, .rounds = 8}), "45");
  EXPECT_EQ(Flush({.rounds = 2, .only = kFire}), "67");
  bus.DiscardPending();
  EXPECT_EQ(bus.Flush({.rounds = std::numeric_limits<int>::max()}), 0U);
}

TEST_F(Timed, OnlyTakesASubtreeAndLeavesTheRestInOrder) {
  Note(kOther);
  bus.QueueMessage(kOther, Damage{1});
  bus.QueueMessage(kFire, Damage{2});
  bus.MakeSender().QueueMessage(kIce, Holding{{3}, nullptr});
  bus.QueueMessage(kCombat, Damage{4});
  bus.QueueMessage(kFire, Damage{5});
  EXPECT_EQ(Flush({.messages = 1, .only = kDamage}), "2");
  EXPECT_EQ(Flush({.only = kDamage}), "35");
  bus.QueueMessage(kIce, Damage{6});
  bus.QueueMessage(kOther, Damage{7});
  EXPECT_EQ(Flush({.messages = 1}), "1");
  EXPECT_EQ(Flush({.only = kDamage}), "6");
  EXPECT_EQ(Flush({.only = Tag()}), "");
  EXPECT_TRUE(IsOneLine(log.Take(), "cannot flush on an invalid tag"));
  EXPECT_EQ(Flush(), "47");
  bus.QueueMessage(kIce, Damage{8});
  EXPECT_EQ(Flush({.only = kDamage}), "8");
}

TEST_F(Timed, FlushingOneSubtreeForEverKeepsLittleMemory) {
  const AllocationCounter counter;
  bus.QueueMessage(kOther);
  for (int frame = 0; frame < 2000; ++frame) {
    for (int i = 0; i < 20; ++i) bus.QueueMessage(kFire, Damage{1});
    ASSERT_EQ(Flush({.only = kFire}).size(), 20U);
  }
  EXPECT_LT(counter.BytesInUse(), 512 * 1024);
  EXPECT_EQ(bus.PendingCount(), 1U);
}

}  // namespace
}  // namespace tagbus::test
