// Reloading neither doubles nor loses a handler, however it was registered.

#include <filesystem>
#include <fstream>
#include <memory>
#include <string>

#include "gtest/gtest.h"
#include "tests/lua/lua_fixture.h"

namespace tagbus::test {
namespace {

constexpr const char* kHelpers = R"(
    function on(tag, f) local handle = tagbus.listen(tag, function() f() end) return handle end
    function every(tag, f)
      coroutine.wrap(function() while true do tagbus.wait(tag) f() end end)()
    end
    function sayq() say("q") end
    function later(f, ...)
      local job, arguments = coroutine.create(f), {...}
      jobs[#jobs + 1] = function() assert(coroutine.resume(job, table.unpack(arguments))) end
    end
    function frame()
      for _, job in ipairs(jobs) do job() end
      jobs = {}
    end
    jobs = jobs or {})";

class Reload : public LuaTest {
 protected:
  void SetUp() override {
    LuaTest::SetUp();
    std::filesystem::create_directories(folder);
    Run("folder = [[" + folder + "]] package.path = folder .. '?.lua'",
        "paths");
    Run(kHelpers, "helpers.lua");
  }

  std::string Write(const std::string& name, const std::string& source) {
    std::ofstream(folder + name) << source;
    return folder + name;
  }
  std::string WriteListener(const std::string& name, const std::string& mark) {
    return Write(name,
                 "return on('Other', function() say('" + mark + "') end)");
  }

  // Runs the quest as the game would, with its init() if it has one.
  void StartQuest(const std::string& source) {
    Run("init = function() end " + source, "quest.lua");
    Call("init");
    Call("frame");
  }

