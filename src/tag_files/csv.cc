// Tables as spreadsheets save them. The cells are read here, not by a library,
// because errors need each row's line and must catch a quote that never closes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "src/support/text.h"
#include "src/tag_files/rows.h"

namespace tagbus::internal {
namespace {

struct Cell {
  std::string text;
  bool quoted = false;
};

struct Record {
  std::size_t Count(std::string_view heading) const {
    return static_cast<std::size_t>(
        std::ranges::count_if(cells, IsHeading(heading)));
  }
  // Past the last cell if there is none.
  std::size_t Find(std::string_view heading) const {
    return static_cast<std::size_t>(
        std::ranges::find_if(cells, IsHeading(heading)) - cells.begin());
  }
  // Without the empty cells at its end.
  std::size_t Width() const {
    std::size_t width = cells.size();
    while (width > 0 && Trim(cells[width - 1].text).empty()) --width;
    return width;
  }

  std::vector<Cell> cells;
  std::uint32_t line = 0;
  std::string_view problem;

 private:
  struct IsHeading {
    explicit IsHeading(std::string_view name) : heading(name) {}
    // "Dev Comment" is how the editor shows DevComment.
    bool operator()(const Cell& cell) const {
      std::string text(Trim(cell.text).substr(0, 2 * heading.size()));
      std::erase_if(text, [](char c) { return c == ' ' || c == '_'; });
      return EqualsIgnoreCase(text, heading);
    }
    std::string_view heading;
  };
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
    SkipLine();
    return true;
  }

  // A comment's quotes mean nothing, so it is not read as cells.
  std::string_view SkipComment() {
    const std::string_view line = Trim(rest_.substr(0, rest_.find('\n')), " ");
    if (!line.starts_with("//") && !line.starts_with('#') &&
        (!line.starts_with(';') || delimiter_ == ';')) {
      return {};
    }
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

struct Header {
  Record record;
  RecordReader rest;
  std::uint32_t first_title_line =
      0;  // 0 if only blanks and comments are above.
  std::size_t tag_column = 0;
  std::size_t comment_column = 0;
};

// The first row with a Tag cell. Its delimiter is the one that gives most
// cells.
std::optional<Header> FindHeader(std::string_view text) {
  const auto rank = [](const Record& record) {
    return std::tuple(record.line, ~record.cells.size());
  };
  std::optional<Header> best;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    Header header{{}, {text, delimiter}};
    Record& record = header.record;
    while (header.rest.Next(record) &&
           (!best || record.line <= best->record.line)) {
      const std::string_view first = Trim(record.cells[0].text);
      if (record.problem.empty() && record.Count("Tag") > 0 &&
          !first.starts_with("//")) {
        header.tag_column = record.Find("Tag");
        header.comment_column = record.Find("DevComment");
        if (!best || rank(record) < rank(best->record))
          best = std::move(header);
        break;
      }
      const bool comment = first.starts_with("//") || first.starts_with('#') ||
                           first.starts_with(';');
      if (header.first_title_line == 0 && record.Width() > 0 && !comment) {
        header.first_title_line = record.line;
      }
    }
  }
  return best;
}

absl::Status AddRow(Record& row, const Header& table, Rows& rows) {
  const Record& header = table.record;
  if (!row.problem.empty()) return rows.Error(row.line, row.problem);
  if (row.Width() == 0 || Trim(row.cells[0].text).starts_with("//"))
    return absl::OkStatus();
  const std::size_t tag_column = table.tag_column;
  if (row.cells.size() <= tag_column) {
    return rows.Error(
        row.line, Concat("the row is cut short: it has no Tag, which is cell ",
                         tag_column + 1));
  }
  if (row.Width() > header.cells.size()) {
    return rows.Error(
        row.line, Concat("the row has ", row.Width(), " cells and the header ",
                         header.cells.size(),
                         "; put text that holds the delimiter in quotes"));
  }
  if (header.cells.size() > 1 && std::ranges::equal(row.cells, header.cells, {},
                                                    &Cell::text, &Cell::text)) {
    rows.Warn(row.line, "this row is passed over: it repeats the header");
    return absl::OkStatus();
  }
  TagDefinition& tag = rows.list.tags.emplace_back();
  Cell& name = row.cells[tag_column];
  if (const std::size_t comment = name.text.find("//");
      !name.quoted && comment != std::string::npos) {
    name.text =
        std::string(Trim(std::string_view(name.text).substr(0, comment)));
  }
  tag.name = std::move(name.text);
  tag.where = rows.At(row.line);
  const std::size_t comment_column = table.comment_column;
  if (comment_column < std::min(row.cells.size(), header.cells.size())) {
    const Cell& comment = row.cells[comment_column];
    tag.comment = comment.quoted ? comment.text : Trim(comment.text);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ParseCsv(std::string_view text, Rows& rows) {
  std::optional<Header> header = FindHeader(text);
  if (!header.has_value())
    return rows.Error(1, "no row has a column headed Tag");
  if (header->record.Count("Tag") > 1) {
    return rows.Error(header->record.line,
                      "two columns are headed Tag; rename one");
  }
  if (header->first_title_line != 0) {
    rows.Warn(header->first_title_line,
              Concat("what is above the header on line ", header->record.line,
                     " is passed over"));
  }
  RecordReader& reader = header->rest;
  for (Record row;;) {
    if (const std::string_view comment = reader.SkipComment();
        !comment.empty()) {
      if (!comment.starts_with("//") &&
          comment.find(reader.Delimiter()) != std::string_view::npos) {
        rows.Warn(reader.Line() - 1,
                  "this row is passed over: it starts as a comment does");
      }
    } else if (!reader.Next(row)) {
      return absl::OkStatus();
    } else if (absl::Status status = AddRow(row, *header, rows); !status.ok()) {
      return status;
    }
  }
}

}  // namespace tagbus::internal
