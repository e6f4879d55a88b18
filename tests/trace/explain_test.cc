#include "tagbus/trace/explain.h"

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/bus/request.h"
#include "tagbus/trace/tracer.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

using namespace std::chrono_literals;

SourceLocation At(std::uint32_t line) {
  return SourceLocation::Current("game.cc", line);
}

class Explaining : public BusTest {
 protected:
  ListenerHandle Listen(Tag tag, std::uint32_t line,
                        const ListenerOptions& options = {}) {
    return bus.RegisterListener(tag, [](const Damage&) {}, options, At(line));
  }

  std::vector<Verdict> Verdicts(Tag tag, const Target& target = {}) {
    std::vector<Verdict> verdicts;
    for (const auto& [listener, verdict] : Explain<Damage>(bus, tag, target))
      verdicts.push_back(verdict);
    return verdicts;
  }

  static std::vector<std::uint32_t> RemovedLines(const Explanations& all) {
    std::vector<std::uint32_t> lines;
    lines.reserve(all.removed.size());
    for (const RemovedListener& removed : all.removed)
      lines.push_back(removed.registered_at.Line());
    return lines;
  }

  Tracer tracer{bus};
};

TEST_F(Explaining, JudgesPausedAndEditingListeners) {
  const ListenerHandle paused = Listen(kFire, 1);
  paused.Pause();
  bus.RegisterListener(kFire, [](Damage&) {}, {}, At(2));
  bus.RegisterListener(kFire, [](Heal&) {}, {}, At(3));
  EXPECT_TRUE(Holds(ToString(Explain<Damage>(bus, kFire)),
                    "game.cc:1 listens to Combat.Damage.Fire for test.Damage, "
                    "paused: is paused\n",
                    "for test.Damage&: edits it if"));
  paused.Resume();
  EXPECT_EQ(Verdicts(kFire), (std::vector{Verdict::kHears, Verdict::kEdits,
                                          Verdict::kWrongType}));
}

TEST_F(Explaining, JudgesEachResponderOnce) {
  const auto answer = [](const Damage&) { return 1; };
  const ListenerHandle general =
      bus.RegisterResponder(kDamage, answer, {}, At(1));
  bus.RegisterResponder(kDamage, answer, {.target = 7});
  EXPECT_EQ(Verdicts(kDamage),
            (std::vector{Verdict::kResponder, Verdict::kOtherTarget}));
  for (const Tag tag : {Tag(kCombat), Tag(kDamage), Tag(kFire)})
    EXPECT_EQ(Verdicts(tag, 7), std::vector(2, Verdict::kResponder));
  EXPECT_TRUE(Verdicts(kOther).empty());
  EXPECT_EQ(Explain<Heal>(bus, kDamage)[0].verdict, Verdict::kWrongType);
  EXPECT_TRUE(Holds(ToString(Explain<Damage>(bus, kDamage)),
                    "game.cc:1 responds on Combat.Damage for test.Damage: "
                    "hears only requests"));
  general.Pause();
  EXPECT_EQ(Verdicts(kDamage, 7),
            (std::vector{Verdict::kPaused, Verdict::kResponder}));
}

TEST_F(Explaining, SaysThatMessagesStillWaitAndDeliversNone) {
  Note(kFire);
  bus.QueueMessage(kIce);
  bus.QueueMessage(kFire, Damage{1});
  bus.QueueMessage(kFire, Damage{2}, {.after = 1s});
  bus.MakeSender().QueueMessage(kFire, Damage{3});
  EXPECT_TRUE(Holds(ToString(Explain<Damage>(bus, kFire)),
                    "2 messages on that tag are still queued",
                    "1 message on that tag is still delayed"));
  EXPECT_EQ(Heard(), "");
  EXPECT_EQ(Flush(), "13");
  bus.AdvanceTime(1s);
  const Explanations due = Explain<Damage>(tracer, kFire);
  EXPECT_EQ(due.pending, 1U);
  EXPECT_EQ(due.delayed, 0U);
}

