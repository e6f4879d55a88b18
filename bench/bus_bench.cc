// The bus beside EnTT's dispatcher and the two baselines.

#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#include "bench/contenders.h"
#include "bench/report.h"
#include "bench/scenes.h"

namespace tagbus::bench {
namespace {

using benchmark::State;

constexpr const char* kCompileTime = "compile-time method";
constexpr const char* kRunTime = "run-time method";
constexpr const char* kShared = "shared_ptr owner";
constexpr const char* kEntt = "EnTT";
constexpr const char* kBare = "bare array";
constexpr const char* kCopying = "copying bus";

struct Row {
  const char* work;
  double target;
};
constexpr Row kRows[] = {{"Nobody listening", 4},
                         {"1 listener", 2},
                         {"8 listeners of one class", 2},
                         {"64 listeners of one class", 2},
                         {"1,024 listeners of one class", 2},
                         {"64 listeners of 16 classes", 1.1},
                         {"Frame mix", 1.4},
                         {"Subtree listeners on 4 levels", 3},
                         {"Queue and flush the frame mix", 1.4}};

template <class Bus>
void TimeRows(const char* name) {
  const Body bodies[] = {[](State& s) { FanOut<Bus>(s, 0, 1); },
                         [](State& s) { FanOut<Bus>(s, 1, 1); },
                         [](State& s) { FanOut<Bus>(s, 8, 1); },
                         [](State& s) { FanOut<Bus>(s, 64, 1); },
                         [](State& s) { FanOut<Bus>(s, 1024, 1); },
                         [](State& s) { FanOut<Bus>(s, 64, kClasses); },
                         &FrameMix<Bus>,
                         &Subtree<Bus>,
                         &QueueAndFlush<Bus>};
  for (std::size_t i = 0; i < std::size(kRows); ++i)
    Time(kRows[i].work, name, bodies[i]);
}

void PrintFanOut() {
  const std::vector<const char*> columns = {kCompileTime, kRunTime, kBare,
                                            kCopying};
  std::vector<double> log_sums(columns.size());
  std::size_t rows = 0;
  for (const Row& row : kRows) {
    const double entt = Nanoseconds(row.work, kEntt);
    const double ours = Nanoseconds(row.work, kCompileTime);
    if (entt == 0 || ours == 0) continue;
    if (rows++ == 0) {
      std::printf(
          "\n### Inlined fan-out\n\n| Work | EnTT, ns | tagbus, ns | "
          "Compile-time method | "
          "Run-time method | Bare array | Copying bus | Target |\n"
          "|---|--:|--:|--:|--:|--:|--:|---|\n");
    }
    std::printf("| %s | %.1f | %.1f |", row.work, entt, ours);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const double ratio = entt / Nanoseconds(row.work, columns[i]);
      log_sums[i] += std::log(ratio);
      std::isfinite(ratio) ? std::printf(" %.2fx |", ratio) : std::printf(" |");
    }
    std::printf(" %s |\n", Verdict(entt / ours, row.target).c_str());
  }
  if (!IsFullRun()) return;
  const auto mean = [&](std::size_t i) {
    return std::exp(log_sums[i] / static_cast<double>(rows));
  };
  std::printf(
      "| **Geometric mean** | | | **%.2fx** | **%.2fx** | %.2fx | %.2fx | %s; "
      "run-time %s |\n",
      mean(0), mean(1), mean(2), mean(3), Verdict(mean(0), 2).c_str(),
      Verdict(mean(1), 1.4).c_str());
}

const Suite kSuite([] {
  using Fast = Ours<Form::kCompileTime>;
  TimeRows<Fast>(kCompileTime);
  TimeRows<Ours<Form::kRunTime>>(kRunTime);
  TimeRows<Entt>(kEntt);
  TimeRows<BareArray>(kBare);
  TimeRows<Copying>(kCopying);
  AddTable(0, &PrintFanOut);

  std::vector<Comparison> rows;
  for (const int i : {1, 2, 3})
    rows.push_back({kRows[i].work, kRunTime, kCopying, 15});
  for (const int i : {1, 2, 3}) {
    Time(kRows[i].work, kShared, [i](State& s) {
      FanOut<Ours<Form::kShared>>(s, 1 << (3 * (i - 1)), 1);
    });
    rows.push_back({kRows[i].work, kShared, kCopying, 2.5});
  }

  const std::string reregister = "Register and unregister, ";
  Time(reregister + "1,000", kEntt,
       [](State& s) { Reregister<Entt>(s, 1000); });
  Time(reregister + "1,000", kCompileTime,
       [](State& s) { Reregister<Fast>(s, 1000); });
  Time(reregister + "16", kCompileTime,
       [](State& s) { Reregister<Fast>(s, 16); });
  Time(reregister + "100,000", kCompileTime,
       [](State& s) { Reregister<Fast>(s, 100'000); });
  rows.push_back({reregister + "1,000", kCompileTime, kEntt, 20});
  rows.push_back({reregister + "100,000", kCompileTime, kCompileTime, 0.25,
                  reregister + "16"});

  const std::string drain = "Fill a tag and drain it, ";
  Time(drain + "1,000", kEntt,
       [](State& s) { Reregister<Entt>(s, 1000, true); });
  Time(drain + "1,000", kCompileTime,
       [](State& s) { Reregister<Fast>(s, 1000, true); });
  Time(drain + "100,000", kCompileTime,
       [](State& s) { Reregister<Fast>(s, 100'000, true); });
  rows.push_back({drain + "1,000", kCompileTime, kEntt});
  rows.push_back(
      {drain + "100,000", kCompileTime, kCompileTime, 0, drain + "1,000"});

  const std::string churn = "Frame in which 5% come and go";
  Time(churn, kEntt, &Churn<Entt>);
  Time(churn, kCompileTime, &Churn<Fast>);
  rows.push_back({churn, kCompileTime, kEntt, 2});
  AddComparisons(1, "Other forms, and registering", rows);
});

}  // namespace
}  // namespace tagbus::bench
