// Tables that compare the bus with itself: what one case costs against another.

#ifndef TAGBUS_BENCH_COSTS_H_
#define TAGBUS_BENCH_COSTS_H_

#include <string>
#include <vector>

#include "bench/report.h"

namespace tagbus::bench {

struct Cost {
  std::string work;
  Body baseline;
  Body measured;
  double at_most;  // Times the baseline.
};

struct CostTable {
  int rank;
  std::string title;
  std::string prefix;  // Of the benchmarks' names, for filtering.
  std::string baseline_heading;
  std::string measured_heading;
};

// Times both cases of each row, and prints their ratios.
void AddCosts(const CostTable& table, const std::vector<Cost>& rows);

}  // namespace tagbus::bench

#endif  // TAGBUS_BENCH_COSTS_H_
