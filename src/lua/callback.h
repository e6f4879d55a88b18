// A script's function or waiting coroutine, as something that C++ can call.

#ifndef TAGBUS_SRC_LUA_CALLBACK_H_
#define TAGBUS_SRC_LUA_CALLBACK_H_

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "src/lua/host.h"
#include "tagbus/bus/message_view.h"

namespace tagbus::internal {

// The metatable of object targets.
inline constexpr const char* kLuaTarget = "tagbus.target";

// `tagbus.STOP`, as a light userdata.
void* LuaStop();

class LuaCallback {
 public:
  // Takes over `reference`, to a function or a thread in the registry.
  LuaCallback(std::shared_ptr<LuaHost> host, std::shared_ptr<LuaScript> script,
              int reference)
      : host_(std::move(host)),
        script_(std::move(script)),
        reference_(reference) {}
  LuaCallback(const LuaCallback&) = delete;
  LuaCallback& operator=(const LuaCallback&) = delete;
  ~LuaCallback();

  // Passes the payload, which is `as` or derives from it, the tag and the
  // target.
  Flow Call(const MessageView& message, TypeId as) const;
  void Call(std::span<const DescribedValue> arguments) const;

 private:
  template <class PushArguments>
  Flow Run(PushArguments push) const;

  std::shared_ptr<LuaHost> host_;
  std::shared_ptr<LuaScript> script_;
  int reference_;
};

// A script's listener on the bus.
struct LuaListener {
  Flow Hear(const MessageView& message);

  std::shared_ptr<LuaCallback> callback;
  // By name, so that nothing here points into a plug-in. Empty to hear all.
  std::string type_name;
  Tag tag;
  SourceLocation registered_at;
  // Done here and not by the bus, which would count a message of another type.
  bool once = false;
  bool spent = false;
  ListenerHandle handle = {};
  std::vector<std::string> reported_types = {};
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_CALLBACK_H_
