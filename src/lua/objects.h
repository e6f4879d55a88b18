// C++ objects as Lua values. An object is one userdata for as long as it lives
// or a script keeps it, whether it came as a target or in a WeakPtr.

#ifndef TAGBUS_SRC_LUA_OBJECTS_H_
#define TAGBUS_SRC_LUA_OBJECTS_H_

#include "src/lua/api.h"
#include "tagbus/core/stand_in.h"

namespace tagbus::internal {

// `reference` has a `life`. May raise.
void PushObject(lua_State* lua, const Reference& reference);

// False if the value is no object. Sets the `pointer` only if the object has
// come to Lua as the reference's `type`. Needs two free slots.
bool ReadObject(lua_State* lua, int index, Reference& reference);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_OBJECTS_H_
