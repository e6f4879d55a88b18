// What the bus offers to a script host.

#include <csetjmp>
#include <memory>
#include <string>

#include "gtest/gtest.h"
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
