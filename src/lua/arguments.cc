#include "src/lua/arguments.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "src/lua/ownership.h"
#include "src/lua/values.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/reflect/reflect.h"

namespace tagbus::internal {
namespace {

// From the top of the stack.
template <class T>
void ReadOption(lua_State* lua, std::string_view name, T& value) {
  Check(lua, [&] { return ReadValue(lua, -1, Describe<T>(), &value, name); });
}

void ReadOption(lua_State* lua, std::string_view name, ScriptOptions& options) {
  if (name == "target") return ReadOption(lua, name, options.target);
  if (name == "priority") return ReadOption(lua, name, options.priority);
  if (name == "once") return ReadOption(lua, name, options.once);
  if (name == "replay") return ReadOption(lua, name, options.replay);
  if (name == "edit") return ReadOption(lua, name, options.edit);
  if (name == "coalesce") return ReadOption(lua, name, options.timing.coalesce);
  if (name == "after") {
    options.timing.after = CheckSeconds(lua, -1, "after");
  } else if (name == "timeout") {
    options.timeout = CheckSeconds(lua, -1, "timeout");
  } else if (name == "type") {
    options.type = &CheckType(lua, -1);
  } else if (name == "scope") {
    const void* scope = luaL_testudata(lua, -1, kScopeClass);
    if (scope == nullptr)
      luaL_error(lua, "scope: expected what tagbus.scope() returns");
    options.scope = *static_cast<const ScopeRef*>(scope);
  } else if (name == "match") {
    const std::string_view text = StringAt(lua, -1);
    if (text != "partial" && text != "exact")
      luaL_error(lua, R"(match: expected "exact" or "partial")");
    options.match = text == "partial" ? Match::kPartial : Match::kExact;
  }
}

}  // namespace

ScriptOptions CheckOptions(lua_State* lua, int index,
                           std::initializer_list<const char*> names,
                           std::string_view hint) {
  ScriptOptions options;
  if (lua_isnoneornil(lua, index)) return options;
  if (!lua_istable(lua, index)) {
    luaL_error(lua, "expected a table of options, got %s",
               luaL_typename(lua, index));
  }
  for (lua_pushnil(lua); lua_next(lua, index) != 0; lua_pop(lua, 1)) {
    const std::string_view key = StringAt(lua, -2);
    if (std::find(names.begin(), names.end(), key) != names.end()) continue;
    Check(lua, [&] {
      std::string known;
      for (const char* name : names)
        known += Concat(known.empty() ? "" : ", ", name);
      return Concat("unknown option ", Quoted(key), ": there are ", known,
                    hint);
    });
  }
  for (const char* name : names) {
    if (lua_getfield(lua, index, name) != LUA_TNIL)
      ReadOption(lua, name, options);
    lua_pop(lua, 1);
  }
  return options;
}

Tag CheckTag(lua_State* lua, int index) {
  if (lua_type(lua, index) != LUA_TSTRING)
    luaL_error(lua, "expected a tag's name, got %s", luaL_typename(lua, index));
  Tag tag = Tag::Find(StringAt(lua, index));
  if (tag.IsValid()) return tag;
  Check(lua, [&] {
    std::string problem;
    tag = TagFromName(std::string(StringAt(lua, index)), problem);
    return problem;
  });
  return tag;
}

const TypeDescription& CheckType(lua_State* lua, int index) {
  const std::string_view name = StringAt(lua, index);
  const TypeDescription* type = FindScriptType(name);
  if (type == nullptr) {
    Check(lua, [name] {
      return Concat("unknown type ", Quoted(name),
                    ": the game offers one with tagbus::PublishType");
    });
  }
  return *type;
}

GameTime CheckSeconds(lua_State* lua, int index, const char* name) {
  const double seconds = lua_tonumber(lua, index);
  if (lua_type(lua, index) != LUA_TNUMBER || std::isnan(seconds))
    luaL_error(lua, "%s: expected a number of seconds", name);
  return std::chrono::duration<double>(seconds);
}

SourceLocation CallerLocation(lua_State* lua) {
  lua_Debug caller;
  // The caller itself may be pcall.
  for (int level = 1; lua_getstack(lua, level, &caller) != 0; ++level) {
    lua_getinfo(lua, "Sl", &caller);
    if (caller.currentline <= 0) continue;
    return SourceLocation::Intern(
        ChunkName(caller), static_cast<std::uint32_t>(caller.currentline));
  }
  return {};
}

}  // namespace tagbus::internal
