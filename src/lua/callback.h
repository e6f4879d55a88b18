// A script's function or waiting coroutine, as something that C++ can call.

#ifndef TAGBUS_SRC_LUA_CALLBACK_H_
#define TAGBUS_SRC_LUA_CALLBACK_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "src/lua/host.h"
#include "tagbus/bus/message_view.h"

namespace tagbus::internal {

// The metatable of object targets.
inline constexpr const char* kLuaTarget = "tagbus.target";

// How many values tagbus.wait keeps on its coroutine's stack.
inline constexpr int kWaitStackSize = 3;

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

  // Passes the payload, the tag and the target.
  Flow Call(const MessageView& message) const;
  void Call(std::span<const DescribedValue> arguments) const;

 private:
  template <class PushArguments>
  Flow Run(PushArguments push) const;

  std::shared_ptr<LuaHost> host_;
  std::shared_ptr<LuaScript> script_;
  int reference_;
};

// A script's listener for one type. Its copy of the type's id is equal to the
// original, but does not point into a plug-in.
class TypedLuaListener {
 public:
  TypedLuaListener(std::shared_ptr<LuaCallback> callback, TypeId type);

  TypeId Type() const { return TypeId(&type_->info); }
  Flow operator()(const MessageView& message) const;

 private:
  struct CopiedType {
    std::string name;
    TypeInfo info;
  };

  std::shared_ptr<LuaCallback> callback_;
  std::unique_ptr<CopiedType> type_;
};

template <>
struct AdapterOf<TypedLuaListener> : AdapterFor<Flow(MessageView)> {
  static constexpr bool kTypeIsFixed = false;
  static TypeId PayloadType(const TypedLuaListener& listener) {
    return listener.Type();
  }
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_CALLBACK_H_
