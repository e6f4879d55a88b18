// One bus in one Lua state. A LuaBus, its table of functions and its scripts'
// listeners share it.

#ifndef TAGBUS_SRC_LUA_HOST_H_
#define TAGBUS_SRC_LUA_HOST_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "src/lua/api.h"
#include "src/lua/scripts.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/delegates/multicast_delegate.h"
#include "tagbus/lua/lua_bus.h"

namespace tagbus::internal {

class LuaHost : public std::enable_shared_from_this<LuaHost> {
 public:
  // Lasts while a script runs, or calls the bus. It shields the C++ listeners
  // that the script reaches: one of them may call Lua unprotected, and the
  // error would jump over the bus.
  class Visit final : ListenerShield {
   public:
    // A script on the thread `caller` calls the bus.
    Visit(LuaHost& host, lua_State* caller)
        : Visit(host, host.scripts_->running, caller) {}
    // The main thread runs a script.
    Visit(LuaHost& host, LuaScripts::Running running,
          lua_State* caller = nullptr)
        : host_(host),
          caller_(caller),
          outer_running_(std::exchange(host.scripts_->running, running)),
          outer_shield_(host.SetShield(this)) {}
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() {
      host_.SetShield(outer_shield_);
      host_.scripts_->running = outer_running_;
    }

   private:
    bool Run(void (*turn)(void*), void* context) override;

    LuaHost& host_;
    lua_State* caller_;
    LuaScripts::Running outer_running_;
    ListenerShield* outer_shield_;
  };

  explicit LuaHost(MessageBus& bus) : bus_(&bus), bus_life_(bus.Weak()) {}

  void Attach(std::shared_ptr<LuaScripts> scripts);
  // Removes all that was registered through this.
  void Detach();

  LuaScripts& Scripts() const { return *scripts_; }
  // The main thread. Null once the state is closed or the LuaBus destroyed.
  lua_State* State() const { return attached_ ? scripts_->State() : nullptr; }
  MessageBus* Bus() const {
    return State() != nullptr && bus_life_.IsAlive() ? bus_ : nullptr;
  }

  // Gives a listener or a scope to a script.
  template <class Registration>
  void Keep(ScriptId script, Registration registration) {
    scripts_->Keep(detaching_ ? 0 : script, *this, std::move(registration));
  }

  // Lua's own C stack ends before the bus's nesting limit, and an error there
  // would not end a cycle that branches. So scripts have a lower limit, past
  // which their listeners are skipped until the outermost returns.
  static constexpr int kMostNested = 32;

  // References to waits that can no longer end. See wait.h.
  std::vector<int> abandoned_waits;
  // Never broadcast. Each binding owns an answer or a delay that a script waits
  // for, which gives that a handle like any listener's.
  MulticastDelegate<void()> awaited;
  std::map<std::string, LuaBinder, std::less<>> binders;

 private:
  ListenerShield* SetShield(ListenerShield* shield) {
    return bus_life_.IsAlive() ? bus_->SetShield(shield) : nullptr;
  }

  std::shared_ptr<LuaScripts> scripts_ = std::make_shared<LuaScripts>();
  MessageBus* bus_;
  WeakRef bus_life_;
  bool attached_ = false;
  bool detaching_ = false;
};

// In a function of the table, whose upvalue holds it. Null once it is detached.
inline LuaHost* CallingHost(lua_State* lua) {
  const auto& host = *static_cast<std::shared_ptr<LuaHost>*>(
      lua_touserdata(lua, lua_upvalueindex(1)));
  return host != nullptr && host->State() != nullptr ? host.get() : nullptr;
}

inline constexpr const char* kBusIsGone = "the message bus is gone";

// The same, but raises that error.
inline LuaHost& CheckHost(lua_State* lua) {
  LuaHost* host = CallingHost(lua);
  if (host == nullptr) luaL_error(lua, kBusIsGone);
  return *host;
}

// Sets a global to the table of functions. May raise.
void OpenLibrary(lua_State* lua, LuaHost& host, const char* global);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_HOST_H_
