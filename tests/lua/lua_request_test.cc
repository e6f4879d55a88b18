// Requests, editing, game time and typed channels, from scripts.

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/bus/request.h"
#include "tests/lua/lua_fixture.h"

namespace tagbus::test {
namespace {

using namespace std::chrono_literals;

struct Ping {};
TAGBUS_REFLECT(Ping, "test.Ping");
struct Critical : Damage {};
TAGBUS_DECLARE_BASE(Critical, Damage);
TAGBUS_REFLECT(Critical, "test.Critical");
struct Buffed {
  int amount = 0;
  int factor = 1;
  void* source = nullptr;
};
TAGBUS_REFLECT(Buffed, "test.Buffed", &Buffed::amount, &Buffed::factor,
               LeaveOut(&Buffed::source));

TAGBUS_DEFINE_CHANNEL(kTyped, Damage, "Typed");
TAGBUS_DEFINE_CHANNEL(kPing, Ping, "Ping");

class Script : public LuaTest {
 protected:
  void SetUp() override {
    LuaTest::SetUp();
    Run(R"(function guard() return setmetatable({}, {__close = function() say("closed") end}) end
           function tell(answer, _, code) say(code or answer) end)",
        "helpers.lua");
  }

  void Spawn(const std::string& body, const char* name = "script.lua") {
    Run("coroutine.wrap(function() " + body + " end)()", name);
  }
  std::string After(GameTime time) {
    bus.AdvanceTime(time);
    return Flush();
  }

  PublishedType buffed_type = PublishType<Buffed>();
};

TEST_F(Script, RequestsAnAnswerOfAnyTypeThatItCanRead) {
  bus.RegisterResponder(
      kFire, [](const Damage& damage) { return Damage{2 * damage.amount}; });
  bus.RegisterResponder(kIce, [] { return Target(7); });
  bus.RegisterResponder(kCombat, [] { return Heal(); });
  Run(R"(say(tagbus.request("Combat.Damage.Fire", "test.Damage", {amount = 4}).amount)
         say(select("#", tagbus.request("Combat.Damage.Ice")))
         tell(tagbus.request("Combat.Damage.Ice"))
         tell(tagbus.request("Other")))");
  EXPECT_EQ(Heard(), "817NOT_FOUND");
  EXPECT_TRUE(IsError(Try("assert(tagbus.request('Combat'))"), "Heal",
                      "TAGBUS_REFLECT"));
}

TEST_F(Script, AnswersWithTheTypeThatIsWanted) {
  Run(R"(tagbus.respond("Other", function(damage, _, target) return damage.amount + (target or 0) end,
                        {type = "test.Damage"})
         tagbus.respond("Combat", function() return {amount = 3} end))");
  EXPECT_EQ(bus.Request<int>(kOther, Damage{1}, {.target = 5}).value_or(0), 6);
  EXPECT_EQ(bus.Request<float>(kOther, Damage{2}).value_or(0), 2.0F);
  EXPECT_EQ(bus.Request<Damage>(kCombat).value_or(Damage()).amount, 3);
  EXPECT_TRUE(
      IsError(bus.Request<int>(kOther, Heal()).status(), "takes test.Damage"));
  lua->Unload("script.lua");
  EXPECT_TRUE(absl::IsNotFound(bus.Request<int>(kCombat).status()));
}

TEST_F(Script, AResponderThatFailsEndsTheRequestWithTheCause) {
  Run(R"(tagbus.respond("Other", function() return nil, "sold out" end)
         tagbus.respond("Combat", function() return "text" end))");
  EXPECT_TRUE(IsError(bus.Request<int>(kOther).status(), "sold out"));
  EXPECT_TRUE(IsError(bus.Request<int>(kCombat).status(),
                      "the answer: expected an integer, got string"));
  EXPECT_TRUE(Holds(log.Take().at(0), "the answer: expected"));
  EXPECT_TRUE(IsError(bus.Request<Heal>(kCombat).status(), "cannot make"));
  EXPECT_TRUE(Holds(log.Take().at(0), "Heal"));
}

