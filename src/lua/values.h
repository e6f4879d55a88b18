// Reflected values to and from Lua: push_value.cc and read_value.cc.
//
// Nothing must come back as something. It is nil in a struct's field, and
// tagbus.NONE where nil would leave a hole. Since a field that a script leaves
// out keeps its default, a struct from C++ that could hold such a nil is marked
// by a metatable, and there nil means nothing.

#ifndef TAGBUS_SRC_LUA_VALUES_H_
#define TAGBUS_SRC_LUA_VALUES_H_

#include <array>
#include <string>
#include <string_view>

#include "src/lua/api.h"
#include "tagbus/bus/message_view.h"
#include "tagbus/reflect/description.h"

namespace tagbus::internal {

// Light userdata. The first is tagbus.NONE, the next is an optional that holds
// nothing, such as an invalid tag, and so on.
inline std::array<char, kMaxValueDepth> lua_nones;

// The key of the private table that marks a struct from C++.
inline char lua_whole_struct;

// These may raise, and need eight free slots.
void PushValue(lua_State* lua, const TypeDescription& type, const void* value);
// As its own type, or else the first declared base that is reflected, or nil.
void PushPayload(lua_State* lua, TypeId type, const void* value);
// The first `most` of its payload, tag and target. Returns how many it has.
int PushMessage(lua_State* lua, const MessageView& message, int most = 3);

// Never raises, but may run metamethods. Returns what is wrong, or nothing.
// `name` is what that calls the value.
std::string ReadValue(lua_State* lua, int index, const TypeDescription& type,
                      void* value, std::string_view name);

// Describe, with the library's own types too.
const TypeDescription* DescribeForScripts(TypeId type);
// Whether PushPayload has more than nil for the type.
bool CanPush(TypeId type);

// A type that scripts may name, or null.
const TypeDescription* FindScriptType(std::string_view name);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_VALUES_H_
