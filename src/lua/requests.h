// The functions with which scripts ask, and wait for a time; and their
// responders.

#ifndef TAGBUS_SRC_LUA_REQUESTS_H_
#define TAGBUS_SRC_LUA_REQUESTS_H_

#include "src/lua/api.h"
#include "src/lua/arguments.h"
#include "src/lua/callback.h"
#include "tagbus/bus/message_bus.h"

namespace tagbus::internal {

// These may raise.
void DefineReplyClass(lua_State* lua);
int LuaRequest(lua_State* lua);
int LuaAsk(lua_State* lua);
int LuaSleep(lua_State* lua);

// Each request runs the callback's function as a coroutine, so that it may wait
// before it returns its answer.
ListenerHandle RegisterLuaResponder(MessageBus& bus, Tag tag,
                                    LuaCallback callback,
                                    const ScriptOptions& options,
                                    SourceLocation where);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_REQUESTS_H_
