#include "src/lua/callback.h"

#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_split.h"
#include "src/lua/values.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/reflect/type_catalog.h"

namespace tagbus::internal {
namespace {

// Hands the values on top of the stack to a coroutine in tagbus.wait. May
// raise.
void Resume(lua_State* lua, lua_State* thread, int count) {
  const bool yielded = lua_status(thread) == LUA_YIELD;
  if (!yielded && lua_gettop(thread) != kWaitStackSize) return;
  if (lua_checkstack(thread, count) == 0)
    luaL_error(lua, "the coroutine's stack is full");
  lua_xmove(lua, thread, count);
  // The first replayed message comes before it has yielded, and is left for it.
  if (!yielded) return;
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

Flow LuaCallback::Call(const MessageView& message) const {
  return Run([&](lua_State* lua) { return PushMessage(lua, message); });
}

void LuaCallback::Call(std::span<const DescribedValue> arguments) const {
  Run([arguments](lua_State* lua) {
    for (const DescribedValue& argument : arguments)
      PushValue(lua, *argument.type, argument.data);
    return static_cast<int>(arguments.size());
  });
}

TypedLuaListener::TypedLuaListener(std::shared_ptr<LuaCallback> callback,
                                   TypeId type)
    : callback_(std::move(callback)),
      type_(std::make_unique<CopiedType>(
          CopiedType{std::string(type.Name()), *type.Info()})) {
  static constexpr BaseInfo kNoBases{};
  TypeInfo& info = type_->info;
  info.name = type_->name;
  info.module = &info;
  info.bases = &kNoBases;
  info.format = nullptr;
  info.describe = nullptr;
}

Flow TypedLuaListener::operator()(const MessageView& message) const {
  const TypeDescription* original = FindScriptType(type_->name);
  const bool known = original != nullptr && original->type == Type();
  return callback_->Call({known ? original->type : Type(), message.Data(),
                          message.Channel(), message.GetTarget()});
}

}  // namespace tagbus::internal
