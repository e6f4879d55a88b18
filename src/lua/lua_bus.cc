#include "tagbus/lua/lua_bus.h"

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "src/lua/host.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus {
namespace {

using internal::LuaHost;
using internal::ScriptName;

// `load(lua)` pushes the compiled chunk or an error, and returns Lua's status.
template <class Load>
absl::Status Run(LuaHost& shared, const ScriptName& name, Load load) {
  const auto host = shared.shared_from_this();  // It may destroy its LuaBus.
  std::string error;
  int chunk = LUA_NOREF;
  const auto compile = [&](lua_State* lua) {
    if (load(lua) != LUA_OK) lua_error(lua);
    chunk = luaL_ref(lua, LUA_REGISTRYINDEX);
  };
  if (!host->Protect(compile, error)) {
    return absl::InvalidArgumentError(
        error.substr(0, error.rfind("\nstack traceback:")));
  }

  const auto script = host->StartScript(name);
  const LuaHost::Running running(*host, script);
  const auto run = [chunk](lua_State* lua) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, chunk);
    luaL_unref(lua, LUA_REGISTRYINDEX, chunk);
    lua_call(lua, 0, 0);
  };
  if (host->Protect(run, error)) return absl::OkStatus();
  script->Drop();
  return absl::AbortedError(error);
}

}  // namespace

LuaBus::LuaBus(lua_State* state, MessageBus& bus)
    : host_(std::make_shared<LuaHost>(state, bus)) {
  std::string error;
  if (!host_->Protect([this](lua_State* lua) { OpenLibrary(lua, *host_); },
                      error)) {
    internal::Report("cannot attach to the Lua state: ", error);
    host_->Detach();
  }
}

LuaBus::~LuaBus() { host_->Detach(); }

absl::Status LuaBus::RunFile(const std::filesystem::path& path) {
  const ScriptName name = host_->NameOfFile(path);
  return Run(*host_, name, [&name](lua_State* lua) {
    return luaL_loadfilex(lua, name.text.c_str(), "t");
  });
}

absl::Status LuaBus::RunScript(std::string_view name, std::string_view source) {
  const std::string chunk_name = internal::Concat("@", name);
  // As for a file.
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
  return Run(*host_, {std::string(name)}, [&](lua_State* lua) {
    return luaL_loadbufferx(lua, source.data(), source.size(),
                            chunk_name.c_str(), "t");
  });
}

void LuaBus::Unload(std::string_view name) {
  const std::shared_ptr<LuaHost> host = host_;
  const ScriptName as_file = host->NameOfFile(name);
  host->DropScript(name);
  host->DropScript(as_file.text);
}

void LuaBus::AddBinder(std::string_view name, internal::LuaBinder binder) {
  if (binder == nullptr) {
    host_->Binders().erase(std::string(name));
  } else {
    host_->Binders()[std::string(name)] = std::move(binder);
  }
}

}  // namespace tagbus
