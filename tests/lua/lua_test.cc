#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/delegates/dynamic_delegate.h"
#include "tagbus/lua/lua_bus.h"
#include "tagbus/reflect/type_catalog.h"
#include "tagbus/trace/text.h"
#include "tests/lua/lua_fixture.h"

namespace tagbus::test {
namespace {

enum class Mood : std::uint8_t { kCalm, kAngry };
TAGBUS_REFLECT(Mood, "test.Mood", Mood::kCalm, Mood::kAngry);

struct Rich {
  bool on = false;
  std::uint8_t small = 9;
  std::uint64_t large = 0;
  float share = 0;
  std::string text;
  Mood mood = Mood::kCalm;
  Tag tag;
  Damage inner;
  std::vector<Rich> list;
  TagContainer tags;
};
TAGBUS_REFLECT(Rich, "test.Rich", &Rich::on, &Rich::small, &Rich::large,
               &Rich::share, &Rich::text, &Rich::mood, &Rich::tag, &Rich::inner,
               &Rich::list, &Rich::tags);

Rich TooDeep() {
  Rich outermost;
  Rich* innermost = &outermost;
  for (int i = 0; i < kMaxValueDepth; ++i)
    innermost = &innermost->list.emplace_back();
  return outermost;
}

struct Critical : Heal, Damage {};
TAGBUS_DECLARE_BASE(Critical, Damage);

class Lua : public LuaTest {
 protected:
  absl::Status TrySending(const std::string& fields) {
    return Try("tagbus.broadcast('Other', 'test.Rich', " + fields + ")");
  }

