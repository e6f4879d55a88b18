#include "src/lua/callback.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "src/lua/ownership.h"
#include "src/lua/values.h"
#include "src/lua/wait.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/reflect/type_catalog.h"

namespace tagbus::internal {

LuaCallback::Parts LuaCallback::FromFunction(lua_State* lua, LuaHost& host,
                                             int index) {
  luaL_checktype(lua, index, LUA_TFUNCTION);
  Parts parts{CurrentScript(lua, host.Scripts(), index)};
  lua_Debug function;
  lua_pushvalue(lua, index);
  lua_getinfo(lua, ">u", &function);
  if (function.isvararg == 0)
    parts.parameters = std::min<int>(function.nparams, parts.parameters);
  lua_pushvalue(lua, index);
  parts.reference = luaL_ref(lua, LUA_REGISTRYINDEX);
  return parts;
}

LuaCallback::~LuaCallback() {
  if (host_ == nullptr) return;
  if (host_->State() != nullptr && parts_.wait != nullptr &&
      parts_.wait->IsPending()) {
    host_->abandoned_waits.push_back(parts_.reference);
    CloseAbandonedWaits(*host_);
  } else {
    Unreference(host_->Scripts().State(), parts_.reference);
  }
}

bool LuaCallback::MayNest() const {
  LuaScripts& scripts = Scripts();
  if (scripts.listeners_nested >= LuaHost::kMostNested &&
      !std::exchange(scripts.nesting_overflowed, true)) {
    Report("Lua listeners are nested ", LuaHost::kMostNested,
           " deep, the limit; more are skipped until the outermost returns");
  }
  return !scripts.nesting_overflowed;
}

void LuaCallback::Unnest(int outer) const {
  if (!host_->abandoned_waits.empty()) CloseAbandonedWaits(*host_);
  Scripts().listeners_nested = outer;
  if (outer == 0) Scripts().nesting_overflowed = false;
}

Flow LuaCallback::operator()(const MessageView& message) const {
  Flow flow = Flow::kContinue;
  Run([&](lua_State* lua) {
    if (parts_.wait == nullptr) {
      lua_call(lua, PushMessage(lua, message, parts_.parameters), 1);
      if (lua_touserdata(lua, -1) == &lua_stop) flow = Flow::kStop;
    } else if (parts_.wait->IsPending()) {
      EndWait(lua, host_->Scripts(), PushMessage(lua, message));
    }
  });
  return flow;
}

Flow LuaCallback::Edit(const TypeDescription& type,
                       const MessageView& message) const {
  Flow flow = Flow::kContinue;
  Run([&](lua_State* lua) {
    const int table = lua_gettop(lua);
    const int arguments = PushMessage(lua, message);
    lua_pushvalue(lua, table + 1);
    lua_insert(lua, table);
    lua_call(lua, arguments, 1);
    if (lua_touserdata(lua, -1) == &lua_stop) flow = Flow::kStop;
    Check(lua, [&] {
      // Tried on another value first, so that a bad edit changes nothing.
      const auto store = [&](const void* value) {
        return ReadValue(lua, table, type, const_cast<void*>(value),
                         type.type.Name());
      };
      const std::string problem = store(Value(type).Data());
      return problem.empty() ? store(message.Data()) : problem;
    });
  });
  return flow;
}

void LuaCallback::Call(std::span<const DescribedValue> arguments) const {
  Run([arguments](lua_State* lua) {
    const int count = static_cast<int>(arguments.size());
    luaL_checkstack(lua, count + 8, nullptr);
    for (const DescribedValue& argument : arguments)
      PushValue(lua, *argument.type, argument.data);
    lua_call(lua, count, 0);
  });
}

}  // namespace tagbus::internal
