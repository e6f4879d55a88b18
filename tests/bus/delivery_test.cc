#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

struct Element {
  double heat = 1;
};
struct Critical : Element, Damage {};
TAGBUS_DECLARE_BASE(Critical, Element, Damage);

TAGBUS_DEFINE_CHANNEL(kTyped, Damage, "Typed");

struct Script : Object {
  Flow Block(Tag tag, const Damage& damage) {
    text += std::string(tag.Name()) + std::to_string(damage.amount);
    return Flow::kStop;
  }
  void Any(MessageView message) { text += message.Type().Name(); }
  void Ping() { text += "ping"; }
  int Unfit(int a, int b) const {
    return a + b + static_cast<int>(text.size());
  }
  std::string text;
};
TAGBUS_REFLECT(Script, "test.Script", &Script::Block, &Script::Any,
               &Script::Ping, &Script::Unfit);

int free_calls = 0;
void CountCall(const Tag& /*tag*/, Damage /*damage*/) noexcept { ++free_calls; }

using Delivery = BusTest;

TEST_F(Delivery, EveryFormOfListenerHears) {
  const auto bar = std::make_shared<Bar>();
  bus.RegisterListener(kTyped, bar.get(), &Bar::OnDamage);
  bus.RegisterListener<&Bar::OnDamage>(kTyped, bar.get());
  bus.RegisterListener(kTyped, bar, &Bar::OnDamage);
  bus.RegisterListener<&Bar::OnDamage>(kTyped, std::weak_ptr(bar));
  bus.RegisterListener(kTyped, Unmanaged(bar.get()), &Bar::OnDamage);
  bus.RegisterListener(kTyped, CountCall);
  bus.RegisterListener<&CountCall>(kTyped);
  bus.RegisterListener(kTyped, [] { ++free_calls; });
  free_calls = 0;
  bus.BroadcastMessage(kTyped, Critical{{}, {2}});
  EXPECT_EQ(bar->taken, 10);
  EXPECT_EQ(free_calls, 3);
}

TEST_F(Delivery, GoesByPriorityThenSpecificTagThenRegistration) {
  Mark(kCombat, 'e', {.match = Match::kPartial});
  Mark(kFire, 'g', {.priority = -1});
  Mark(kFire, 'b', {.match = Match::kPartial});
  Mark(kDamage, 'x');
  Mark(kFire, 'c');
  Mark(kCombat, 'a', {.match = Match::kPartial, .priority = 1});
  Mark(kDamage, 'd', {.match = Match::kPartial});
  Mark(kCombat, 'f', {.match = Match::kPartial});
  EXPECT_EQ(Send(kFire), "abcdefg");
  EXPECT_EQ(Send(kFire), "abcdefg");
  EXPECT_EQ(Send(kIce), "adef");
  EXPECT_EQ(Send(kOther), "");
}

TEST_F(Delivery, ASubtreeListenerIsGivenTheTagEvenOneAddedLater) {
  bus.RegisterListener(kCombat, &owner,
                       [this](Tag tag) { heard += tag.Name(); },
                       {.match = Match::kPartial});
  Send(kFire);
  EXPECT_EQ(Send(AddTag("Combat.Added.Later")), "Combat.Added.Later");
}

TEST_F(Delivery, OneAddedMeanwhileWaitsAndOneRemovedMeanwhileIsSkipped) {
  ListenerHandle doomed;
  bus.RegisterListener(kFire, &owner,
                       [&] {
                         Mark(kFire, 'n', {.priority = 1});
                         Mark(kCombat, 'p', {.match = Match::kPartial});
                         doomed.Unregister();
                         bus.BroadcastMessage(kIce);
                         heard += ']';
                       },
                       {.once = true});
  doomed = Mark(kFire, 'x');
  Mark(kFire, 'a');
  EXPECT_EQ(Send(kFire), "p]a");
  EXPECT_EQ(Send(kFire), "nap");
}

