// All here may raise.

#include "src/lua/ownership.h"

#include <string>
#include <string_view>
#include <utility>

#include "src/lua/wait.h"

namespace tagbus::internal {
namespace {

// A wrapper's upvalues.
constexpr int kOriginal = lua_upvalueindex(1);
constexpr int kScripts = lua_upvalueindex(2);

constexpr const char* kLoadClass = "tagbus.load";

// Pushes what a private table has for the running thread.
void PushNote(lua_State* lua, const void* table) {
  PushPrivateTable(lua, table, "k");
  lua_pushthread(lua);
  lua_rawget(lua, -2);
  lua_remove(lua, -2);
}

// Pushes the outermost Lua function of the running thread, or nil if that is
// not the one that it was started with.
void PushBody(lua_State* lua) {
  lua_pushnil(lua);
  lua_Debug frame;
  for (int level = 1; lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "ft", &frame);
    if (lua_iscfunction(lua, -1) != 0) {
      lua_pop(lua, 1);
      continue;
    }
    if (frame.istailcall != 0) {
      lua_pop(lua, 1);
      lua_pushnil(lua);
    }
    lua_remove(lua, -2);
  }
}

// The script that defines the body on top of the stack, or else the handler, or
// else the code that is calling.
ScriptId DefiningScript(lua_State* lua, LuaScripts& scripts, int handler) {
  lua_Debug code{};
  code.source = "";
  if (!lua_isnil(lua, -1) || (handler != 0 && lua_isfunction(lua, handler) &&
                              lua_iscfunction(lua, handler) == 0)) {
    lua_pushvalue(lua, lua_isnil(lua, -1) ? handler : -1);
    lua_getinfo(lua, ">S", &code);
  } else if (lua_getstack(lua, 1, &code) != 0) {
    lua_getinfo(lua, "S", &code);
  }
  ScriptId script = 0;
  Check(lua, [&] { script = scripts.RunOfChunk(ChunkName(code)); });
  return script;
}

// A coroutine that we did not see being made keeps the script that is first
// found for it, until the game uses the thread again for another body.
ScriptId ScriptOfCoroutine(lua_State* lua, LuaScripts& scripts, int handler) {
  PushNote(lua, &scripts.owners_key);
  ScriptId script = lua_tointeger(lua, -1);
  PushNote(lua, &scripts.bodies_key);
  const bool is_noted = scripts.IsRemembered(script);
  if (is_noted && lua_isnil(lua, -1)) return script;
  PushBody(lua);
  if (is_noted && (lua_isnil(lua, -1) || lua_rawequal(lua, -1, -2) != 0))
    return script;
  script =
      scripts.running.is_loading && scripts.IsRemembered(scripts.running.script)
          ? scripts.running.script
          : DefiningScript(lua, scripts, handler);
  PushPrivateTable(lua, &scripts.bodies_key, "k");
  lua_pushthread(lua);
  lua_pushvalue(lua, -3);
  lua_rawset(lua, -3);
  lua_pushthread(lua);
  SetOwner(lua, scripts, script);
  return script;
}

int CallOriginal(lua_State* lua) {
  lua_pushvalue(lua, kOriginal);
  return TailCall(lua);
}

// coroutine.create and coroutine.wrap
int MakeCoroutine(lua_State* lua) {
  LuaScripts* scripts = LuaScripts::At(lua, kScripts);
  if (scripts == nullptr || !lua_isfunction(lua, 1)) return CallOriginal(lua);
  const ScriptId script = CurrentScript(lua, *scripts, 1);
  lua_pushvalue(lua, kOriginal);
  lua_insert(lua, 1);
  lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
  const int results = lua_gettop(lua);
  luaL_checkstack(lua, 8, nullptr);
  // The function that wrap returns has the thread as its upvalue.
  if (results > 0 && lua_getupvalue(lua, 1, 1) == nullptr)
    lua_pushvalue(lua, 1);
  if (results > 0 && lua_isthread(lua, -1)) SetOwner(lua, *scripts, script);
  lua_settop(lua, results);
  return results;
}

// A file or a module as it runs. It is a to-be-closed value, not a protected
// call, so that an error keeps its traceback. Its user values are the scripts
// and the thread.
struct Load {
  ScriptId script = 0;
  LuaScripts::Running outer;
  bool succeeded = false;
};

// For the thread on top of the stack, which it pops.
void SetRunning(lua_State* lua, LuaScripts& scripts,
                LuaScripts::Running running) {
  if (lua_tothread(lua, -1) != scripts.State())
    return SetOwner(lua, scripts, running.script);
  scripts.running = running;
  lua_pop(lua, 1);
}

int EndLoad(lua_State* lua) {
  const Load& load = Self<Load>(lua, kLoadClass);
  lua_getiuservalue(lua, 1, 1);
  LuaScripts* scripts = LuaScripts::At(lua, -1);
  if (scripts == nullptr) return 0;
  lua_getiuservalue(lua, 1, 2);
  SetRunning(lua, *scripts, load.outer);
  if (!load.succeeded) scripts->Drop(load.script);
  return 0;
}

// Calls the original as a new run of the script that `name_it(scripts)` names.
template <class NameIt>
int CallAsScript(lua_State* lua, NameIt name_it) {
  LuaScripts* scripts = LuaScripts::At(lua, kScripts);
  if (scripts == nullptr) return CallOriginal(lua);
  const int arguments = lua_gettop(lua);
  auto& load = PushNew<Load>(lua, kLoadClass, 2);
  lua_pushvalue(lua, kScripts);
  lua_setiuservalue(lua, -2, 1);
  lua_pushthread(lua);
  lua_setiuservalue(lua, -2, 2);
  load.outer = lua == scripts->State()
                   ? scripts->running
                   : LuaScripts::Running{CurrentScript(lua, *scripts)};
  Check(lua, [&] { load.script = scripts->Start(name_it(*scripts)); });
  lua_pushvalue(lua, kOriginal);
  lua_rotate(lua, 1, 2);
  lua_toclose(lua, 1);
  lua_pushthread(lua);
  SetRunning(lua, *scripts, {load.script, true});
  const lua_KFunction finish = [](lua_State* thread, int /*status*/,
                                  lua_KContext /*context*/) {
    static_cast<Load*>(lua_touserdata(thread, 1))->succeeded = true;
    return lua_gettop(thread) - 1;
  };
  lua_callk(lua, arguments, LUA_MULTRET, 0, finish);
  return finish(lua, LUA_OK, 0);
}

// The game may have put its own in the place of dofile, so that does the
// loading, perhaps from an archive. Compiling here too keeps the last run if
// the new text is broken or its file has gone.
int DoFile(lua_State* lua) {
  LuaScripts* scripts = LuaScripts::At(lua, kScripts);
  if (scripts == nullptr || lua_type(lua, 1) != LUA_TSTRING)
    return CallOriginal(lua);
  const char* path = lua_tostring(lua, 1);
  const int status = luaL_loadfile(lua, path);
  lua_pop(lua, 1);
  bool will_fail = status == LUA_ERRSYNTAX;
  if (status == LUA_ERRFILE)
    Check(lua,
          [&] { will_fail = scripts->IsLoaded(scripts->NameOfFile(path)); });
  if (will_fail) return CallOriginal(lua);
  return CallAsScript(lua, [&](LuaScripts& known) {
    ScriptName name = known.NameOfFile(path);
    if (status == LUA_ERRFILE) name.file.clear();
    return name;
  });
}

// A module's loader. It is named after its file if it is one.
int LoadModule(lua_State* lua) {
  lua_Debug code;
  lua_pushvalue(lua, kOriginal);
  lua_getinfo(lua, ">S", &code);
  const std::string_view module = StringAt(lua, 1);
  return CallAsScript(lua, [&](LuaScripts& scripts) {
    const bool is_file =
        std::string_view(code.what) == "main" && code.source[0] == '@';
    return is_file ? scripts.NameOfFile(ChunkName(code))
                   : ScriptName{std::string(module)};
  });
}

bool IsWrapper(lua_State* lua, int index, int scripts) {
  if (lua_iscfunction(lua, index) == 0 ||
      lua_getupvalue(lua, index, 2) == nullptr) {
    return false;
  }
  const bool ours = lua_rawequal(lua, -1, scripts) != 0;
  lua_pop(lua, 1);
  return ours;
}

// Takes the place of the first of package.searchers, and tries them all, so
// that those which are added later count too. If none finds the module,
// `require` asks the others again and gathers their reasons.
int Search(lua_State* lua) {
  lua_settop(lua, 1);
  for (lua_Integer place = 1;
       lua_rawgeti(lua, lua_upvalueindex(3), place) != LUA_TNIL; ++place) {
    while (IsWrapper(lua, 2, kScripts)) {
      lua_getupvalue(lua, 2, 1);
      lua_replace(lua, 2);
    }
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 2);
    if (lua_isfunction(lua, 2)) {
      lua_pushvalue(lua, 2);
      lua_pushvalue(lua, kScripts);
      lua_pushcclosure(lua, &LoadModule, 2);
      lua_replace(lua, 2);
      return 2;
    }
    lua_settop(lua, 1);
  }
  lua_settop(lua, 1);
  return CallOriginal(lua);
}

