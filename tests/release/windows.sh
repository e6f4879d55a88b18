#!/usr/bin/env bash
# windows.sh FOLDER: cross-builds with MinGW there, as a static library and as a
# DLL, with <windows.h> included first, and runs the tests under Wine.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=.ci/setup.sh
source "$root/.ci/setup.sh"

out=$1
prefix=$out/prefix
compiler=x86_64-w64-mingw32-g++-posix
cross=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_C_COMPILER="${compiler/g++/gcc}"
  -DCMAKE_BUILD_TYPE=None -DCMAKE_FIND_ROOT_PATH="$prefix" -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}"=ONLY"
  -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_PREFIX_PATH="$prefix" --no-warn-unused-cli)

# Debian's source packages, through lists of our own so that the system's stay as they are.
fetch_sources() {
  mkdir -p "$out/sources" "$out/apt/lists/partial"
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb-src [signed-by=/usr/share/keyrings/$(ORIGIN)-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main' \
    'Component: main' 'Identifier: Packages' | sed 's|/Debian-|/debian-|; s|/Ubuntu-|/ubuntu-|' |
    grep -E '/(debian|ubuntu)-archive' | sort -u >"$out/apt/sources.list"
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$out/apt/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$out/apt/lists" -o Dir::Cache="$out/apt" -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update
  (cd "$out/sources" && "${apt[@]}" source abseil spdlog fmtlib)
}

# build_dependency SOURCES OPTION...
build_dependency() {
  source_dir=$1 cmake_build "$out/$(basename "$1")" "${cross[@]}" -DCMAKE_CXX_STANDARD=20 -Wno-dev --log-level=ERROR "${@:2}" \
    -- --target install >/dev/null
}

if [[ ! -e $prefix/complete ]]; then
  fetch_sources
  build_dependency "$out"/sources/abseil-*/ -DBUILD_TESTING=OFF
  build_dependency "$out"/sources/fmtlib-*/ -DFMT_TEST=OFF -DFMT_DOC=OFF
  build_dependency "$out"/sources/spdlog-*/ -DSPDLOG_FMT_EXTERNAL=ON -DSPDLOG_BUILD_EXAMPLE=OFF
  build_dependency /usr/src/googletest -DBUILD_GMOCK=OFF
  cp -rL /usr/include/{nlohmann,utf8,utf8.h} "$prefix/include"
  touch "$prefix/complete"
fi

export WINEPREFIX=$out/wine WINEDEBUG=-all
WINEPATH="$(dirname "$("$compiler" -print-file-name=libstdc++-6.dll)");$(dirname "$("$compiler" -print-file-name=libwinpthread-1.dll)")"
export WINEPATH
wineboot --init 2>/dev/null
for shared in OFF ON; do
  cmake_build "$out/shared-$shared" "${cross[@]}" -DBUILD_SHARED_LIBS="$shared" -DTAGBUS_WERROR=ON \
    -DTAGBUS_LUA=OFF -DTAGBUS_INSPECTOR=OFF -DCMAKE_CROSSCOMPILING_EMULATOR=wine \
    -DCMAKE_CXX_FLAGS="-include $root/tests/release/windows_first.h -Wa,-mbig-obj" --
  ctest --test-dir "$out/shared-$shared" --output-on-failure --no-tests=error
done
