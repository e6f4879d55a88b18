// A listener may suspend its fiber, so broadcasts can end in any order.

#if defined(__GLIBC__) || __has_include(<gnu/libc-version.h>)

#include <ucontext.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/delegates/multicast_delegate.h"
#include "tests/support/bus_fixture.h"
#include "tests/support/counting_observer.h"

namespace tagbus::test {
namespace {

// It runs at once, until it suspends. Its stack is freed with it.
class Fiber {
 public:
  explicit Fiber(std::function<void()> work) : work_(std::move(work)) {
    getcontext(&own_);
    own_.uc_stack.ss_sp = stack_.data();
    own_.uc_stack.ss_size = stack_.size();
    own_.uc_link = &caller_;
    makecontext(&own_, [] { running->work_(); }, 0);
    Resume();
  }
  void Resume() {
    running = this;
    swapcontext(&caller_, &own_);
  }
  static void Suspend() { swapcontext(&running->own_, &running->caller_); }

 private:
  static inline Fiber* running = nullptr;

  std::function<void()> work_;
  std::vector<std::byte> stack_ = std::vector<std::byte>(128UL * 1024);
  ucontext_t own_{};
  ucontext_t caller_{};
};

void Finish(std::unique_ptr<Fiber>& fiber) {
  fiber->Resume();
  fiber.reset();
}

class Fibers : public BusTest {
 protected:
  std::unique_ptr<Fiber> StartSending(int amount) {
    return std::make_unique<Fiber>(
        [this, amount] { bus.BroadcastMessage(kFire, Damage{amount}); });
  }
};

TEST_F(Fibers, BroadcastsEndInAnyOrderWhileTheirListChanges) {
  bus.RegisterListener(kFire, &Fiber::Suspend);
  const ListenerHandle leaving = Mark(kFire, 'x');
  Note(kFire);
  auto first = StartSending(1);
  auto second = StartSending(2);
  auto third = StartSending(3);
  leaving.Unregister();
  for (int i = 0; i < 100; ++i) Mark(kFire, 'y').Unregister();
  Finish(second);
  for (int i = 0; i < 100; ++i) Mark(kFire, 'z');
  Finish(first);
  Finish(third);
  EXPECT_EQ(Heard(), "213");
  Mark(kIce, 'a');
  EXPECT_EQ(Send(kIce), "a");
}

TEST_F(Fibers, TheBusMayEndWhileTheyAreSuspended) {
  bus.RegisterListener(kFire, &Fiber::Suspend);
  Note(kFire);
  auto first = StartSending(1);
  auto second = StartSending(2);
  held_bus.reset();
  Finish(first);
  Finish(second);
  EXPECT_EQ(Heard(), "");
}

TEST_F(Fibers, AnObserverIsToldWhichMessageEachTurnBelongsTo) {
  CountingObserver observer;
  bus.AddObserver(&observer);
  bus.RegisterListener(kFire, &Fiber::Suspend);
  auto first = StartSending(1);
  auto second = StartSending(2);
  Finish(first);
  Finish(second);
  bus.MakeSender().QueueMessage(kIce);
  bus.Flush();
  bus.RemoveObserver(&observer);
  EXPECT_EQ(observer.turns, (std::vector<std::uint64_t>{1, 2}));
  EXPECT_EQ(observer.ends, (std::vector<std::uint64_t>{1, 2, 3}));
  EXPECT_EQ(observer.causes.back(), 0U);
}

TEST_F(Fibers, ManyThatWaitOnSeparateDelegatesAreNoCycle) {
  std::vector<MulticastDelegate<void()>> delegates(300);
  std::vector<std::unique_ptr<Fiber>> fibers;
  for (auto& delegate : delegates) {
    delegate.AddStatic(&Fiber::Suspend);
    delegate.AddWeakLambda(&owner, [this] { heard += 'a'; });
    fibers.push_back(std::make_unique<Fiber>([&] { delegate.Broadcast(); }));
  }
  for (auto& fiber : fibers) Finish(fiber);
  EXPECT_EQ(Heard(), std::string(300, 'a'));
}

}  // namespace
}  // namespace tagbus::test

#endif
