#!/usr/bin/env bash
# window.sh WINDOWED_DEMO: plays it from the keyboard. Run it under xvfb-run.
source tests/scripts/common.sh

timeout 120 "$1" --trace "$scratch/trace.json" >"$scratch/out" &
window=$(timeout 60 xdotool search --sync --onlyvisible --name 'tagbus arena')
xdotool mousemove --window "$window" 100 100 windowfocus --sync "$window" sleep 2 \
  keydown d sleep 2 keyup d key k sleep 1 key Escape
wait $! || fail "the window did not close cleanly"
for heard in 'Input.Pressed.*Ability.Fireball' 'Input.Held.*Ability.Move.Right' 'Input.Released.*Ability.Move.Right'; do
  grep "${heard#*.\*}" "$scratch/trace.json" | grep "${heard%%.\**}" >/dev/null || fail "no $heard in the trace"
done
echo "the window takes keys and closes"
