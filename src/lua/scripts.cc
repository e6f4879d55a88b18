#include "src/lua/scripts.h"

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "src/support/pruning.h"

namespace tagbus::internal {
namespace {

constexpr const char* kScriptsKey = "tagbus.scripts";
constexpr const char* kScriptsClass = "tagbus.scripts.class";

}  // namespace

const std::shared_ptr<LuaScripts>& LuaScripts::Push(lua_State* lua) {
  using Shared = std::shared_ptr<LuaScripts>;
  if (lua_getfield(lua, LUA_REGISTRYINDEX, kScriptsKey) == LUA_TUSERDATA)
    return *static_cast<Shared*>(lua_touserdata(lua, -1));
  lua_pop(lua, 1);
  DefineClass(lua, kScriptsClass, {{"__gc", &OnStateClosed}});
  auto& scripts = PushNew<Shared>(lua, kScriptsClass);
  scripts = std::make_shared<LuaScripts>();
  lua_rawgeti(lua, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  scripts->state_ = lua_tothread(lua, -1);
  lua_copy(lua, -2, -1);
  lua_setfield(lua, LUA_REGISTRYINDEX, kScriptsKey);
  return scripts;
}

int LuaScripts::OnStateClosed(lua_State* lua) {
  const std::shared_ptr<LuaScripts> scripts =
      std::move(Self<std::shared_ptr<LuaScripts>>(lua, kScriptsClass));
  if (scripts == nullptr) return 0;
  scripts->state_ = nullptr;
  scripts->DropAll();
  return 0;
}

ScriptName LuaScripts::NameOfFile(const std::filesystem::path& path) const {
  std::error_code error;
  auto file = std::filesystem::weakly_canonical(
      std::filesystem::absolute(path, error), error);
  if (error) file = path;
  const auto known = by_file_.find(file);
  return {known != by_file_.end() ? runs_.at(known->second).name.text
                                  : path.lexically_normal().generic_string(),
          std::move(file)};
}

ScriptId LuaScripts::Start(const ScriptName& name) {
  // Dropping runs `<close>` variables, which may start it once more.
  while (by_name_.contains(name.text)) Drop(name.text);
  const ScriptId script = ++last_id_;
  runs_.emplace(script, Run{name});
  by_name_[name.text] = script;
  if (!name.file.empty()) by_file_[name.file] = script;
  return script;
}

ScriptId LuaScripts::RunOfChunk(std::string_view chunk) {
  // Only the last way asks the file system.
  auto named = by_name_.find(chunk);
  if (named == by_name_.end()) {
    named = by_name_.find(
        std::filesystem::path(chunk).lexically_normal().generic_string());
  }
  if (named != by_name_.end()) return named->second;
  ScriptName name = NameOfFile(chunk);
  if (IsLoaded(name)) return by_file_.at(name.file);
  name.text = chunk;
  return Start(name);
}

void LuaScripts::Keep(ScriptId script, const LuaHost& host,
                      ListenerId listener) {
  Keep(script, {&host, listener});
}

void LuaScripts::Keep(ScriptId script, const LuaHost& host, Scope scope) {
  Keep(script, {&host, {}, std::move(scope)});
}

void LuaScripts::Keep(ScriptId script, Registration registration) {
  const auto run = runs_.find(script);
  if (run == runs_.end()) {
    Unregister(registration.listener);
    return;
  }
  AppendPruning(run->second.registrations, std::move(registration),
                [](const Registration& kept) {
                  return !IsRegistered(kept.listener) && !kept.scope.IsOpen();
                });
}

// This runs scripts, so the registrations have been taken out of the maps.
void LuaScripts::Remove(std::vector<Registration> registrations) {
  for (Registration& registration : registrations) {
    Unregister(registration.listener);
    registration.scope.Close();
  }
}

void LuaScripts::Drop(ScriptId script) {
  auto run = runs_.extract(script);
  if (run.empty()) return;
  by_name_.erase(run.mapped().name.text);
  by_file_.erase(run.mapped().name.file);
  Remove(std::move(run.mapped().registrations));
}

void LuaScripts::Drop(std::string_view name) {
  if (const auto named = by_name_.find(name); named != by_name_.end())
    Drop(named->second);
}

void LuaScripts::DropAll() {
  while (!runs_.empty()) Drop(runs_.begin()->first);
}

void LuaScripts::RemoveHost(const LuaHost& host) {
  std::vector<Registration> taken;
  for (auto& [script, run] : runs_) {
    for (Registration& kept : std::exchange(run.registrations, {}))
      (kept.host == &host ? taken : run.registrations)
          .push_back(std::move(kept));
  }
  Remove(std::move(taken));
  if (--hosts_ > 0) return;
  DropAll();
  last_forgotten_ = last_id_;
}

}  // namespace tagbus::internal
