#include <chrono>
#include <memory>
#include <string>

#include "tagbus/bus/request.h"
#include "tagbus/reflect/type_catalog.h"
#include "tests/plugin/messages.h"

#ifdef _WIN32
#define PLUGIN_API extern "C" __declspec(dllexport)
#else
#define PLUGIN_API extern "C" __attribute__((visibility("default")))
#endif

namespace game {
namespace {

// A type that only the plug-in knows.
struct Riddle : Question {};
TAGBUS_DECLARE_BASE(Riddle, Question);
TAGBUS_REFLECT(Riddle, "plugin.Riddle", &Riddle::text);

struct Plugin : tagbus::Object {
  explicit Plugin(tagbus::MessageBus& bus) : scope(bus) {
    const auto listen = [&](auto listener) {
      bus.RegisterListener(kToPlugin, this, listener,
                           {.match = tagbus::Match::kPartial, .scope = scope});
    };
    listen([&bus](const Question& question) {
      bus.BroadcastMessage(kToHost, Riddle{{question.text + "?"}});
    });
    listen([&bus](const Stats& stats) {
      bus.BroadcastMessage(kToHost, Question{std::to_string(stats.health)});
    });
    listen([&bus](const Undeclared& /*message*/) {
      bus.BroadcastMessage(kToHost, Question{"misread"});
    });
    bus.RegisterResponder(
        this, [](const Question& question) { return question.text + "!"; },
        {.scope = scope});
    bus.QueueMessage(Riddle{{"never due"}},
                     {.scope = scope, .after = std::chrono::seconds(1)});
    bus.BroadcastRetained(kToHost, Riddle{{"hello"}}, {.scope = scope});
    bus.MakeSender(scope).QueueMessage(kToHost, Riddle{{"never delivered"}});
  }

  tagbus::PublishedType riddle = tagbus::PublishType<Riddle>();
  tagbus::Scope scope;
};

std::unique_ptr<Plugin> plugin;

}  // namespace

// Null stops it.
PLUGIN_API void RunPlugin(tagbus::MessageBus* bus) {
  plugin = bus != nullptr ? std::make_unique<Plugin>(*bus) : nullptr;
}

}  // namespace game
