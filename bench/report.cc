#include "bench/report.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "benchmark/benchmark.h"

namespace tagbus::bench {
namespace {

constexpr const char* kOperations = "operations";

struct Plan {
  std::vector<void (*)()> suites;
  std::multimap<int, std::function<void()>> tables;
  std::map<std::string, double> best;
  bool full_run = true;
};

Plan& ThePlan() {
  static Plan plan;
  return plan;
}

std::string NameOf(const std::string& work, const std::string& contender) {
  return work + " | " + contender;
}

// Noise only ever adds time, so the least of several runs is the best estimate.
class KeepBest : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const auto operations = run.counters.find(kOperations);
      const double time =
          run.GetAdjustedRealTime() /
          (operations == run.counters.end() ? 1 : operations->second.value);
      double& best = ThePlan()
                         .best.try_emplace(run.run_name.function_name, time)
                         .first->second;
      best = std::min(best, time);
    }
  }
};

void PrintComparisons(const std::string& title,
                      const std::vector<Comparison>& rows) {
  bool titled = false;
  for (const Comparison& row : rows) {
    const double ours = Nanoseconds(row.work, row.ours);
    const double peer =
        Nanoseconds(row.peer_work.empty() ? row.work : row.peer_work, row.peer);
    if (ours == 0 || peer == 0) continue;
    if (!std::exchange(titled, true)) {
      std::printf(
          "\n### %s\n\n| Work | Ours | ns | Against | ns | Speed-up | Target "
          "|\n"
          "|---|---|--:|---|--:|--:|---|\n",
          title.c_str());
    }
    const std::string against = row.peer_work.empty() || row.peer != row.ours
                                    ? row.peer
                                    : row.peer_work;
    const int decimals = ours < 1000 ? 1 : 0;
    std::printf("| %s | %s | %.*f | %s | %.*f | %.2fx | %s |\n",
                row.work.c_str(), row.ours.c_str(), decimals, ours,
                against.c_str(), decimals, peer, peer / ours,
                Verdict(peer / ours, row.at_least).c_str());
  }
}

}  // namespace

Suite::Suite(void (*declare)()) { ThePlan().suites.push_back(declare); }

void Time(const std::string& work, const std::string& contender, Body body) {
  benchmark::RegisterBenchmark(NameOf(work, contender).c_str(), std::move(body))
      ->UseRealTime();
}

double MeasureInNewProcess(const std::function<double()>& measure) {
  int ends[2];
  double result = 0;
  if (pipe(ends) != 0) std::abort();
  const pid_t child = fork();
  if (child == 0) {
    result = measure();
    _exit(write(ends[1], &result, sizeof(result)) > 0 ? 0 : 1);
  }
  close(ends[1]);
  if (read(ends[0], &result, sizeof(result)) <= 0) std::abort();
  close(ends[0]);
  waitpid(child, nullptr, 0);
  return result;
}

void TimeInNewProcess(const std::string& work, const std::string& contender,
                      std::function<void()> once) {
  const auto timed = [once = std::move(once)] {
    const auto start = std::chrono::steady_clock::now();
    once();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() -
                                         start)
        .count();
  };
  const auto body = [timed](benchmark::State& state) {
    for (auto _ : state) state.SetIterationTime(MeasureInNewProcess(timed));
  };
  benchmark::RegisterBenchmark(NameOf(work, contender).c_str(), body)
      ->UseManualTime()
      ->Iterations(1);
}

bool IsFullRun() { return ThePlan().full_run; }

bool HasRun(const std::string& prefix) {
  const auto next = ThePlan().best.lower_bound(prefix);
  return next != ThePlan().best.end() && next->first.starts_with(prefix);
}

void PerIteration(benchmark::State& state, double operations) {
  state.counters[kOperations] = operations;
}

double Nanoseconds(const std::string& work, const std::string& contender) {
  const auto found = ThePlan().best.find(NameOf(work, contender));
  return found == ThePlan().best.end() ? 0 : found->second;
}

void AddTable(int rank, std::function<void()> print) {
  ThePlan().tables.emplace(rank, std::move(print));
}

void AddComparisons(int rank, const std::string& title,
                    std::vector<Comparison> rows) {
  AddTable(rank,
           [title, rows = std::move(rows)] { PrintComparisons(title, rows); });
}

std::string Verdict(double ratio, double at_least) {
  if (at_least == 0) return "";
  char text[32];
  std::snprintf(text, sizeof(text), "%.3gx%s", at_least,
                ratio >= at_least ? "" : ", **missed**");
  return text;
}

}  // namespace tagbus::bench

int main(int argc, char** argv) {
  // Later arguments win, so the caller can override these.
  std::vector<std::string> words = {
      argv[0], "--benchmark_repetitions=7", "--benchmark_min_time=0.02",
      "--benchmark_enable_random_interleaving=true"};
  words.insert(words.end(), argv + 1, argv + argc);
  std::vector<char*> arguments(words.size());
  std::ranges::transform(words, arguments.begin(),
                         [](std::string& word) { return word.data(); });
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 1;

  // The standard library skips atomic operations until there is a second
  // thread.
  std::thread([] {}).join();

  auto& plan = tagbus::bench::ThePlan();
  plan.full_run = std::ranges::none_of(words, [](const std::string& word) {
    return word.starts_with("--benchmark_filter");
  });
  for (const auto declare : plan.suites) declare();
  tagbus::bench::KeepBest reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  for (const auto& [rank, print] : plan.tables) print();
}
