#include "src/lua/callback.h"

#include <algorithm>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_split.h"
#include "src/lua/values.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {
namespace {

// The first of `type` and its declared bases that `fits`; void if none does.
template <class Fits>
TypeId FindAmongBases(TypeId type, Fits fits) {
  if (type.IsVoid() || fits(type)) return type;
  for (const BaseInfo* base = type.Info()->bases; base->type != nullptr;
       ++base) {
    const TypeId found = FindAmongBases(TypeId(base->type), fits);
    if (!found.IsVoid()) return found;
  }
  return {};
}

// May raise.
int PushMessage(lua_State* lua, const MessageView& message, TypeId as) {
  const TypeDescription* description = nullptr;
  as = FindAmongBases(as, [&](TypeId type) {
    return (description = Describe(type)) != nullptr;
  });
  if (description != nullptr) {
    PushValue(lua, *description, message.Type().Cast(message.Data(), as));
  } else {
    lua_pushnil(lua);
  }
  const std::string_view tag = message.Channel().Name();
  lua_pushlstring(lua, tag.data(), tag.size());
  const Target& target = message.GetTarget();
  if (target.IsNone()) return 2;
  if (const auto id = target.Id()) {
    lua_pushinteger(lua, static_cast<lua_Integer>(*id));
  } else {
    ::new (lua_newuserdatauv(lua, sizeof(Target), 0)) Target(target);
    luaL_setmetatable(lua, kLuaTarget);
  }
  return 3;
}

// Hands the values on top of the stack to a coroutine in tagbus.wait. May
// raise.
void Resume(lua_State* lua, lua_State* thread, int count) {
  if (lua_checkstack(thread, count) == 0)
    luaL_error(lua, "the coroutine's stack is full");
  lua_xmove(lua, thread, count);
  // A replayed message comes before it has yielded, and it finds the values.
  if (lua_status(thread) != LUA_YIELD) return;
  int results = 0;
  const int status = lua_resume(thread, lua, count, &results);
  if (status == LUA_OK || status == LUA_YIELD) {
    lua_pop(thread, results);
    return;
  }
  lua_xmove(thread, lua, 1);
  luaL_traceback(lua, thread, luaL_tolstring(lua, -1, nullptr), 0);
  lua_pushvalue(lua, -1);
  lua_xmove(lua, thread, 1);
  lua_resetthread(thread);  // Closes its <close> variables.
  lua_settop(thread, 0);
  lua_error(lua);
}

}  // namespace

void* LuaStop() {
  static char stop;
  return &stop;
}

LuaCallback::~LuaCallback() {
  lua_State* lua = host_->State();
  if (lua != nullptr && lua_checkstack(lua, 2) != 0)
    luaL_unref(lua, LUA_REGISTRYINDEX, reference_);
}

template <class PushArguments>
Flow LuaCallback::Run(PushArguments push) const {
  if (!host_->MayNest()) return Flow::kContinue;
  const LuaHost::Running running(*host_, script_);
  Flow flow = Flow::kContinue;
  const auto call = [&](lua_State* lua) {
    if (lua_rawgeti(lua, LUA_REGISTRYINDEX, reference_) == LUA_TTHREAD) {
      lua_State* thread = lua_tothread(lua, -1);
      return Resume(lua, thread, push(lua));
    }
    lua_call(lua, push(lua), 1);
    if (lua_touserdata(lua, -1) == LuaStop()) flow = Flow::kStop;
  };
  if (std::string error; !host_->Protect(call, error)) {
    // A log entry is one line, so the traceback takes several.
    std::string_view lead = "error in a Lua listener: ";
    for (const absl::string_view line : absl::StrSplit(error, '\n')) {
      Report(std::exchange(lead, "  "), Trim(ToStd(line)));
    }
  }
  return flow;
}

Flow LuaCallback::Call(const MessageView& message, TypeId as) const {
  return Run([&](lua_State* lua) { return PushMessage(lua, message, as); });
}

void LuaCallback::Call(std::span<const DescribedValue> arguments) const {
  Run([arguments](lua_State* lua) {
    for (const DescribedValue& argument : arguments)
      PushValue(lua, *argument.type, argument.data);
    return static_cast<int>(arguments.size());
  });
}

Flow LuaListener::Hear(const MessageView& message) {
  if (spent) return Flow::kContinue;
  TypeId as = message.Type();
  if (!type_name.empty()) {
    as = FindAmongBases(as, [this](TypeId type) {
      return type.Info()->declared && type.Name() == type_name;
    });
    if (as.IsVoid()) {
      const std::string_view sent = message.Type().Name();
      if (message.Channel() == tag &&
          std::ranges::find(reported_types, sent) == reported_types.end()) {
        reported_types.emplace_back(sent);
        ReportSkipped(tag, registered_at, type_name, message);
      }
      return Flow::kContinue;
    }
  }
  spent = once;
  if (spent) handle.Unregister();
  return callback->Call(message, as);
}

}  // namespace tagbus::internal
