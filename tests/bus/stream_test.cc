#include "tagbus/bus/stream.h"

#include <coroutine>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "gtest/gtest.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

// A game's own coroutine type: `Final` says whether it frees itself.
template <class Final>
struct Custom {
  struct promise_type {
    Custom get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    static std::suspend_never initial_suspend() { return {}; }
    static Final final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { std::abort(); }
  };
  std::coroutine_handle<> handle;
};

class Streams : public BusTest {
 protected:
  template <class Coroutine = Task>
  Coroutine Loop(Object* holder) {
    const auto guard = OnDestroy([this] { heard += '~'; });
    auto stream = bus.Listen<Damage>(kFire, holder);
    while (const std::optional<Damage> damage = co_await stream.Next()) {
      heard += std::to_string(damage->amount);
      if (inside) std::exchange(inside, nullptr)();
    }
    heard += "end";
  }

  Task Drain(Stream<Damage>& stream) {
    while (const auto damage = co_await stream.Next())
      heard += std::to_string(damage->amount);
    heard += "end";
  }

  std::function<void()> inside;
};

TEST_F(Streams, ALoopSeesEachMessageOnceEvenThoseItSendsItself) {
  const Task task = Loop(&owner);
  inside = [this] {
    for (const int amount : {2, 3}) bus.BroadcastMessage(kFire, Damage{amount});
  };
  EXPECT_EQ(Send(kFire), "123");
  EXPECT_EQ(Send(kFire), "1");
}

TEST_F(Streams, DestroyingTheCoroutineUnregistersIt) {
  Task task = Loop(&owner);
  task = Task();
  EXPECT_EQ(Heard(), "~");
  EXPECT_FALSE(bus.HasListeners(kFire));
}

TEST_F(Streams, ACoroutineMayDestroyItsOwnTaskOrOwner) {
  Task task = Loop(&owner);
  inside = [&] { task = Task(); };
  EXPECT_EQ(Send(kFire), "1~");

  auto mortal = std::make_unique<Object>();
  Loop(mortal.get()).Detach();
  inside = [&] {
    bus.BroadcastMessage(kFire, Damage{2});
    mortal.reset();
  };
  EXPECT_EQ(Send(kFire), "1~");
}

TEST_F(Streams, DestroyingTheBusResumesItWithNoValue) {
  const Task task = Loop(&owner);
  held_bus.reset();
  EXPECT_EQ(Heard(), "end~");
  EXPECT_TRUE(task.IsDone());
}

TEST_F(Streams, AfterItsOwnerDiesItIsNeverResumedAndIsFreedOnce) {
  auto mortal = std::make_unique<Object>();
  const Task task = Loop(mortal.get());
  Loop<Custom<std::suspend_never>>(mortal.get());
  const auto held = Loop<Custom<std::suspend_always>>(mortal.get());
  EXPECT_EQ(Send(kFire), "111");
  mortal.reset();
  EXPECT_EQ(Send(kFire), "~~");
  EXPECT_TRUE(task.IsDone());
  held.handle.destroy();
  EXPECT_EQ(Heard(), "~");
}

TEST_F(Streams, BuffersWithinTheQueuesLimitAndGivesWhatIsLeftAfterClosing) {
  bus.SetQueueLimit(2);
  bus.BroadcastRetained(kFire, Damage{9});
  auto stream = bus.Listen<Damage>(kFire, &owner, {.replay = true});
  for (int i = 0; i < 3; ++i) Send(kFire);
  EXPECT_TRUE(IsOneLine(log.Take(), "a Stream dropped"));
  stream.Close();
  EXPECT_TRUE(Drain(stream).IsDone());
  EXPECT_EQ(Heard(), "91end");
}

TEST_F(Streams, AStreamMayOutliveTheCoroutineThatAwaitsItOrTheReverse) {
  auto stream = bus.Listen<Damage>(kFire, &owner);
  EXPECT_FALSE(Drain(stream).IsDone());
  EXPECT_EQ(Send(kFire), "");
  const Task task = Drain(stream);
  stream = {};
  EXPECT_EQ(Heard(), "1");
  EXPECT_TRUE(task.IsDone());
}

TEST_F(Streams, AFrameThatKeepsItsOwnTaskAliveIsFreedOnce) {
  const auto run = [](MessageBus& on, Object* holder,
                      std::shared_ptr<Task> self) -> Task {
    const std::shared_ptr<Task> kept = std::move(self);
    auto stream = on.Listen<Damage>(kFire, holder);
    co_await stream.Next();
  };
  auto mortal = std::make_unique<Object>();
  auto task = std::make_shared<Task>();
  const std::weak_ptr weak = task;
  *task = run(bus, mortal.get(), task);
  task.reset();
  mortal.reset();
  Send(kFire);
  EXPECT_TRUE(weak.expired());
}

TEST_F(Streams, AnOverAlignedMessageIsAlignedInATask) {
  struct alignas(128) Aligned {
    char mark = 'a';
  };
  const auto run = [](Stream<Aligned> stream, std::string& out) -> Task {
    const std::optional<Aligned> message = co_await stream.Next();
    out += std::to_string(reinterpret_cast<std::uintptr_t>(&message) % 128);
  };
  const Task task = run(bus.Listen<Aligned>(kFire, &owner), heard);
  bus.BroadcastMessage(kFire, Aligned());
  EXPECT_EQ(Heard(), "0");
}

#if defined(__cpp_exceptions)
TEST_F(Streams, AnExceptionAfterTheEndReachesTheSenderOrIsReported) {
  const auto run = [](Stream<Damage> stream) -> Task {
    for (bool more = true; more;) more = (co_await stream.Next()).has_value();
    throw std::runtime_error("at the end");
  };
  run(bus.Listen<Damage>(kFire, &owner, {.once = true})).Detach();
  EXPECT_THROW(Send(kFire), std::runtime_error);
  run(bus.Listen<Damage>(kFire, &owner)).Detach();
  bus.Clear();
  EXPECT_TRUE(IsOneLine(log.Take(), "at the end"));
}

TEST_F(Streams, AnExceptionLeavesThroughTheBroadcastAndFreesTheFrame) {
  const Task task = Loop(&owner);
  inside = [] { throw std::runtime_error("coroutine"); };
  EXPECT_THROW(Send(kFire), std::runtime_error);
  EXPECT_EQ(Heard(), "1~");
  EXPECT_TRUE(task.IsDone());

  const auto throw_at_once = []() -> Task {
    throw std::runtime_error("at once");
    co_return;
  };
  EXPECT_THROW(throw_at_once().Detach(), std::runtime_error);
}
#endif

}  // namespace
}  // namespace tagbus::test
