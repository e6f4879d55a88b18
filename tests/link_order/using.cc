// Built with declaring.cc in both orders, optimised and not.

#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/bus/message_bus.h"
#include "tests/link_order/messages.h"
#include "tests/support/helpers.h"
#include "tests/support/log_capture.h"

namespace game {
namespace {

using tagbus::Describe;
using tagbus::TypeId;

TAGBUS_DEFINE_TAG(kPaid, "Paid");

int WorthHeard() {
  tagbus::MessageBus bus;
  tagbus::Object owner;
  int worth = 0;
  bus.RegisterListener(kPaid, &owner,
                       [&](const Coin& coin) { worth = coin.worth; });
  bus.BroadcastMessage(kPaid, OldCoin{{1850}, {5}});
  return worth;
}

TEST(LinkOrder, ABaseDeclaredElsewhereIsHeard) { EXPECT_EQ(WorthHeard(), 5); }

#if defined(__ELF__)
const int kHeardBeforeMain = WorthHeard();

TEST(LinkOrder, ABaseDeclaredElsewhereIsHeardFromAStaticInitialiser) {
  EXPECT_EQ(kHeardBeforeMain, 5);
}
#endif

TEST(LinkOrder, ANameDeclaredElsewhereHolds) {
  constexpr TypeId kStamp = TypeId::Of<Stamp>();
  EXPECT_EQ(kStamp.Name(), "game.Stamp");
}

TEST(LinkOrder, AFormatterDeclaredElsewhereHolds) {
  const auto format = TypeId::Of<Stamp>().Info()->format;
  ASSERT_NE(format, nullptr);
  const Stamp stamp{1850};
  EXPECT_EQ(format(&stamp), "1850");
}

TEST(LinkOrder, ATypeReflectedElsewhereIsDescribed) {
  EXPECT_NE(Describe<Coin>().FindField("worth"), nullptr);
  EXPECT_EQ(Describe(TypeId::Of<Coin>()), &Describe<Coin>());
}

TEST(LinkOrder, AFieldWhoseTypeIsReflectedElsewhereIsDescribed) {
  const tagbus::TypeDescription& purse = Describe<Purse>();
  EXPECT_NE(purse.FindField("clasp")->type().FindEnumerator("kGold"), nullptr);
  EXPECT_NE(purse.FindField("coins")->type().Part().FindField("worth"),
            nullptr);
}

TEST(LinkOrder, AStandInDeclaredElsewhereHolds) {
  ASSERT_EQ(Describe<Weight>().parts.size(), 1U);
  EXPECT_EQ(Describe<Weight>().Part().type, TypeId::Of<int>());
}

TEST(LinkOrder, MembersOfABaseReflectedElsewhereAreInheritedOrReported) {
  tagbus::test::LogCapture log;
  EXPECT_NE(Describe<Medal>().FindField("rank"), nullptr);
  if (Describe<Medal>().FindField("worth") == nullptr) {
    EXPECT_TRUE(
        tagbus::test::IsOneLine(log.Take(), "game.Medal", "base game.Coin"));
  }
}

}  // namespace
}  // namespace game
