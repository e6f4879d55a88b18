#include "tagbus/bus/game_instance.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "gtest/gtest.h"
#include "tests/support/helpers.h"
#include "tests/support/log_capture.h"

namespace tagbus::test {
namespace {

TAGBUS_DEFINE_TAG(kPing, "Ping");

enum class Step : std::uint8_t {
  kConstructor,
  kShouldCreate,
  kInitialize,
  kListener,
  kDeinitialize,
  kDestructor
};

// Where subsystems note what happens to them, and what 'b' does at one step.
struct Stage {
  std::string events;
  Step step = Step::kListener;
  std::function<void()> action;
};

// Notes "+a" when it is initialized, "-a" when it is deinitialized and "~a"
// when it is destroyed. It uses its members after each action.
template <char kMark>
class Actor : public Subsystem {
 public:
  explicit Actor(Stage* stage) : stage_(stage) { Reach(Step::kConstructor); }
  ~Actor() override {
    Reach(Step::kDestructor);
    Note('~');
  }

  bool ShouldCreate(const GameInstance& /*game*/) const override {
    Reach(Step::kShouldCreate);
    return stage_ != nullptr;
  }
  void Initialize(GameInstance& game) override {
    if constexpr (kMark == 'n') game.AddSubsystem<Actor<'b'>>(stage_);
    Reach(Step::kInitialize);
    if (MessageSubsystem* bus = MessageSubsystem::Get(this))
      bus->RegisterListener(kPing, this, [this] { Reach(Step::kListener); });
    Note('+');
  }
  void Deinitialize() override {
    EXPECT_NE(MessageSubsystem::Get(this), nullptr);
    Reach(Step::kDeinitialize);
    Note('-');
  }

 private:
  void Reach(Step step) const {
    if (kMark == 'b' && step == stage_->step && stage_->action)
      std::exchange(stage_->action, nullptr)();
  }
  void Note(char sign) const { stage_->events += {sign, kMark}; }

  Stage* stage_;
};

class GameInstanceEnding : public ::testing::Test {
 protected:
  // Takes 'a' and 'b' through their lives, with `action` at one step of 'b'.
  std::string Play(Step step, std::function<void()> action) {
    stage = {"", step, std::move(action)};
    game = std::make_unique<GameInstance>();
    game->AddSubsystem<Actor<'a'>>(&stage);
    const bool added = game->AddSubsystem<Actor<'b'>>(&stage) != nullptr;
    EXPECT_EQ(added, step > Step::kInitialize);
    if (added) MessageSubsystem::Get(game)->BroadcastMessage(kPing);
    if (step > Step::kListener) game->Shutdown();
    return std::exchange(stage.events, "");
  }
  std::string ShutDownIn(Step step) {
    return Play(step, [this] { game->Shutdown(); });
  }
  std::string DestroyIn(Step step) {
    return Play(step, [this] { game.reset(); });
  }

  LogCapture log;
  Stage stage;
  std::unique_ptr<GameInstance> game;
};

TEST_F(GameInstanceEnding, ShutdownBeforeInitializeMeansThatItNeverRuns) {
  EXPECT_EQ(ShutDownIn(Step::kConstructor), "+a-a~a~b");
  EXPECT_EQ(ShutDownIn(Step::kShouldCreate), "+a~b-a~a");
}

TEST_F(GameInstanceEnding, ShutdownFromInitializeOrLaterKeepsTheUsualOrder) {
  for (const Step step : {Step::kInitialize, Step::kListener,
                          Step::kDeinitialize, Step::kDestructor}) {
    EXPECT_EQ(ShutDownIn(step), "+a+b-b-a~b~a") << static_cast<int>(step);
    EXPECT_EQ(MessageSubsystem::Get(game), nullptr);
  }
}

TEST_F(GameInstanceEnding, ShutdownWaitsForTheOutermostInitialize) {
  GameInstance nested;
  stage = {"", Step::kInitialize, [&] { nested.Shutdown(); }};
  EXPECT_EQ(nested.AddSubsystem<Actor<'n'>>(&stage), nullptr);
  EXPECT_EQ(stage.events, "+b+n-n-b~n~b");
}

TEST_F(GameInstanceEnding,
       DestructionEndsTheOthersAtOnceAndTheCallerAsItReturns) {
  EXPECT_EQ(DestroyIn(Step::kConstructor), "+a-a~a~b");
  EXPECT_EQ(DestroyIn(Step::kShouldCreate), "+a-a~a~b");
  EXPECT_EQ(DestroyIn(Step::kInitialize), "+a-a~a+b~b");
  EXPECT_EQ(DestroyIn(Step::kListener), "+a+b-b-a~b~a");
  EXPECT_EQ(DestroyIn(Step::kDeinitialize), "+a+b-a~a-b~b");
  EXPECT_EQ(DestroyIn(Step::kDestructor), "+a+b-b-a~a~b");
}

TEST_F(GameInstanceEnding, DestructionMayComeFromANestedInitialize) {
  game = std::make_unique<GameInstance>();
  stage = {"", Step::kInitialize, [this] { game.reset(); }};
  EXPECT_EQ(game->AddSubsystem<Actor<'n'>>(&stage), nullptr);
  EXPECT_EQ(stage.events, "+b~b+n~n");
}

TEST_F(GameInstanceEnding, DestructionMayComeFromAListenerThatShutdownRemoves) {
  game = std::make_unique<GameInstance>();
  const Object owner;
  MessageSubsystem::Get(game)->RegisterListener(
      kPing, &owner, [held = OnDestroy([this] { game.reset(); })] {});
  game->Shutdown();
  EXPECT_EQ(game, nullptr);
}

#if defined(__cpp_exceptions)
TEST_F(GameInstanceEnding, ASubsystemWhoseInitializeThrowsIsNotKept) {
  EXPECT_THROW(Play(Step::kInitialize, [] { throw std::runtime_error(""); }),
               std::runtime_error);
  game->Shutdown();
  EXPECT_EQ(stage.events, "+a~b-a~a");
}

TEST_F(GameInstanceEnding, TheDestructorFinishesAShutdownThatThrew) {
  EXPECT_THROW(Play(Step::kDeinitialize, [] { throw std::runtime_error(""); }),
               std::runtime_error);
  game.reset();
  EXPECT_EQ(stage.events, "+a+b-a~b~a");
}
#endif

struct Farewell : Subsystem {
  void Deinitialize() override {
    MessageSubsystem::Get(this)->BroadcastMessage(kPing);
  }
};

struct ListeningGame : GameInstance {
  explicit ListeningGame(int* heard) {
    AddSubsystem<Farewell>();
    MessageSubsystem::Get(this)->RegisterListener(kPing, this,
                                                  [heard] { ++*heard; });
  }
};

TEST(DerivedGame, HearsItsSubsystemsEndInShutdownButNotOnceItIsDestroyed) {
  int heard = 0;
  {
    const ListeningGame game(&heard);
  }
  EXPECT_EQ(heard, 0);
  ListeningGame(&heard).Shutdown();
  EXPECT_EQ(heard, 1);
}

}  // namespace
}  // namespace tagbus::test