int Yield(lua_State* lua) {
  const LuaScripts* scripts = LuaScripts::At(lua, kScripts);
  lua_pushvalue(lua, kOriginal);
  return scripts != nullptr ? YieldToScheduler(lua, *scripts) : TailCall(lua);
}

// Pushes what `table` has for `key`, and says whether it is a table. Raw, since
// a game may make reading an unknown global an error.
bool GetTable(lua_State* lua, int table, const char* key) {
  lua_pushstring(lua, key);
  return lua_rawget(lua, table) == LUA_TTABLE;
}

// Wraps what `table` has for the key on top of the stack, and pops that. The
// wrapper's third upvalue is the table.
void Wrap(lua_State* lua, int scripts, int table, lua_CFunction wrapper) {
  const int key = lua_gettop(lua);
  lua_pushvalue(lua, key);
  if (lua_rawget(lua, table) == LUA_TFUNCTION &&
      !IsWrapper(lua, key + 1, scripts)) {
    lua_pushvalue(lua, scripts);
    lua_pushvalue(lua, table);
    lua_pushcclosure(lua, wrapper, 3);
    lua_rawset(lua, table);
  }
  lua_settop(lua, key - 1);
}

}  // namespace

std::string_view ChunkName(const lua_Debug& code) {
  return code.source[0] == '@' || code.source[0] == '=' ? code.source + 1
                                                        : "[string]";
}

