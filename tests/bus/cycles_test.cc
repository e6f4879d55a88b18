// Cycles and long chains end in a report, on the stack that the docs promise.

#include <pthread.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/bus/stream.h"
#include "tagbus/delegates/multicast_delegate.h"
#include "tests/support/bus_fixture.h"
#include "tests/support/counting_observer.h"
#include "tests/support/sanitizers.h"

namespace tagbus::test {
namespace {

using Cycles = BusTest;

struct Critical : Damage {};
TAGBUS_DECLARE_BASE(Critical, Damage);

void OnSmallStack(std::function<void()> work) {
#ifdef __OPTIMIZE__
  constexpr std::size_t kPromised = std::size_t{256} * 1024;
#else
  constexpr std::size_t kPromised = std::size_t{1024} * 1024;
#endif
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // A sanitizer puts guard zones around each local.
  pthread_attr_setstacksize(&attributes, kPromised * (kIsSanitized ? 8 : 1));
  pthread_t thread;
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST_F(Cycles, OnOneBusEveryKindOfSendEndsAtTheLimit) {
  const std::function<void()> sends[] = {
      [this] { bus.BroadcastMessage(kFire, Damage{}); },
      [this] { bus.BroadcastMessage(kFire, Critical{}); },
      [this] { bus.BroadcastMessage(kFire, Critical{}, {.target = &owner}); },
      [this] { bus.BroadcastRetained(kFire, Critical{}, {.target = 1}); }};
  CountingObserver observer;
  for (const bool observed : {false, true}) {
    if (observed) bus.AddObserver(&observer);
    for (const auto& send : sends) {
      int calls = 0;
      const ScopedListener again =
          bus.RegisterListener(kFire, [&](const Damage& /*damage*/) {
            ++calls;
            send();
          });
      OnSmallStack(send);
      EXPECT_EQ(calls, 256);
      EXPECT_TRUE(IsOneLine(log.Take(), "256", "Combat.Damage.Fire"));
    }
  }
  bus.RemoveObserver(&observer);
}

TEST_F(Cycles, ABranchingRingOfDelegatesAndBusesEnds) {
  constexpr std::size_t kRing = 40;
  std::vector<MulticastDelegate<void()>> delegates(kRing);
  std::vector<MessageBus> buses(kRing);
  int calls = 0;
  for (std::size_t i = 0; i < kRing; ++i) {
    delegates[i].AddWeakLambda(&owner, [&, i] {
      ++calls;
      if (i % 8 == 0) {
        buses[i].BroadcastMessage(kFire);
      } else {
        delegates[(i + 1) % kRing].Broadcast();
      }
    });
    buses[i].RegisterListener(kFire, &owner, [&, i] {
      delegates[(i + 1) % kRing].Broadcast();
      delegates[(i + 1) % kRing].Broadcast();
    });
  }
  for (int round = 0; round < 2; ++round) {
    calls = 0;
    OnSmallStack([&] { delegates[0].Broadcast(); });
    EXPECT_GE(calls, 256);
    EXPECT_LT(calls, 1000);
    EXPECT_TRUE(IsOneLine(log.Take(), "nested 256 deep"));
  }
}

Task Answer(MessageBus& bus, Object* self, Tag hears, Tag sends, int& answers) {
  auto hits = bus.Listen<Damage>(hears, self);
  while (const std::optional<Damage> hit = co_await hits.Next()) {
    ++answers;
    bus.BroadcastMessage(sends, *hit);
  }
}

TEST_F(Cycles, TwoCoroutinesThatAnswerEachOtherAreStopped) {
  int answers = 0;
  const Task first = Answer(bus, &owner, kFire, kIce, answers);
  const Task second = Answer(bus, &owner, kIce, kFire, answers);
  OnSmallStack([this] { bus.BroadcastMessage(kFire, Damage{}); });
  EXPECT_GT(answers, 100'000);
  EXPECT_LT(answers, 200'010);
  EXPECT_TRUE(IsOneLine(log.Take(), "a cycle through", "Combat.Damage.Fire"));
  Mark(kOther, 'a');
  EXPECT_EQ(Send(kOther), "a");
}

TEST_F(Cycles, ALongChainOfCleanUpsRunsInOrderOnASmallStack) {
  constexpr std::size_t kLinks = 20'000;
  std::vector<ListenerHandle> handles(kLinks + 1);
  std::size_t ended = 0;
  for (std::size_t i = 0; i < kLinks; ++i) {
    const auto end_next = [&, i] {
      EXPECT_EQ(ended++, i);
      handles[i + 1].Unregister();
    };
    handles[i] =
        bus.RegisterListener(kFire, &owner, [held = OnDestroy(end_next)] {});
  }
  OnSmallStack([&] { handles[0].Unregister(); });
  EXPECT_EQ(ended, kLinks);
}

}  // namespace
}  // namespace tagbus::test
