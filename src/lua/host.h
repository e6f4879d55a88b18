// What a LuaBus, its Lua state and its scripts' listeners share.
//
// A Lua error is a longjmp, which skips destructors. So code here is of two
// kinds: what may raise one holds nothing that has a destructor and runs under
// Protect; everything else calls only Lua functions that never raise.

#ifndef TAGBUS_SRC_LUA_HOST_H_
#define TAGBUS_SRC_LUA_HOST_H_

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lua.hpp"
#include "tagbus/bus/message_bus.h"
#include "tagbus/lua/lua_bus.h"

namespace tagbus::internal {

// One run of a script, and all that it has registered.
class LuaScript {
 public:
  LuaScript() = default;
  explicit LuaScript(std::filesystem::path file) : file_(std::move(file)) {}

  // Empty unless it was run from a file.
  const std::filesystem::path& File() const { return file_; }

  void Keep(ListenerId listener);
  void Keep(Scope scope);
  void Drop();
  bool IsDropped() const { return dropped_; }

 private:
  std::filesystem::path file_;
  std::vector<ListenerId> listeners_;
  // A script may forget one that it means to stay open.
  std::vector<Scope> scopes_;
  bool dropped_ = false;
};

struct ScriptName {
  std::string text;
  std::filesystem::path file = {};  // Canonical. Empty unless it is a file's.
};

class LuaHost : public std::enable_shared_from_this<LuaHost> {
 public:
  // Makes `script` the one that registrations belong to, while it lasts.
  class Running {
   public:
    Running(LuaHost& host, const std::shared_ptr<LuaScript>& script)
        : host_(host), outer_(std::exchange(host.running_, &script)) {
      ++host_.depth_;
    }
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running() {
      host_.running_ = outer_;
      if (--host_.depth_ == 0) host_.overflowed_ = false;
    }

   private:
    LuaHost& host_;
    const std::shared_ptr<LuaScript>* outer_;
  };

  LuaHost(lua_State* state, MessageBus& bus);

  // The main thread. Null once the state is closed or the LuaBus destroyed.
  lua_State* State() const { return state_; }
  MessageBus* Bus() const {
    return state_ != nullptr && bus_life_.IsAlive() ? bus_ : nullptr;
  }
  void Detach();

  // Calls `body(lua)`, which may raise. If it does, returns false and sets
  // `error` to the message and its traceback.
  template <class Body>
  bool Protect(Body body, std::string& error) {
    const lua_CFunction call = [](lua_State* lua) {
      (*static_cast<Body*>(lua_touserdata(lua, 1)))(lua);
      return 0;
    };
    return Protect(call, &body, error);
  }

  // Lua's own C stack ends before the bus's nesting limit, and an error there
  // would not end a cycle that branches. So scripts have a lower limit, past
  // which their listeners are skipped until the outermost returns.
  bool MayNest();

  // Each may be null.
  std::shared_ptr<LuaScript> RunningScript() const {
    return running_ != nullptr ? *running_ : nullptr;
  }
  std::shared_ptr<LuaScript> FindScript(std::string_view name) const;

  // For code that was not run through the LuaBus.
  std::shared_ptr<LuaScript> Module(std::string_view name);

  // The name that the file at `path` is loaded under, however it is spelled, or
  // else the one that it would get.
  ScriptName NameOfFile(const std::filesystem::path& path) const;

  std::shared_ptr<LuaScript> StartScript(const ScriptName& name);
  void DropScript(std::string_view name);

  std::map<std::string, LuaBinder, std::less<>>& Binders() { return binders_; }

 private:
  bool Protect(lua_CFunction call, void* body, std::string& error);

  lua_State* state_;
  MessageBus* bus_;
  WeakRef bus_life_;
  using Scripts =
      std::map<std::string, std::shared_ptr<LuaScript>, std::less<>>;
  Scripts scripts_;
  Scripts modules_;
  // Of the files among `scripts_`.
  std::map<std::filesystem::path, std::string> file_names_;
  const std::shared_ptr<LuaScript>* running_ = nullptr;
  int depth_ = 0;
  bool overflowed_ = false;
  std::map<std::string, LuaBinder, std::less<>> binders_;
};

// Sets the global `tagbus`. May raise.
void OpenLibrary(lua_State* lua, LuaHost& host);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_HOST_H_
