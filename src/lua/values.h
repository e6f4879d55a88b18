// Reflected values to and from Lua.

#ifndef TAGBUS_SRC_LUA_VALUES_H_
#define TAGBUS_SRC_LUA_VALUES_H_

#include <string>
#include <string_view>

#include "lua.hpp"
#include "tagbus/reflect/description.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

// May raise a Lua error, and so holds nothing that has a destructor.
void PushValue(lua_State* lua, const TypeDescription& type, const void* value);

// These never raise one. Each returns what is wrong, or nothing. `index` is
// absolute, and `name` is what an error calls the value.
std::string ReadValue(lua_State* lua, int index, const TypeDescription& type,
                      void* value, std::string_view name);
std::string ReadTag(lua_State* lua, int index, Tag& tag);

// Empty unless the value is a string.
std::string_view StringAt(lua_State* lua, int index);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_VALUES_H_