TEST_F(Script, AnswersAnotherWithPlainValues) {
  Run(R"(tagbus.respond("Other", function(question) return question.echo end)
         for _, value in ipairs{false, 1.5, "a"} do say(tagbus.request("Other", "table", {echo = value})) end
         say(tagbus.request("Other", "table", {echo = {{"deep"}}})[1][1])
         tell(tagbus.request("Other", "table", {})))");
  EXPECT_EQ(Heard(), "false1.5adeepnil");
}

TEST_F(Script, AResponderMayWaitBeforeItAnswers) {
  Run("tagbus.respond('Other', function(n) tagbus.sleep(1) return n + 1 end)");
  EXPECT_TRUE(absl::IsFailedPrecondition(bus.Request<int>(kOther, 1).status()));
  Answer<int> answer = bus.Ask<int>(kOther, 2);
  After(1s);
  bus.Flush();
  EXPECT_EQ(answer.Take().value_or(0), 3);

  answer = bus.Ask<int>(kOther, 2);
  lua->Unload("script.lua");
  bus.Flush();
  EXPECT_TRUE(absl::IsAborted(answer.Take().status()));
}

TEST_F(Script, AsksAndIsToldHowTheRequestEnded) {
  std::vector<Reply<int>> replies;
  bus.RegisterResponder(kOther, &owner, [&](const Reply<int>& reply) {
    replies.push_back(reply);
  });
  Spawn(R"(tell(tagbus.ask("Combat"))
           tell(tagbus.ask("Other"))
           tell(tagbus.ask("Other", {timeout = 0.5}))
           tell(tagbus.ask("Other")))");
  EXPECT_EQ(Flush(), "NOT_FOUND");
  replies.at(0).Send(4);
  EXPECT_EQ(Flush(), "4");
  EXPECT_EQ(After(499ms), "");
  EXPECT_EQ(After(1ms), "DEADLINE_EXCEEDED");
  replies.clear();
  EXPECT_EQ(Flush(), "ABORTED");
}

TEST_F(Script, ASleepOrAnAskIsClosedWithItsScript) {
  Reply<int> kept;
  bus.RegisterResponder(kOther, &owner,
                        [&](const Reply<int>& reply) { kept = reply; });
  for (const char* wait : {"tagbus.sleep(1)", "tagbus.ask('Other')"}) {
    Spawn(std::string("local g <close> = guard() ") + wait + " say('woke')");
    lua->Unload("script.lua");
    EXPECT_EQ(Heard(), "closed");
    kept.Send(1);
    EXPECT_EQ(After(1s), "");
  }
}

TEST_F(Script, ASleepIsClosedWithItsScope) {
  Spawn(
      "local g <close> = guard() scope = tagbus.scope() "
      "tagbus.sleep(1, {scope = scope}) say('woke')");
  Run("scope:close()", "other.lua");
  EXPECT_EQ(Heard(), "closed");
}

TEST_F(Script, TheStateOrTheBusMayGoWhileItWaits) {
  Run("tagbus.respond('Other', function() tagbus.sleep(1) end)", "slow.lua");
  Spawn("tagbus.ask('Other')");
  state.reset();
  EXPECT_EQ(After(1s), "");

  state.reset(luaL_newstate());
  luaL_openlibs(state.get());
  lua = std::make_unique<LuaBus>(state.get(), bus);
  Run("tagbus.respond('Other', function() tagbus.sleep(1) end)", "slow.lua");
  Spawn("code = select(3, tagbus.ask('Other'))");
  held_bus.reset();
  Run("assert(code == 'CANCELLED')", "check.lua");
}

