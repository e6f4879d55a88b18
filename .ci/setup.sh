# shellcheck shell=bash
# Installs what a command needs, and runs the build tools. Source it with `root`
# set to the checkout.

: "${root:?}"
export TAGBUS_TOOLS=${TAGBUS_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/tagbus/tools}

debian_packages() {
  case $1 in
    base) echo g++ cmake ninja-build pkg-config libabsl-dev libspdlog-dev nlohmann-json3-dev libutfcpp-dev liblua5.4-dev ;;
    window) echo libimgui-dev libstb-dev libsdl2-dev ;;
    test) echo libgtest-dev libgmock-dev ;;
    bench) echo libbenchmark-dev libsigc++-3.0-dev libboost-dev ;;
    clang) echo clang-19 libclang-rt-19-dev ;;
    lint) echo clang-format-19 clang-tidy-19 shellcheck git ;;
    display) echo xvfb xauth xdotool ;;
    windows) echo g++-mingw-w64-x86-64-posix wine wine64 dpkg-dev ;;
    release) echo git lld-19 ;;
  esac
}

conda_packages() {
  case $1 in
    bench) echo entt=3.16 ;;
    lint) echo buildifier ;;
  esac
}

say() { printf 'dev: %s\n' "$*" >&2; }

job_count() { getconf _NPROCESSORS_ONLN; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  # Any version of Boost will do, and they exclude each other.
  [[ $1 == libboost-dev && -e /usr/include/boost/signals2.hpp ]] ||
    dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

conda_tool() {
  command -v micromamba || command -v mamba || command -v conda
}

# conda_install PREFIX PACKAGE...: from conda-forge, unless they are there.
conda_install() {
  local prefix=$1 package missing=() tool action=create
  shift
  for package; do
    compgen -G "$prefix/conda-meta/${package/=/-}[-.]*" >/dev/null || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ! tool=$(conda_tool); then
    say "${missing[*]} comes from conda-forge: install micromamba, mamba or conda"
    return 1
  fi
  say "installing ${missing[*]} from conda-forge into $prefix"
  [[ ! -d $prefix/conda-meta ]] || action=install
  "$tool" "$action" -y -q -p "$prefix" --override-channels -c conda-forge "${missing[@]}" >&2
}

# need GROUP...
need() {
  local group package missing=() from_conda=()
  for group; do
    for package in $(debian_packages "$group"); do
      is_installed "$package" || missing+=("$package")
    done
    for package in $(conda_packages "$group"); do from_conda+=("$package"); done
  done
  if ! command -v apt-get >/dev/null; then
    say "this is not Debian or Ubuntu; if the build fails, install your system's equivalents of: ${missing[*]}"
  elif ((${#missing[@]} > 0)); then
    say "missing, and so installing: ${missing[*]}"
    as_root apt-get update -qq >&2 || say "could not refresh the package lists; trying those at hand"
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
  fi
  ((${#from_conda[@]} == 0)) || conda_install "$TAGBUS_TOOLS" "${from_conda[@]}"
}

use_bazel() {
  [[ ${TAGBUS_BUILD:-} != cmake ]] || return 1
  conda_install "$TAGBUS_TOOLS" "bazel=$(<"$root/.bazelversion")" && return 0
  [[ ${TAGBUS_BUILD:-} != bazel ]] || exit 1
  say "building with CMake instead"
  export TAGBUS_BUILD=cmake
  return 1
}

# Runs in `workspace`, or else in the checkout. conda-forge's `bazel` is a
# wrapper that splits arguments. The real one needs the Java that comes with it,
# and finds its libraries only from inside its prefix.
run_bazel() (
  cd "${workspace:-$root}" &&
    JAVA_HOME=$TAGBUS_TOOLS/lib/jvm exec "$TAGBUS_TOOLS/bin/bazel-real" \
      --output_user_root="$TAGBUS_TOOLS/share/bazel" --max_idle_secs=900 "$@"
)

# cmake_build FOLDER CONFIGURE_OPTION... -- BUILD_OPTION...
# Builds `source_dir`, or else the checkout.
cmake_build() {
  local folder=$1 options=()
  for ((; $# > 1; )); do
    shift
    [[ $1 != -- ]] || break
    options+=("$1")
  done
  shift
  if command -v ninja >/dev/null; then options+=(-G Ninja); fi
  cmake -S "${source_dir:-$root}" -B "$folder" --log-level=WARNING "${options[@]}"
  cmake --build "$folder" -j "$(job_count)" "$@"
}

run_ctest() { ctest --test-dir "$1" --output-on-failure --no-tests=error -j "$(job_count)" "${@:2}"; }

tracked_files() { git -C "$root" ls-files --cached --others --exclude-standard "$@"; }
cpp_files() { tracked_files '*.h' '*.cc'; }
bazel_files() { tracked_files '*.bazel' '*.bzl' WORKSPACE '*/WORKSPACE'; }