  PublishedType rich_type = PublishType<Rich>();
};

TEST_F(Lua, ListensWithTheSameOptions) {
  bus.BroadcastRetained(kIce, Damage{4});
  Mark(kFire, 'c');
  Run(R"(tagbus.listen("Combat", function(m, tag, target) say(tag .. m.amount .. ":" .. tostring(target)) end,
                       {match = "partial", priority = 1, once = true, replay = true})
         tagbus.listen("Combat.Damage.Fire", function(_, _, target) say(target) return tagbus.STOP end,
                       {priority = 2, target = 7}))");
  EXPECT_EQ(Heard(), "Combat.Damage.Ice4:nil");
  EXPECT_EQ(Send(kFire), "c");
  EXPECT_EQ(Send(kFire, {.target = 7}), "7");
}

TEST_F(Lua, ATypeOptionHearsDerivedTypesAndReportsOthersOnce) {
  Run("tagbus.listen('Other', function(m) say(m.amount) end, {type = "
      "'test.Damage', once = true})");
  const Tracer tracer(bus);
  for (int i = 0; i < 2; ++i) bus.BroadcastMessage(kOther, Heal{});
  EXPECT_EQ(tracer.At(0).turns[0].turn, Turn::kWrongType);
  EXPECT_TRUE(
      IsOneLine(log.Take(), "script.lua:1", "takes test.Damage", "Heal"));
  for (int i = 0; i < 2; ++i) bus.BroadcastMessage(kOther, Critical{{1}, {2}});
  EXPECT_EQ(Heard(), "2");
}

TEST_F(Lua, StructsGoBothWaysAsTables) {
  bus.RegisterListener(kIce, &owner, [this](MessageView message) {
    heard += PayloadText(message);
  });
  Run("tagbus.listen('Other', function(m) tagbus.queue('Combat.Damage.Ice', "
      "'test.Rich', m) end)");
  const Rich rich{
      true,         200,   1ULL << 62U, 0.25F,    std::string("a\0b", 3),
      Mood::kAngry, kFire, {5},         {Rich()}, {kIce, kOther}};
  bus.BroadcastMessage(kOther, rich);
  EXPECT_EQ(Flush(), PayloadText({TypeId::Of<Rich>(), &rich}));
}

TEST_F(Lua, AnErrorNamesWhatIsWrong) {
  EXPECT_TRUE(IsError(Try("tagbus.broadcast('Combat.Damage.Fier')"),
                      "try.lua:1:", "did you mean \"Combat.Damage.Fire\""));
  EXPECT_TRUE(IsError(Try("tagbus.queue('Other', 'test.Nope', {})"),
                      "unknown type \"test.Nope\""));
  EXPECT_TRUE(IsError(Try("tagbus.broadcast('Other', {amount = 1})"),
                      "\"amount\"", "after its type's name"));
  EXPECT_TRUE(IsError(Try("tagbus.listen('Other', print, {priorty = 1})"),
                      "unknown option \"priorty\""));
  EXPECT_TRUE(IsError(Try("tagbus.wait('Other')"), "needs a coroutine"));
  EXPECT_TRUE(IsError(TrySending("{smal = 1}"),
                      "\"smal\" is not a field of test.Rich", "small"));
  EXPECT_TRUE(IsError(TrySending("{small = 256}"),
                      "test.Rich.small: 256 does not fit"));
  EXPECT_TRUE(IsError(TrySending("{small = -1}"), "-1 does not fit uint8"));
  EXPECT_TRUE(
      IsError(TrySending("{share = 1e300}"), "share: 1e+300 does not fit"));
  EXPECT_TRUE(IsError(TrySending("{list = {{}, {inner = {amount = 1.5}}}}"),
                      ".list[2].inner.amount: 1.5"));
  EXPECT_TRUE(
      IsError(TrySending("{text = 1}"), "text: expected a string, got number"));
  EXPECT_TRUE(
      IsError(TrySending("{mood = 'kSad'}"), "\"kSad\"", "kCalm, kAngry"));
  EXPECT_TRUE(IsError(TrySending("{tag = 'Othre'}"), ".tag: unknown tag"));
  EXPECT_TRUE(IsError(TrySending("{list = {[1000000000] = {}}}"), "no gaps"));
  EXPECT_TRUE(IsError(Try("local t = {} t.list = {t} tagbus.broadcast('Other', "
                          "'test.Rich', t)"),
                      "64 levels"));
}

TEST_F(Lua, AnErrorInAListenerIsReportedWithItsTracebackAndOthersStillRun) {
  Run("local function deep() error('boom') end\n"
      "tagbus.listen('Other', function(_) deep() end)\n"
      "coroutine.wrap(function() local h <close> = tagbus.listen('Combat', "
      "print)\n"
      "  tagbus.wait('Other') error('later') end)()");
  Mark(kOther, 'a');
  Rich rich;
  bus.BroadcastMessage(kOther, rich);
  EXPECT_EQ(Heard(), "a");
  EXPECT_TRUE(Holds(::testing::PrintToString(log.Take()), "script.lua:1: boom",
                    "stack traceback", "script.lua:2:", "script.lua:4: later"));
  EXPECT_FALSE(bus.HasListeners(kCombat));
  bus.BroadcastMessage(kOther, TooDeep());
  EXPECT_TRUE(Holds(log.Take().at(0), "more than 64 levels"));
}

TEST_F(Lua, HandlesAndScopesUnregisterAndClose) {
  Run(R"(local kept = tagbus.listen("Other", function() say("kept") end)
         do
           local handle <close> = tagbus.listen("Other", function() say("h") end)
           local scope <close> = tagbus.scope()
           tagbus.listen("Other", function() say("s") end, {scope = scope})
           tagbus.queue("Other", {scope = scope})
           collectgarbage()
           tagbus.broadcast("Other")
         end
         say(kept:is_valid()) say(kept:unregister()) say(kept:is_valid()))");
  EXPECT_EQ(Flush(), "kepthstruetruefalse");
  EXPECT_FALSE(bus.HasListeners(kOther));
}

TEST_F(Lua, ACoroutineWaitsForEachMessage) {
  Run(R"(tagbus.retain("Other", "int", 5)
         waiter = coroutine.create(function()
           say((tagbus.wait("Other", {replay = true})))
           while true do say(tagbus.wait("Combat.Damage.Fire").amount) end
         end)
         coroutine.resume(waiter))");
  EXPECT_EQ(Heard(), "5");
  EXPECT_EQ(Send(kFire) + Send(kFire), "11");
  Run("coroutine.close(waiter)", "other.lua");
  EXPECT_FALSE(bus.HasListeners(kFire));
}

TEST_F(Lua, AWaitThatCannotBeAnsweredSleepsAndOneThatMissesAMessageGoesOn) {
  Run(R"(local scope = tagbus.scope()
         scope:close()
         coroutine.wrap(function() tagbus.wait("Other", {scope = scope}) say("woke") end)()
         coroutine.wrap(function() while true do say(tagbus.wait("Other").large) end end)())");
  Rich rich;
  rich.large = 1;
  bus.BroadcastMessage(kOther, TooDeep());
  bus.BroadcastMessage(kOther, rich);
  EXPECT_EQ(Heard(), "1");
  EXPECT_TRUE(Holds(log.Take().at(0), "64 levels"));
}

TEST_F(Lua, AListenerBelongsToTheScriptThatWasEntered) {
  Run("function on(...) tagbus.listen(...) end", "helper.lua");
  Run("job = coroutine.wrap(function() pcall(on, 'Other', function() say('b') "
      "end) end)",
      "b.lua");
  Run("job()", "a.lua");
  lua->Unload("a.lua");
  lua->Unload("helper.lua");
  EXPECT_EQ(Send(kOther), "b");
  lua->Unload("b.lua");
  EXPECT_EQ(Send(kOther), "");
}

TEST_F(Lua, AFileIsOneScriptHoweverItsPathIsSpelledAndAModuleOutlastsIt) {
  const std::string folder = ::testing::TempDir();
  std::ofstream(folder + "/tagbus_module.lua")
      << "tagbus.listen('Other', function() say('m') end)";
  std::ofstream(folder + "/tagbus_main.lua")
      << "package.path = [[" << folder << "/?.lua]] require 'tagbus_module'\n"
      << "tagbus.listen('Other', function() say('f') end)";
  EXPECT_TRUE(IsOk(lua->RunFile(folder + "/tagbus_main.lua")));
  EXPECT_TRUE(IsOk(
      lua->RunFile(std::filesystem::relative(folder + "/tagbus_main.lua"))));
  EXPECT_EQ(Send(kOther), "mf");
  lua->Unload(folder + "/./tagbus_main.lua");
  EXPECT_EQ(Send(kOther), "m");
}

TEST_F(Lua, AnObjectTargetMayBeComparedAndSentBack) {
  Mark(kIce, 'a', {.target = &owner});
  Run(R"(local first
         tagbus.listen("Other", function(_, _, target)
           if target == first then tagbus.broadcast("Combat.Damage.Ice", {target = target}) end
           first = target
         end))");
  EXPECT_EQ(Send(kOther, {.target = &owner}), "");
  EXPECT_EQ(Send(kOther, {.target = &owner}), "a");
}

TEST_F(Lua, ReloadingDropsAScriptsListenersUnlessItDoesNotCompile) {
  Run("tagbus.listen('Other', function() say(1) tagbus.listen('Combat', "
      "function() say('late') end) end)");
  Run("tagbus.listen('Other', function() say('other') end)", "other.lua");
  EXPECT_TRUE(
      IsError(lua->RunScript("script.lua", "not lua"), "script.lua:1:"));
  EXPECT_EQ(Send(kOther), "1other");
  Run("tagbus.listen('Other', function() say(2) end)");
  EXPECT_EQ(Send(kOther) + Send(kCombat), "other2");
  EXPECT_TRUE(IsError(
      lua->RunScript("script.lua", "tagbus.listen('Other', say) error('half')"),
      "half"));
  lua->Unload("other.lua");
  EXPECT_FALSE(bus.HasListeners(kOther));
  EXPECT_TRUE(IsError(lua->RunFile("missing.lua"), "missing.lua"));
}

TEST_F(Lua, BindsToADynamicDelegateWithoutSpoilingItsSave) {
  auto holder = std::make_unique<Object>();
  DynamicMulticastDelegate<void(int, const Damage&)> on_hit;
  lua->Expose("on_hit", holder.get(), on_hit);
  Run("tagbus.bind('on_hit', function(times, damage) say(times * "
      "damage.amount) end)");
  on_hit.Broadcast(2, Damage{4});
  EXPECT_EQ(Heard(), "8");
  EXPECT_TRUE(IsOk(on_hit.Save({}).status()));
  lua->Unload("script.lua");
  EXPECT_FALSE(on_hit.IsBound());
  EXPECT_TRUE(IsError(Try("tagbus.bind('on_miss', print)"), "\"on_miss\""));
  holder.reset();
  EXPECT_TRUE(IsError(Try("tagbus.bind('on_hit', print)"), "is dead"));
}

TEST_F(Lua, TracesShowTheScriptsFileAndLine) {
  const Tracer tracer(bus);
  Run("tagbus.listen('Other', function() end)\npcall(tagbus.broadcast, "
      "'Other')");
  EXPECT_TRUE(
      Holds(ToString(tracer.At(0)), "from script.lua:2; script.lua:1 ran"));
}

TEST_F(Lua, TheStateMayCloseFirst) {
  Run("tagbus.listen('Other', say) coroutine.wrap(function() "
      "tagbus.wait('Other') end)()");
  state.reset();
  EXPECT_FALSE(bus.HasListeners(kOther));
  EXPECT_TRUE(IsError(Try(""), "closed"));
}

TEST_F(Lua, TheBusOrTheLuaBusMayGoFirstEvenInsideAListener) {
  bus.RegisterListener(kIce, &owner, [this] { held_bus.reset(); });
  Run("tagbus.listen('Other', function() tagbus.broadcast('Combat.Damage.Ice') "
      "end)");
  Send(kOther);
  EXPECT_TRUE(IsError(Try("tagbus.listen('Other', print)"), "bus is gone"));

  MessageBus second;
  lua = std::make_unique<LuaBus>(state.get(), second);
  second.RegisterListener(kIce, &owner, [this] { lua.reset(); });
  EXPECT_TRUE(
      IsError(Try("tagbus.broadcast('Combat.Damage.Ice') tagbus.scope()"),
              "bus is gone"));
}

TEST_F(Lua, ScriptsThatKeepAnsweringEachOtherAreStopped) {
  Run("tagbus.listen('Other', function() tagbus.broadcast('Other') "
      "tagbus.broadcast('Other') end)");
  Send(kOther);
  EXPECT_TRUE(IsOneLine(log.Take(), "nested 32 deep"));
}

#if defined(__cpp_exceptions)
TEST_F(Lua, AnExceptionFromAListenerBecomesALuaError) {
  bus.RegisterListener(kOther, [] { throw std::runtime_error("thrown"); });
  EXPECT_TRUE(IsError(
      Try("tagbus.broadcast('Other', 'std::string', string.rep('x', 99))"),
      "thrown"));
}
#endif

}  // namespace
}  // namespace tagbus::test
