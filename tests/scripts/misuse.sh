#!/usr/bin/env bash
# misuse.sh COMPILER: each case of tests/misuse/cases.cc must fail with its message.
source tests/scripts/common.sh

cases=tests/misuse/cases.cc
check_syntax "$1" "$cases"
count=0
while read -r number message; do
  expect 1 err "$message" check_syntax "$1" -DCASE="$number" "$cases"
  (($(grep -c 'error:' "$scratch/err") == 1)) || fail "case $number gives several errors" "$(<"$scratch/err")"
  count=$((count + 1))
done < <(sed -n 's|^#e*l*if CASE == \([0-9]*\)  *// |\1 |p' "$cases")
((count > 0 && count == $(grep -c 'CASE ==' "$cases"))) || fail "a case has no message"
echo "$count misuses do not compile"
