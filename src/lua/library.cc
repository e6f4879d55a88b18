// The functions that scripts call. Each may raise, so each holds only plain
// values, and does its C++ work inside Check.

#include <cstdint>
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
#include "src/lua/values.h"
#include "src/lua/wait.h"
#include "tagbus/bus/typed_view_listener.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/reflect/type_catalog.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus::internal {
namespace {

constexpr const char* kHostClass = "tagbus.host";
constexpr const char* kHandleClass = "tagbus.handle";
constexpr const char* kBusIsGone = "the message bus is gone";

LuaHost& CheckHost(lua_State* lua) {
  LuaHost* host = CallingHost(lua);
  if (host == nullptr) luaL_error(lua, kBusIsGone);
  return *host;
}

int ReleaseHost(lua_State* lua) {
  Self<std::shared_ptr<LuaHost>>(lua, kHostClass) = nullptr;
  return 0;
}

int Return(lua_State* lua, bool value) {
  lua_pushboolean(lua, value ? 1 : 0);
  return 1;
}

// Listening

ScriptOptions CheckListenerOptions(lua_State* lua, int index) {
  return CheckOptions(
      lua, index,
      {"match", "priority", "once", "replay", "target", "scope", "type"});
}

ListenerHandle RegisterTyped(MessageBus& bus, Tag tag, LuaCallback callback,
                             const ScriptOptions& options,
                             SourceLocation where) {
  // The type is found anew each time, since its plug-in may come and go.
  auto hear = [callback = std::move(callback)](const MessageView& message) {
    const TypeDescription* type = FindScriptType(message.Type().Name());
    return callback(type != nullptr && type->type == message.Type()
                        ? message.WithPayload(type->type, message.Data())
                        : message);
  };
  return bus.RegisterListener(
      tag, TypedViewListener(options.type->type, std::move(hear)), options,
      where);
}

ListenerId Register(lua_State* lua, LuaHost& host,
                    const LuaCallback::Parts& parts, Tag tag,
                    const ScriptOptions& options) {
  ListenerId id;
  Check(lua, [&]() -> std::string_view {
    LuaCallback callback(host, parts);
    MessageBus* bus = host.Bus();
    if (bus == nullptr) return kBusIsGone;
    if (!host.Scripts().IsLoaded(parts.script)) return {};
    const SourceLocation where = CallerLocation(lua);
    id = (options.type != nullptr
              ? RegisterTyped(*bus, tag, std::move(callback), options, where)
              : bus->RegisterListener(tag, std::move(callback), options, where))
             .Id();
    host.Keep(parts.script, id);
    return {};
  });
  return id;
}

int Listen(lua_State* lua) {
  LuaHost& host = CheckHost(lua);
  const Tag tag = CheckTag(lua, 1);
  const ScriptOptions options = CheckListenerOptions(lua, 3);
  lua_settop(lua, 3);
  auto& id = PushNew<ListenerId>(lua, kHandleClass);
  id = Register(lua, host, LuaCallback::FromFunction(lua, host, 2), tag,
                options);
  return 1;
}

int WaitForMessage(lua_State* lua) {
  LuaHost& host = CheckHost(lua);
  const Tag tag = CheckTag(lua, 1);
  ScriptOptions options = CheckListenerOptions(lua, 2);
  options.once = false;  // It outlasts a message that cannot be passed to Lua.
  const LuaCallback::Parts parts = BeginWait(lua, host, "wait");
  parts.wait->listener = Register(lua, host, parts, tag, options);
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

// Sending

// Reads (tag [, type, value] [, options]), and calls `send(bus, parcel,
// options)`.
template <class SendIt>
void Send(lua_State* lua, std::initializer_list<const char*> option_names,
          SendIt send) {
  LuaHost& host = CheckHost(lua);
  lua_settop(lua, 4);
  const Tag tag = CheckTag(lua, 1);
  const TypeDescription* type =
      lua_type(lua, 2) == LUA_TSTRING ? &CheckType(lua, 2) : nullptr;
  const ScriptOptions options =
      type != nullptr ? CheckOptions(lua, 4, option_names)
                      : CheckOptions(lua, 2, option_names,
                                     "; a payload comes after its type's name");
  if (type == nullptr && !lua_isnil(lua, 3))
    luaL_error(lua, "a payload comes after its type's name");
  Check(lua, [&]() -> std::string {
    Parcel parcel{{{}, nullptr, tag, options.target, CallerLocation(lua)}};
    std::optional<Value> value;
    if (type != nullptr) {
      void* data = value.emplace(*type).Data();
      std::string problem = ReadValue(lua, 3, *type, data, type->type.Name());
      if (!problem.empty()) return problem;
      parcel = {parcel.message.WithPayload(type->type, data), type->value_ops};
    }
    if (host.Bus() == nullptr) return kBusIsGone;
    const LuaHost::Visit visit(host, lua);
    send(*host.Bus(), parcel, options);
    return {};
  });
}

int Return(lua_State* lua, BroadcastResult result) {
  return Return(lua, !result.refused) + Return(lua, result.stopped);
}

int Broadcast(lua_State* lua) {
  BroadcastResult result;
  Send(
      lua, {"target", "scope"},
      [&](MessageBus& bus, const Parcel& parcel, const ScriptOptions& options) {
        result = bus.BroadcastMessage(parcel.message.Channel(), parcel.message,
                                      {.scope = options.scope},
                                      parcel.message.SentFrom());
      });
  return Return(lua, result);
}

int Retain(lua_State* lua) {
  BroadcastResult result;
  Send(
      lua, {"target", "scope"},
      [&](MessageBus& bus, const Parcel& parcel, const ScriptOptions& options) {
        result = bus.Retain(parcel, options.scope);
      });
  return Return(lua, result);
}

int Queue(lua_State* lua) {
  bool accepted = false;
  Send(
      lua, {"target", "scope"},
      [&](MessageBus& bus, const Parcel& parcel, const ScriptOptions& options) {
        accepted = bus.Queue(parcel, options.scope);
      });
  return Return(lua, accepted);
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

  constexpr luaL_Reg kFunctions[] = {{"listen", &Listen},
                                     {"wait", &WaitForMessage},
                                     {"set_scheduler", &SetScheduler},
                                     {"bind", &Bind},
                                     {"broadcast", &Broadcast},
                                     {"retain", &Retain},
                                     {"queue", &Queue},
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
