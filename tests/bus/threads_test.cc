#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/bus/request.h"
#include "tagbus/delegates/sparse_delegate.h"
#include "tests/support/bus_fixture.h"
#include "tests/support/producers.h"

namespace tagbus::test {
namespace {

template <class Work>
void OnFourThreads(Work work) {
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) threads.emplace_back(work, i);
  for (std::thread& thread : threads) thread.join();
}

using Threads = BusTest;

TEST_F(Threads, FourProducersLoseRepeatAndReorderNothing) {
  EXPECT_EQ(CountMisdelivered(kFire, 20'000), 0U);
}

TEST_F(Threads, OrderHoldsBetweenJoinedThreadsAndTheBusItself) {
  Note(kFire);
  for (int amount = 1; amount < 9; amount += 3) {
    for (const int next : {amount, amount + 1}) {
      std::thread([next, sender = bus.MakeSender()] {
        sender.QueueMessage(kFire, Damage{next});
      }).join();
    }
    bus.QueueMessage(kFire, Damage{amount + 2});
  }
  EXPECT_EQ(Flush(), "123456789");
}

TEST_F(Threads, NothingFromALoadingThreadOutlastsItsScopeOrItsBus) {
  for (int round = 0; round < 40; ++round) {
    auto mortal = std::make_unique<MessageBus>();
    Scope level(*mortal);
    const auto token = std::make_shared<int>();
    std::thread loader([&token, sender = mortal->MakeSender(level)] {
      while (sender.QueueMessage(kFire, token)) std::this_thread::yield();
    });
    ASSERT_TRUE(mortal->WaitForMessages());
    round % 2 == 0 ? level.Close() : mortal.reset();
    loader.join();
    ASSERT_EQ(token.use_count(), 1);
    ASSERT_TRUE(mortal == nullptr || mortal->Flush() == 0);
  }
}

TEST_F(Threads, APayloadsConstructorRunsUnderNoLock) {
  struct Reentrant {
    explicit Reentrant(const Sender& through) : sender(through) {}
    Reentrant(const Reentrant& other) : sender(other.sender) {
      sender.QueueMessage(kIce);
    }
    const Sender& sender;
  };
  Mark(kFire, 'f');
  Mark(kIce, 'i');
  const Sender sender = bus.MakeSender();
  sender.QueueMessage(kFire, Reentrant(sender));
  EXPECT_EQ(Flush(), "if");
}

TEST_F(Threads, AWaitEndsOnATimeoutOrAfterTheLastMessages) {
  EXPECT_FALSE(bus.WaitForMessages(std::chrono::milliseconds(1)));
  bus.RegisterListener(kFire, &owner, [this] { bus.QueueMessage(kFire); });
  bus.QueueMessage(kFire);
  bus.MakeSender().StopWaiting();
  int flushes = 0;
  for (; bus.WaitForMessages(); ++flushes) bus.Flush();
  EXPECT_EQ(flushes, 1);
}

TEST_F(Threads, RepliesFromWorkersRaceWithTimeoutsAndEachAskEndsOnce) {
  std::vector<Reply<int>> replies;
  bus.RegisterResponder(kFire, &owner, [&](const Reply<int>& reply) {
    replies.push_back(reply);
  });
  std::vector<Answer<int>> answers;
  answers.reserve(500);
  for (int i = 0; i < 500; ++i)
    answers.push_back(bus.Ask<int>(
        kFire, {.timeout = std::chrono::seconds(i % 2 == 0 ? i : 9999)}));
  const auto work = [replies, sender = bus.MakeSender()] {
    for (const Reply<int>& reply : replies) {
      reply.Send(1);
      sender.QueueMessage(kIce, std::string(40, 'a'), {.coalesce = true});
      sender.QueueMessage(kOther, {.after = std::chrono::seconds(1)});
    }
  };
  std::thread first(work);
  std::thread second(work);
  for (int i = 0; i < 500; ++i) {
    bus.AdvanceTime(std::chrono::seconds(1));
    bus.Flush();
  }
  first.join();
  second.join();
  bus.Flush();
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const absl::StatusOr<int> answer = answers[i].Take();
    EXPECT_TRUE(answer.ok()
                    ? *answer == 1
                    : i % 2 == 0 && absl::IsDeadlineExceeded(answer.status()));
  }
}

TEST_F(Threads, ABusMayBeHandedFromOneThreadToAnother) {
  Mark(kFire, 'a');
  for (int i = 0; i < 3; ++i)
    std::thread([this] { bus.BroadcastMessage(kFire); }).join();
  EXPECT_EQ(Heard(), "aaa");
}

#ifndef NDEBUG
TEST_F(Threads, TwoAtOnceAreReportedInDebugBuilds) {
  bus.RegisterListener(kFire, &owner, [this] {
    std::thread([this] { bus.BroadcastMessage(kOther); }).join();
  });
  Send(kFire);
  EXPECT_TRUE(IsOneLine(log.Take(), "two threads"));
}
#endif

TEST_F(Threads, SeparateBusesDelegatesOwnersAndTagsNeedNoLocking) {
  std::atomic<int> total = 0;
  OnFourThreads([&](int thread) {
    ListenerHandle stale;
    for (int i = 0; i < 300; ++i) {
      const Tag tag =
          AddTag("Combat.Thread." + std::to_string((i * 7) + thread) + ".Leaf");
      MessageBus own;
      Bar bar;
      stale.Unregister();
      stale = own.RegisterListener(kCombat, &bar, &Bar::OnDamage,
                                   {.match = Match::kPartial});
      own.RegisterListener(tag, &owner, [] {});
      own.BroadcastMessage(Tag::Find(tag.Name()), Damage{1});
      SparseDelegate<void(const Damage&)> sparse;
      sparse.AddObject(&bar, &Bar::OnDamage);
      sparse.Broadcast(Damage{1});
      total += bar.taken;
    }
  });
  EXPECT_EQ(total, 2400);
}

}  // namespace
}  // namespace tagbus::test
