// The functions with which scripts send, and what requests share with them.

#ifndef TAGBUS_SRC_LUA_SENDING_H_
#define TAGBUS_SRC_LUA_SENDING_H_

#include <initializer_list>
#include <optional>
#include <string>

#include "src/lua/arguments.h"
#include "src/lua/host.h"
#include "src/lua/values.h"
#include "tagbus/bus/parcel.h"
#include "tagbus/reflect/type_catalog.h"

namespace tagbus::internal {

// The arguments (tag [, type, value] [, options]), but for the value.
struct Outgoing {
  LuaHost& host;
  Tag tag;
  const TypeDescription* type = nullptr;
  bool has_value = false;  // An empty struct needs none on its channel.
  ScriptOptions options = {};
};

// Holds the script to the type of the tag's channel. May raise.
Outgoing CheckOutgoing(lua_State* lua,
                       std::initializer_list<const char*> option_names);

// Makes the payload, which listeners may edit, and calls `send(bus, parcel)`.
// Returns what is wrong, or nothing.
template <class Send>
std::string WithParcel(lua_State* lua, const Outgoing& outgoing, Send send) {
  Parcel parcel{{{},
                 nullptr,
                 outgoing.tag,
                 outgoing.options.target,
                 CallerLocation(lua),
                 /*editable=*/true}};
  std::optional<Value> value;
  if (const TypeDescription* type = outgoing.type) {
    void* data = value.emplace(*type).Data();
    parcel = {parcel.message.WithPayload(type->type, data), type->value_ops};
    if (outgoing.has_value) {
      std::string problem = ReadValue(lua, 3, *type, data, type->type.Name());
      if (!problem.empty()) return problem;
    }
  }
  MessageBus* bus = outgoing.host.Bus();
  if (bus == nullptr) return kBusIsGone;
  const LuaHost::Visit visit(outgoing.host, lua);
  send(*bus, parcel);
  return {};
}

int LuaBroadcast(lua_State* lua);
int LuaRetain(lua_State* lua);
int LuaQueue(lua_State* lua);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_LUA_SENDING_H_
