#include "tagbus/bus/request.h"

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/bus/stream.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

using absl::StatusCode;
using std::chrono_literals::operator""s;

struct Shop : Object {
  int Price(const Damage& damage) const { return damage.amount * factor; }
  int factor = 2;
};

class Requests : public BusTest {
 protected:
  ListenerHandle RespondLater() {
    return bus.RegisterResponder(kFire, &owner, [this](Reply<int> reply) {
      replies.push_back(std::move(reply));
    });
  }
  Task Asking(AskOptions options = {}) {
    const absl::StatusOr<int> answer = co_await bus.Ask<int>(kFire, options);
    heard += answer.ok() ? std::to_string(*answer)
                         : absl::StatusCodeToString(answer.status().code());
    heard += ' ';
  }

  std::vector<Reply<int>> replies;
};

TEST_F(Requests, GoToTheTargetsResponderOrElseTheUntargetedOneAndToNoListener) {
  Shop shop;
  Mark(kFire, 'a');
  bus.RegisterResponder<&Shop::Price>(kFire, shop);
  const ListenerHandle own =
      bus.RegisterResponder(kFire, &owner, [] { return 9; }, {.target = 1});
  EXPECT_EQ(bus.Request<int>(kFire, Damage{4}).value(), 8);
  EXPECT_EQ(bus.Request<int>(kFire, Damage{4}, {.target = 1}).value(), 9);
  EXPECT_EQ(bus.Request<int>(kFire, Damage{4}, {.target = 2}).value(), 8);
  EXPECT_EQ(Heard(), "");
  EXPECT_EQ(Send(kFire, {.target = 1}), "a");
  own.Pause();
  EXPECT_EQ(bus.Request<int>(kFire, Damage{4}, {.target = 1}).value(), 8);

  bus.RegisterResponder<&Shop::Price>(&shop);
  EXPECT_EQ(bus.Request<int>(Damage{5}).value(), 10);
  shop.Expire();
  EXPECT_EQ(bus.Request<int>(Damage{5}).status().code(), StatusCode::kNotFound);
}

TEST_F(Requests, ASecondResponderIsRefusedWhileTheFirstLives) {
  Object first;
  bus.RegisterResponder(kFire, first, [] { return 1; });
  const std::string line = std::to_string(__LINE__ - 1);
  EXPECT_FALSE(bus.RegisterResponder(kFire, [] { return 2; }).IsValid());
  EXPECT_TRUE(IsOneLine(log.Take(), "already has a responder",
                        "request_test.cc:" + line));
  first.Expire();
  EXPECT_TRUE(bus.RegisterResponder(kFire, [] { return 3; }).IsValid());
  EXPECT_EQ(bus.Request<int>(kFire).value(), 3);
}

TEST_F(Requests, AFailureSaysWhy) {
  bus.RegisterResponder(
      kFire, &owner,
      [](Damage& damage) -> absl::StatusOr<std::unique_ptr<int>> {
        if (damage.amount < 0) return absl::OutOfRangeError("too little");
        return std::make_unique<int>(damage.amount);
      });
  using Box = std::unique_ptr<int>;
  EXPECT_EQ(*bus.Request<Box>(kFire, Damage{1}).value(), 1);
  EXPECT_TRUE(
      IsError(bus.Request<Box>(kFire, Damage{-1}).status(), "too little"));
  EXPECT_TRUE(IsError(bus.Request<Box>(kIce).status(), "Combat.Damage.Ice",
                      "no responder"));
  EXPECT_TRUE(IsError(bus.Request<Box>(kFire, Heal{}).status(), "Heal",
                      "takes test.Damage", "request_test.cc"));
  EXPECT_TRUE(IsError(bus.Request<bool>(kFire, Damage{}).status(), "wants bool",
                      "unique_ptr"));
  const Damage fixed;
  EXPECT_TRUE(IsError(bus.Request<Box>(kFire, fixed).status(), "Editable"));
  EXPECT_EQ(bus.Ask<int>(Tag()).Take().status().code(),
            StatusCode::kInvalidArgument);
  EXPECT_TRUE(IsOneLine(log.Take(), "invalid tag"));

  bus.RegisterResponder(kOther, &owner,
                        [this] { return bus.Request<int>(kOther); });
  EXPECT_EQ(bus.Request<int>(kOther).status().code(),
            StatusCode::kResourceExhausted);
  EXPECT_TRUE(IsOneLine(log.Take(), "nested 256 deep"));
}

TEST_F(Requests, RequestTakesAReplyOnlyIfItIsSentAtOnce) {
  bus.RegisterResponder(kIce, &owner,
                        [this](const Damage& damage, const Reply<int>& reply) {
                          if (damage.amount == 1) reply.Send(7);
                          if (damage.amount == 2) replies.push_back(reply);
                        });
  EXPECT_EQ(bus.Request<int>(kIce, Damage{1}).value(), 7);
  EXPECT_EQ(bus.Request<int>(kIce, Damage{2}).status().code(),
            StatusCode::kFailedPrecondition);
  EXPECT_FALSE(replies[0].Send(8));
  EXPECT_EQ(bus.Request<int>(kIce, Damage{3}).status().code(),
            StatusCode::kAborted);
}

