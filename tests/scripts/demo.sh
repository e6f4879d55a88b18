#!/usr/bin/env bash
# demo.sh HEADLESS_DEMO
source tests/scripts/common.sh

"$1" 2>&1 | diff demo/headless.txt - || fail "the fight changed"
"$1" --trace "$scratch/trace.json" 2>&1 | diff demo/headless.txt - || fail "tracing changed the fight"
grep -q '"sender":"demo/data/achievements.lua:4"' "$scratch/trace.json" || fail "the trace lacks the script"

printf '[GameplayTags]\nGameplayTags=Combat.Parry\nGameplayTags=Door.Front.Open\n' >"$scratch/tags.ini"
expect 0 out $'holds 5 tags and 0 redirects. One message on each tag:\n  Combat heard 2\n  Door heard 3' \
  "$1" --tags "$scratch/tags.ini"
printf 'GameplayTags=(Tag="Cut' >>"$scratch/tags.ini"
expect 1 err 'tags.ini:4: a quote is never closed' "$1" --tags "$scratch/tags.ini"
expect 1 err 'missing.ini: cannot read it' "$1" --tags missing.ini
expect 2 err 'needs a value' "$1" --tags

printf 'J Ability.Slahs\n' >"$scratch/input.txt"
expect 1 err 'input.txt:1: unknown tag "Ability.Slahs"; did you mean "Ability.Slash"?' "$1" --data "$scratch"
