#!/usr/bin/env bash
# Times the compiler on a file that includes only the bus's header, and only EnTT's.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=.ci/setup.sh
source "$root/.ci/setup.sh"

milliseconds() {
  local start
  start=$(date +%s%N)
  "${CXX:-g++}" -std=c++20 -O2 -I"$root/include" -idirafter "$TAGBUS_TOOLS/include" -c -o /dev/null -x c++ - <<<"#include <$1>"
  echo $((($(date +%s%N) - start) / 1000000))
}

for _ in 1 2 3 4 5 6 7; do
  echo "$(milliseconds tagbus/bus/message_bus.h) $(milliseconds entt/signal/dispatcher.hpp)"
done | awk '
  NR == 1 || $1 < ours { ours = $1 }
  NR == 1 || $2 < entt { entt = $2 }
  END {
    print "\n### Compiling one header\n\n| message_bus.h, ms | dispatcher.hpp, ms | Speed-up | Target |\n|--:|--:|--:|---|"
    printf "| %d | %d | %.2fx | 1x%s |\n", ours, entt, entt / ours, ours <= entt ? "" : ", **missed**"
  }'