TEST_F(Requests, EachAskEndsExactlyOnceInAFlush) {
  RespondLater();
  const Task answered = Asking({.timeout = 1s});
  const Task dropped = Asking();
  const Task late = Asking({.timeout = 2s});
  Scope level(bus);
  const Task scoped = Asking({.scope = level});
  const Task left = Asking();
  EXPECT_TRUE(replies[0].Send(5));
  EXPECT_FALSE(replies[0].Send(6));
  replies[1] = {};
  bus.AdvanceTime(2s);
  replies[2].Send(7);
  EXPECT_EQ(Heard(), "");
  EXPECT_EQ(Flush({.only = kIce}), "");
  EXPECT_EQ(Flush(), "5 ABORTED DEADLINE_EXCEEDED ");
  level.Close();
  EXPECT_EQ(Heard(), "CANCELLED ");
  EXPECT_EQ(bus.Listeners().size(), 1U);
  held_bus.reset();
  EXPECT_EQ(Heard(), "CANCELLED ");
  replies[4].Send(8);
  EXPECT_TRUE(left.IsDone());
}

TEST_F(Requests, AnAskThatIsAnsweredOrRefusedAtOnceDoesNotWait) {
  const Task refused = Asking({.timeout = 1s});
  bus.RegisterResponder(kFire, [] { return 4; });
  const Task answered = Asking({.timeout = 1s});
  EXPECT_EQ(Heard(), "NOT_FOUND 4 ");
  bus.AdvanceTime(1s);
  EXPECT_EQ(Flush(), "");
}

TEST_F(Requests, AnAnswerCanBePolledOrDropped) {
  RespondLater();
  Answer<int> answer = bus.Ask<int>(kFire);
  static_cast<void>(bus.Ask<int>(kFire, {.timeout = 1s}));
  static_cast<void>(Asking());
  for (const Reply<int>& reply : replies) reply.Send(3);
  EXPECT_FALSE(answer.IsReady());
  bus.AdvanceTime(1s);
  EXPECT_EQ(Flush(), "");
  EXPECT_EQ(answer.Take().value(), 3);
}

TEST_F(Requests, AResponderMayDestroyTheBus) {
  bus.RegisterResponder(kFire, &owner, [this](const Reply<int>& reply) {
    held_bus.reset();
    reply.Send(1);
  });
  const Task task = Asking();
  EXPECT_EQ(Heard(), "CANCELLED ");
}

Task Sleep(MessageBus& bus, std::string& heard, char mark, GameTime length) {
  co_await bus.Delay(length);
  heard += mark;
}

Task Sequence(MessageBus& bus, std::string& heard) {
  co_await Sleep(bus, heard, 'a', 1s);
  const Task second = Sleep(bus, heard, 'b', 0s);
  co_await second;
  co_await second;
  heard += 'c';
  co_await Sleep(bus, heard, 'd', 1s);
  heard += 'e';
}

TEST_F(Requests, ATaskAwaitsDelaysAndOtherTasks) {
  const Task sequence = Sequence(bus, heard);
  const Task earlier = Sleep(bus, heard, '0', 0.5s);
  EXPECT_EQ(Flush(), "");
  bus.AdvanceTime(1s);
  EXPECT_EQ(Flush({.rounds = 9}), "0abc");
  held_bus.reset();
  EXPECT_EQ(Heard(), "");
  EXPECT_TRUE(sequence.IsDone());
}

TEST_F(Requests, DestroyingATaskDestroysThoseThatItAwaits) {
  static_cast<void>(Sequence(bus, heard));
  bus.AdvanceTime(9s);
  EXPECT_EQ(Flush({.rounds = 9}), "");
}

#if defined(__cpp_exceptions)
Task Throwing(MessageBus& bus) {
  co_await bus.Delay(0s);
  throw std::runtime_error("inner");
}

Task Catching(MessageBus& bus, std::string& heard) {
  try {
    co_await Throwing(bus);
  } catch (const std::runtime_error& error) {
    heard += error.what();
  }
  co_await Throwing(bus);
}

TEST_F(Requests, AnExceptionGoesToTheAwaitingTaskAndThenToTheFlush) {
  const Task task = Catching(bus, heard);
  EXPECT_EQ(Flush(), "inner");
  const Task later = Sleep(bus, heard, 'a', 0s);
  EXPECT_THROW(bus.Flush(), std::runtime_error);
  EXPECT_TRUE(task.IsDone());
  EXPECT_EQ(Flush(), "a");
}
#endif

Task Watch(MessageBus& bus, Object& owner, std::string& heard) {
  auto any = bus.Listen(kCombat, owner, {.match = Match::kPartial});
  auto hits = bus.Listen<Damage>(owner);
  for (int i = 0; i < 2; ++i) {
    const Envelope envelope = (co_await any.Next()).value_or(Envelope());
    heard +=
        std::string(envelope.tag.Name()) + (envelope.target == 7 ? "@7 " : " ");
  }
  co_await hits.Next();
  heard += std::to_string(hits.Last().target.Id().value_or(0));
}

TEST_F(Requests, AStreamTellsTheTagAndTargetOfAnyMessage) {
  const Task task = Watch(bus, owner, heard);
  bus.BroadcastMessage(Damage{1}, {.target = 8});
  bus.BroadcastMessage(kCombat);
  bus.BroadcastMessage(kDamage, Heal{}, {.target = 7});
  EXPECT_EQ(Heard(), "Combat Combat.Damage@7 8");
}

}  // namespace
}  // namespace tagbus::test
