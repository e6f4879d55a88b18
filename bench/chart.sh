#!/usr/bin/env bash
# Draws the README's chart from the first table of docs/performance.md.
set -euo pipefail
cd "$(dirname "$0")/../docs"

awk -F' *[|] *' '
  /^### / && rows { exit }
  $5 ~ /[0-9]x/ { gsub(/\*/, ""); name[++rows] = $2; fast[rows] = $5 + 0; slow[rows] = $6 + 0 }
  function x(ratio) { return 310 + 90 * log(ratio) / log(2) }
  function bar(y, ratio, colour,   left) {
    left = ratio < 1 ? x(ratio) : x(1)
    printf "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"10\" fill=\"%s\"/>", left, y, (ratio < 1 ? x(1) : x(ratio)) - left + 1, colour
    printf "<text x=\"%d\" y=\"%d\" font-size=\"10\">%.1fx</text>\n", (ratio < 1 ? x(1) : x(ratio)) + 5, y + 9, ratio
  }
  END {
    height = 70 + 30 * rows
    print "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"660\" height=\"" height "\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">"
    print "<rect width=\"660\" height=\"" height "\" fill=\"#fff\"/>"
    print "<text x=\"12\" y=\"22\" font-weight=\"bold\">Speed-up over EnTT 3.16 (log scale)</text>"
    print "<text x=\"310\" y=\"22\" fill=\"#1f6fd0\">compile-time method</text><text x=\"460\" y=\"22\" fill=\"#c9791a\">run-time method</text>"
    for (ratio = 1; ratio <= 8; ratio *= 2) {
      printf "<path d=\"M%d 34V%d\" stroke=\"%s\"/>", x(ratio), height - 24, ratio == 1 ? "#555" : "#e4e4e4"
      printf "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%dx</text>\n", x(ratio), height - 9, ratio
    }
    for (i = 1; i <= rows; i++) {
      printf "<text x=\"12\" y=\"%d\"%s>%s</text>\n", 26 + 30 * i, i == rows ? " font-weight=\"bold\"" : "", name[i]
      bar(11 + 30 * i, fast[i], "#1f6fd0")
      bar(22 + 30 * i, slow[i], "#e8a04c")
    }
    print "</svg>"
  }' performance.md >speed.svg
