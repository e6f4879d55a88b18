// A script's function or waiting coroutine, as something that C++ can call.

#ifndef TAGBUS_SRC_LUA_CALLBACK_H_
#define TAGBUS_SRC_LUA_CALLBACK_H_

#include <memory>
#include <span>
#include <string>
#include <utility>

#include "src/lua/host.h"
#include "tagbus/bus/message_view.h"

namespace tagbus::internal {

// `tagbus.STOP`, as a light userdata.
inline char lua_stop;

struct LuaWait;

class LuaCallback {
 public:
  // What a library function holds until it has made the callback.
  struct Parts {
    ScriptId script = 0;
    int reference = LUA_NOREF;  // To a function or a LuaWait, in the registry.
    LuaWait* wait = nullptr;
    int parameters = 3;  // What the function does not take is not made.
  };

  // For the function at `index`. May raise.
  static Parts FromFunction(lua_State* lua, LuaHost& host, int index);

  // Takes over the reference.
  LuaCallback(LuaHost& host, const Parts& parts)
      : host_(host.shared_from_this()), parts_(parts) {}
  LuaCallback(LuaCallback&&) = default;
  LuaCallback& operator=(LuaCallback&&) = delete;
  ~LuaCallback();

  // Passes the payload, the tag and the target.
  Flow operator()(const MessageView& message) const;
  // The same, and then stores the table that the function was given.
  Flow Edit(const TypeDescription& type, const MessageView& message) const;
  void Call(std::span<const DescribedValue> arguments) const;

  // Calls `body(lua)`, which may raise, as the callback's script. The function
  // or the LuaWait is on top of the stack.
  template <class Body>
  void Run(Body body) const {
    lua_State* const lua = host_->State();
    if (lua == nullptr || !MayNest()) return;
    const LuaHost::Visit visit(*host_, {parts_.script});
    const int outer = Scripts().listeners_nested++;
    const auto call = [&] {
      lua_rawgeti(lua, LUA_REGISTRYINDEX, parts_.reference);
      body(lua);
    };
    if (std::string error; !Protect(lua, call, error))
      ReportLuaError("error in a Lua listener: ", error);
    Unnest(outer);
  }

  LuaScripts& Scripts() const { return host_->Scripts(); }
  ScriptId Script() const { return parts_.script; }

 private:
  bool MayNest() const;
  void Unnest(int outer) const;

  std::shared_ptr<LuaHost> host_;
  Parts parts_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_CALLBACK_H_
