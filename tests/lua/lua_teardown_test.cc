// What is left once a script is unloaded or a LuaBus is destroyed.

#include <filesystem>
#include <fstream>
#include <memory>
#include <string>

#include "gtest/gtest.h"
#include "lua.hpp"
#include "tagbus/delegates/multicast_delegate.h"
#include "tagbus/lua/lua_bus.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

class LuaTeardown : public BusTest {
 protected:
  void SetUp() override {
    luaL_openlibs(state.get());
    bus.RegisterListener(AddTag("Destroy"), &owner, [this] { lua.reset(); });
  }

  // Runs `source` in a new LuaBus. Its destroy() ends that LuaBus, and then
  // goes on using it.
  void Start(const std::string& source) {
    lua = std::make_unique<LuaBus>(state.get(), bus);
    lua->Expose("on_event", &owner, on_event);
    EXPECT_TRUE(IsOk(lua->RunScript("script.lua", R"(
        tagbus.listen("Combat", print)
        tagbus.bind("on_event", function() end)
        function destroy()
          tagbus.broadcast("Destroy")
          pcall(tagbus.listen, "Combat", print)
          pcall(tagbus.bind, "on_event", print)
          pcall(tagbus.queue, "Combat")
          pcall(tagbus.scope)
          collectgarbage()
        end
        )" + source)));
  }

  void ExpectNothingLeft() {
    EXPECT_EQ(lua, nullptr);
    EXPECT_FALSE(bus.HasListeners(kCombat));
    EXPECT_FALSE(bus.HasListeners(kOther));
    EXPECT_FALSE(on_event.IsBound());
    EXPECT_EQ(bus.Flush(), 0U);
  }

  MulticastDelegate<void()> on_event;
  std::unique_ptr<LuaBus> lua;
  std::unique_ptr<lua_State, void (*)(lua_State*)> state{luaL_newstate(),
                                                         &lua_close};
};

TEST_F(LuaTeardown, MayComeFromAScriptAsItRuns) {
  for (const char* source :
       {"destroy()",
        "tagbus.retain('Other') tagbus.listen('Other', destroy, {replay = "
        "true})",
        "local last <close> = setmetatable({}, {__close = destroy})"}) {
    Start(source);
    ExpectNothingLeft();
  }
}

TEST_F(LuaTeardown, MayComeFromAListenerOrAWaitingCoroutine) {
  for (const char* source :
       {"tagbus.listen('Other', destroy) tagbus.listen('Other', error)",
        "tagbus.listen('Other', destroy, {once = true, scope = "
        "tagbus.scope()})",
        "coroutine.wrap(function() tagbus.wait('Other') destroy() end)()"}) {
    Start(source);
    bus.BroadcastMessage(kOther);
    ExpectNothingLeft();
  }
}

TEST_F(LuaTeardown, MayComeFromABoundFunction) {
  Start("tagbus.bind('on_event', destroy) tagbus.bind('on_event', error)");
  on_event.Broadcast();
  ExpectNothingLeft();
}

TEST_F(LuaTeardown, MayComeFromAFinalizerAsTheStateCloses) {
  Start("kept = setmetatable({}, {__gc = destroy})");
  state.reset();
  ExpectNothingLeft();
}

TEST_F(LuaTeardown, LeavesNothingInAStateThatLivesOn) {
  const auto kilobytes_after = [this](int rounds) {
    for (int i = 0; i < rounds; ++i) Start("");
    lua.reset();
    for (int i = 0; i < 2; ++i) lua_gc(state.get(), LUA_GCCOLLECT);
    return lua_gc(state.get(), LUA_GCCOUNT);
  };
  const int before = kilobytes_after(10);
  EXPECT_LT(kilobytes_after(1000), before + 32);
}

TEST_F(LuaTeardown, AFilesNameIsKeptOnlyWhileItIsLoaded) {
  const auto absolute =
      std::filesystem::absolute(::testing::TempDir()) / "tagbus_unloaded.lua";
  const auto relative =
      absolute.lexically_relative(std::filesystem::current_path());
  const auto name_when_run_as = [this](const std::filesystem::path& path) {
    EXPECT_TRUE(IsOk(lua->RunFile(path)));
    lua_getglobal(state.get(), "name");
    const std::string name = lua_tostring(state.get(), -1);
    lua_pop(state.get(), 1);
    return std::filesystem::path(name.substr(1));
  };
  Start("");
  std::filesystem::remove(absolute);
  EXPECT_FALSE(lua->RunFile(absolute).ok());
  lua->Unload(absolute.string());
  std::ofstream(absolute) << "name = debug.getinfo(1, 'S').source";
  EXPECT_EQ(name_when_run_as(relative), relative);
  EXPECT_EQ(name_when_run_as(absolute), relative);
  lua->Unload(absolute.string());
  EXPECT_EQ(name_when_run_as(absolute), absolute.lexically_normal());
}

}  // namespace
}  // namespace tagbus::test
