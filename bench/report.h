// Collects timings and prints them as ratios against their targets.

#ifndef TAGBUS_BENCH_REPORT_H_
#define TAGBUS_BENCH_REPORT_H_

#include <functional>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "tagbus/core/api.h"

namespace tagbus::bench {

using Body = std::function<void(benchmark::State&)>;

// Times one contender at one piece of work. A body that does several operations
// in an iteration says how many with PerIteration.
void Time(const std::string& work, const std::string& contender, Body body);
void PerIteration(benchmark::State& state, double operations);

// For work that can be done only once in a process, such as loading tags.
void TimeInNewProcess(const std::string& work, const std::string& contender,
                      std::function<void()> once);
double MeasureInNewProcess(const std::function<double()>& measure);

// Times `operation`, which the compiler may not move out of the loop.
template <class Operation>
TAGBUS_ALWAYS_INLINE void Repeat(benchmark::State& state, Operation operation) {
  const auto once = [&operation]() TAGBUS_INLINE_LAMBDA {
    operation();
    benchmark::ClobberMemory();
  };
  // Some operations take no longer than the loop around them.
  for (auto _ : state) once(), once(), once(), once();
  PerIteration(state, 4);
}

// Whether every benchmark is being run, and not a choice of them.
bool IsFullRun();

// Whether a benchmark whose name starts with `prefix` has been run.
bool HasRun(const std::string& prefix);

// Nanoseconds for an operation, the best of all repetitions; 0 if not run.
double Nanoseconds(const std::string& work, const std::string& contender);

// Tables are printed in the order of their `rank`, after all timing.
void AddTable(int rank, std::function<void()> print);

// One line of a table: how many times faster `ours` is than `peer`.
struct Comparison {
  std::string work;
  std::string ours;
  std::string peer;
  double at_least = 0;         // 0 if there is no target.
  std::string peer_work = {};  // If it is not `work`.
};
void AddComparisons(int rank, const std::string& title,
                    std::vector<Comparison> rows);

std::string Verdict(double ratio, double at_least);

// Each file of benchmarks has one.
struct Suite {
  explicit Suite(void (*declare)());
};

}  // namespace tagbus::bench

#endif  // TAGBUS_BENCH_REPORT_H_
