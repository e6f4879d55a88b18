#include "src/lua/sending.h"

#include <initializer_list>
#include <optional>
#include <string>

#include "tagbus/core/diagnostics.h"
#include "tagbus/tags/channel_type.h"

namespace tagbus::internal {
namespace {

// Returns what is wrong, or nothing.
std::string FitToChannel(Outgoing& outgoing) {
  const std::optional<ChannelType> carried = ChannelType::Find(outgoing.tag);
  if (!carried.has_value()) return {};
  const TypeDescription* own = FindScriptType(carried->Name());
  if (outgoing.type == nullptr && carried->IsEmpty()) outgoing.type = own;
  const TypeId sent = outgoing.type != nullptr ? outgoing.type->type : TypeId();
  if (carried->Accepts(sent)) return {};
  return Concat("the channel ", Quoted(outgoing.tag.Name()), " carries ",
                carried->IsVoid() ? "no payload" : carried->Name(), ", not ",
                sent.IsVoid() ? "a message without a payload" : sent.Name(),
                own != nullptr || carried->IsVoid()
                    ? ""
                    : "; the game offers that type with tagbus::PublishType");
}

int PushResult(lua_State* lua, BroadcastResult result) {
  lua_pushboolean(lua, result.refused ? 0 : 1);
  lua_pushboolean(lua, result.stopped ? 1 : 0);
  return 2;
}

}  // namespace

Outgoing CheckOutgoing(lua_State* lua,
                       std::initializer_list<const char*> option_names) {
  lua_settop(lua, 4);
  Outgoing outgoing{CheckHost(lua), CheckTag(lua, 1)};
  outgoing.has_value = lua_type(lua, 2) == LUA_TSTRING;
  if (outgoing.has_value) {
    outgoing.type = &CheckType(lua, 2);
    outgoing.options = CheckOptions(lua, 4, option_names);
  } else {
    outgoing.options = CheckOptions(lua, 2, option_names,
                                    "; a payload comes after its type's name");
    if (!lua_isnil(lua, 3))
      luaL_error(lua, "a payload comes after its type's name");
  }
  Check(lua, [&] { return FitToChannel(outgoing); });
  return outgoing;
}

int LuaBroadcast(lua_State* lua) {
  const Outgoing outgoing = CheckOutgoing(lua, {"target", "scope", "edit"});
  BroadcastResult result;
  bool pushed = true;
  const auto send = [&](MessageBus& bus, const Parcel& parcel) {
    const MessageView& message = parcel.message;
    result = bus.BroadcastMessage(message.Channel(), message,
                                  {.scope = outgoing.options.scope},
                                  message.SentFrom());
    if (!outgoing.options.edit) return;
    pushed = Try(lua, 0, 1,
                 [&] { PushPayload(lua, message.Type(), message.Data()); });
  };
  Check(lua, [&] { return WithParcel(lua, outgoing, send); });
  if (!pushed) return lua_error(lua);
  if (!outgoing.options.edit) return PushResult(lua, result);
  PushResult(lua, result);
  lua_rotate(lua, -3, -1);
  return 3;
}

int LuaRetain(lua_State* lua) {
  const Outgoing outgoing = CheckOutgoing(lua, {"target", "scope"});
  BroadcastResult result;
  Check(lua, [&] {
    return WithParcel(lua, outgoing,
                      [&](MessageBus& bus, const Parcel& parcel) {
                        result = bus.Retain(parcel, outgoing.options.scope);
                      });
  });
  return PushResult(lua, result);
}

int LuaQueue(lua_State* lua) {
  const Outgoing outgoing =
      CheckOutgoing(lua, {"target", "scope", "after", "coalesce"});
  bool accepted = false;
  Check(lua, [&] {
    return WithParcel(lua, outgoing,
                      [&](MessageBus& bus, const Parcel& parcel) {
                        accepted = bus.Queue(parcel, outgoing.options.scope,
                                             outgoing.options.timing);
                      });
  });
  lua_pushboolean(lua, accepted ? 1 : 0);
  return 1;
}

}  // namespace tagbus::internal
