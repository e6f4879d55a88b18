#include "src/lua/call.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "src/lua/values.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/reflect/type_catalog.h"

namespace tagbus::internal {

namespace {

const char* NameOf(const lua_Debug& code) {
  return code.source[0] == '@' || code.source[0] == '=' ? code.source + 1
                                                        : "[string]";
}

}  // namespace

ScriptCall::ScriptCall(lua_State* lua)
    : lua_(lua),
      host_(*static_cast<std::shared_ptr<LuaHost>*>(
          lua_touserdata(lua, kHostIndex))) {
  // The nearest script on the stack: the caller may be pcall.
  lua_Debug caller{};
  for (int level = 1; lua_getstack(lua, level, &caller) != 0; ++level) {
    lua_getinfo(lua, "Sl", &caller);
    if (caller.currentline <= 0) continue;
    where_ = SourceLocation::Intern(
        NameOf(caller), static_cast<std::uint32_t>(caller.currentline));
    return;
  }
}

// A registration belongs to the script whose code was entered, through whatever
// helpers: running that script again is what would repeat it. A module's main
// chunk runs only once, so it counts as a script of its own.
std::shared_ptr<LuaScript> ScriptCall::FindScript() {
  std::shared_ptr<LuaScript> script = host_->RunningScript();
  if (script != nullptr && script->IsDropped()) return script;
  lua_Debug frame{};
  for (int level = 1; lua_getstack(lua_, level, &frame) != 0; ++level) {
    lua_getinfo(lua_, "Sn", &frame);
    const std::string_view kind = frame.what;
    if (kind == "C" && (frame.name == nullptr ||
                        !std::string_view(frame.name).ends_with("pcall")))
      break;
    if (auto known = host_->FindScript(NameOf(frame))) {
      script = std::move(known);
    } else if (kind == "main" && frame.source[0] == '@') {
      script = host_->Module(NameOf(frame));
    }
  }
  return script != nullptr ? script : host_->Module(where_.File());
}

bool ScriptCall::Check(std::string problem) {
  error_ = std::move(problem);
  return error_.empty();
}

bool ScriptCall::CheckBus() {
  return (host_ != nullptr && host_->Bus() != nullptr) ||
         Check("the message bus is gone");
}

const TypeDescription* ScriptCall::FindType(std::string_view name) {
  const TypeDescription* type = FindScriptType(name);
  if (type == nullptr) {
    Check(Concat("unknown type ", Quoted(name),
                 ": the game offers one with tagbus::PublishType"));
  }
  return type;
}

void* ScriptCall::UserdataAt(int index, int metatable_index) {
  if (lua_type(lua_, index) != LUA_TUSERDATA ||
      lua_getmetatable(lua_, index) == 0)
    return nullptr;
  const bool ours = lua_rawequal(lua_, -1, metatable_index) != 0;
  lua_pop(lua_, 1);
  return ours ? lua_touserdata(lua_, index) : nullptr;
}

std::string ScriptCall::ReadTarget(int index, Target& target) {
  return ReadValue(lua_, index, Describe<Target>(), &target, "target");
}

std::string ScriptCall::ReadOption(std::string_view name, int index,
                                   bool listening, Options& options) {
  if (name == "target") return ReadTarget(index, options.target);
  if (name == "scope") {
    const void* scope = UserdataAt(index, kScopeMetatableIndex);
    if (scope == nullptr) return "scope: expected what tagbus.scope() returns";
    options.scope = *static_cast<const ScopeRef*>(scope);
    return {};
  }
  if (!listening)
    return Concat("unknown option ", Quoted(name),
                  ": there are target and scope");
  if (name == "priority")
    return ReadValue(lua_, index, Describe<int>(), &options.priority, name);
  if (name == "once")
    return ReadValue(lua_, index, Describe<bool>(), &options.once, name);
  if (name == "replay")
    return ReadValue(lua_, index, Describe<bool>(), &options.replay, name);
  const std::string_view text = StringAt(lua_, index);
  if (name == "match") {
    options.match = text == "partial" ? Match::kPartial : Match::kExact;
    return text == "partial" || text == "exact"
               ? ""
               : R"(match: expected "exact" or "partial")";
  }
  if (name == "type") {
    options.type = FindType(text);
    return options.type != nullptr ? "" : error_;
  }
  return Concat(
      "unknown option ", Quoted(name),
      ": there are match, priority, once, replay, target, scope and type");
}

bool ScriptCall::ReadOptions(int index, bool listening, Options& options) {
  if (lua_isnoneornil(lua_, index)) return true;
  if (lua_type(lua_, index) != LUA_TTABLE) {
    return Check(Concat("expected a table of options, got ",
                        luaL_typename(lua_, index)));
  }
  const int key = lua_gettop(lua_) + 1;
  bool ok = true;
  for (lua_pushnil(lua_); ok && lua_next(lua_, index) != 0;
       lua_settop(lua_, key)) {
    ok = Check(ReadOption(StringAt(lua_, key), key + 1, listening, options));
  }
  lua_settop(lua_, key - 1);
  return ok;
}

bool ScriptCall::Send(Sending how, BroadcastResult& result) {
  Tag tag;
  if (!CheckBus() || !Check(ReadValue(lua_, 1, Describe<Tag>(), &tag, "tag")))
    return false;
  Parcel parcel;
  std::optional<Value> value;
  if (lua_type(lua_, 2) == LUA_TSTRING) {
    const TypeDescription* type = FindType(StringAt(lua_, 2));
    if (type == nullptr) return false;
    parcel.ops = type->value_ops;
    value.emplace(*type);
    if (!Check(ReadValue(lua_, 3, *type, value->Data(), type->type.Name())))
      return false;
  }
  Options read;
  if (!ReadOptions(value.has_value() ? 4 : 2, false, read)) {
    if (!value.has_value()) error_ += "; a payload comes after its type's name";
    return false;
  }
  if (!value.has_value() && !lua_isnoneornil(lua_, 3))
    return Check("a payload comes after its type's name");

  parcel.message = {parcel.ops->type,
                    value.has_value() ? value->Data() : nullptr, tag,
                    read.target, where_};
  MessageBus& bus = *host_->Bus();
  if (how == Sending::kQueue) {
    result.refused = !bus.Queue(parcel, read.scope);
  } else if (how == Sending::kRetain) {
    result = bus.Retain(parcel, read.scope);
  } else {
    result = bus.BroadcastMessage(tag, parcel.message, {.scope = read.scope},
                                  where_);
  }
  return true;
}

std::shared_ptr<LuaCallback> ScriptCall::MakeCallback(int reference) {
  if (host_ == nullptr || host_->State() == nullptr) {
    luaL_unref(lua_, LUA_REGISTRYINDEX, reference);
    Check("the message bus is gone");
    return nullptr;
  }
  script_ = FindScript();
  return std::make_shared<LuaCallback>(host_, script_, reference);
}

// A script may be reloaded by a message that it is itself handling.
void ScriptCall::Keep(ListenerId id) {
  if (script_->IsDropped()) {
    Unregister(id);
  } else {
    script_->Keep(id);
  }
}

bool ScriptCall::Listen(int reference, int options_index, ListenerId& id) {
  auto callback = MakeCallback(reference);
  Tag tag;
  Options options;
  if (callback == nullptr || !CheckBus() ||
      !Check(ReadValue(lua_, 1, Describe<Tag>(), &tag, "tag")) ||
      !ReadOptions(options_index, true, options)) {
    return false;
  }
  MessageBus& bus = *host_->Bus();
  if (options.type != nullptr) {
    id = bus.RegisterListener(
                tag, TypedLuaListener(std::move(callback), options.type->type),
                options, where_)
             .Id();
  } else {
    const auto hear = [callback =
                           std::move(callback)](const MessageView& message) {
      return callback->Call(message);
    };
    id = bus.RegisterListener(tag, hear, options, where_).Id();
  }
  Keep(id);
  return true;
}

bool ScriptCall::Bind(int reference, ListenerId& id) {
  const auto callback = MakeCallback(reference);
  if (callback == nullptr) return false;
  const std::string_view name = StringAt(lua_, 1);
  const auto binder = host_->Binders().find(name);
  if (binder == host_->Binders().end() || binder->second == nullptr) {
    return Check(Concat("unknown delegate ", Quoted(name),
                        ": the game offers one with LuaBus::Expose"));
  }
  id = binder
           ->second([callback](std::span<const DescribedValue> arguments) {
             callback->Call(arguments);
           })
           .Id();
  Keep(id);
  return id.serial != 0 ||
         Check(Concat("the owner of the delegate ", Quoted(name), " is dead"));
}

bool ScriptCall::OpenScope(ScopeRef& scope) {
  if (!CheckBus()) return false;
  Scope opened(*host_->Bus());
  scope = opened;
  script_ = FindScript();
  if (!script_->IsDropped()) script_->Keep(std::move(opened));
  return true;
}

}  // namespace tagbus::internal