void SetOwner(lua_State* lua, LuaScripts& scripts, ScriptId script) {
  PushPrivateTable(lua, &scripts.owners_key, "k");
  lua_insert(lua, -2);
  lua_pushinteger(lua, script);
  lua_rawset(lua, -3);
  lua_pop(lua, 1);
}

ScriptId CurrentScript(lua_State* lua, LuaScripts& scripts, int handler) {
  const bool is_main = lua == scripts.State();
  if (is_main && scripts.IsRemembered(scripts.running.script))
    return scripts.running.script;
  luaL_checkstack(lua, 12, nullptr);
  const int top = lua_gettop(lua);
  if (is_main) PushBody(lua);
  const ScriptId script = is_main ? DefiningScript(lua, scripts, handler)
                                  : ScriptOfCoroutine(lua, scripts, handler);
  lua_settop(lua, top);
  return script;
}

void WrapStandardLibrary(lua_State* lua) {
  DefineClass(lua, kLoadClass, {{"__close", &EndLoad}});
  LuaScripts::Push(lua);
  const int scripts = lua_gettop(lua);
  const auto wrap = [&](const char* name, lua_CFunction wrapper) {
    lua_pushstring(lua, name);
    Wrap(lua, scripts, lua_gettop(lua) - 1, wrapper);
  };
  lua_pushglobaltable(lua);
  const int globals = lua_gettop(lua);
  wrap("dofile", &DoFile);
  if (GetTable(lua, globals, "coroutine")) {
    wrap("create", &MakeCoroutine);
    wrap("wrap", &MakeCoroutine);
    wrap("yield", &Yield);
  }
  if (GetTable(lua, globals, "package") &&
      GetTable(lua, lua_gettop(lua), "searchers")) {
    lua_pushinteger(lua, 1);
    Wrap(lua, scripts, lua_gettop(lua) - 1, &Search);
  }
  lua_settop(lua, scripts - 1);
}

}  // namespace tagbus::internal
