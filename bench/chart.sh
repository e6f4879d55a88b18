#!/usr/bin/env bash
# Draws the README's chart from "Game traffic", the first table of
# docs/performance.md.
set -euo pipefail
cd "$(dirname "$0")/../docs"

chart=$(awk -F' *[|] *' '
  /^#/ { if (rows) exit; wanted = /^#+ Game traffic$/ }
  wanted && $5 ~ /[0-9]x/ {
    gsub(/\*/, "")
    name[++rows] = $2
    for (form = 1; form <= 3; form++) speed[rows, form] = $(4 + form) + 0
  }
  function x(ratio) { return 290 + 320 * log(ratio / least) / log(most / least) }
  function bar(y, ratio, colour,   left) {
    left = ratio < 1 ? x(ratio) : x(1)
    printf "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"10\" fill=\"%s\"/>", left, y, (ratio < 1 ? x(1) : x(ratio)) - left + 1, colour
    printf "<text x=\"%d\" y=\"%d\" font-size=\"10\">%.2fx</text>\n", (ratio < 1 ? x(1) : x(ratio)) + 5, y + 9, ratio
  }
  END {
    if (!rows) { print "docs/performance.md has no Game traffic table" >"/dev/stderr"; exit 1 }
    split("compile-time method,run-time method,lambda", label, ",")
    split("#1f6fd0,#c9791a,#2e8b57", colours, ",")
    # The axis spans the powers of two around the figures.
    least = 0.5; most = 2
    for (key in speed) {
      while (speed[key] > 0 && speed[key] < least) least /= 2
      while (speed[key] > most) most *= 2
    }
    height = 65 + 42 * rows
    print "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"660\" height=\"" height "\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">"
    print "<rect width=\"660\" height=\"" height "\" fill=\"#fff\"/>"
    print "<text x=\"12\" y=\"22\" font-weight=\"bold\">Speed-up over EnTT 3.16 (log scale)</text>"
    for (form = 1; form <= 3; form++)
      printf "<text x=\"%d\" y=\"22\" fill=\"%s\">%s</text>\n", 150 + 140 * form, colours[form], label[form]
    for (ratio = least; ratio <= most; ratio *= 2) {
      printf "<path d=\"M%d 34V%d\" stroke=\"%s\"/>", x(ratio), height - 24, ratio == 1 ? "#555" : "#e4e4e4"
      printf "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%gx</text>\n", x(ratio), height - 9, ratio
    }
    for (i = 1; i <= rows; i++) {
      printf "<text x=\"12\" y=\"%d\"%s>%s</text>\n", 18 + 42 * i, i == rows ? " font-weight=\"bold\"" : "", name[i]
      for (form = 1; form <= 3; form++) bar(42 * i + 11 * form - 13, speed[i, form], colours[form])
    }
    print "</svg>"
  }' performance.md)
echo "$chart" >speed.svg
