// Which script a registration belongs to: the one that started the code.
//
// Whatever starts code notes the script for that thread. We do so as we load a
// script or call its listener, and wrap `dofile`, the searchers of `require`
// and the making of coroutines so that they do too. Helpers and tail calls
// change nothing. Only code that the game starts itself has no note; it belongs
// to the script that defines the function which the game called.

#ifndef TAGBUS_SRC_LUA_OWNERSHIP_H_
#define TAGBUS_SRC_LUA_OWNERSHIP_H_

#include <string_view>

#include "src/lua/api.h"
#include "src/lua/scripts.h"

namespace tagbus::internal {

// `handler` is the stack index of the function that is being registered, or 0.
// It decides if a tail call has hidden the function that the game called. May
// raise.
ScriptId CurrentScript(lua_State* lua, LuaScripts& scripts, int handler = 0);

// For the coroutine on top of the stack, which it pops. May raise.
void SetOwner(lua_State* lua, LuaScripts& scripts, ScriptId script);

// Wraps those of Lua's functions that are there and not yet wrapped. May raise.
void WrapStandardLibrary(lua_State* lua);

// The file or the script's name, from lua_getinfo's "S".
std::string_view ChunkName(const lua_Debug& code);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_OWNERSHIP_H_
