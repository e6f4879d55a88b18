#include "src/lua/wait.h"

#include <memory>
#include <string>
#include <utility>

#include "src/lua/ownership.h"

namespace tagbus::internal {
namespace {

constexpr const char* kWaitClass = "tagbus.wait";

LuaWait& WaitAt(lua_State* lua, int index) {
  return *static_cast<LuaWait*>(lua_touserdata(lua, index));
}

int CloseWait(lua_State* lua) {
  LuaWait& wait = Self<LuaWait>(lua, kWaitClass);
  wait.is_closed = true;
  Unregister(wait.listener);
  return 0;
}

// What it is resumed with is dropped by the call.
int YieldNothing(lua_State* lua) { return lua_yield(lua, 0); }

int GoOnOrYield(lua_State* lua, int /*status*/, lua_KContext /*context*/) {
  const int index = lua_gettop(lua);
  LuaWait& wait = WaitAt(lua, index);
  LuaHost* host = CallingHost(lua);
  if (wait.results >= 0 &&
      (host == nullptr || !host->Scripts().IsLoaded(wait.script))) {
    // It was reloaded after the message, before the scheduler came to it.
    wait.results = -1;
    if (host != nullptr) {
      lua_pushvalue(lua, index);
      host->abandoned_waits.push_back(luaL_ref(lua, LUA_REGISTRYINDEX));
    }
  }
  if (wait.results < 0) {
    lua_pushcfunction(lua, &YieldNothing);
    lua_callk(lua, 0, 0, 0, &GoOnOrYield);  // Does not return.
  }
  for (int i = 0; i < wait.results; ++i) lua_getiuservalue(lua, index, 2 + i);
  return wait.results;
}

// Raises the error on top of a coroutine's stack, with that one's traceback.
void RaiseFrom(lua_State* lua, lua_State* thread) {
  lua_xmove(thread, lua, 1);
  luaL_traceback(lua, thread, luaL_tolstring(lua, -1, nullptr), 0);
  if (lua_status(thread) != LUA_OK) {  // Its <close> variables have not run.
    lua_pushvalue(lua, -2);
    lua_xmove(lua, thread, 1);
    CloseThread(thread, lua);
  }
  lua_settop(thread, 0);
  lua_error(lua);
}

// Of the thread on top of the stack.
bool SchedulerTakes(lua_State* lua, LuaScripts& scripts) {
  if (lua_rawgetp(lua, LUA_REGISTRYINDEX, &scripts.scheduler_key) == LUA_TNIL)
    return false;
  lua_pushvalue(lua, -2);
  lua_call(lua, 1, 1);
  return lua_toboolean(lua, -1) != 0;
}

}  // namespace

void DefineWaitClass(lua_State* lua) {
  DefineClass(lua, kWaitClass, {{"__close", &CloseWait}});
}

LuaCallback::Parts BeginWait(lua_State* lua, LuaHost& host,
                             const char* function) {
  if (lua_isyieldable(lua) == 0)
    luaL_error(lua, "tagbus.%s needs a coroutine", function);
  if (!host.abandoned_waits.empty()) CloseAbandonedWaits(host);
  const ScriptId script = CurrentScript(lua, host.Scripts());
  LuaWait& wait = PushNew<LuaWait>(lua, kWaitClass, 1 + LuaWait::kMostResults);
  wait.script = script;
  lua_pushthread(lua);
  lua_setiuservalue(lua, -2, 1);
  lua_toclose(lua, -1);
  lua_pushvalue(lua, -1);
  return {script, luaL_ref(lua, LUA_REGISTRYINDEX), &wait};
}

int Await(lua_State* lua) { return GoOnOrYield(lua, LUA_OK, 0); }

void EndWait(lua_State* lua, LuaScripts& scripts, int results) {
  const int index = lua_gettop(lua) - results;
  LuaWait& wait = WaitAt(lua, index);
  for (int i = results; i > 0; --i) lua_setiuservalue(lua, index, 1 + i);
  wait.results = results;
  Unregister(wait.listener);
  lua_getiuservalue(lua, index, 1);
  lua_State* thread = lua_tothread(lua, -1);
  // A replayed message comes before it has yielded. The scheduler may resume or
  // close it, whatever it then answers.
  if (lua_status(thread) != LUA_YIELD || SchedulerTakes(lua, scripts) ||
      wait.is_closed) {
    return;
  }
  Resume(lua, scripts, thread, 0);
}

void Resume(lua_State* lua, LuaScripts& scripts, lua_State* thread,
            int arguments) {
  int yielded = 0;
  lua_State* const outer = std::exchange(scripts.woken, thread);
  const int status = lua_resume(thread, lua, arguments, &yielded);
  scripts.woken = outer;
  if (status != LUA_OK && status != LUA_YIELD) RaiseFrom(lua, thread);
  lua_pop(thread, yielded);
  if (status == LUA_YIELD && yielded > 0) {
    luaL_traceback(lua, thread,
                   "a coroutine that a message had resumed yielded values that "
                   "cannot be passed on: call tagbus.set_scheduler",
                   0);
    lua_error(lua);
  }
}

int YieldToScheduler(lua_State* lua, const LuaScripts& scripts) {
  const int top = lua_gettop(lua);
  if (scripts.woken != lua || top == 1) return TailCall(lua);
  lua_pushcfunction(lua, &YieldNothing);
  lua_callk(lua, 0, 0, 0,
            [](lua_State* resumed, int /*status*/, lua_KContext /*context*/) {
              return TailCall(resumed);
            });
  return 0;  // Not reached.
}

void CloseAbandonedWaits(LuaHost& host) {
  // A `<close>` variable may destroy the LuaBus.
  const std::shared_ptr<LuaHost> kept = host.shared_from_this();
  lua_State* const lua = host.Scripts().State();
  if (lua == nullptr) return;
  const LuaHost::Visit visit(host, nullptr);
  for (const int reference : std::exchange(host.abandoned_waits, {})) {
    bool is_running = false;
    const auto close = [&] {
      lua_rawgeti(lua, LUA_REGISTRYINDEX, reference);
      if (WaitAt(lua, -1).is_closed) return;
      lua_getiuservalue(lua, -1, 1);
      lua_State* thread = lua_tothread(lua, -1);
      is_running = lua_status(thread) == LUA_OK;
      if (lua_status(thread) == LUA_YIELD && CloseThread(thread, lua) != LUA_OK)
        RaiseFrom(lua, thread);
    };
    if (std::string error; !Protect(lua, close, error))
      ReportLuaError("error in closing a waiting coroutine: ", error);
    if (is_running && host.State() != nullptr) {
      host.abandoned_waits.push_back(reference);
    } else {
      Unreference(lua, reference);
    }
  }
}

}  // namespace tagbus::internal
