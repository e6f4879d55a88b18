// The table of functions that scripts call, and those of them that listen. Each
// may raise, so each holds only plain values, and does its C++ work in Check.

#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "src/lua/arguments.h"
#include "src/lua/callback.h"
#include "src/lua/host.h"
#include "src/lua/ownership.h"
#include "src/lua/requests.h"
#include "src/lua/sending.h"
#include "src/lua/values.h"
#include "src/lua/wait.h"
#include "tagbus/bus/typed_view_listener.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/tags/channel_type.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus::internal {
namespace {

constexpr const char* kHostClass = "tagbus.host";
constexpr const char* kHandleClass = "tagbus.handle";

int ReleaseHost(lua_State* lua) {
  Self<std::shared_ptr<LuaHost>>(lua, kHostClass) = nullptr;
  return 0;
}

int Return(lua_State* lua, bool value) {
  lua_pushboolean(lua, value ? 1 : 0);
  return 1;
}

// Listening

// Returns what is wrong with listening for the options' type, or nothing.
std::string FindMisfit(Tag tag, const ScriptOptions& options) {
  const TypeDescription* type = options.type;
  if (options.edit &&
      (type == nullptr || type->kind != TypeDescription::Kind::kStruct)) {
    return "edit: this needs the option `type`, for a struct or a table";
  }
  // Below a channel, any type may be sent.
  if (type == nullptr || options.match == Match::kPartial) return {};
  const std::optional<ChannelType> carried = ChannelType::Find(tag);
  if (!carried.has_value() || carried->Accepts(type->type)) return {};
  // The bases of one that is not published are not known here.
  const TypeDescription* own = FindScriptType(carried->Name());
  if (!carried->IsVoid() && (own == nullptr || own->type.IsA(type->type)))
    return {};
  return Concat("the channel ", Quoted(tag.Name()), " carries ",
                carried->IsVoid() ? "no payload" : carried->Name(), ", not ",
                type->type.Name());
}

ListenerHandle RegisterLuaListener(MessageBus& bus, Tag tag,
                                   LuaCallback callback,
                                   const ScriptOptions& options,
                                   SourceLocation where) {
  if (options.type == nullptr)
    return bus.RegisterListener(tag, std::move(callback), options, where);
  auto hear = [callback = std::move(callback), where, edits = options.edit,
               has_reported = false](const MessageView& message) mutable {
    // It is found anew each time, since its plug-in may come and go.
    const TypeDescription* type = FindScriptType(message.Type().Name());
    if (type == nullptr || type->type != message.Type())
      return callback(message);
    const MessageView typed = message.WithPayload(type->type, message.Data());
    if (!edits) return callback(typed);
    if (message.IsEditable()) return callback.Edit(*type, typed);
    if (!std::exchange(has_reported, true)) {
      Report("the listener registered at ", where,
             " edits, so it skipped a message that may not be edited, sent on ",
             Quoted(message.Channel().Name()), " from ", message.SentFrom(),
             "; send tagbus::Editable(variable) or a temporary");
    }
    return Flow::kContinue;
  };
  return bus.RegisterListener(
      tag, TypedViewListener(options.type->type, std::move(hear)), options,
      where);
}

// `add` is RegisterLuaListener or RegisterLuaResponder.
ListenerId Register(lua_State* lua, const LuaCallback::Parts& parts,
                    LuaHost& host, Tag tag, const ScriptOptions& options,
                    decltype(&RegisterLuaListener) add) {
  ListenerId id;
  Check(lua, [&]() -> std::string {
    LuaCallback callback(host, parts);
    MessageBus* bus = host.Bus();
    if (bus == nullptr) return kBusIsGone;
    std::string misfit = FindMisfit(tag, options);
    if (!misfit.empty() || !host.Scripts().IsLoaded(parts.script))
      return misfit;
    id = add(*bus, tag, std::move(callback), options, CallerLocation(lua)).Id();
    host.Keep(parts.script, id);
    return {};
  });
  return id;
}

// (tag, function [, options])
int RegisterFunction(lua_State* lua,
                     std::initializer_list<const char*> option_names,
                     decltype(&RegisterLuaListener) add) {
  LuaHost& host = CheckHost(lua);
  const Tag tag = CheckTag(lua, 1);
  const ScriptOptions options = CheckOptions(lua, 3, option_names);
  lua_settop(lua, 3);
  auto& id = PushNew<ListenerId>(lua, kHandleClass);
  id = Register(lua, LuaCallback::FromFunction(lua, host, 2), host, tag,
                options, add);
  return 1;
}

int Listen(lua_State* lua) {
  return RegisterFunction(lua,
                          {"match", "priority", "once", "replay", "target",
                           "scope", "type", "edit"},
                          &RegisterLuaListener);
}

int Respond(lua_State* lua) {
  return RegisterFunction(lua, {"once", "target", "scope", "type"},
                          &RegisterLuaResponder);
}

int WaitForMessage(lua_State* lua) {
  LuaHost& host = CheckHost(lua);
  const Tag tag = CheckTag(lua, 1);
  ScriptOptions options = CheckOptions(
      lua, 2,
      {"match", "priority", "once", "replay", "target", "scope", "type"});
  options.once = false;  // It outlasts a message that cannot be passed to Lua.
  const LuaCallback::Parts parts = BeginWait(lua, host, "wait");
  parts.wait->listener =
      Register(lua, parts, host, tag, options, &RegisterLuaListener);
  return Await(lua);
}

int SetScheduler(lua_State* lua) {
  LuaHost& host = CheckHost(lua);
  lua_settop(lua, 1);
  if (!lua_isnil(lua, 1)) luaL_checktype(lua, 1, LUA_TFUNCTION);
  lua_rawsetp(lua, LUA_REGISTRYINDEX, &host.Scripts().scheduler_key);
  return 0;
}

int Bind(lua_State* lua) {
  LuaHost& host = CheckHost(lua);
  lua_settop(lua, 2);
  auto& id = PushNew<ListenerId>(lua, kHandleClass);
  const LuaCallback::Parts parts = LuaCallback::FromFunction(lua, host, 2);
  Check(lua, [&]() -> std::string {
    const auto callback = std::make_shared<LuaCallback>(host, parts);
    const std::string_view name = StringAt(lua, 1);
    const auto binder = host.binders.find(name);
    if (binder == host.binders.end()) {
      return Concat("unknown delegate ", Quoted(name),
                    ": the game offers one with LuaBus::Expose");
    }
    const auto call = [callback](std::span<const DescribedValue> arguments) {
      callback->Call(arguments);
    };
    id = binder->second(call).Id();
    host.Keep(parts.script, id);
    if (id.serial != 0) return {};
    return Concat("the owner of the delegate ", Quoted(name), " is dead");
  });
  return 1;
}

int UnregisterHandle(lua_State* lua) {
  return Return(lua, Unregister(Self<ListenerId>(lua, kHandleClass)));
}

int IsHandleValid(lua_State* lua) {
  return Return(lua, IsRegistered(Self<ListenerId>(lua, kHandleClass)));
}

// Tags and scopes

int Define(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TSTRING);
  if (!lua_isnoneornil(lua, 2)) luaL_checktype(lua, 2, LUA_TSTRING);
  Tag tag;
  Check(lua, [&] {
    const absl::StatusOr<Tag> added =
        TagRegistry::Global().Add(StringAt(lua, 1), StringAt(lua, 2));
    tag = added.value_or(Tag());
    return std::string(added.status().message());
  });
  PushText(lua, tag.Name());
  return 1;
}

