// What the host and its plug-in both include.

#ifndef TAGBUS_TESTS_PLUGIN_MESSAGES_H_
#define TAGBUS_TESTS_PLUGIN_MESSAGES_H_

#include <string>

#include "tagbus/bus/message_bus.h"
#include "tagbus/reflect/reflect.h"

namespace game {

TAGBUS_DEFINE_TAG(kToPlugin, "ToPlugin");
TAGBUS_DEFINE_TAG(kAsk, "ToPlugin.Ask");
TAGBUS_DEFINE_TAG(kToHost, "ToHost");

struct Question {
  std::string text;
};
TAGBUS_DECLARE_TYPE(Question, "game.Question");

struct Undeclared {};

// Only declaring_plugin.cc declares it.
struct Bare {
  int value = 0;
};

struct Stats {
#ifdef REBUILT
  int added_in_the_rebuild = 0;
#endif
  int health = 0;
};
TAGBUS_REFLECT(Stats, "game.Stats", &Stats::health);

}  // namespace game

#endif  // TAGBUS_TESTS_PLUGIN_MESSAGES_H_
