// tagbus.wait beside the game's scheduler, and errors that cross C++.

#include <memory>
#include <string>

#include "gtest/gtest.h"
#include "tagbus/trace/tracer.h"
#include "tests/lua/lua_fixture.h"

namespace tagbus::test {
namespace {

class Waiting : public LuaTest {
 protected:
  void SetUp() override {
    LuaTest::SetUp();
    Run(R"(function guard() return setmetatable({}, {__close = function() say("closed") end}) end
           function frame() say(table.concat({"<", select(2, coroutine.resume(task, "junk"))}) .. ">") end)",
        "scheduler.lua");
  }

  void Spawn(const std::string& body) {
    Run("task = coroutine.create(function() " + body +
        " end) assert(coroutine.resume(task))");
  }
  std::string Frame() {
    Call("frame");
    return Heard();
  }
};

TEST_F(Waiting, BeingResumedByOthersDoesNotEndIt) {
  Spawn("say(tagbus.wait('Other').amount)");
  for (int i = 0; i < 300; ++i) ASSERT_EQ(Frame(), "<>");
  EXPECT_EQ(Send(kOther), "1");
  EXPECT_FALSE(bus.HasListeners(kOther));
}

TEST_F(Waiting, ALaterYieldReachesTheScheduler) {
  Spawn("tagbus.wait('Other') say('a') say(coroutine.yield('sleep', 2))");
  EXPECT_EQ(Send(kOther), "a");
  EXPECT_EQ(Send(kOther), "");
  EXPECT_EQ(Frame(), "<sleep2>");
  EXPECT_EQ(Frame(), "junk<>");
}

TEST_F(Waiting, ALaterYieldWithoutValuesEndsAtTheNextResume) {
  Spawn("tagbus.wait('Other') coroutine.yield() say('a')");
  EXPECT_EQ(Send(kOther), "");
  EXPECT_EQ(Frame(), "a<>");
}

TEST_F(Waiting, ValuesThatTheGamesOwnFunctionYieldsToUsAreReported) {
  lua_register(state.get(), "sleep",
               [](lua_State* thread) { return lua_yield(thread, 1); });
  Spawn("tagbus.wait('Other') sleep(2)");
  Send(kOther);
  EXPECT_TRUE(Holds(log.Take().at(0), "tagbus.set_scheduler"));
}

TEST_F(Waiting, ASchedulerMayDoAllTheResumingOfItsOwnCoroutines) {
  Run("tagbus.set_scheduler(function(co) say('?') return co == task end)"
      "coroutine.wrap(function() tagbus.wait('Other') say('free') end)()",
      "other.lua");
  Spawn("local damage, tag = tagbus.wait('Other') say(damage.amount .. tag)");
  EXPECT_EQ(Send(kOther), "?free?");
  bus.BroadcastMessage(kOther, Damage{2});
  EXPECT_EQ(Frame(), "1Other<>");
}

TEST_F(Waiting, ItDoesNotGoOnIfItsScriptWentBeforeTheSchedulerCame) {
  Run("tagbus.set_scheduler(function() return true end)", "other.lua");
  Spawn("local g <close> = guard() tagbus.wait('Other') say('stale')");
  Send(kOther);
  Run("");
  EXPECT_EQ(Frame(), "<>");
  Run("");
  EXPECT_EQ(Heard(), "closed");
}

TEST_F(Waiting, LeavesNothingOnTheStackOfAThreadThatTheGameResumes) {
  lua_State* thread = lua_newthread(state.get());
  luaL_loadstring(thread, "say(tagbus.wait('Other', {priority = 1}).amount)");
  for (int arguments = 0; arguments < 3; ++arguments) {
    int results = -1;
    for (int i = 0; i < arguments; ++i) lua_pushinteger(thread, i);
    ASSERT_EQ(lua_resume(thread, nullptr, arguments, &results), LUA_YIELD);
    EXPECT_EQ(results, 0);
    EXPECT_EQ(lua_gettop(thread), 0);
  }
  EXPECT_EQ(Send(kOther), "1");
}

TEST_F(Waiting, IsClosedHoweverItsListenerIsRemoved) {
  const auto wait = [this] {
    Spawn(
        "local g <close> = guard() scope = tagbus.scope() "
        "tagbus.wait('Other', {target = 7, scope = scope}) say('woke')");
  };
  wait();
  bus.Forget(7);
  EXPECT_EQ(Heard(), "closed");
  wait();
  Run("scope:close() say(coroutine.status(task))", "other.lua");
  EXPECT_EQ(Heard(), "closeddead");
  wait();
  lua->Unload("script.lua");
  EXPECT_EQ(Heard(), "closed");
  wait();
  lua.reset();
  EXPECT_EQ(Heard(), "closed");
}

TEST_F(Waiting, IsClosedIfItCannotListenAtAll) {
  Spawn(
      "local g <close> = guard() local scope = tagbus.scope() scope:close() "
      "tagbus.wait('Other', {scope = scope})");
  EXPECT_EQ(Heard(), "closed");
}

TEST_F(Waiting, AnErrorAsItIsClosedIsReported) {
  Spawn(
      "local g <close> = setmetatable({}, {__close = function() error('no') "
      "end}) tagbus.wait('Other')");
  held_bus.reset();
  EXPECT_TRUE(Holds(log.Take().at(0), "closing", "script.lua:1: no"));
}

// The game calls a hook without protection, as lua_call does.
class Unprotected : public LuaTest {
 protected:
  void SetUp() override {
    LuaTest::SetUp();
    bus.RegisterListener(kOther, &owner, [this] {
      lua_getglobal(thread, "hook");
      lua_call(thread, 0, 0);
    });
    Mark(kOther, 'a');
    Run("function hook() error('hooked') end", "hook.lua");
  }

