// A bus in a Lua state, whose scripts add to what is heard with say(value).

#ifndef TAGBUS_TESTS_LUA_LUA_FIXTURE_H_
#define TAGBUS_TESTS_LUA_LUA_FIXTURE_H_

#include <memory>
#include <string>

#include "gtest/gtest.h"
#include "lua.hpp"
#include "tagbus/lua/lua_bus.h"
#include "tagbus/reflect/type_catalog.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {

class LuaTest : public BusTest {
 protected:
  void SetUp() override {
    luaL_openlibs(state.get());
    bus.RegisterListener(AddTag("Say"), &owner,
                         [this](const std::string& text) { heard += text; });
    Run("function say(text) tagbus.broadcast('Say', 'std::string', "
        "tostring(text)) end",
        "prelude");
  }

  void Run(const std::string& source, const char* name = "script.lua") {
    EXPECT_TRUE(IsOk(lua->RunScript(name, source)));
  }
  absl::Status Try(const std::string& source) {
    return lua->RunScript("try.lua", source);
  }

  // Calls a global function as the game would, past the LuaBus.
  void Call(const char* function) {
    lua_getglobal(state.get(), function);
    ASSERT_EQ(lua_pcall(state.get(), 0, 0, 0), LUA_OK)
        << lua_tostring(state.get(), -1);
  }

  int KilobytesInUse() {
    for (int i = 0; i < 2; ++i) lua_gc(state.get(), LUA_GCCOLLECT);
    return lua_gc(state.get(), LUA_GCCOUNT);
  }

  PublishedType damage_type = PublishType<Damage>();
  std::unique_ptr<lua_State, void (*)(lua_State*)> state{luaL_newstate(),
                                                         &lua_close};
  std::unique_ptr<LuaBus> lua = std::make_unique<LuaBus>(state.get(), bus);
};

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_LUA_LUA_FIXTURE_H_
