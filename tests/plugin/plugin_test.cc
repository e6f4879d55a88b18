#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <string>

#include "gtest/gtest.h"
#include "tagbus/bus/request.h"
#include "tagbus/reflect/type_catalog.h"
#include "tagbus/tags/channel_type.h"
#include "tagbus/trace/chrome_trace.h"
#include "tagbus/trace/explain.h"
#include "tests/plugin/messages.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

#ifdef _WIN32
HMODULE Load(const char* path) { return LoadLibraryA(path); }
void Unload(HMODULE module) { FreeLibrary(module); }
bool IsLoaded(const char* path) { return GetModuleHandleA(path) != nullptr; }
void* Find(HMODULE module, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(module, name));
}
#else
void* Load(const char* path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }
void Unload(void* module) { dlclose(module); }
bool IsLoaded(const char* path) {
  return dlopen(path, RTLD_NOW | RTLD_NOLOAD) != nullptr;
}
void* Find(void* module, const char* name) { return dlsym(module, name); }
#endif

class Plugins : public BusTest {
 protected:
  template <class Work>
  void With(const char* path, Work work) {
    auto* module = Load(path);
    ASSERT_NE(module, nullptr);
    const auto run =
        reinterpret_cast<void (*)(MessageBus*)>(Find(module, "RunPlugin"));
    run(&bus);
    EXPECT_EQ(Heard(), "hello");
    EXPECT_NE(FindPublishedType("plugin.Riddle"), nullptr);
    bus.BroadcastMessage(game::kAsk, game::Question{"why"});
    EXPECT_EQ(Heard(), "why?");
    EXPECT_EQ(bus.Request<std::string>(game::Question{"by type"}).value_or(""),
              "by type!");
    work();
    run(nullptr);
    Unload(module);
    ASSERT_FALSE(IsLoaded(path));
    UseEverything();
  }

  // Whatever still pointed into the plug-in would crash here.
  void UseEverything() {
    EXPECT_TRUE(PublishedTypes().empty());
    bus.AdvanceTime(std::chrono::seconds(1));
    EXPECT_TRUE(
        ChannelType::Find(Tag::Find("Type.game::Question.plugin::Riddle"))
            .has_value());
    EXPECT_EQ(bus.Flush() + bus.ClearRetained(), 0U);
    bus.BroadcastMessage(game::kAsk, game::Question{"anyone"});
    EXPECT_EQ(Heard(), "");
    EXPECT_TRUE(Holds(ListenersLeft(bus), "plugin_test.cc"));
    EXPECT_TRUE(
        Holds(ChromeTrace(tracer), "plugin.Riddle", "plugin.cc:", "why?"));
  }

  Tracer tracer{bus};
};

TEST_F(Plugins, TradeMessagesAreUnloadedAndComeBackRebuilt) {
  bus.RegisterListener(
      game::kToHost, &owner,
      [this](const game::Question& question) { heard += question.text; });
  const game::Stats stats{.health = 42};
  With(FIRST_PLUGIN, [&] {
    bus.BroadcastMessage(game::kAsk, stats);
    EXPECT_EQ(Heard(), "42");
    bus.BroadcastMessage(game::kAsk, game::Undeclared());
    EXPECT_EQ(Heard(), "");
    EXPECT_TRUE(
        IsOneLine(log.Take(), "game::Undeclared", "write TAGBUS_DECLARE_TYPE"));
  });
  With(REBUILT_PLUGIN, [&] {
    bus.BroadcastMessage(game::kAsk, stats);
    EXPECT_EQ(Heard(), "");
    EXPECT_TRUE(IsOneLine(log.Take(), "game.Stats", "differ in size"));
  });
}

#ifdef VISIBLE_PLUGIN
TypeId BareIn(void* module) {
  return TypeId(reinterpret_cast<const internal::TypeInfo* (*)()>(
      Find(module, "BareInPlugin"))());
}

TEST(Declarations, OfAHostsTypeLastUntilTheLastPluginThatMakesThemIsUnloaded) {
  const TypeId bare = TypeId::Of<game::Bare>();
  void* first = Load(VISIBLE_PLUGIN);
  void* second = Load(OTHER_VISIBLE_PLUGIN);
  ASSERT_EQ(BareIn(first).Info(), bare.Info());
  EXPECT_NE(Describe<game::Bare>().FindField("value"), nullptr);
  Unload(first);
  ASSERT_FALSE(IsLoaded(VISIBLE_PLUGIN));
  EXPECT_EQ(bare.Name(), "plugin.Bare");
  EXPECT_NE(Describe<game::Bare>().FindField("value"), nullptr);
  Unload(second);
  ASSERT_FALSE(IsLoaded(OTHER_VISIBLE_PLUGIN));
  EXPECT_EQ(bare.Name(), "game::Bare");
  EXPECT_EQ(Describe(bare), nullptr);
}

TEST(Declarations, ThatOnlyOneModuleSeesAreNamedAsTheCauseOfAMismatch) {
  void* module = Load(HIDDEN_PLUGIN);
  EXPECT_TRUE(
      Holds(internal::ExplainNearMiss(BareIn(module), TypeId::Of<game::Bare>()),
            "where both modules see it"));
  Unload(module);
}
#endif

TEST(TwoCopies, AreReportedWhenTheSecondIsLoaded) {
  ::testing::internal::CaptureStderr();
  EXPECT_NE(Load(SELFISH_PLUGIN), nullptr);
  EXPECT_TRUE(
      Holds(::testing::internal::GetCapturedStderr(), "two copies of tagbus"));
}

}  // namespace
}  // namespace tagbus::test
