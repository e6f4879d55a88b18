// Splits a table into cells. No library does it, because errors need each row's
// line and must catch a quote that never closes.

#ifndef TAGBUS_SRC_TAG_FILES_CSV_RECORDS_H_
#define TAGBUS_SRC_TAG_FILES_CSV_RECORDS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "src/support/text.h"

namespace tagbus::internal {

struct Cell {
  std::string text;
  bool quoted = false;
};

struct Record {
  // Without the empty cells at its end.
  std::size_t Width() const {
    std::size_t width = cells.size();
    while (width > 0 && Trim(cells[width - 1].text).empty()) --width;
    return width;
  }

  std::vector<Cell> cells;
  std::uint32_t line = 0;
  bool has_line_break = false;
  std::string_view problem;
};

class RecordReader {
 public:
  RecordReader(std::string_view text, char delimiter)
      : rest_(text), delimiter_(delimiter) {}

  // False at the end of the text.
  bool Next(Record& record) {
    if (rest_.empty()) return false;
    record.cells.clear();
    record.problem = {};
    record.line = line_;
    do {
      ReadCell(record.cells.emplace_back(), record);
    } while (record.problem.empty() && Take(delimiter_));
    record.has_line_break = !rest_.empty();
    SkipLine();
    return true;
  }

  // A comment's quotes mean nothing, so it is not read as cells.
  std::string_view SkipComment() {
    const std::string_view line = Trim(rest_.substr(0, rest_.find('\n')), " ");
    // A lone # heads a column of row numbers.
    const bool hash =
        line.starts_with('#') && !line.substr(1).starts_with(delimiter_);
    const bool semicolon = line.starts_with(';') && delimiter_ != ';';
    if (!line.starts_with("//") && !hash && !semicolon) return {};
    SkipLine();
    return line;
  }

  char Delimiter() const { return delimiter_; }
  std::uint32_t Line() const { return line_; }

 private:
  void ReadCell(Cell& cell, Record& record) {
    const std::size_t first = rest_.find_first_not_of(' ');
    cell.quoted = first != std::string_view::npos && rest_[first] == '"';
    if (!cell.quoted) {
      cell.text =
          TakeUntil([this](char c) { return c == delimiter_ || c == '\n'; });
      return;
    }
    rest_.remove_prefix(first + 1);
    const std::uint32_t opened_on = line_;
    bool closed = false;
    do {
      if (closed) cell.text += '"';
      cell.text += TakeUntil([](char c) { return c == '"'; });
      closed = Take('"');
    } while (closed && Take('"'));
    line_ += static_cast<std::uint32_t>(std::ranges::count(cell.text, '\n'));
    TakeUntil(
        [this](char c) { return c == delimiter_ || (c != ' ' && c != '\t'); });
    if (closed && (rest_.empty() || rest_[0] == delimiter_ || rest_[0] == '\n'))
      return;
    record.line = opened_on;
    record.problem =
        closed ? "a quote is not closed at the end of its cell; write a "
                 "quote inside a cell as \"\""
               : "a quote is never closed";
  }

  template <class Stop>
  std::string_view TakeUntil(Stop stop) {
    const std::string_view taken(rest_.begin(),
                                 std::ranges::find_if(rest_, stop));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool Take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void SkipLine() {
    TakeUntil([](char c) { return c == '\n'; });
    Take('\n');
    ++line_;
  }

  std::string_view rest_;
  char delimiter_;
  std::uint32_t line_ = 1;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_TAG_FILES_CSV_RECORDS_H_