TEST_F(Script, SleepsAndQueuesInGameTime) {
  Note(kOther);
  Spawn(R"(tagbus.queue("Other", "test.Damage", {amount = 1}, {after = 1.5})
           for amount = 2, 3 do tagbus.queue("Other", "test.Damage", {amount = amount}, {coalesce = true}) end
           tagbus.sleep(1) say("a") tagbus.sleep(0) say("b"))");
  EXPECT_EQ(After(999ms), "3");
  EXPECT_EQ(After(1ms), "a");
  EXPECT_EQ(After(500ms), "1b");
  EXPECT_TRUE(IsError(Try("tagbus.queue('Other', {after = '1'})"),
                      "after: expected a number of seconds"));
  EXPECT_TRUE(IsError(Try("tagbus.broadcast('Other', {after = 1})"),
                      "unknown option \"after\""));
  EXPECT_TRUE(IsError(Try("tagbus.sleep(1)"), "sleep needs a coroutine"));
}

TEST_F(Script, RespondersThatKeepAskingEachOtherAreStopped) {
  Run("tagbus.respond('Other', function() tagbus.request('Other') "
      "tagbus.request('Other') return 1 end)");
  EXPECT_EQ(bus.Request<int>(kOther).value_or(0), 1);
  EXPECT_TRUE(IsOneLine(log.Take(), "nested 32 deep"));
}

TEST_F(Script, EditsWhatLaterListenersAndTheSenderSee) {
  Run(R"(tagbus.listen("Other", function(m) m.amount = 99 end)
         tagbus.listen("Other", function(m) m.amount = m.amount // 2 end, {type = "test.Buffed", edit = true}))");
  bus.RegisterListener(kOther, [](Buffed& buffed) { ++buffed.amount; });
  Buffed buffed{10, 3, &owner};
  bus.BroadcastMessage(kOther, Editable(buffed));
  EXPECT_EQ(buffed.amount, 6);
  EXPECT_EQ(buffed.source, &owner);
  Run("say(select(3, tagbus.broadcast('Other', 'test.Buffed', {amount = 8}, "
      "{edit = true})).amount)",
      "other.lua");
  EXPECT_EQ(Heard(), "5");
}

TEST_F(Script, AnEditThatIsWrongOrNotAllowedChangesNothing) {
  Run("tagbus.listen('Other', function(m) m.amount, m.factor = 1, 'x' end, "
      "{type = 'test.Buffed', edit = true})");
  Buffed buffed{10};
  bus.BroadcastMessage(kOther, Editable(buffed));
  EXPECT_TRUE(Holds(log.Take().at(0), "test.Buffed.factor: expected"));
  for (int i = 0; i < 2; ++i) bus.BroadcastMessage(kOther, buffed);
  EXPECT_TRUE(IsOneLine(log.Take(), "script.lua:1 edits", "tagbus::Editable"));
  EXPECT_EQ(buffed.amount, 10);
  EXPECT_TRUE(IsError(Try("tagbus.listen('Other', print, {edit = true})"),
                      "needs the option `type`"));
}

TEST_F(Script, IsHeldToTheTypeOfAChannel) {
  const PublishedType critical = PublishType<Critical>();
  Note(kTyped);
  Run("tagbus.broadcast('Typed', 'test.Critical', {amount = 2})");
  EXPECT_EQ(Heard(), "2");
  for (const char* source :
       {"tagbus.queue('Typed', 'int', 1)", "tagbus.retain('Typed')",
        "tagbus.request('Typed', 'table', {})",
        "tagbus.listen('Typed', print, {type = 'int'})"}) {
    EXPECT_TRUE(IsError(Try(source), "\"Typed\" carries test.Damage, not"));
  }
}

TEST_F(Script, SendsAnEmptyStructOnItsChannelWithoutNamingIt) {
  bus.RegisterListener(kPing, &owner, [this](const Ping&) { heard += "p"; });
  EXPECT_TRUE(IsError(Try("tagbus.broadcast('Ping')"), "PublishType"));
  const PublishedType ping = PublishType<Ping>();
  Run("tagbus.broadcast('Ping')");
  EXPECT_EQ(Heard(), "p");
}

}  // namespace
}  // namespace tagbus::test
