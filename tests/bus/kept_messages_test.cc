// The queue, targets, scopes and retained state.

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/support/bus_fixture.h"
#include "tests/support/counting_allocator.h"

namespace tagbus::test {
namespace {

using Queue = BusTest;

TEST_F(Queue, IsFirstInFirstOutAcrossTagsTypesAndSenders) {
  Note(kFire);
  Mark(kIce, 'i');
  bus.QueueMessage(kFire, Damage{1});
  bus.MakeSender().QueueMessage(kIce, std::string("text"));
  bus.QueueMessage(kIce);
  bus.MakeSender().QueueMessage(kFire, Damage{2});
  EXPECT_EQ(Heard(), "");
  EXPECT_EQ(Flush(), "1ii2");
}

TEST_F(Queue, WhatIsQueuedDuringAFlushWaitsAndThePayloadStaysPut) {
  bus.RegisterListener(kFire, &owner, [this](const std::string& text) {
    for (int i = 0; i < 5000; ++i) bus.QueueMessage(kIce, text);
    EXPECT_EQ(bus.Flush(), 0U);
    heard += text;
  });
  bus.QueueMessage(kFire, std::string("a"));
  bus.QueueMessage(kFire, std::string("b"));
  EXPECT_EQ(Flush(), "ab");
  EXPECT_EQ(bus.PendingCount(), 10'000U);
}

TEST_F(Queue, ABudgetLeavesTheRestInOrder) {
  Note(kFire);
  for (int i = 1; i <= 5; ++i) bus.QueueMessage(kFire, Damage{i});
  EXPECT_EQ(Flush({.messages = 2}), "12");
  EXPECT_EQ(Flush({.time = std::chrono::nanoseconds(0)}), "3");
  EXPECT_EQ(Flush({.time = std::chrono::hours(1)}), "45");
}

TEST_F(Queue, CountsAndDiscardsByTagOrAll) {
  for (const Tag tag : {Tag(kFire), Tag(kIce), Tag(kOther), Tag(kFire)})
    bus.MakeSender().QueueMessage(tag);
  EXPECT_EQ(bus.PendingCount(kCombat), 0U);
  EXPECT_EQ(bus.PendingCount(kCombat, Match::kPartial), 3U);
  EXPECT_EQ(bus.DiscardPending(kFire), 2U);
  EXPECT_EQ(bus.DiscardPending(), 2U);
  EXPECT_EQ(bus.Flush(), 0U);
}

TEST_F(Queue, WhenFullRefusesWithoutTakingThePayloadAndReportsOnce) {
  EXPECT_EQ(bus.QueueLimit(), 4'000'000U);
  bus.SetQueueLimit(2);
  const Sender sender = bus.MakeSender();
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(bus.QueueMessage(kFire) && sender.QueueMessage(kFire));
    auto payload = std::make_unique<int>();
    EXPECT_FALSE(sender.QueueMessage(kFire) ||
                 bus.QueueMessage(kFire, std::move(payload)));
    EXPECT_NE(payload, nullptr);  // NOLINT(bugprone-use-after-move)
    EXPECT_TRUE(IsOneLine(log.Take(), "limit of 2"));
    EXPECT_EQ(bus.Flush(), 2U);
  }
}

TEST_F(Queue, KeepsMoveOnlyOverAlignedAndHugePayloads) {
  struct alignas(256) Odd {
    std::unique_ptr<char> mark = std::make_unique<char>('a');
    std::array<char, 40'000> bulk{};
  };
  bus.RegisterListener(kFire, &owner, [this](const Odd& odd) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&odd) % 256, 0U);
    heard += *odd.mark;
  });
  bus.QueueMessage(kFire, Odd());
  bus.MakeSender().QueueMessage(kFire, Odd(), {.target = 1});
  bus.BroadcastRetained(kFire, Odd());
  EXPECT_EQ(Flush(), "aaa");
}