TEST_F(Explaining, SaysHowAndWhereEachListenerWasRemoved) {
  Listen(kFire, 1).Unregister(At(11));
  {
    const ScopedListener scoped = Listen(kFire, 2);
  }
  Scope scope(bus);
  Listen(kFire, 3, {.scope = scope});
  scope.Close(At(13));
  Listen(kFire, 4, {.target = 7});
  bus.Forget(7, At(14));
  Listen(kFire, 5, {.once = true});
  bus.RegisterListener(
      kFire, std::make_unique<Object>().get(), [] {}, {}, At(6));
  Send(kFire);
  bus.RegisterResponder(kFire, [] { return 1; }, {}, At(7));
  bus.Clear(At(17));
  const std::string listened =
      " listened to Combat.Damage.Fire for test.Damage";
  EXPECT_EQ(ToString(Explain<Damage>(tracer, kFire, 7)),
            "nobody listens on, above or below that tag\n"
            "game.cc:1" +
                listened +
                ": was unregistered at game.cc:11\n"
                "game.cc:2" +
                listened +
                ": was unregistered with no location, as by a ScopedListener\n"
                "game.cc:3" +
                listened +
                ": was removed when its scope closed at game.cc:13\n"
                "game.cc:4" +
                listened +
                ", target 7: was removed by Forget at game.cc:14\n"
                "game.cc:5" +
                listened +
                ": was removed because it was `once` and had its turn\n"
                "game.cc:6 listened to Combat.Damage.Fire for any message: was "
                "removed because its owner died\n"
                "game.cc:7 responded on Combat.Damage.Fire for any message: "
                "was removed by Clear at game.cc:17\n");
}

TEST_F(Explaining, RemembersAListenerWhoseTargetDied) {
  auto mortal = std::make_unique<Object>();
  const Target target = mortal.get();
  Listen(kFire, 1, {.target = target});
  mortal.reset();
  bus.Flush();
  EXPECT_TRUE(Holds(ToString(Explain<Damage>(tracer, kFire, target)),
                    "was removed because its target died\n"));
}

TEST_F(Explaining, ListsOnlyTheRemovedListenersThatTheMessageWouldReach) {
  tracer.SetFilter({kOther});
  Listen(kDamage, 1).Unregister();
  Listen(kCombat, 2, {.match = Match::kPartial}).Unregister();
  Listen(kCombat, 3).Unregister();
  Listen(kFire, 4).Unregister();
  Listen(kDamage, 5, {.target = 7}).Unregister();
  Listen(kDamage, 6, {.target = 8}).Unregister();
  EXPECT_EQ(RemovedLines(Explain<Damage>(tracer, kDamage, 7)),
            (std::vector<std::uint32_t>{1, 2, 5}));
}

TEST_F(Explaining, SaysWhatItCannotKnow) {
  Tracer small(bus, {.removals = 2});
  const Tracer none(bus, {.removals = 0});
  for (const std::uint32_t line : {1U, 2U, 2U})
    Listen(kFire, line).Unregister(At(9));
  EXPECT_TRUE(
      Holds(ToString(Explain<Damage>(bus, kFire)), "a Tracer would know"));
  EXPECT_EQ(RemovedLines(Explain<Damage>(small, kFire)),
            (std::vector<std::uint32_t>{2, 2}));
  EXPECT_TRUE(Holds(ToString(Explain<Damage>(small, kFire)),
                    "at game.cc:9 (2 times)\n", "dropped older removals"));
  EXPECT_TRUE(none.Removals().empty());
  EXPECT_EQ(none.RemovalsOmitted(), 3U);

  small.Clear();
  EXPECT_EQ(ToString(Explain<Damage>(small, kFire)),
            "nobody listens on, above or below that tag\n");
  small.SetEnabled(false);
  EXPECT_TRUE(Holds(ToString(Explain<Damage>(small, kFire)), "is off"));
  held_bus.reset();
  EXPECT_EQ(Explain<Damage>(tracer, kFire).removed.size(), 3U);
}

TEST_F(Explaining, ARemovalOwnsItsTextAndShowsItOnOneLine) {
  enum class Unit : std::uint8_t { kHero };
  std::string file = "mod\n%s{}.cc";
  const auto where = SourceLocation::Current(file.c_str(), 1);
  bus.RegisterListener(
         kFire, [] {}, {.target = Unit::kHero}, where)
      .Unregister(where);
  file.assign(file.size(), 'x');
  EXPECT_TRUE(Holds(ToString(Explain<Damage>(tracer, kFire, Unit::kHero)),
                    "mod\\n%s{}.cc:1 listened to",
                    "unregistered at mod\\n%s{}.cc:1\n"));
  EXPECT_TRUE(tracer.Removals()[0].target.IsIdenticalTo(0));
}

TEST_F(Explaining, ItsResultStillServesAsAVectorOrASpan) {
  Listen(kFire, 1);
  bus.QueueMessage(kFire);
  const std::vector<Explanation> listeners =
      Explain(bus, kFire, TypeId::Of<Damage>());
  EXPECT_EQ(
      ToString(listeners),
      "game.cc:1 listens to Combat.Damage.Fire for test.Damage: hears it\n");
  const auto all = Explain<Damage>(bus, kFire);
  EXPECT_EQ(ToString(std::span(all)), ToString(listeners));
}

}  // namespace
}  // namespace tagbus::test
