#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <ratio>
#include <stdexcept>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "tagbus/core/weak_ptr.h"
#include "tagbus/tags/tag_container.h"
#include "tagbus/trace/chrome_trace.h"
#include "tagbus/trace/explain.h"
#include "tagbus/trace/text.h"
#include "tagbus/trace/tracer.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

enum class Mood : signed char { kCalm, kAngry };
TAGBUS_REFLECT(Mood, "test.Mood", Mood::kCalm, Mood::kAngry);

struct Secret {};
TAGBUS_DECLARE_FORMATTER(Secret,
                         [](const Secret&) { return std::string("***"); });

struct Rich {
  bool on = true;
  float share = 0.5F;
  Mood mood = Mood::kAngry;
  Tag tag = kFire;
  std::vector<Damage> hits = {{1}, {2}};
  Secret secret;
};
TAGBUS_REFLECT(Rich, "test.Rich", &Rich::on, &Rich::share, &Rich::mood,
               &Rich::tag, &Rich::hits, &Rich::secret);

struct Critical : Damage {};
TAGBUS_DECLARE_BASE(Critical, Damage);

template <class T>
std::string TextOf(const T& payload) {
  return PayloadText({TypeId::Of<T>(), &payload});
}

class Tracing : public BusTest {
 protected:
  static std::vector<Turn> TurnsOf(const TraceRecord& record) {
    std::vector<Turn> turns;
    turns.reserve(record.turns.size());
    for (const TraceTurn& turn : record.turns) turns.push_back(turn.turn);
    return turns;
  }

  Tracer tracer{bus, {.capacity = 4}};
};

TEST_F(Tracing, RecordsTheSenderAndCauseAlsoThroughTheQueueAndSenders) {
  const Sender sender = bus.MakeSender();
  const auto at = [](std::uint32_t line) {
    return SourceLocation::Current("game.cc", line);
  };
  bus.RegisterListener(
      kFire, &owner,
      [&] {
        bus.BroadcastMessage(kIce, at(2));
        sender.QueueMessage(kOther, {}, at(3));
        std::thread([&] { sender.QueueMessage(kOther, {}, at(4)); }).join();
      },
      {}, at(9));
  bus.QueueMessage(kFire, Damage{5}, {.target = 7}, at(1));
  bus.Flush();
  bus.Flush();
  ASSERT_EQ(tracer.Size(), 4U);
  EXPECT_TRUE(Holds(ToString(tracer.At(0)),
                    "#1 Combat.Damage.Fire test.Damage {amount: 5}, queued "
                    "from game.cc:1, target 7; game.cc:9 ran in "));
  EXPECT_EQ(ToString(tracer.At(1)),
            "#2 Combat.Damage.Ice void, broadcast from game.cc:2, caused by "
            "#1; nobody heard it");
  EXPECT_TRUE(Holds(ToString(tracer.At(2)), "game.cc:3, caused by #1"));
  EXPECT_EQ(tracer.At(3).cause, 0U);
  EXPECT_GT(tracer.At(0).turns[0].duration.count(), 0);
}

TEST_F(Tracing, GivesTheReasonForEachSkip) {
  ListenerHandle doomed;
  auto mortal = std::make_unique<Object>();
  bus.RegisterListener(kFire, &owner, [&] {
    doomed.Unregister();
    mortal.reset();
  });
  doomed = Mark(kFire, 'x');
  bus.RegisterListener(kFire, mortal.get(), [] {});
  Mark(kFire, 'x', {.target = mortal.get()});
  bus.RegisterListener(kCombat, [](const Heal&) {}, {.match = Match::kPartial});
  bus.RegisterListener(kFire, [] { return Flow::kStop; }, {.priority = -1});
  Mark(kFire, 'x', {.priority = -2});
  EXPECT_EQ(Send(kFire, {.target = mortal.get()}), "");
  EXPECT_EQ(TurnsOf(tracer.At(0)),
            (std::vector{Turn::kRan, Turn::kUnregistered, Turn::kOwnerDead,
                         Turn::kTargetDead, Turn::kWrongType,
                         Turn::kRanAndStopped, Turn::kAfterStop}));

  bus.RegisterListener(kIce, &owner, [this] { bus.BroadcastRetained(kIce); },
                       {.once = true});
  Mark(kIce, 'a');
  bus.BroadcastRetained(kIce);
  EXPECT_EQ(TurnsOf(tracer.At(1))[1], Turn::kSuperseded);
}

