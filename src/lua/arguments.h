// Reads the arguments of the functions that scripts call. All here may raise,
// and may run a table's metamethods, after which the bus may be gone.

#ifndef TAGBUS_SRC_LUA_ARGUMENTS_H_
#define TAGBUS_SRC_LUA_ARGUMENTS_H_

#include <initializer_list>
#include <optional>
#include <string_view>

#include "src/lua/api.h"
#include "tagbus/bus/options.h"
#include "tagbus/core/source_location.h"
#include "tagbus/reflect/description.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

inline constexpr const char* kScopeClass = "tagbus.scope";

// All that any function takes.
struct ScriptOptions : ListenerOptions {
  const TypeDescription* type = nullptr;
  bool edit = false;
  Timing timing;
  std::optional<GameTime> timeout;
};

// `names` are those that this function takes, and `hint` ends the error for any
// other.
ScriptOptions CheckOptions(lua_State* lua, int index,
                           std::initializer_list<const char*> names,
                           std::string_view hint = {});

Tag CheckTag(lua_State* lua, int index);
const TypeDescription& CheckType(lua_State* lua, int index);
// `name` is what an error calls it.
GameTime CheckSeconds(lua_State* lua, int index, const char* name);

// The nearest line of a script on the stack.
SourceLocation CallerLocation(lua_State* lua);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_ARGUMENTS_H_