TEST_F(Queue, AllocatesNothingOnceWarmAndGivesABurstBack) {
  const Sender sender = bus.MakeSender();
  const auto frame = [&](int messages) {
    for (int i = 0; i < messages; ++i) {
      bus.QueueMessage(kFire, std::array<char, 100>{});
      sender.QueueMessage(kFire, Damage{}, {.target = i});
    }
    bus.Flush();
  };
  const AllocationCounter counter;
  frame(1000);
  frame(1000);
  const std::int64_t allocations = counter.Allocations();
  const std::int64_t bytes = counter.BytesInUse();
  for (int i = 0; i < 20; ++i) frame(i % 2 == 0 ? 700 : 1000);
  EXPECT_LE(counter.Allocations(), allocations + 1);
  frame(50'000);
  EXPECT_LT(counter.BytesInUse(), 2 * bytes);
}

#if defined(__cpp_exceptions)
TEST_F(Queue, APayloadThatThrowsWhenCopiedLeavesNothingBehind) {
  struct Uncopyable {
    Uncopyable() = default;
    Uncopyable(const Uncopyable& /*other*/) {
      throw std::runtime_error("copy");
    }
  } const payload;
  EXPECT_THROW(bus.QueueMessage(kFire, payload), std::runtime_error);
  EXPECT_THROW(bus.MakeSender().QueueMessage(kFire, payload),
               std::runtime_error);
  EXPECT_THROW(bus.BroadcastRetained(kFire, payload), std::runtime_error);
  EXPECT_EQ(bus.PendingCount() + bus.ClearRetained(), 0U);
}
#endif

using Targets = BusTest;

TEST_F(Targets, AMessageReachesItsTargetsListenersAndThoseWithNoneInOrder) {
  Mark(kFire, 'b', {.target = 0});
  Mark(kFire, 'c');
  Mark(kFire, 'x', {.target = &owner});
  Mark(kCombat, 'd', {.match = Match::kPartial, .target = 0});
  Mark(kCombat, 'a', {.match = Match::kPartial, .priority = 1, .target = 0});
  EXPECT_EQ(Send(kFire, {.target = 0}), "abcd");
  EXPECT_EQ(Send(kFire, {.target = &owner}), "cx");
  EXPECT_EQ(Send(kFire, {.target = 1}), "c");
  EXPECT_EQ(Send(kFire), "c");
}

TEST_F(Targets, AnyListenerCanReadTheTarget) {
  std::vector<Target> seen;
  bus.RegisterListener(kIce, &owner,
                       [&] { seen.push_back(bus.CurrentTarget()); });
  bus.RegisterListener(kFire, &owner, [&] {
    bus.BroadcastMessage(kIce);
    seen.push_back(bus.CurrentTarget());
  });
  bus.QueueMessage(kFire, {.target = &owner});
  bus.Flush();
  ASSERT_EQ(seen.size(), 2U);
  EXPECT_TRUE(seen[0].IsNone());
  EXPECT_EQ(seen[1].AsObject(), &owner);
}

TEST_F(Targets, WhatIsKeptForAnObjectGoesWithItButItsLastMessageArrives) {
  auto enemy = std::make_unique<Object>();
  const Target target = enemy.get();
  const ListenerHandle handle = Mark(kFire, 'x', {.target = target});
  Mark(kFire, 'a');
  bus.BroadcastRetained(kIce, Damage{}, {.target = target});
  bus.QueueMessage(kFire, {.target = target});
  enemy.reset();
  EXPECT_FALSE(handle.IsValid() || bus.Retained(kIce, target).has_value());
  EXPECT_FALSE(Mark(kFire, 'y', {.target = enemy.get()}).IsValid());
  EXPECT_EQ(Flush(), "a");
}

TEST_F(Targets, AFlushFreesWhatADeadObjectLeft) {
  auto enemy = std::make_shared<Object>();
  const auto token = std::make_shared<int>();
  bus.RegisterListener(kFire, &owner, [token] {}, {.target = enemy});
  bus.BroadcastRetained(kIce, token, {.target = enemy});
  bus.Flush();
  EXPECT_EQ(token.use_count(), 3);
  enemy.reset();
  bus.Flush();
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Targets, DeadObjectsAndUnusedIdsDoNotPileUp) {
  const AllocationCounter counter;
  for (int id = 0; id < 20'000; ++id) {
    Object enemy;
    Mark(kFire, 'x', {.target = &enemy});
    bus.RegisterListener(kFire, &enemy, [] {}, {.target = id});
    bus.BroadcastRetained(kIce, Damage{}, {.target = &enemy});
  }
  EXPECT_LT(counter.BytesInUse(), 500'000);
}

TEST_F(Targets, ForgetDropsListenersRetainedAndQueuedMessages) {
  for (const int id : {1, 2}) {
    Note(kFire, {.target = id});
    bus.BroadcastRetained(kIce, Damage{id}, {.target = id});
    bus.MakeSender().QueueMessage(kFire, Damage{id}, {.target = id});
  }
  bus.Forget(1);
  bus.Forget({});
  Note(kIce, {.replay = true});
  EXPECT_EQ(Flush(), "22");
  EXPECT_EQ(Send(kFire, {.target = 1}), "");
}

using Scopes = BusTest;

TEST_F(Scopes, NothingOfAClosedLevelReachesTheNext) {
  Scope level(bus);
  const ScopeRef stale = level;
  const Sender loader = bus.MakeSender(level);
  Mark(kFire, 'x', {.scope = level});
  bus.QueueMessage(kFire, Damage{1}, {.scope = &level});
  bus.QueueMessage(kFire, Damage{2});
  loader.QueueMessage(kFire, Damage{3});
  bus.BroadcastRetained(kIce, Damage{4}, {.scope = level});

  level = Scope(bus);
  EXPECT_FALSE(loader.IsOpen() || loader.QueueMessage(kFire, Damage{5}));
  EXPECT_FALSE(Mark(kFire, 'y', {.scope = stale}).IsValid() ||
               bus.QueueMessage(kFire, {.scope = stale}));
  EXPECT_TRUE(bus.BroadcastMessage(kFire, {.scope = stale}).refused);
  Note(kCombat, {.match = Match::kPartial, .replay = true, .scope = level});
  EXPECT_EQ(Flush(), "2");
}

TEST_F(Scopes, AnotherBussIsReportedAndOneMayOutliveItsBus) {
  Scope scope(bus);
  MessageBus other;
  EXPECT_FALSE(
      other.RegisterListener(kFire, [] {}, {.scope = scope}).IsValid());
  EXPECT_TRUE(IsOneLine(log.Take(), "another bus's scope"));
  const Sender sender = bus.MakeSender();
  bus.Clear();
  EXPECT_TRUE(scope.IsOpen() && sender.QueueMessage(kFire));
  held_bus.reset();
  EXPECT_FALSE(scope.IsOpen() || sender.QueueMessage(kFire) ||
               Sender().QueueMessage(kFire));
}

using Retained = BusTest;

TEST_F(Retained, IsStoredBeforeItIsDeliveredAndCanBeCleared) {
  bus.RegisterListener(kFire, &owner, [this](const Damage& damage) {
    EXPECT_EQ(bus.Retained<Damage>(kFire), &damage);
    EXPECT_EQ(bus.Retained<Heal>(kFire), nullptr);
    EXPECT_EQ(bus.ClearRetained(kFire), 1U);
    heard += std::to_string(damage.amount);
  });
  bus.BroadcastRetained(kFire, Damage{7});
  EXPECT_EQ(Heard(), "7");
  EXPECT_EQ(bus.Retained<Damage>(kFire), nullptr);
}

TEST_F(Retained, NobodyEndsOnStaleState) {
  bus.RegisterListener(kFire, &owner, [this](const Damage& damage) {
    if (damage.amount == 1) bus.BroadcastRetained(kFire, Damage{2});
  });
  Note(kFire);
  bus.BroadcastRetained(kFire, Damage{1});
  EXPECT_EQ(Heard(), "2");
}

TEST_F(Retained, ReplayGivesWhatMatchesOldestFirst) {
  bus.BroadcastRetained(kFire, Damage{1});
  bus.BroadcastRetained(kIce, Damage{2}, {.target = 9});
  bus.BroadcastRetained(kOther, Damage{3});
  bus.BroadcastRetained(kIce, Heal{});
  bus.BroadcastRetained(kFire, Damage{4});
  Note(kCombat, {.match = Match::kPartial, .replay = true});
  EXPECT_EQ(Heard(), "24");
  Note(kCombat, {.match = Match::kPartial, .replay = true, .target = 9});
  EXPECT_EQ(Heard(), "2");
  EXPECT_FALSE(
      Note(kCombat, {.match = Match::kPartial, .once = true, .replay = true})
          .IsValid());
  Note(kFire);
  EXPECT_EQ(Heard(), "2");
}

}  // namespace
}  // namespace tagbus::test
