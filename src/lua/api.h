// Lua's C API, in any supported version, and the means to use it from C++.
//
// A Lua error is usually a longjmp, which skips destructors. So code in this
// layer is of two kinds. What "may raise" holds nothing that has a destructor
// while it does; everything else calls only Lua functions that never raise, or
// goes through Try.

#ifndef TAGBUS_SRC_LUA_API_H_
#define TAGBUS_SRC_LUA_API_H_

#include <array>
#include <cstddef>
#include <exception>
#include <initializer_list>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>

// lua.hpp declares C linkage, which a Lua that was compiled as C++ lacks.
#if defined(TAGBUS_LUA_CXX)
#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"
#else
#include "lua.hpp"
#endif

static_assert(LUA_VERSION_NUM == 504 || LUA_VERSION_NUM == 505,
              "tagbus needs Lua 5.4 or 5.5");
static_assert(sizeof(lua_Integer) == 8,
              "tagbus needs a Lua of 64-bit integers");

namespace tagbus::internal {

// Empty unless the value is a string.
std::string_view StringAt(lua_State* lua, int index);

// May raise.
inline void PushText(lua_State* lua, std::string_view text) {
  lua_pushlstring(lua, text.data(), text.size());
}

// Pushes the registry's table at `key`, which is made on first use. `mode` says
// what it holds weakly. May raise.
void PushPrivateTable(lua_State* lua, const void* key, const char* mode = "");

// Whether the value's metatable is that table.
bool HasPrivateMetatable(lua_State* lua, int index, const void* key);

// Registers the metatable of a kind of userdata. May raise.
void DefineClass(lua_State* lua, const char* name,
                 std::initializer_list<luaL_Reg> methods);

// The first argument, which must be of that kind. May raise.
template <class T>
T& Self(lua_State* lua, const char* metatable) {
  return *static_cast<T*>(luaL_checkudata(lua, 1, metatable));
}

// Pushes a new T as a userdata. May raise.
template <class T>
T& PushNew(lua_State* lua, const char* metatable, int user_values = 0) {
  T* object = ::new (lua_newuserdatauv(lua, sizeof(T), user_values)) T();
  luaL_setmetatable(lua, metatable);
  return *object;
}

// For a C function to return: calls the function on top of the stack with all
// that is below it. That may yield or raise.
int TailCall(lua_State* lua);

// Frees a reference in the registry, unless `lua` is null.
void Unreference(lua_State* lua, int reference);

// Runs a coroutine's `<close>` variables and leaves it dead. Returns Lua's
// status, with any error on the coroutine's stack.
int CloseThread(lua_State* thread, lua_State* from);

// Whether Lua's errors are C++ exceptions.
bool LuaThrows();

// An error's text, which can be held while raising.
class ErrorText {
 public:
  void Set(std::string_view lead, std::string_view text = {});
  bool IsEmpty() const { return size_ == 0; }
  // Raises it, if there is one.
  void Raise(lua_State* lua) const {
    if (!IsEmpty()) luaL_error(lua, "%s", text_.data());
  }

 private:
  std::array<char, 512> text_;
  std::size_t size_ = 0;
};

// Calls `work()`, and raises a C++ exception from it as a Lua error: one must
// not unwind through Lua's frames. If it returns a text, that is raised too,
// unless it is empty.
template <class Work>
void Check(lua_State* lua, Work work) {
  ErrorText error;
  const auto attempt = [&] {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
    } else {
      error.Set(work());
    }
  };
#if defined(__cpp_exceptions)
  try {
    attempt();
  } catch (const std::exception& exception) {
    error.Set("C++ exception: ", exception.what());
  } catch (void*) {  // As Lua's own are.
    if (LuaThrows()) throw;
    error.Set("C++ exception");
  } catch (...) {
    error.Set("C++ exception");
  }
#else
  attempt();
#endif
  error.Raise(lua);
}

int AddTraceback(lua_State* lua);

// Calls `body()`, which may raise, as lua_pcall would call a function. The
// values on top of the stack become its stack, and it leaves its results on top
// of that. Needs two free slots. Returns false with the error on the stack.
template <class Body>
bool Try(lua_State* lua, int arguments, int results, Body body,
         int handler = 0) {
  struct Call {
    Body& body;
    int results;
  } call{body, results};
  const lua_CFunction enter = [](lua_State* inner) {
    const Call& self = *static_cast<Call*>(lua_touserdata(inner, -1));
    lua_pop(inner, 1);
    Check(inner, [&self] { self.body(); });
    return self.results;
  };
  lua_pushcfunction(lua, enter);
  if (arguments > 0) lua_insert(lua, -1 - arguments);
  lua_pushlightuserdata(lua, &call);
  return lua_pcall(lua, arguments + 1, results, handler) == LUA_OK;
}

// The same with no arguments or results. If it raises, `error` is set to the
// message and its traceback.
template <class Body>
bool Protect(lua_State* lua, Body body, std::string& error) {
  if (lua_checkstack(lua, 3) == 0) {
    error = "the Lua stack is full";
    return false;
  }
  lua_pushcfunction(lua, &AddTraceback);
  const int handler = lua_gettop(lua);
  const bool ok = Try(lua, 0, 0, body, handler);
  if (!ok) error = StringAt(lua, -1);
  lua_settop(lua, handler - 1);
  return ok;
}

// A log entry is one line, so a traceback takes several.
void ReportLuaError(std::string_view lead, std::string_view error);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_API_H_
