#include "tagbus/lua/lua_bus.h"

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "src/lua/host.h"
#include "src/lua/ownership.h"
#include "src/lua/wait.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus {
namespace {

using internal::LuaHost;
using internal::LuaScripts;
using internal::Protect;
using internal::ScriptName;

// `load(lua)` pushes the compiled chunk or an error, and returns Lua's status.
template <class Load>
absl::Status Run(LuaHost& shared, const ScriptName& name, Load load) {
  const auto host = shared.shared_from_this();  // It may destroy its LuaBus.
  lua_State* const lua = host->State();
  if (lua == nullptr)
    return absl::FailedPreconditionError("the Lua state is closed");
  std::string error;
  int chunk = LUA_NOREF;
  const auto compile = [&] {
    // The game may have opened or replaced Lua's libraries since the last time.
    internal::WrapStandardLibrary(lua);
    if (load(lua) != LUA_OK) lua_error(lua);
    chunk = luaL_ref(lua, LUA_REGISTRYINDEX);
  };
  if (!Protect(lua, compile, error)) {
    return absl::InvalidArgumentError(
        error.substr(0, error.rfind("\nstack traceback:")));
  }

  const internal::ScriptId script = host->Scripts().Start(name);
  const LuaHost::Visit visit(*host, {script, true});
  const auto run = [&] {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, chunk);
    luaL_unref(lua, LUA_REGISTRYINDEX, chunk);
    lua_call(lua, 0, 0);
  };
  const bool ok = Protect(lua, run, error);
  if (!ok) host->Scripts().Drop(script);
  internal::CloseAbandonedWaits(*host);
  return ok ? absl::OkStatus() : absl::AbortedError(error);
}

}  // namespace

LuaBus::LuaBus(lua_State* state, MessageBus& bus, const char* global)
    : host_(std::make_shared<LuaHost>(bus)) {
  const auto open = [&] {
    luaL_checkversion(state);
    const std::shared_ptr<LuaScripts>& scripts = LuaScripts::Push(state);
    if (scripts == nullptr) luaL_error(state, "it is being closed");
    host_->Attach(scripts);
    internal::WrapStandardLibrary(state);
    OpenLibrary(state, *host_, global);
  };
  if (std::string error; !Protect(state, open, error)) {
    internal::ReportLuaError("cannot attach to the Lua state: ", error);
    host_->Detach();
  }
}

LuaBus::~LuaBus() { host_->Detach(); }

absl::Status LuaBus::RunFile(const std::filesystem::path& path) {
  const ScriptName name = host_->Scripts().NameOfFile(path);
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
  const ScriptName as_file = host->Scripts().NameOfFile(name);
  host->Scripts().Drop(name);
  host->Scripts().Drop(as_file.text);
}

void LuaBus::AddBinder(std::string_view name, internal::LuaBinder binder) {
  if (binder == nullptr) {
    host_->binders.erase(std::string(name));
  } else {
    host_->binders[std::string(name)] = std::move(binder);
  }
}

}  // namespace tagbus