TEST_F(Tracing, IsSwitchedFilteredAndBounded) {
  bus.RegisterListener(kIce, &owner, [this] { bus.BroadcastMessage(kFire); });
  tracer.SetEnabled(false);
  Send(kFire);
  tracer.SetEnabled(true);
  tracer.SetFilter({kCombat}, {kIce});
  Send(kOther);
  for (int i = 0; i < 6; ++i) Send(kIce);
  ASSERT_EQ(tracer.Size(), 4U);
  EXPECT_EQ(tracer.At(0).sequence, 3U);
  EXPECT_EQ(tracer.Find(2), nullptr);
  EXPECT_EQ(tracer.Find(6)->tag, kFire);
  ASSERT_EQ(tracer.Unheard().size(), 1U);
  EXPECT_EQ(tracer.Unheard()[0].unheard, 6U);
}

TEST_F(Tracing, SeveralTracersEachKeepTheirOwnNumbersAndCauses) {
  bus.RegisterListener(kFire, &owner, [this] { bus.QueueMessage(kIce); });
  Send(kOther);
  const Tracer late(bus);
  Send(kFire);
  bus.Flush();
  ASSERT_EQ(tracer.Size(), 3U);
  ASSERT_EQ(late.Size(), 2U);
  EXPECT_EQ(tracer.At(2).cause, 2U);
  EXPECT_EQ(late.At(1).cause, 1U);
}

TEST_F(Tracing, AListenerMayOverrunClearOrDestroyTheTracerOrTheBus) {
  auto other = std::make_unique<Tracer>(bus, TraceOptions{.capacity = 2});
  tracer.SetEnabled(false);
  bus.RegisterListener(kFire, &owner, [&] {
    for (int i = 0; i < 5; ++i) bus.BroadcastMessage(kIce);
  });
  bus.RegisterListener(kFire, &owner, [&] { other->Clear(); });
  bus.RegisterListener(kFire, &owner, [&] { other.reset(); });
  Mark(kFire, 'a');
  EXPECT_EQ(Send(kFire), "a");

  tracer.SetEnabled(true);
  bus.RegisterListener(kOther, &owner, [this] { held_bus.reset(); });
  Send(kOther);
  EXPECT_EQ(tracer.Bus(), nullptr);
  EXPECT_EQ(tracer.Size(), 1U);
}

#if defined(__cpp_exceptions)
TEST_F(Tracing, RecordsAListenerThatThrew) {
  bus.RegisterListener(kFire, [] { throw std::runtime_error("listener"); });
  EXPECT_THROW(Send(kFire), std::runtime_error);
  Send(kIce);
  EXPECT_EQ(TurnsOf(tracer.At(0)), std::vector{Turn::kThrew});
  EXPECT_EQ(tracer.At(1).cause, 0U);
}
#endif