  void ExpectOneErrorAndAWholeBus() {
    EXPECT_EQ(Heard(), "ab");
    EXPECT_TRUE(Holds(log.Take().at(0), "left a C++ listener"));
    Mark(kFire, 'c');
    EXPECT_EQ(Send(kFire), "c");
    EXPECT_TRUE(bus.CurrentTarget().IsNone());
  }

  lua_State* thread = state.get();
};

TEST_F(Unprotected, AnErrorEndsOnlyTheListenerThatItLeaves) {
  const Tracer tracer(bus);
  Run("tagbus.broadcast('Other', {target = 1}) say('b')");
  EXPECT_EQ(tracer.At(0).turns[0].turn, Turn::kThrew);
  ExpectOneErrorAndAWholeBus();
}

TEST_F(Unprotected, TheScriptMayBeInACoroutine) {
  Run("coroutine.wrap(function() tagbus.retain('Other') say('b') end)()");
  ExpectOneErrorAndAWholeBus();
}

TEST_F(Unprotected, TheHookMayRunOnThatCoroutine) {
  thread = lua_newthread(state.get());
  luaL_loadstring(thread, "tagbus.broadcast('Other') say('b')");
  int results = 0;
  EXPECT_EQ(lua_resume(thread, nullptr, 0, &results), LUA_OK);
  ExpectOneErrorAndAWholeBus();
}

TEST_F(Unprotected, TheScriptMayReachTheBusThroughTheGamesOwnFunction) {
  lua_pushlightuserdata(state.get(), &bus);
  const lua_CFunction flush = [](lua_State* caller) {
    static_cast<MessageBus*>(lua_touserdata(caller, lua_upvalueindex(1)))
        ->Flush();
    return 0;
  };
  lua_pushcclosure(state.get(), flush, 1);
  lua_setglobal(state.get(), "flush");
  Run("tagbus.queue('Other') flush() say('b')");
  ExpectOneErrorAndAWholeBus();
}

TEST_F(Unprotected, ACycleOfCppListenersStillEndsAtTheBussLimit) {
  bus.RegisterListener(kFire, &owner, [this] {
    for (int i = 0; i < 2; ++i) bus.BroadcastMessage(kFire);
  });
  Run("tagbus.broadcast('Combat.Damage.Fire')");
  EXPECT_TRUE(IsOneLine(log.Take(), "nested 256 deep"));
}

}  // namespace
}  // namespace tagbus::test