int OpenScope(lua_State* lua) {
  LuaHost& host = CheckHost(lua);
  auto& scope = PushNew<ScopeRef>(lua, kScopeClass);
  const ScriptId script = CurrentScript(lua, host.Scripts());
  Check(lua, [&]() -> std::string_view {
    if (host.Bus() == nullptr) return kBusIsGone;
    Scope opened(*host.Bus());
    scope = opened;
    host.Keep(script, std::move(opened));
    return {};
  });
  return 1;
}

int CloseScope(lua_State* lua) {
  Self<ScopeRef>(lua, kScopeClass).Close();
  return 0;
}

}  // namespace

void OpenLibrary(lua_State* lua, LuaHost& host, const char* global) {
  DefineClass(lua, kHostClass, {{"__gc", &ReleaseHost}});
  DefineClass(lua, kScopeClass,
              {{"close", &CloseScope}, {"__close", &CloseScope}});
  DefineClass(lua, kHandleClass,
              {{"unregister", &UnregisterHandle},
               {"__close", &UnregisterHandle},
               {"is_valid", &IsHandleValid}});
  DefineWaitClass(lua);
  DefineReplyClass(lua);

  constexpr luaL_Reg kFunctions[] = {{"listen", &Listen},
                                     {"wait", &WaitForMessage},
                                     {"set_scheduler", &SetScheduler},
                                     {"bind", &Bind},
                                     {"broadcast", &LuaBroadcast},
                                     {"retain", &LuaRetain},
                                     {"queue", &LuaQueue},
                                     {"request", &LuaRequest},
                                     {"ask", &LuaAsk},
                                     {"respond", &Respond},
                                     {"sleep", &LuaSleep},
                                     {"define", &Define},
                                     {"scope", &OpenScope},
                                     {nullptr, nullptr}};
  lua_newtable(lua);
  auto& shared = PushNew<std::shared_ptr<LuaHost>>(lua, kHostClass);
  shared = host.shared_from_this();
  luaL_setfuncs(lua, kFunctions, 1);
  lua_pushlightuserdata(lua, &lua_stop);
  lua_setfield(lua, -2, "STOP");
  lua_pushlightuserdata(lua, lua_nones.data());
  lua_setfield(lua, -2, "NONE");
  lua_setglobal(lua, global);
}

}  // namespace tagbus::internal
