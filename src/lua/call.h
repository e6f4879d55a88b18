// One call from a script into tagbus. Nothing here raises a Lua error: each
// step returns false and leaves the text for its caller to raise, once no
// destructor is pending.

#ifndef TAGBUS_SRC_LUA_CALL_H_
#define TAGBUS_SRC_LUA_CALL_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "src/lua/callback.h"
#include "src/lua/host.h"

namespace tagbus::internal {

inline constexpr const char* kLuaHandle = "tagbus.handle";
inline constexpr const char* kLuaScope = "tagbus.scope";

// Stack indices of the metatables, which are upvalues of every function of
// ours: looking one up by name could raise.
inline constexpr int kHostIndex = lua_upvalueindex(1);
inline constexpr int kScopeMetatableIndex = lua_upvalueindex(2);
inline constexpr int kTargetMetatableIndex = lua_upvalueindex(3);

enum class Sending : std::uint8_t { kBroadcast, kQueue, kRetain };

class ScriptCall {
 public:
  explicit ScriptCall(lua_State* lua);

  // (tag [, type, value] [, options])
  bool Send(Sending how, BroadcastResult& result);

  // These take over `reference`, to a function or a coroutine.
  // (tag, ...), with the options at `options_index`
  bool Listen(int reference, int options_index, ListenerId& id);
  // (name, ...)
  bool Bind(int reference, ListenerId& id);

  bool OpenScope(ScopeRef& scope);

  // Returns whether `problem` is empty.
  bool Check(std::string problem);
  const std::string& Error() const { return error_; }

 private:
  struct Options : ListenerOptions {
    const TypeDescription* type = nullptr;
  };

  bool CheckBus();
  bool ReadOptions(int index, bool listening, Options& options);
  std::string ReadOption(std::string_view name, int index, bool listening,
                         Options& options);
  std::string ReadTarget(int index, Target& target);
  void* UserdataAt(int index, int metatable_index);
  const TypeDescription* FindType(std::string_view name);
  std::shared_ptr<LuaCallback> MakeCallback(int reference);
  std::shared_ptr<LuaScript> FindScript();
  void Keep(ListenerId id);

  lua_State* lua_;
  std::shared_ptr<LuaHost> host_;
  std::shared_ptr<LuaScript> script_;
  SourceLocation where_;
  std::string error_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_CALL_H_
