// A coroutine that waits, beside whatever scheduler the game has.
//
// The state of a wait is a userdata, and the coroutine goes on only once that
// says so: whoever resumes it earlier sees it yield again. The userdata is a
// to-be-closed value in the waiting function's frame, so that closing the
// coroutine removes its listener. The yield comes from a second, empty frame,
// which is all that lua_gettop shows to the host.

#ifndef TAGBUS_SRC_LUA_WAIT_H_
#define TAGBUS_SRC_LUA_WAIT_H_

#include "src/lua/api.h"
#include "src/lua/callback.h"
#include "src/lua/host.h"

namespace tagbus::internal {

// Its user values are the coroutine, then the results.
struct LuaWait {
  static constexpr int kMostResults = 3;

  bool IsPending() const { return results < 0 && !is_closed; }

  ScriptId script = 0;
  ListenerId listener;
  int results = -1;
  bool is_closed = false;
};

// All but the last may raise.

void DefineWaitClass(lua_State* lua);

// Pushes a LuaWait for the running coroutine. `function` is for an error.
LuaCallback::Parts BeginWait(lua_State* lua, LuaHost& host,
                             const char* function);

// For the waiting function to return, with its LuaWait on top of the stack.
int Await(lua_State* lua);

// The stack has a pending LuaWait and then its results. Resumes the coroutine,
// or leaves that to the scheduler.
void EndWait(lua_State* lua, LuaScripts& scripts, int results);

// Raises the coroutine's error, if it has one, after closing it.
void Resume(lua_State* lua, LuaScripts& scripts, lua_State* thread,
            int arguments);

// For coroutine.yield to return, with its arguments and then the original on
// the stack. A coroutine that a message has resumed would yield them to us, so
// it first yields nothing, and gives them to whoever resumes it next.
int YieldToScheduler(lua_State* lua, const LuaScripts& scripts);

// Closes the coroutines of `host.abandoned_waits`. One that is running cannot
// be closed, and stays for the next call.
void CloseAbandonedWaits(LuaHost& host);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_WAIT_H_
