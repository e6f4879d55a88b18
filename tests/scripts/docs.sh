#!/usr/bin/env bash
# docs.sh COMPILER: a page's C++ samples, in order, must compile as one file.
source tests/scripts/common.sh

# samples PAGE [MOST]
samples() {
  awk -v most="${2:-999}" '/^```/ { inside = $0 == "```cpp" && ++count <= most; next } inside' "$1"
}

# So that one is also run.
diff <(samples README.md 1) demo/examples/hello.cc || fail "the README's first example is not hello.cc"

for page in README.md docs/*.md; do
  samples "$page" >"$scratch/page.cc"
  [[ ! -s $scratch/page.cc ]] || check_syntax "$1" "$scratch/page.cc" || fail "$page"
done
