// Gives the scripts of a Lua 5.4 or 5.5 state a global table, `tagbus`, with
// which they listen, broadcast, queue and wait. docs/scripting.md describes it.
//
//   // Scripts may send a Damage.
//   const auto published = tagbus::PublishType<Damage>();
//   tagbus::LuaBus lua(state, bus);
//   absl::Status status = lua.RunFile("achievements.lua");
//
// The host owns the state and the bus; they and this may be destroyed in any
// order. An error in a script's listener is reported with its traceback, and
// the other listeners still run. Use it on the bus's thread.

#ifndef TAGBUS_LUA_LUA_BUS_H_
#define TAGBUS_LUA_LUA_BUS_H_

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/delegates/internal/multicast.h"
#include "tagbus/reflect/reflect.h"

struct lua_State;

namespace tagbus {
namespace internal {

class LuaHost;

struct DescribedValue {
  const TypeDescription* type;
  const void* data;
};

using LuaCall = std::function<void(std::span<const DescribedValue>)>;
using LuaBinder = std::function<DelegateHandle(LuaCall)>;

}  // namespace internal

class LuaBus {
 public:
  // Several buses may serve one state, each under a global of its own. They
  // share the state's scripts, which any of them can run or unload.
  LuaBus(lua_State* state, MessageBus& bus, const char* global = "tagbus");
  LuaBus(const LuaBus&) = delete;
  LuaBus& operator=(const LuaBus&) = delete;
  // Removes all that scripts have registered through this.
  ~LuaBus();

  // Running a script again first removes what its last run registered, unless
  // it does not compile. One that fails as it runs leaves nothing registered.
  absl::Status RunFile(const std::filesystem::path& path);
  absl::Status RunScript(std::string_view name, std::string_view source);

  // Removes what the script, or the file of that path, registered.
  void Unload(std::string_view name);

  // Lets scripts `tagbus.bind(name, function)` to a multicast delegate of any
  // kind, for as long as `owner`, which holds the delegate, lives.
  template <internal::OwnerArgument Owner, class Slot, class... Args>
  void Expose(std::string_view name, const Owner& owner,
              internal::Multicast<void(Args...), Slot>& delegate) {
    AddBinder(name, [held = internal::HoldOwner(owner),
                     &delegate](internal::LuaCall call) {
      const auto alive = held.Lock();
      if (!alive) return DelegateHandle();
      return delegate.AddLambda(
          [call =
               std::move(call)](const std::remove_reference_t<Args>&... args) {
            const internal::DescribedValue values[] = {
                {&Describe<std::remove_cvref_t<Args>>(),
                 std::addressof(args)}...,
                {}};
            call({values, sizeof...(Args)});
          });
    });
  }

  // Takes a name away again, as a plug-in must before it is unloaded.
  void Withdraw(std::string_view name) { AddBinder(name, nullptr); }

 private:
  void AddBinder(std::string_view name, internal::LuaBinder binder);

  std::shared_ptr<internal::LuaHost> host_;
};

}  // namespace tagbus

#endif  // TAGBUS_LUA_LUA_BUS_H_
