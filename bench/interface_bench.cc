// Each other way of reaching the bus, beside the plain one; and tracing and
// Lua.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "bench/report.h"
#include "bench/world.h"
#include "lua.hpp"
#include "tagbus/bus/game_instance.h"
#include "tagbus/bus/stream.h"
#include "tagbus/lua/lua_bus.h"
#include "tagbus/trace/tracer.h"

namespace tagbus::bench {
namespace {

using Foe = Enemy<0>;

struct FoeHandle {
  Foe* const* slot;
};

}  // namespace
}  // namespace tagbus::bench

template <>
struct tagbus::OwnerTraits<tagbus::bench::FoeHandle> {
  static bench::Foe* Lock(bench::FoeHandle handle) { return *handle.slot; }
  static std::uint64_t Id(bench::FoeHandle handle) {
    return reinterpret_cast<std::uintptr_t>(handle.slot);
  }
};

namespace tagbus::bench {
namespace {

using benchmark::State;

TAGBUS_DEFINE_CHANNEL(kChannel, Damage, "Interface.Hit");
TAGBUS_DEFINE_TAG(kOuter, "Outer");

struct Critical : Damage {};
TAGBUS_DECLARE_BASE(Critical, Damage);
struct Unrelated {};

struct Stage {
  GameInstance game;
  MessageBus& bus = *MessageSubsystem::Get(game);
  Tag tag = kChannel;
  std::unique_ptr<Tracer> tracer;
};

template <class Listen, class Send>
void TimeInterface(std::vector<Comparison>& rows, const std::string& name,
                   Listen listen, Send send) {
  for (const std::size_t count : {1U, 300U}) {
    const std::string work = count == 1 ? "To 1" : "To 300";
    Time(work, name, [=](State& state) {
      Stage stage;
      std::vector<Foe> foes(count);
      std::vector<Foe*> slots(count);
      for (std::size_t i = 0; i < count; ++i)
        listen(stage, slots[i] = &foes[i]);
      Repeat(state, [&stage, send] { send(stage); });
    });
    if (name != "plain") rows.push_back({work, name, "plain"});
  }
}

Task Await(MessageBus& bus, Foe* foe) {
  auto hits = bus.Listen<Damage>(kChannel, foe);
  while (const auto hit = co_await hits.Next()) foe->OnDamage(*hit);
}

constexpr auto ListenWith(ListenerOptions options) {
  return [options](Stage& s, Foe* const& foe) {
    s.bus.RegisterListener<&Foe::OnDamage>(
        options.match == Match::kPartial ? s.tag.Parent() : s.tag, foe,
        options);
  };
}

void TimeInterfaces() {
  std::vector<Comparison> rows;
  const auto listen = ListenWith({});
  const auto send = [](Stage& s) { s.bus.BroadcastMessage(s.tag, kHit); };
  TimeInterface(rows, "plain", listen, send);
  TimeInterface(rows, "typed channel", listen,
                [](Stage& s) { s.bus.BroadcastMessage(kChannel, kHit); });
  TimeInterface(rows, "subsystem", listen, [](Stage& s) {
    MessageSubsystem::Get(&s.game)->BroadcastMessage(s.tag, kHit);
  });
  TimeInterface(rows, "derived payload", listen, [](Stage& s) {
    s.bus.BroadcastMessage(s.tag, Critical{kHit});
  });
  TimeInterface(rows, "filtered out by type",
                ListenWith({.match = Match::kPartial}),
                [](Stage& s) { s.bus.BroadcastMessage(s.tag, Unrelated()); });
  TimeInterface(rows, "with a target", ListenWith({.target = 1}), [](Stage& s) {
    s.bus.BroadcastMessage(s.tag, kHit, {.target = 1});
  });
  TimeInterface(rows, "retained", listen,
                [](Stage& s) { s.bus.BroadcastRetained(s.tag, kHit); });
  TimeInterface(
      rows, "from another listener",
      [=](Stage& s, Foe* const& foe) {
        if (!s.bus.HasListeners(kOuter))
          s.bus.RegisterListener(kOuter, foe, [&s, send] { send(s); });
        listen(s, foe);
      },
      [](Stage& s) { s.bus.BroadcastMessage(kOuter); });
  TimeInterface(
      rows, "priorities across two tags",
      [](Stage& s, Foe* const& foe) {
        const int priority = static_cast<int>(s.bus.Listeners().size());
        s.bus.RegisterListener<&Foe::OnDamage>(
            priority % 2 == 0 ? s.tag : s.tag.Parent(), foe,
            {.match = Match::kPartial, .priority = priority % 7});
      },
      send);
  TimeInterface(
      rows, "lambda with an owner",
      [](Stage& s, Foe* const& foe) {
        s.bus.RegisterListener(
            s.tag, foe, [foe](const Damage& damage) { foe->OnDamage(damage); });
      },
      send);
  TimeInterface(
      rows, "engine handle",
      [](Stage& s, Foe* const& foe) {
        s.bus.RegisterListener<&Foe::OnDamage>(s.tag, FoeHandle{&foe});
      },
      send);
  TimeInterface(
      rows, "MessageView",
      [](Stage& s, Foe* const& foe) {
        s.bus.RegisterListener(s.tag, foe, [foe](MessageView message) {
          foe->OnDamage(*message.As<Damage>());
        });
      },
      send);
  TimeInterface(
      rows, "by name",
      [](Stage& s, Foe* const& foe) {
        s.bus.RegisterListener(s.tag, foe, "OnDamage");
      },
      send);
  TimeInterface(
      rows, "coroutine",
      [](Stage& s, Foe* const& foe) { Await(s.bus, foe).Detach(); }, send);
  for (const bool on : {false, true}) {
    TimeInterface(
        rows, on ? "tracer on" : "tracer off",
        [=](Stage& s, Foe* const& foe) {
          s.tracer = std::make_unique<Tracer>(
              s.bus,
              TraceOptions{
                  .capacity = 4096, .payload_text = false, .enabled = on});
          listen(s, foe);
        },
        send);
  }
  AddComparisons(6, "Other interfaces", rows);
}

void ToLua(State& state, bool by_hand) {
  const std::unique_ptr<lua_State, decltype(&lua_close)> owned(luaL_newstate(),
                                                               &lua_close);
  lua_State* lua = owned.get();
  MessageBus bus;
  LuaBus scripts(lua, bus);
  const char* source =
      "local total = 0 function hear(d) total = total + d.amount end "
      "tagbus.listen('Interface.Hit', hear)";
  if (!scripts.RunScript("bench.lua", source).ok()) std::abort();
  if (!by_hand)
    return Repeat(state, [&] { bus.BroadcastMessage(kChannel, kHit); });
  lua_getglobal(lua, "hear");
  const int hear = luaL_ref(lua, LUA_REGISTRYINDEX);
  Repeat(state, [&] {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, hear);
    lua_createtable(lua, 0, 4);
    lua_pushinteger(lua, kHit.amount);
    lua_setfield(lua, -2, "amount");
    lua_pushinteger(lua, kHit.source);
    lua_setfield(lua, -2, "source");
    lua_pushnumber(lua, kHit.x);
    lua_setfield(lua, -2, "x");
    lua_pushnumber(lua, kHit.y);
    lua_setfield(lua, -2, "y");
    if (lua_pcall(lua, 1, 0, 0) != LUA_OK) std::abort();
  });
}

const Suite kSuite([] {
  TimeInterfaces();
  Time("A message to Lua", "LuaBus", [](State& s) { ToLua(s, false); });
  Time("A message to Lua", "lua_pcall by hand",
       [](State& s) { ToLua(s, true); });
  AddComparisons(
      7, "Lua", {{"A message to Lua", "LuaBus", "lua_pcall by hand", 1 / 1.5}});
});

}  // namespace
}  // namespace tagbus::bench
