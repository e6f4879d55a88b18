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
    while (!scripts->empty()) DropScript(std::string(scripts->begin()->first));
  }
  binders_.clear();
  // Lets the state collect its share of this host. Clearing a key that is there
  // cannot raise.
  lua_State* lua = std::exchange(state_, nullptr);
  if (lua == nullptr || lua_checkstack(lua, 2) == 0) return;
  if (lua_rawgetp(lua, LUA_REGISTRYINDEX, this) != LUA_TNIL) {
    lua_pushnil(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, this);
  }
  lua_pop(lua, 1);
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

ScriptName LuaHost::NameOfFile(const std::filesystem::path& path) const {
  std::error_code error;
  auto file = std::filesystem::weakly_canonical(
      std::filesystem::absolute(path, error), error);
  if (error) file = path;
  const auto known = file_names_.find(file);
  return {known != file_names_.end() ? known->second
                                     : path.lexically_normal().generic_string(),
          std::move(file)};
}

std::shared_ptr<LuaScript> LuaHost::StartScript(const ScriptName& name) {
  DropScript(name.text);
  if (!name.file.empty()) file_names_[name.file] = name.text;
  return scripts_[name.text] = std::make_shared<LuaScript>(name.file);
}

void LuaHost::DropScript(std::string_view name) {
  for (Scripts* scripts : {&scripts_, &modules_}) {
    const auto found = scripts->find(name);
    if (found == scripts->end()) continue;
    const auto taken = scripts->extract(found);
    file_names_.erase(taken.mapped()->File());
    taken.mapped()->Drop();
  }
}

}  // namespace tagbus::internal
