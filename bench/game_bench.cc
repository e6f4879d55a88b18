// The headline: traffic like a game's, on our bus and on EnTT's dispatcher.

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>

#include "bench/game_buses.h"
#include "bench/game_handlers.h"
#include "bench/game_scenes.h"
#include "bench/report.h"

namespace tagbus::bench::game {
namespace {

#ifdef __OPTIMIZE__
constexpr bool kOptimised = true;
#else
constexpr bool kOptimised = false;
#endif

constexpr Size kUsual{
    .plain_listeners = 4, .entities = 4000, .flush = 256, .burst = 4};
constexpr Size kLarge{
    .plain_listeners = 40, .entities = 40'000, .flush = 2560, .burst = 32};
constexpr Size kSmall{
    .plain_listeners = 4, .entities = 400, .flush = 24, .burst = 1};

// The sides, in the order of Scenes.
constexpr const char* kSides[] = {"EnTT", "compile-time method",
                                  "run-time method", "lambda"};
constexpr std::size_t kForms = 3;

// Builds a scene, and gives its Step().
using Build = std::function<int()> (*)(const Size&);
struct Scenes {
  Build sides[1 + kForms];
};

template <class Scene>
std::function<int()> BuildScene(const Size& size) {
  return [scene = std::make_shared<Scene>(size)] { return scene->Step(); };
}

template <template <class> class Scene>
constexpr Scenes kScenes = {{&BuildScene<Scene<Entt>>,
                             &BuildScene<Scene<Ours<Form::kCompileTime>>>,
                             &BuildScene<Scene<Ours<Form::kRunTime>>>,
                             &BuildScene<Scene<Ours<Form::kLambda>>>}};

struct Row {
  const char* work;
  Scenes scenes;
  double target = 0;
  Size size = kUsual;
};

constexpr Row kGameRows[] = {
    {"Plain: 4 listeners of different classes", kScenes<Plain>, 0.9},
    {"A chain of four nested messages", kScenes<Chain>, 1.3},
    {"About one of 4,000 entities", kScenes<Targeted>, 3},
    {"Queue and flush 256 of one type", kScenes<QueueOneType>, 0.9},
    {"Queue and flush 4 types in bursts of 4", kScenes<QueueBursts>, 0.9},
    {"An entity dies, is made again and is hit", kScenes<Respawn>, 1.5},
    {"A frame of all these, per attack", kScenes<Frame>, 2}};
constexpr double kMeanTarget = 1.5;

// The chain has no size to vary.
constexpr Row kSizeRows[] = {
    {"Plain: 40 listeners", kScenes<Plain>, 0, kLarge},
    {"About one of 400 entities", kScenes<Targeted>, 0, kSmall},
    {"About one of 40,000 entities", kScenes<Targeted>, 0, kLarge},
    {"Queue and flush 24 of one type", kScenes<QueueOneType>, 0, kSmall},
    {"Queue and flush 2,560 of one type", kScenes<QueueOneType>, 0, kLarge},
    {"Queue and flush 24 in bursts of 1", kScenes<QueueBursts>, 0, kSmall},
    {"Queue and flush 2,560 in bursts of 32", kScenes<QueueBursts>, 0, kLarge},
    {"One of 40,000 entities is made again", kScenes<Respawn>, 0, kLarge},
    {"A frame among 400 entities", kScenes<Frame>, 0, kSmall},
    {"A frame among 40,000 entities", kScenes<Frame>, 0, kLarge}};

std::string GameName(const Row& row) {
  return std::string("Game: ") + row.work;
}
std::string SizeName(const Row& row) {
  return std::string("Sizes: ") + row.work;
}

Tally CountCalls(Build build, const Size& size) {
  const auto step = build(size);
  tally = {};
  for (int i = 0; i < 40; ++i) step();
  return tally;
}

// A ratio means nothing unless both sides do the same work.
void CheckSameCalls(const Row& row, std::size_t side) {
  const Tally theirs = CountCalls(row.scenes.sides[0], row.size);
  const Tally ours = CountCalls(row.scenes.sides[side], row.size);
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    for (std::size_t role = 0; role < kRoles; ++role) {
      if (ours.calls[kind][role] == theirs.calls[kind][role]) continue;
      std::fprintf(
          stderr,
          "The two sides differ in \"%s\": the %s handler of %s ran "
          "%" PRId64 " times with tagbus (%s) and %" PRId64 " with EnTT.\n",
          row.work, kRoleNames[role], kKindNames[kind], ours.calls[kind][role],
          kSides[side], theirs.calls[kind][role]);
      std::abort();
    }
  }
}

void TimeSide(const std::string& name, const Row& row, std::size_t side) {
  Time(name, kSides[side],
       [&row, side, checked = side == 0](benchmark::State& state) mutable {
         if (!checked) CheckSameCalls(row, side);
         checked = true;
         const auto step = row.scenes.sides[side](row.size);
         for (int i = 0; i < 16; ++i) step();  // Lets the buffers grow.
         PerIteration(state, step());
         for (auto _ : state) step();
       });
}

// The speed-up of each form; 0 for one that was not run.
struct SpeedUps {
  double forms[kForms] = {};
};

std::string TargetCell(const SpeedUps& ups, double target) {
  double worst = ups.forms[0];
  for (const double form : ups.forms) {
    if (form > 0) worst = std::min(worst, form);
  }
  if (!kOptimised) return Verdict(worst, 1);
  return Verdict(ups.forms[0], target) +
         (worst * 1.15 < ups.forms[0] ? "; a form is **over 15% slower**" : "");
}

void PrintSpeedUps(const SpeedUps& ups, double target, const char* emphasis) {
  for (const double form : ups.forms) {
    form > 0 ? std::printf(" %s%.2fx%s |", emphasis, form, emphasis)
             : std::printf(" |");
  }
  std::printf(" %s |\n", TargetCell(ups, target).c_str());
}

void PrintGameTraffic() {
  SpeedUps products = {{1, 1, 1}};
  std::size_t rows = 0;
  for (const Row& row : kGameRows) {
    const double entt = Nanoseconds(GameName(row), kSides[0]);
    const double ours = Nanoseconds(GameName(row), kSides[1]);
    if (entt == 0 || ours == 0) continue;
    if (rows++ == 0) {
      std::printf(
          "\n### Game traffic%s\n\n| Work | EnTT, ns | tagbus, ns | "
          "Compile-time method | Run-time method | Lambda | Target |\n"
          "|---|--:|--:|--:|--:|--:|---|\n",
          kOptimised ? "" : ", unoptimised");
    }
    SpeedUps ups;
    for (std::size_t form = 0; form < kForms; ++form) {
      const double time = Nanoseconds(GameName(row), kSides[1 + form]);
      ups.forms[form] = time == 0 ? 0 : entt / time;
      products.forms[form] *= ups.forms[form];
    }
    std::printf("| %s | %.1f | %.1f |", row.work, entt, ours);
    PrintSpeedUps(ups, row.target, "");
  }
  if (rows < std::size(kGameRows)) return;
  for (double& product : products.forms)
    product = std::pow(product, 1 / static_cast<double>(rows));
  std::printf("| **Geometric mean** | | |");
  PrintSpeedUps(products, kMeanTarget, "**");
}

void PrintSizes() {
  int rows = 0;
  for (const Row& row : kSizeRows) {
    const double entt = Nanoseconds(SizeName(row), kSides[0]);
    const double ours = Nanoseconds(SizeName(row), kSides[1]);
    if (entt == 0 || ours == 0) continue;
    if (rows++ == 0) {
      std::printf(
          "\n### Game traffic at other sizes\n\n| Work | EnTT, ns | tagbus, ns "
          "| Compile-time method |\n|---|--:|--:|--:|\n");
    }
    std::printf("| %s | %.1f | %.1f | %.2fx |\n", row.work, entt, ours,
                entt / ours);
  }
}

const Suite kSuite([] {
  for (const Row& row : kGameRows) {
    for (std::size_t side = 0; side <= kForms; ++side)
      TimeSide(GameName(row), row, side);
  }
  for (const Row& row : kSizeRows) {
    TimeSide(SizeName(row), row, 0);
    TimeSide(SizeName(row), row, 1);
  }
  AddTable(-5, &PrintGameTraffic);
  AddTable(-4, &PrintSizes);
});

}  // namespace
}  // namespace tagbus::bench::game
