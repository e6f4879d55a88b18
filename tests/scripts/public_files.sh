#!/usr/bin/env bash
# public_files.sh TAGBUS_TAGS FOLDER: compares the files in FOLDER/real and
# FOLDER/made with what FOLDER/expected holds for them.
source tests/scripts/common.sh

count=0
for file in "$2"/real/* "$2"/made/*; do
  for check in list:tags redirects:redirects; do
    expected=$2/expected/$(basename "$file").${check#*:}
    [[ -e $expected || $check == list:* ]] || expected=/dev/null
    "$1" "${check%:*}" "$file" 2>/dev/null | LC_ALL=C tr '[:upper:]' '[:lower:]' | diff "$expected" - || fail "$file"
  done
  count=$((count + 1))
done
echo "$count tag files give their expected results"
