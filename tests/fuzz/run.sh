#!/usr/bin/env bash
# run.sh TARGET [SECONDS]: builds one fuzzer with ASan and UBSan, and runs it.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=.ci/setup.sh
source "$root/.ci/setup.sh"

target=${1:?name a fuzzer: ini, csv, json, query, bindings or bus}
folder=$root/build/fuzz
CXX=clang++-19 cmake_build "$folder" -DTAGBUS_FUZZ=ON -DTAGBUS_LUA=OFF -DTAGBUS_INSPECTOR=OFF \
  -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS='-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' \
  -- --target "${target}_fuzzer"

mkdir -p "$folder/corpus/$target"
"$folder/bin/${target}_fuzzer" "$folder/corpus/$target" -dict="$root/tests/fuzz/words.dict" \
  -max_total_time="${2:-600}" -max_len=4096 -len_control=20 -timeout=20 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
  -artifact_prefix="$folder/$target-" 2>&1 | grep -v "# Uses: "