TEST(PayloadText, UsesReflectionAFormatterOrABase) {
  EXPECT_EQ(TextOf(Rich()),
            "{on: true, share: 0.5, mood: kAngry, tag: Combat.Damage.Fire, "
            "hits: [{amount: 1}, {amount: 2}], secret: ***}");
  EXPECT_EQ(TextOf(Critical{{3}}), "{amount: 3}");
  EXPECT_EQ(TextOf(~0ULL), "18446744073709551615");
  EXPECT_EQ(TextOf(1234567.5) + " " + TextOf(0.1F), "1234567.5 0.1");
  EXPECT_EQ(TextOf(Heal()), "");
  EXPECT_EQ(TextOf(std::string(99'999, 'x')).size(), kMaxPayloadText + 3);
}

struct Assorted {
  std::optional<int> some = 1;
  std::optional<int> none;
  std::array<bool, 2> pair = {true, false};
  std::map<std::string, std::vector<int>> map = {{"a", {}}, {"b", {1, 2}}};
  std::variant<int, Damage> either = Damage{3};
  std::chrono::milliseconds time{1500};
  std::chrono::duration<int, std::ratio<1, 60>> frames{2};
  TagContainer tags = {kIce};
  Target target = 7;
  WeakPtr<Bar> bar;
};
TAGBUS_REFLECT(Assorted, "test.Assorted", &Assorted::some, &Assorted::none,
               &Assorted::pair, &Assorted::map, &Assorted::either,
               &Assorted::time, &Assorted::frames, &Assorted::tags,
               &Assorted::target, &Assorted::bar);

TEST(PayloadText, ShowsEveryKindOfField) {
  Bar bar;
  Assorted assorted;
  assorted.bar = &bar;
  EXPECT_EQ(TextOf(assorted),
            "{some: 1, none: none, pair: [true, false], "
            "map: {\"a\": [], \"b\": [1, 2]}, either: {amount: 3}, "
            "time: 1500ms, frames: 2 x 1/60s, tags: {Combat.Damage.Ice}, "
            "target: 7, bar: " +
                ToString(Target(&bar)) + "}");
}

TEST_F(Tracing, TextStaysTextInTheLogAndInJson) {
  const Tracer logging(bus, {.log = true});
  const Tag odd = AddTag("Odd.\"%s{}##\\\xFF");
  bus.RegisterListener(odd, &owner, [this] { bus.BroadcastMessage(kIce); });
  bus.BroadcastMessage(odd, std::string("line\nbreak\xC3"),
                       SourceLocation::Current("C:\\game.cc", 5));
  const std::vector<std::string> lines = log.Take();
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_TRUE(Holds(lines[1], "Odd.\"%s{}##\\\xEF\xBF\xBD",
                    "line\\nbreak\xEF\xBF\xBD"));

  const auto json = nlohmann::json::parse(ChromeTrace(logging), nullptr, false);
  ASSERT_FALSE(json.is_discarded());
  const auto& events = json["traceEvents"];
  ASSERT_EQ(events.size(), 7U);  // With an arrow's two ends and two names.
  EXPECT_EQ(events[0]["name"], "Odd.\"%s{}##\\\xEF\xBF\xBD");
  EXPECT_EQ(events[0]["args"]["sender"], "C:\\game.cc:5");
  EXPECT_EQ(events[0]["args"]["payload"], "\"line\nbreak\xEF\xBF\xBD\"");
  EXPECT_EQ(events[1]["cat"], "listener");
  EXPECT_EQ(events[2]["args"]["cause"], events[0]["args"]["sequence"]);
  EXPECT_TRUE(IsError(WriteChromeTrace(logging, "no/such/folder/trace.json"),
                      "trace.json: cannot write"));
}

TEST_F(Tracing, ExplainsWhoWouldHearAndWhyNotAndListsWhoIsLeft) {
  Note(kDamage);
  bus.RegisterListener(kDamage, [](const Heal&) {});
  bus.RegisterListener(kDamage, std::make_unique<Object>().get(), [] {});
  Mark(kCombat, 'x');
  Mark(kDamage, 'x', {.target = 1});
  Mark(kFire, 'x');
  Mark(kOther, 'x');
  std::vector<Verdict> verdicts;
  for (const Explanation& explanation : Explain<Critical>(bus, kDamage))
    verdicts.push_back(explanation.verdict);
  EXPECT_EQ(verdicts,
            (std::vector{Verdict::kHears, Verdict::kWrongType, Verdict::kDead,
                         Verdict::kExactAbove, Verdict::kOtherTarget,
                         Verdict::kListensBelow}));
  EXPECT_TRUE(Holds(ToString(Explain<Damage>(bus, kDamage)),
                    "for test.Damage: hears it\n"));
  EXPECT_EQ(std::ranges::count(ListenersLeft(bus), '\n'), 6);
}

}  // namespace
}  // namespace tagbus::test
