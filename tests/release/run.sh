#!/usr/bin/env bash
# The slow checks before a release. `run.sh STEP...` runs only some. The steps
# that clone use the last commit, not the working tree.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=.ci/setup.sh
source "$root/.ci/setup.sh"

out=$root/build/release
read -ra compilers <<<"${COMPILERS:-g++ clang++-19}"
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
commit=$(git -C "$root" rev-parse HEAD)

# play NAME CMAKE_OPTION...: builds the game outside the checkout, and runs it.
play() {
  local game
  game=$(mktemp -d "$outside/$1.XXXX")
  cp -r "$root/tests/consumer/." "$game"
  source_dir=$game cmake_build "$game/build" "${@:2}" -- >"$game/log" || { cat "$game/log" && false; }
  printf '%s, %s: ' "$CXX" "$1"
  "$game/build/game"
}

step_consumers() {
  for CXX in "${compilers[@]}"; do
    export CXX
    local package=$out/package-$CXX
    cmake_build "$package" -DBUILD_TESTING=OFF -DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_TYPE=None \
      -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON --no-warn-unused-cli -- >/dev/null
    cmake --install "$package" --prefix "$outside/prefix-$CXX" >/dev/null
    play find_package -DCMAKE_PREFIX_PATH="$outside/prefix-$CXX"

    cpack --config "$package/CPackConfig.cmake" -B "$outside/archive-$CXX" >/dev/null
    tar -xf "$outside/archive-$CXX"/*.tar.gz -C "$outside/archive-$CXX" --strip-components=1
    play CPack -DCMAKE_PREFIX_PATH="$outside/archive-$CXX"

    play FetchContent -DFROM=git -DTAGBUS_LOCATION="file://$root" -DTAGBUS_COMMIT="$commit"
    play add_subdirectory -DFROM=folder -DTAGBUS_LOCATION="$root"
  done
  unset CXX
}

step_bazel() {
  TAGBUS_BUILD=bazel use_bazel
  local workspace=$outside/bazel compiler
  cp -r "$root/tests/consumer" "$workspace"
  sed -i "s|TAGBUS_LOCATION|file://$root|; s|TAGBUS_COMMIT|$commit|" "$workspace/WORKSPACE"
  for compiler in "${compilers[@]}"; do
    compiler=${compiler/#g++/gcc}
    run_bazel run --noenable_bzlmod --noshow_progress --host_compilation_mode=fastbuild \
      --repo_env=CC="${compiler/++/}" //:game
  done
  run_bazel clean --noenable_bzlmod --expunge
}

step_current_libraries() {
  local prefix=$TAGBUS_TOOLS-current
  conda_install "$prefix" libabseil spdlog gtest
  cmake_build "$out/current" -DCMAKE_PREFIX_PATH="$prefix" -DTAGBUS_WERROR=ON -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_EXE_LINKER_FLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib" --
  run_ctest "$out/current" -E 'misuse|tags_command'
  cmake --install "$out/current" --prefix "$outside/current" >/dev/null
  CXX=g++ play current-libraries -DCMAKE_PREFIX_PATH="$outside/current;$prefix" \
    -DCMAKE_EXE_LINKER_FLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib"
}

step_headers() {
  # With MSVC, <windows.h> makes these macros; MinGW's library undefines them.
  if grep -rnE '\b(min|max)\(' "$root/include"; then return 1; fi
  for compiler in "${compilers[@]}"; do
    # shellcheck disable=SC2016
    (cd "$root/include" && find tagbus -name '*.h') | xargs -n1 -P "$(job_count)" bash -c \
      '"$0" -std=c++20 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -I"$1" -fsyntax-only -x c++ - <<<"#include <$2>"' \
      "$compiler" "$root/include"
    echo "$compiler: each header compiles alone"
  done
}

# Linkers give functions and constants that are alike one address.
step_folding() {
  CXX=clang++-19 cmake_build "$out/folding" -DTAGBUS_WERROR=ON -DCMAKE_BUILD_TYPE=None \
    -DTAGBUS_LUA=OFF -DTAGBUS_INSPECTOR=OFF -DTAGBUS_TAG_FILES=OFF -DTAGBUS_TRACE=OFF \
    -DCMAKE_CXX_FLAGS='-O2 -ffunction-sections -fdata-sections' \
    -DCMAKE_EXE_LINKER_FLAGS='-fuse-ld=lld-19 -Wl,--icf=all,--ignore-data-address-equality' --
  run_ctest "$out/folding" -E misuse
}

step_windows() {
  need windows
  "$root/tests/release/windows.sh" "$out/windows"
}

step_load() {
  cmake_build "$out/load" -- --target load
  "$out/load/bin/load" producers
  "$out/load/bin/load" soak
  for limit in tag-limit queue-limit other-limits; do
    (ulimit -v 600000 && timeout 20 "$out/load/bin/load" "$limit")
  done
  cmake --build "$out/load" -j "$(job_count)" --target tagbus-tags
  truncate -s 100G "$outside/huge.ini"
  grep '64 MiB' <(ulimit -v 100000 && timeout 5 "$out/load/bin/tagbus-tags" list "$outside/huge.ini" 2>&1)
}

step_fuzz() {
  for parser in ini csv json query bindings; do "$root/tests/fuzz/run.sh" "$parser" 600; done
  "$root/tests/fuzz/run.sh" bus 1800
}

# ./dev bench has g++ and the static library.
step_speed() {
  need bench
  local options=(-DBUILD_TESTING=OFF -DTAGBUS_BENCH=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='-O2 -DNDEBUG')
  CXX=clang++-19 cmake_build "$out/bench-clang" "${options[@]}" -- --target bench
  cmake_build "$out/bench-shared" "${options[@]}" -DBUILD_SHARED_LIBS=ON -- --target bench
  for build in clang shared; do "$out/bench-$build/bin/bench" | tee "$out/bench-$build.md"; done
}

need base window test clang release
(($# > 0)) || set -- consumers bazel current_libraries headers folding windows load speed fuzz
for step; do
  say "$step, at ${SECONDS}s"
  "step_$step"
done
say "passed in ${SECONDS}s"