  const std::string folder = ::testing::TempDir() + "/tagbus_reload/";
};

TEST_F(Reload, LeavesOneHandlerThatIsNotTheHelpers) {
  for (const char* source :
       {"on('Other', sayq)", "return on('Other', sayq)", "every('Other', sayq)",
        "return every('Other', sayq)", "coroutine.wrap(on)('Other', sayq)",
        "table.sort({1, 2}, function() once = once or on('Other', sayq) end) "
        "once = nil",
        "load('on(...)')('Other', sayq)", "later(on, 'Other', sayq)",
        "later(every, 'Other', sayq)",
        "tagbus.listen('Combat', function() return on('Other', sayq) end) "
        "tagbus.broadcast('Combat')",
        "function init() on('Other', sayq) end",
        "function init() every('Other', sayq) end",
        "function listen(...) local h = tagbus.listen(...) end "
        "function init() return listen('Other', function() sayq() end) end"}) {
    SCOPED_TRACE(source);
    for (int i = 0; i < 3; ++i) StartQuest(source);
    EXPECT_EQ(Send(kOther), "q");
    Run(kHelpers, "helpers.lua");
    EXPECT_EQ(Send(kOther), "q");
    lua->Unload("quest.lua");
    EXPECT_EQ(Send(kOther), "");
  }
}

TEST_F(Reload, ACoroutineOfAnEarlierRunRegistersNothing) {
  for (int i = 0; i < 3; ++i) Run("later(on, 'Other', sayq)");
  Call("frame");
  EXPECT_EQ(Send(kOther), "q");
}

TEST_F(Reload, AThreadThatTheGameMadeBelongsToTheScriptOfItsBody) {
  lua_State* thread = lua_newthread(state.get());
  int results = 0;
  for (int i = 0; i < 3; ++i) {
    Run("function body() on('Other', sayq) end");
    lua_getglobal(thread, "body");
    ASSERT_EQ(lua_resume(thread, nullptr, 0, &results), LUA_OK);
    EXPECT_EQ(Send(kOther), "q");
  }
}

TEST_F(Reload, DofileReplacesTheFilesLastRunWhoeverMadeIt) {
  EXPECT_TRUE(IsOk(lua->RunFile(WriteListener("part.lua", "1"))));
  WriteListener("part.lua", "2");
  Run("assert(dofile(folder .. './part.lua'):is_valid()) on('Other', sayq)");
  EXPECT_EQ(Send(kOther), "2q");
  lua->Unload("script.lua");
  EXPECT_EQ(Send(kOther), "2");
  Write("part.lua", "not lua");
  EXPECT_TRUE(IsError(Try("dofile(folder .. 'part.lua')"), "part.lua:1:"));
  EXPECT_EQ(Send(kOther), "2");
}

TEST_F(Reload, DofileKeepsTheLastRunOfAFileThatHasGone) {
  const std::string file = WriteListener("gone.lua", "1");
  Run("dofile(folder .. 'gone.lua')");
  std::filesystem::remove(file);
  EXPECT_TRUE(IsError(Try("dofile(folder .. 'gone.lua')"), "cannot open"));
  EXPECT_EQ(Send(kOther), "1");
}

TEST_F(Reload, TheGamesOwnDofileReloadsToo) {
  Run("function dofile() on('Other', sayq) end", "archive.lua");
  for (int i = 0; i < 2; ++i) Run("dofile('packed.lua')");
  lua->Unload("script.lua");
  EXPECT_EQ(Send(kOther), "q");
}

TEST_F(Reload, ACoroutineThatOutlivesItsLuaBusListensOnTheNext) {
  Run("later(function() on('Other', sayq) end)");
  lua.reset();
  lua = std::make_unique<LuaBus>(state.get(), bus);
  Call("frame");
  EXPECT_EQ(Send(kOther), "q");
  lua->Unload("script.lua");
  EXPECT_EQ(Send(kOther), "");
}

TEST_F(Reload, AFileThatFailsInDofileLeavesNothingAndItsCallerGoesOn) {
  Write("half.lua", "on('Other', print)\nerror('half')");
  EXPECT_TRUE(IsError(Try("dofile(folder .. 'half.lua')"),
                      "half.lua:2: in main chunk"));
  Run("pcall(dofile, folder .. 'half.lua') on('Other', sayq)");
  EXPECT_EQ(Send(kOther), "q");
  lua->Unload("script.lua");
  EXPECT_FALSE(bus.HasListeners(kOther));
}

TEST_F(Reload, AFileMayWaitInDofile) {
  const std::string file = Write(
      "slow.lua", "tagbus.wait('Combat') on('Other', function() say('f') end)");
  Run("coroutine.wrap(function() dofile(folder .. 'slow.lua') on('Other', "
      "sayq) end)()");
  Send(kCombat);
  EXPECT_EQ(Send(kOther), "fq");
  lua->Unload(file);
  EXPECT_EQ(Send(kOther), "q");
}

TEST_F(Reload, AModuleIsReplacedWhenItIsRequiredAgain) {
  const char* again = "package.loaded.part = nil require 'part'";
  WriteListener("part.lua", "1");
  for (int i = 0; i < 2; ++i) Run("require 'part'");
  EXPECT_EQ(Send(kOther), "1");
  WriteListener("part.lua", "2");
  Run(again);
  EXPECT_EQ(Send(kOther), "2");
  Write("part.lua", "not lua");
  EXPECT_TRUE(IsError(Try(again), "part.lua:1:"));
  EXPECT_EQ(Send(kOther), "2");
  Write("part.lua", "");
  Run(again);
  EXPECT_EQ(Send(kOther), "");
  EXPECT_TRUE(
      IsError(Try("require 'absent'"), "preload['absent']", "absent.lua"));
}

TEST_F(Reload, AModuleFromTheGamesOwnSearcherIsAScriptOfItsName) {
  Run("table.insert(package.searchers, 1, function(name) if name == 'packed' "
      "then return function() on('Other', sayq) end end end)",
      "searcher");
  for (int i = 0; i < 2; ++i)
    Run("package.loaded.packed = nil require 'packed'");
  lua->Unload("script.lua");
  lua->Unload("searcher");
  EXPECT_EQ(Send(kOther), "q");
  lua->Unload("packed");
  EXPECT_EQ(Send(kOther), "");
}

TEST_F(Reload, TwoBusesShareTheScriptsOfOneState) {
  MessageBus menus;
  auto second = std::make_unique<LuaBus>(state.get(), menus, "ui");
  for (int i = 0; i < 2; ++i) {
    Run("ui.listen('Other', function() say('u') end) "
        "tagbus.listen('Other', function() ui.broadcast('Other') say('g') "
        "end)");
  }
  EXPECT_EQ(Send(kOther), "ug");
  Run("tagbus.listen('Combat', sayq) ui.listen('Combat', sayq)", "both.lua");
  second->Unload("script.lua");
  EXPECT_EQ(Send(kOther), "");
  second.reset();
  EXPECT_FALSE(menus.HasListeners(kCombat));
  EXPECT_EQ(Send(kCombat), "q");
}

TEST_F(Reload, NothingIsLeftAsBusesAndScriptsComeAndGo) {
  const auto kilobytes_after = [this](int rounds) {
    for (int i = 0; i < rounds; ++i) {
      MessageBus other;
      const LuaBus guest(state.get(), other, "guest");
      Run("every('Other', sayq) guest.listen('Other', sayq) tagbus.scope() "
          "coroutine.wrap(guest.wait)('Other')");
      Object target;
      bus.BroadcastMessage(kOther, {.target = &target});
    }
    return KilobytesInUse();
  };
  const int before = kilobytes_after(50);
  EXPECT_LT(kilobytes_after(1000), before + 16);
}

}  // namespace
}  // namespace tagbus::test
