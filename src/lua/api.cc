#include "src/lua/api.h"

#include <cstddef>
#include <string_view>
#include <utility>

#include "absl/strings/str_split.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {

std::string_view StringAt(lua_State* lua, int index) {
  if (lua_type(lua, index) != LUA_TSTRING) return {};
  std::size_t size = 0;
  const char* text = lua_tolstring(lua, index, &size);
  return {text, size};
}

void PushPrivateTable(lua_State* lua, const void* key, const char* mode) {
  if (lua_rawgetp(lua, LUA_REGISTRYINDEX, key) == LUA_TTABLE) return;
  lua_pop(lua, 1);
  lua_newtable(lua);
  if (*mode != '\0') {
    lua_newtable(lua);
    lua_pushstring(lua, mode);
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, -2);
  }
  lua_pushvalue(lua, -1);
  lua_rawsetp(lua, LUA_REGISTRYINDEX, key);
}

bool HasPrivateMetatable(lua_State* lua, int index, const void* key) {
  if (lua_getmetatable(lua, index) == 0) return false;
  lua_rawgetp(lua, LUA_REGISTRYINDEX, key);
  const bool same = lua_rawequal(lua, -1, -2) != 0;
  lua_pop(lua, 2);
  return same;
}

void DefineClass(lua_State* lua, const char* name,
                 std::initializer_list<luaL_Reg> methods) {
  luaL_newmetatable(lua, name);
  for (const luaL_Reg& method : methods) {
    lua_pushcfunction(lua, method.func);
    lua_setfield(lua, -2, method.name);
  }
  lua_pushvalue(lua, -1);
  lua_setfield(lua, -2, "__index");
  lua_pop(lua, 1);
}

int TailCall(lua_State* lua) {
  const lua_KFunction finish = [](lua_State* thread, int /*status*/,
                                  lua_KContext /*context*/) {
    return lua_gettop(thread);
  };
  lua_insert(lua, 1);
  lua_callk(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0, finish);
  return lua_gettop(lua);
}

void Unreference(lua_State* lua, int reference) {
  if (lua != nullptr && lua_checkstack(lua, 2) != 0)
    luaL_unref(lua, LUA_REGISTRYINDEX, reference);
}

int CloseThread(lua_State* thread, [[maybe_unused]] lua_State* from) {
#if LUA_VERSION_NUM > 504 || LUA_VERSION_RELEASE_NUM >= 50406
  return lua_closethread(thread, from);
#elif LUA_VERSION_RELEASE_NUM == 50405
  return lua_resetthread(thread, from);
#else
  return lua_resetthread(thread);
#endif
}

// The headers do not say, so this raises an error and sees how it travels.
bool LuaThrows() {
#if defined(__cpp_exceptions)
  static const bool throws = [] {
    bool thrown = false;
    lua_State* lua = luaL_newstate();
    if (lua == nullptr) return true;
    const lua_CFunction probe = [](lua_State* inner) {
      bool& flag = *static_cast<bool*>(lua_touserdata(inner, 1));
      try {
        return lua_error(inner);
      } catch (...) {
        flag = true;
        throw;
      }
    };
    lua_pushcfunction(lua, probe);
    lua_pushlightuserdata(lua, &thrown);
    lua_pcall(lua, 1, 0, 0);
    lua_close(lua);
    return thrown;
  }();
  return throws;
#else
  return false;
#endif
}

void ErrorText::Set(std::string_view lead, std::string_view text) {
  const std::size_t room = text_.size() - 1;
  size_ = lead.copy(text_.data(), room);
  size_ += text.copy(text_.data() + size_, room - size_);
  text_[size_] = '\0';
}

int AddTraceback(lua_State* lua) {
  luaL_traceback(lua, lua, luaL_tolstring(lua, 1, nullptr), 1);
  return 1;
}

void ReportLuaError(std::string_view lead, std::string_view error) {
  for (const absl::string_view line : absl::StrSplit(ToAbsl(error), '\n'))
    Report(std::exchange(lead, "  "), Trim(ToStd(line)));
}

}  // namespace tagbus::internal
