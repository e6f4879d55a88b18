// The scripts of one Lua state, and what each has registered on any of its
// buses. ownership.h decides which script a registration belongs to.

#ifndef TAGBUS_SRC_LUA_SCRIPTS_H_
#define TAGBUS_SRC_LUA_SCRIPTS_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "src/lua/api.h"
#include "tagbus/bus/scope.h"
#include "tagbus/delegates/handle.h"

namespace tagbus::internal {

class LuaHost;

// One run of a script. It is never used again, and 0 is none.
using ScriptId = std::int64_t;

struct ScriptName {
  std::string text;
  std::filesystem::path file = {};  // Canonical. Empty unless it is a file's.
};

class LuaScripts {
 public:
  // Pushes the userdata that holds the state's, which is made on first use. May
  // raise.
  static const std::shared_ptr<LuaScripts>& Push(lua_State* lua);
  // From such a userdata. Null once the state is closing.
  static LuaScripts* At(lua_State* lua, int index) {
    return static_cast<std::shared_ptr<LuaScripts>*>(lua_touserdata(lua, index))
        ->get();
  }

  // The main thread. Null once the state is closed.
  lua_State* State() const { return state_; }

  // The name that the file at `path` is loaded under, however it is spelled, or
  // else the one that it would get.
  ScriptName NameOfFile(const std::filesystem::path& path) const;

  // Begins a run, and drops the last of that name.
  ScriptId Start(const ScriptName& name);
  // The run whose code Lua says is from `chunk`. Begins one if there is none.
  ScriptId RunOfChunk(std::string_view chunk);
  bool IsLoaded(ScriptId script) const { return runs_.contains(script); }
  bool IsLoaded(const ScriptName& name) const {
    return by_file_.contains(name.file);
  }
  // False for 0, and for a run from before the state last lost all its buses.
  // Code of such a run that is still going is given a script anew.
  bool IsRemembered(ScriptId script) const { return script > last_forgotten_; }

  // If the script has been dropped, these remove it at once: it may be reloaded
  // by a message that it is itself handling.
  void Keep(ScriptId script, const LuaHost& host, ListenerId listener);
  void Keep(ScriptId script, const LuaHost& host, Scope scope);

  void Drop(ScriptId script);
  void Drop(std::string_view name);

  void AddHost() { ++hosts_; }
  // Removes what was registered through it. With the last, the scripts are
  // forgotten.
  void RemoveHost(const LuaHost& host);

  // What the state is doing.
  struct Running {
    ScriptId script = 0;
    bool is_loading = false;
  } running;                   // On the main thread.
  lua_State* woken = nullptr;  // The coroutine that a message has resumed.
  int listeners_nested = 0;    // Of scripts.
  bool nesting_overflowed = false;
  int shields_nested = 0;

  // Keys of private tables, which are the same for every module.
  char owners_key = 0;
  char bodies_key = 0;
  char scheduler_key = 0;

 private:
  // A listener, or else a scope, which a script may forget and mean to stay
  // open.
  struct Registration {
    const LuaHost* host;
    ListenerId listener = {};
    Scope scope = {};
  };
  struct Run {
    ScriptName name;
    std::vector<Registration> registrations = {};
  };

  static int OnStateClosed(lua_State* lua);
  static void Remove(std::vector<Registration> registrations);
  void Keep(ScriptId script, Registration registration);
  void DropAll();

  lua_State* state_ = nullptr;
  int hosts_ = 0;
  ScriptId last_id_ = 0;
  ScriptId last_forgotten_ = 0;
  std::map<ScriptId, Run> runs_;
  std::map<std::string, ScriptId, std::less<>> by_name_;
  std::map<std::filesystem::path, ScriptId> by_file_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_SCRIPTS_H_
