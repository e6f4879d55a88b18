#!/usr/bin/env bash
# examples.sh FOLDER: each example_NAME there must print demo/examples/NAME.txt.
source tests/scripts/common.sh

for source in demo/examples/*.cc; do
  "$1/example_$(basename "$source" .cc)" 2>&1 | diff "${source%.cc}.txt" - || fail "$source"
done
