// What the bus offers to a script host.

#include <csetjmp>
#include <memory>
#include <string>

#include "gtest/gtest.h"
#include "tagbus/bus/request.h"
#include "tagbus/bus/shield.h"
#include "tagbus/bus/typed_view_listener.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

class JumpShield final : public ListenerShield {
 public:
  bool Run(void (*turn)(void*), void* context) override {
    std::jmp_buf here;
    std::jmp_buf* const outer = innermost_;
    innermost_ = &here;
    if (setjmp(here) != 0) {
      innermost_ = outer;
      return false;
    }
    turn(context);
    innermost_ = outer;
    return true;
  }
  void Jump() { std::longjmp(*innermost_, 1); }

 private:
  std::jmp_buf* innermost_ = nullptr;
};

using ScriptHost = BusTest;

TEST_F(ScriptHost, AJumpOutOfAShieldedListenerLeavesTheBusWhole) {
  JumpShield shield;
  const auto kept = std::make_shared<int>();
  bus.RegisterListener(kFire, &owner, [&shield, kept] { shield.Jump(); },
                       {.once = true});
  bus.RegisterListener(kFire, &owner, [&shield, kept] { shield.Jump(); });
  Mark(kFire, 'a');
  EXPECT_EQ(bus.SetShield(&shield), nullptr);
  for (int i = 0; i < 300; ++i) ASSERT_EQ(Send(kFire), "a");
  bus.QueueMessage(kFire);
  EXPECT_EQ(Flush(), "a");
  EXPECT_EQ(bus.SetShield(nullptr), &shield);
  EXPECT_EQ(kept.use_count(), 2);
  bus.Clear();
  EXPECT_EQ(kept.use_count(), 1);
}

TEST_F(ScriptHost, AJumpOutOfAResponderEndsTheRequest) {
  JumpShield shield;
  bus.RegisterResponder(kFire, &owner, [&] {
    shield.Jump();
    return 1;
  });
  bus.SetShield(&shield);
  EXPECT_TRUE(absl::IsAborted(bus.Request<int>(kFire).status()));
  EXPECT_TRUE(absl::IsAborted(bus.Ask<int>(kFire).Take().status()));
  bus.SetShield(nullptr);
}

TEST_F(ScriptHost, MayAskForAnAnswerOfAnyType) {
  bus.RegisterResponder(kFire, [] { return Damage{4}; });
  const absl::StatusOr<AnyAnswer> answer = bus.Request<AnyAnswer>(kFire);
  ASSERT_TRUE(IsOk(answer.status()));
  ASSERT_EQ(answer->Type(), TypeId::Of<Damage>());
  EXPECT_EQ(static_cast<Damage*>(answer->Data())->amount, 4);
}

TEST_F(ScriptHost, MayAnswerOnlyWithTheTypeThatIsWanted) {
  bus.RegisterResponder(kFire, &owner, [this](const Reply<AnyAnswer>& reply) {
    heard = reply.WantedType().Name();
    int value = 5;
    reply.Send(AnyAnswer(*Describe<int>().value_ops, &value));
  });
  EXPECT_EQ(bus.Request<int>(kFire).value_or(0), 5);
  EXPECT_TRUE(IsError(bus.Request<Damage>(kFire).status(), "another type"));
  EXPECT_EQ(Heard(), "test.Damage");
}

TEST_F(ScriptHost, AListenerForARunTimeTypeHearsOnlyThatType) {
  bus.RegisterListener(
      kFire, &owner,
      TypedViewListener(TypeId::Of<Damage>(), [this](MessageView message) {
        heard += std::to_string(message.As<Damage>()->amount);
      }));
  EXPECT_EQ(Send(kFire), "1");
  bus.BroadcastMessage(kFire, Heal{2});
  EXPECT_EQ(Heard(), "");
  EXPECT_TRUE(IsOneLine(log.Take(), "takes test.Damage", "Heal"));
}

}  // namespace
}  // namespace tagbus::test
