#include "src/lua/host.h"

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "src/lua/values.h"
#include "src/support/pruning.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {
namespace {

int AddTraceback(lua_State* lua) {
  luaL_traceback(lua, lua, luaL_tolstring(lua, 1, nullptr), 1);
  return 1;
}

lua_State* MainThread(lua_State* state) {
  lua_rawgeti(state, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  lua_State* main = lua_tothread(state, -1);
  lua_pop(state, 1);
  return main;
}

}  // namespace

void LuaScript::Keep(ListenerId listener) {
  AppendPruning(listeners_, listener,
                [](ListenerId id) { return !IsRegistered(id); });
}

void LuaScript::Keep(Scope scope) {
  AppendPruning(scopes_, std::move(scope),
                [](const Scope& kept) { return !kept.IsOpen(); });
}

void LuaScript::Drop() {
  dropped_ = true;
  for (const ListenerId listener : std::exchange(listeners_, {}))
    Unregister(listener);
  std::exchange(scopes_, {}).clear();
}

LuaHost::LuaHost(lua_State* state, MessageBus& bus)
    : state_(MainThread(state)), bus_(&bus), bus_life_(bus.Weak()) {}

void LuaHost::Detach() {
  for (Scripts* scripts : {&scripts_, &modules_}) {
    for (const auto& [name, script] : std::exchange(*scripts, {}))
      script->Drop();
  }
  binders_.clear();
  state_ = nullptr;
}

bool LuaHost::Protect(lua_CFunction call, void* body, std::string& error) {
  lua_State* lua = state_;
  if (lua == nullptr || lua_checkstack(lua, 3) == 0) {
    error =
        lua == nullptr ? "the Lua state is closed" : "the Lua stack is full";
    return false;
  }
  const int top = lua_gettop(lua);
  lua_pushcfunction(lua, &AddTraceback);
  lua_pushcfunction(lua, call);
  lua_pushlightuserdata(lua, body);
  const bool ok = lua_pcall(lua, 1, 0, top + 1) == LUA_OK;
  if (!ok) error = StringAt(lua, -1);
  lua_settop(lua, top);
  return ok;
}

bool LuaHost::MayNest() {
  constexpr int kDeepest = 32;
  if (depth_ >= kDeepest && !std::exchange(overflowed_, true)) {
    Report("Lua listeners are nested ", kDeepest,
           " deep, the limit; more are skipped until the outermost returns");
  }
  return !overflowed_;
}

std::shared_ptr<LuaScript> LuaHost::FindScript(std::string_view name) const {
  const auto found = scripts_.find(name);
  return found != scripts_.end() ? found->second : nullptr;
}

std::shared_ptr<LuaScript> LuaHost::Module(std::string_view name) {
  auto& module = modules_[std::string(name)];
  if (module == nullptr) module = std::make_shared<LuaScript>();
  return module;
}

const std::string& LuaHost::NameOfFile(const std::filesystem::path& path) {
  std::error_code error;
  const auto canonical = std::filesystem::weakly_canonical(
      std::filesystem::absolute(path, error), error);
  return file_names_
      .try_emplace(error ? path : canonical,
                   path.lexically_normal().generic_string())
      .first->second;
}

std::shared_ptr<LuaScript> LuaHost::StartScript(std::string_view name) {
  DropScript(name);
  return scripts_[std::string(name)] = std::make_shared<LuaScript>();
}

void LuaHost::DropScript(std::string_view name) {
  for (Scripts* scripts : {&scripts_, &modules_}) {
    const auto found = scripts->find(name);
    if (found != scripts->end()) scripts->extract(found).mapped()->Drop();
  }
}

}  // namespace tagbus::internal
