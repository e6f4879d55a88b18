# shellcheck shell=bash
# For the script tests, which run from the root of the checkout or of its runfiles.
set -euo pipefail

scratch=$(mktemp -d "${TEST_TMPDIR:-${TMPDIR:-/tmp}}/tagbus.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

fail() {
  printf 'FAILED: %s\n' "$@" >&2
  exit 1
}

# check_syntax COMPILER ARGUMENT...
check_syntax() {
  "$1" -std=c++20 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -Iinclude -fsyntax-only -x c++ "${@:2}"
}

# expect STATUS STREAM TEXT COMMAND...: STREAM, out or err, must hold TEXT.
expect() {
  local status=0
  "${@:4}" >"$scratch/out" 2>"$scratch/err" || status=$?
  if [[ $status != "$1" || $(<"$scratch/$2") != *"$3"* ]]; then
    fail "${*:4}" "expected status $1 and: $3" "got status $status and: $(cat "$scratch/out" "$scratch/err")"
  fi
}
