#include "bench/costs.h"

#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "bench/report.h"

namespace tagbus::bench {
namespace {

void PrintCosts(const CostTable& table, const std::vector<Cost>& rows) {
  bool titled = false;
  for (const Cost& row : rows) {
    const std::string name = table.prefix + row.work;
    const double baseline = Nanoseconds(name, table.baseline_heading);
    const double measured = Nanoseconds(name, table.measured_heading);
    if (baseline == 0 || measured == 0) continue;
    if (!std::exchange(titled, true)) {
      std::printf(
          "\n### %s\n\n| Work | %s, ns | %s, ns | Cost | At most |\n"
          "|---|--:|--:|--:|---|\n",
          table.title.c_str(), table.baseline_heading.c_str(),
          table.measured_heading.c_str());
    }
    const double ratio = measured / baseline;
    std::printf("| %s | %.1f | %.1f | %.2fx | %.3gx%s |\n", row.work.c_str(),
                baseline, measured, ratio, row.at_most,
                ratio <= row.at_most ? "" : ", **missed**");
  }
}

}  // namespace

void AddCosts(const CostTable& table, const std::vector<Cost>& rows) {
  for (const Cost& row : rows) {
    Time(table.prefix + row.work, table.baseline_heading, row.baseline);
    Time(table.prefix + row.work, table.measured_heading, row.measured);
  }
  AddTable(table.rank, [table, rows] { PrintCosts(table, rows); });
}

}  // namespace tagbus::bench