TEST_F(Delivery, AOnceListenerIsGoneBeforeItRunsAndIgnoresOtherTypes) {
  ListenerHandle handle;
  handle = bus.RegisterListener(kCombat, &owner,
                                [&](const Damage& damage) {
                                  heard += handle.IsValid() ? "valid" : "gone";
                                  bus.BroadcastMessage(kFire, damage);
                                },
                                {.match = Match::kPartial, .once = true});
  bus.BroadcastMessage(kFire, Heal{});
  EXPECT_EQ(Send(kFire), "gone");
}

TEST_F(Delivery, StoppingEndsThatBroadcastAloneAndTheSenderCanTell) {
  bus.RegisterListener(kIce, [] { return Flow::kStop; });
  Mark(kIce, 'x');
  bus.RegisterListener(kFire, &owner, [this] {
    EXPECT_TRUE(bus.BroadcastMessage(kIce).stopped);
  });
  Mark(kFire, 'a');
  EXPECT_FALSE(bus.BroadcastMessage(kFire).stopped);
  EXPECT_TRUE(bus.BroadcastMessage(kIce).stopped);
  EXPECT_EQ(Heard(), "a");
}

TEST_F(Delivery, ThePayloadIsBorrowedAndAdjustedToTheBase) {
  const Critical critical{{}, {7}};
  std::vector<const void*> seen;
  bus.RegisterListener(kFire, &owner,
                       [&](const Damage& damage) { seen.push_back(&damage); });
  bus.RegisterListener(kFire, &owner,
                       [&](const Critical& whole) { seen.push_back(&whole); });
  bus.BroadcastMessage(kFire, critical);
  EXPECT_EQ(seen, (std::vector<const void*>{
                      static_cast<const Damage*>(&critical), &critical}));
}

TEST_F(Delivery, AWrongTypeIsReportedOncePerListenerAndTypeOnItsOwnTagOnly) {
  Note(kDamage, {.match = Match::kPartial});
  bus.BroadcastMessage(kFire, Heal{});
  EXPECT_TRUE(log.Take().empty());
  for (int i = 0; i < 2; ++i) bus.BroadcastMessage(kDamage, Heal{});
  EXPECT_TRUE(IsOneLine(log.Take(), "test.Damage", "Heal",
                        "bus_fixture.h:", "delivery_test.cc:"));
  bus.BroadcastMessage(kDamage);
  EXPECT_TRUE(IsOneLine(log.Take(), "without a payload"));
  EXPECT_EQ(Heard(), "");
}

TEST_F(Delivery, AViewHearsAllAndForwardsTheOriginal) {
  MessageBus relay;
  const Critical critical{{}, {7}};
  bus.RegisterListener(kFire, &owner, [&](MessageView message) {
    EXPECT_EQ(message.As<Heal>(), nullptr);
    relay.BroadcastMessage(kIce, message);
  });
  relay.RegisterListener(kIce, &owner,
                         [&](const Critical& forwarded) {
                           heard += &forwarded == &critical ? "same" : "copy";
                         },
                         {.target = 5});
  bus.BroadcastMessage(kFire, critical, {.target = 5});
  EXPECT_EQ(Heard(), "same");
}

TEST_F(Delivery, AListenerMayBeNamed) {
  Script script;
  for (const char* name : {"Ping", "Any", "Block", "Ping"})
    bus.RegisterListener(kFire, &script, name);
  EXPECT_TRUE(bus.BroadcastMessage(kFire, Critical{{}, {3}}).stopped);
  EXPECT_TRUE(Holds(script.text,
                    "Critical"
                    "Combat.Damage.Fire3"));
  EXPECT_TRUE(script.text.starts_with("ping") && script.text.ends_with("3"));
  EXPECT_FALSE(bus.RegisterListener(kFire, &script, "Unfit").IsValid());
  EXPECT_TRUE(
      IsOneLine(log.Take(), "Unfit is not a listener", "Ping as void()"));
}

