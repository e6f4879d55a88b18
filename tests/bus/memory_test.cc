// What a bus holds, and when it gives it back.

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/bus/stream.h"
#include "tests/support/bus_fixture.h"
#include "tests/support/counting_allocator.h"

namespace tagbus::test {
namespace {

using Memory = BusTest;

TEST_F(Memory, FlushesFreeWhatDeadOwnersHoldOnASilentTag) {
  const auto texture = std::make_shared<int>();
  std::vector<Object> living(3000);
  for (Object& one : living) bus.RegisterListener(kFire, &one, [] {});
  for (Object& one : std::vector<Object>(3000))
    bus.RegisterListener(kFire, &one, [texture] {});
  for (int frame = 0; frame <= 6000 / 128; ++frame) bus.Flush();
  EXPECT_EQ(texture.use_count(), 1);
}

TEST_F(Memory, EveryBurstIsGivenBackByItsFlush) {
  const AllocationCounter counter;
  for (int burst = 0; burst < 3; ++burst) {
    for (int i = 0; i < 50'000; ++i) bus.QueueMessage(kFire, Damage{i});
    EXPECT_GT(counter.BytesInUse(), 3'000'000);
    bus.Flush();
    EXPECT_LT(counter.BytesInUse(), 256 * 1024);
  }
}

TEST_F(Memory, ListenersThatGoInOrderGiveTheirsBack) {
  const AllocationCounter counter;
  for (int id = 0; id < 20'000; ++id) Mark(kFire, 'a', {.target = id});
  const auto peak = counter.BytesInUse();
  for (int id = 0; id < 20'000; ++id) bus.Forget(id);
  EXPECT_LT(counter.BytesInUse(), peak / 20);
}

TEST_F(Memory, DoesNotGrowWithTheTagsOfTheProcess) {
  Tag last;
  for (int i = 0; i < 20'000; ++i) last = AddTag("Many.T" + std::to_string(i));
  const AllocationCounter counter;
  MessageBus small;
  small.RegisterListener(last, &owner, [this] { heard += 'a'; });
  small.BroadcastMessage(last);
  EXPECT_EQ(Heard(), "a");
  EXPECT_LT(counter.BytesInUse(), 8 * 1024);
}

TEST_F(Memory, TheQueueRefusesPastItsBytesAndReportsEachTimeThatItFills) {
  using Large = std::array<char, 960>;
  EXPECT_EQ(bus.QueueByteLimit(), std::size_t{512} << 20U);
  bus.SetQueueByteLimit(std::size_t{100} * 1024);
  const Sender sender = bus.MakeSender();
  for (int round = 0; round < 3; ++round) {
    std::size_t taken = 0;
    for (int i = 0; i < 150; ++i) {
      taken += i % 3 < round ? sender.QueueMessage(kFire, Large{})
                             : bus.QueueMessage(kFire, Large{});
    }
    EXPECT_EQ(taken, 100U);
    EXPECT_TRUE(IsOneLine(log.Take(), "102400 bytes", "SetQueueByteLimit"));
    EXPECT_EQ(bus.Flush(), 100U);
  }
}

TEST_F(Memory, ASmallQueueThatFillsAgainIsReportedAgain) {
  bus.QueueMessage(kFire);
  bus.Flush();
  for (int round = 0; round < 3; ++round) {
    EXPECT_TRUE(bus.QueueMessage(kFire));
    if (round == 0) bus.SetQueueLimit(1);
    EXPECT_FALSE(bus.QueueMessage(kFire));
    EXPECT_TRUE(IsOneLine(log.Take(), "the queue is full"));
    bus.Flush();
  }
}

Task NoteEnd(Stream<Damage> stream, std::size_t number,
             std::vector<std::size_t>& ended) {
  const std::optional<Damage> message = co_await stream.Next();
  if (!message.has_value()) ended.push_back(number);
}

TEST_F(Memory, StreamsOfDeadTargetsEndInTheNextFlushInTheOrderOfRegistration) {
  // The larger is more than the log of deaths holds.
  for (const std::size_t count : {300U, 5000U}) {
    std::vector<std::optional<Object>> targets(count);
    std::vector<Task> tasks;
    std::vector<std::size_t> expected;
    std::vector<std::size_t> ended;
    for (std::size_t i = 0; i < count; ++i) {
      const ListenerOptions options{.target =
                                        &targets[i * 7 % count].emplace()};
      tasks.push_back(NoteEnd(
          bus.Listen<Damage>(i % 2 == 0 ? kFire : kIce, &owner, options), i,
          ended));
      expected.push_back(i);
    }
    targets.clear();
    bus.Flush();
    EXPECT_EQ(ended, expected);
  }
}

}  // namespace
}  // namespace tagbus::test
