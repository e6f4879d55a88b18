// The functions that scripts call. Each may raise a Lua error, so each holds
// only plain values, and does its C++ work inside Guarded.

#include <array>
#include <exception>
#include <initializer_list>
#include <memory>
#include <new>
#include <string>

#include "src/lua/call.h"
#include "src/lua/callback.h"
#include "src/lua/host.h"

namespace tagbus::internal {
namespace {

using ErrorText = std::array<char, 1024>;

// An exception from a C++ listener must not unwind through Lua's frames either.
template <class Work>
bool Attempt(lua_State* lua, Work work, ErrorText& error) {
  ScriptCall call(lua);
#if defined(__cpp_exceptions)
  try {
    if (work(call)) return true;
  } catch (const std::exception& exception) {
    call.Check(std::string("C++ exception: ") + exception.what());
  } catch (...) {
    call.Check("C++ exception");
  }
#else
  if (work(call)) return true;
#endif
  error[call.Error().copy(error.data(), error.size() - 1)] = '\0';
  return false;
}

template <class Work>
void Guarded(lua_State* lua, Work work) {
  ErrorText error;
  if (!Attempt(lua, work, error)) luaL_error(lua, "%s", error.data());
}

template <class T>
T& PushNew(lua_State* lua, const char* metatable) {
  T* object = ::new (lua_newuserdatauv(lua, sizeof(T), 0)) T();
  luaL_setmetatable(lua, metatable);
  return *object;
}

template <class T>
T& Self(lua_State* lua, const char* metatable) {
  return *static_cast<T*>(luaL_checkudata(lua, 1, metatable));
}

int Return(lua_State* lua, bool value) {
  lua_pushboolean(lua, value ? 1 : 0);
  return 1;
}

int ReferToFunction(lua_State* lua, int index) {
  luaL_checktype(lua, index, LUA_TFUNCTION);
  lua_pushvalue(lua, index);
  return luaL_ref(lua, LUA_REGISTRYINDEX);
}

int Listen(lua_State* lua) {
  lua_settop(lua, 3);
  auto& id = PushNew<ListenerId>(lua, kLuaHandle);
  const int function = ReferToFunction(lua, 2);
  Guarded(lua, [&](ScriptCall& call) { return call.Listen(function, 3, id); });
  return 1;
}

int Bind(lua_State* lua) {
  lua_settop(lua, 2);
  auto& id = PushNew<ListenerId>(lua, kLuaHandle);
  const int function = ReferToFunction(lua, 2);
  Guarded(lua, [&](ScriptCall& call) { return call.Bind(function, id); });
  return 1;
}

int Wait(lua_State* lua) {
  if (lua_isyieldable(lua) == 0)
    return luaL_error(lua, "tagbus.wait needs a coroutine");
  lua_settop(lua, kWaitStackSize - 1);
  auto& id = PushNew<ListenerId>(lua, kLuaHandle);
  // Unregisters when the wait ends, however it does.
  lua_toclose(lua, kWaitStackSize);
  lua_pushthread(lua);
  const int thread = luaL_ref(lua, LUA_REGISTRYINDEX);
  Guarded(lua, [&](ScriptCall& call) { return call.Listen(thread, 2, id); });
  const lua_KFunction finish = [](lua_State* resumed, int /*status*/,
                                  lua_KContext /*context*/) {
    return lua_gettop(resumed) - kWaitStackSize;
  };
  const bool replayed = lua_gettop(lua) > kWaitStackSize;
  if (replayed) return finish(lua, LUA_OK, 0);
  return lua_yieldk(lua, 0, 0, finish);
}

template <Sending kHow>
int Send(lua_State* lua) {
  lua_settop(lua, 4);
  BroadcastResult result;
  Guarded(lua, [&](ScriptCall& call) { return call.Send(kHow, result); });
  return Return(lua, !result.refused) +
         (kHow == Sending::kQueue ? 0 : Return(lua, result.stopped));
}

int OpenScope(lua_State* lua) {
  auto& scope = PushNew<ScopeRef>(lua, kLuaScope);
  Guarded(lua, [&](ScriptCall& call) { return call.OpenScope(scope); });
  return 1;
}

int CloseScope(lua_State* lua) {
  Self<ScopeRef>(lua, kLuaScope).Close();
  return 0;
}

int UnregisterHandle(lua_State* lua) {
  return Return(lua, Unregister(Self<ListenerId>(lua, kLuaHandle)));
}

int IsHandleValid(lua_State* lua) {
  return Return(lua, IsRegistered(Self<ListenerId>(lua, kLuaHandle)));
}

constexpr const char* kLuaHost = "tagbus.host";

// Runs when the state is closed.
int ReleaseHost(lua_State* lua) {
  auto& host = Self<std::shared_ptr<LuaHost>>(lua, kLuaHost);
  if (host != nullptr) host->Detach();
  host = nullptr;
  return 0;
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

}  // namespace

void OpenLibrary(lua_State* lua, LuaHost& host) {
  DefineClass(lua, kLuaHost, {{"__gc", &ReleaseHost}});
  DefineClass(lua, kLuaScope,
              {{"close", &CloseScope}, {"__close", &CloseScope}});
  DefineClass(lua, kLuaHandle,
              {{"unregister", &UnregisterHandle},
               {"__close", &UnregisterHandle},
               {"is_valid", &IsHandleValid}});

  constexpr luaL_Reg kFunctions[] = {{"listen", &Listen},
                                     {"wait", &Wait},
                                     {"broadcast", &Send<Sending::kBroadcast>},
                                     {"queue", &Send<Sending::kQueue>},
                                     {"retain", &Send<Sending::kRetain>},
                                     {"scope", &OpenScope},
                                     {"bind", &Bind},
                                     {nullptr, nullptr}};
  lua_newtable(lua);
  auto& shared = PushNew<std::shared_ptr<LuaHost>>(lua, kLuaHost);
  shared = host.shared_from_this();
  // Anchored, so that only closing the state collects it.
  lua_pushvalue(lua, -1);
  lua_rawsetp(lua, LUA_REGISTRYINDEX, &host);
  luaL_getmetatable(lua, kLuaScope);
  luaL_setfuncs(lua, kFunctions, 2);
  lua_pushlightuserdata(lua, LuaStop());
  lua_setfield(lua, -2, "STOP");
  lua_setglobal(lua, "tagbus");
}

}  // namespace tagbus::internal