TEST_F(Delivery, HasListenersKnowsSubtreesTypesAndDeadOwners) {
  auto bar = std::make_unique<Bar>();
  bus.RegisterListener(kCombat, bar.get(), &Bar::OnDamage,
                       {.match = Match::kPartial});
  EXPECT_TRUE(bus.HasListeners(kFire) && bus.HasListeners<Critical>(kFire));
  EXPECT_FALSE(bus.HasListeners<Heal>(kFire) || bus.HasListeners(kOther) ||
               bus.HasListeners(Tag()));
  bar.reset();
  EXPECT_FALSE(bus.HasListeners(kFire));
}

TEST_F(Delivery, AnInvalidTagIsRefusedAndReported) {
  EXPECT_FALSE(Mark(Tag(), 'x').IsValid());
  EXPECT_TRUE(IsOneLine(log.Take(), "cannot listen on an invalid tag"));
  Send(kFire);
  EXPECT_TRUE(bus.BroadcastMessage(Tag()).refused);
  EXPECT_TRUE(IsOneLine(log.Take(), "delivery_test.cc", "cannot broadcast"));
  EXPECT_TRUE(bus.BroadcastRetained(Tag(), 1).refused);
  EXPECT_FALSE(bus.QueueMessage(Tag()) || bus.MakeSender().QueueMessage(Tag()));
  EXPECT_EQ(log.Take().size(), 3U);
}

TEST_F(Delivery, ABranchingCycleEndsAtTheNestingLimitWithItsChainReported) {
  bus.RegisterListener(kFire, &owner, [this] {
    heard += 'f';
    for (int i = 0; i < 2; ++i) bus.BroadcastMessage(kIce);
  });
  bus.RegisterListener(kIce, &owner, [this] {
    for (int i = 0; i < 2; ++i) bus.BroadcastMessage(kFire);
  });
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(Send(kFire).size(), 128U);
    EXPECT_TRUE(IsOneLine(log.Take(), "256",
                          "Combat.Damage.Fire > Combat.Damage.Ice > Combat"));
  }
  bus.SetNestingLimit(3);
  EXPECT_EQ(Send(kFire), "ff");
  EXPECT_TRUE(IsOneLine(log.Take(), "3 deep"));
}

TEST_F(Delivery, MoveOnlyMutableAndOverAlignedCallablesKeepTheirState) {
  struct alignas(128) Aligned {
    char mark = 'a';
  };
  bus.RegisterListener(
      kFire, &owner,
      [this, aligned = Aligned(), only = std::make_unique<int>()]() mutable {
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&aligned) % 128, 0U);
        heard += aligned.mark++;
      });
  bus.RegisterListener(kFire, &owner,
                       [this, mark = '0']() mutable { heard += mark++; });
  EXPECT_EQ(Send(kFire), "a0");
  for (int i = 0; i < 50; ++i)
    bus.RegisterListener(kFire, [] {}, {.priority = i});
  EXPECT_EQ(Send(kFire), "b1");
}

TEST_F(Delivery, AVeryLongListOfUnlikeListenersDoesNotExhaustTheStack) {
  Bar bar;
  for (int i = 0; i < 50'000; ++i) {
    bus.RegisterListener<&Bar::OnDamage>(kFire, &bar);
    bus.RegisterListener(kFire, &bar, &Bar::OnDamage, {.once = true});
  }
  Send(kFire);
  EXPECT_EQ(bar.taken, 100'000);
}

#if defined(__cpp_exceptions)
TEST_F(Delivery, AnExceptionReachesTheCallerAndLeavesTheBusWhole) {
  Note(kFire);
  bus.RegisterListener(kFire, &owner, [](const Damage& damage) {
    if (damage.amount == 2) throw std::runtime_error("listener");
  });
  bus.RegisterListener(kIce, &owner,
                       [this] { bus.BroadcastMessage(kFire, Damage{2}); });
  for (int i = 0; i < 300; ++i)
    EXPECT_THROW(bus.BroadcastMessage(kIce), std::runtime_error);
  Heard();
  for (const int amount : {1, 2, 3}) bus.QueueMessage(kFire, Damage{amount});
  EXPECT_THROW(bus.Flush(), std::runtime_error);
  EXPECT_EQ(bus.PendingCount(), 1U);
  EXPECT_EQ(Flush(), "123");
}
#endif

}  // namespace
}  // namespace tagbus::test
