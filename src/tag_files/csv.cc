// Tables as spreadsheets save them.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/status/status.h"
#include "src/support/text.h"
#include "src/tag_files/csv_records.h"
#include "src/tag_files/rows.h"

namespace tagbus::internal {
namespace {

// The editor shows DevComment as "Dev Comment".
bool IsHeading(const Cell& cell, std::string_view heading) {
  const std::string_view trimmed = TrimPasted(cell.text, " \t");
  if (trimmed.size() > heading.size() + 1) return false;
  std::string text(trimmed);
  std::erase_if(text, [](char c) { return c == ' ' || c == '_'; });
  return EqualsIgnoreCase(text, heading);
}

struct Header {
  // Empty unless `record` has a Tag cell.
  static std::optional<Header> Of(const Record& record) {
    std::optional<Header> header;
    std::optional<std::size_t> comment;
    for (std::size_t i = 0; i < record.cells.size() && record.problem.empty();
         ++i) {
      if (!comment && IsHeading(record.cells[i], "DevComment")) comment = i;
      if (!IsHeading(record.cells[i], "Tag")) continue;
      if (header) header->is_ambiguous = true;
      if (!header)
        header = Header{i, {}, record.cells.size(), record.Width(), false};
    }
    if (header) header->comment = comment;
    return header;
  }

  std::size_t tag;
  std::optional<std::size_t> comment;
  std::size_t cells;
  std::size_t width;
  bool is_ambiguous;
};

// The one that gives a header with both headings, or else the earliest and
// widest: a title may hold the word "tag" between any signs.
std::optional<char> FindDelimiter(std::string_view text) {
  using Rank = std::tuple<bool, std::uint32_t, std::size_t>;
  std::optional<std::pair<Rank, char>> best;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    RecordReader reader(text, delimiter);
    for (Record record; !best || std::get<0>(best->first) ||
                        reader.Line() <= std::get<1>(best->first);) {
      if (!reader.SkipComment().empty()) continue;
      if (!reader.Next(record)) break;
      const std::optional<Header> header = Header::Of(record);
      if (!header) continue;
      const Rank rank(!header->comment, record.line, ~header->cells);
      if (!best || rank < best->first) best = {rank, delimiter};
    }
  }
  return best ? std::optional(best->second) : std::nullopt;
}

class TableParser {
 public:
  TableParser(std::string_view text, char delimiter, Rows& rows)
      : reader_(text, delimiter), rows_(rows) {}

  absl::Status Parse() {
    absl::Status status;
    for (Record row; status.ok();) {
      if (const std::string_view comment = reader_.SkipComment();
          !comment.empty()) {
        NoteComment(comment);
      } else if (reader_.Next(row)) {
        status = Read(row);
      } else {
        break;
      }
    }
    return status;
  }

 private:
  void NoteComment(std::string_view line) {
    if (!header_ || line.find(reader_.Delimiter()) == std::string_view::npos)
      return;
    if (header_->tag > 0 || !line.starts_with("//")) {
      rows_.Warn(reader_.Line() - 1,
                 "this row is passed over: it starts as a comment does");
    }
  }

  // Tables that were pasted together have a header each.
  bool Replaces(const Header& next) const {
    return !header_ || next.comment ||
           (next.width > 1 &&
            (next.tag == header_->tag || header_->width == 1));
  }

  absl::Status Read(Record& row) {
    if (row.problem.empty() && row.Width() == 0) return absl::OkStatus();
    if (const std::optional<Header> next = Header::Of(row);
        next && Replaces(*next)) {
      if (next->is_ambiguous)
        return rows_.Error(row.line, "two columns are headed Tag; rename one");
      if (header_) rows_.Warn(row.line, "this row is taken as a new header");
      header_ = next;
    } else if (header_) {
      return ReadTag(row, *header_);
    } else if (!Trim(row.cells[0].text).starts_with("//") &&
               !std::exchange(has_title_, true)) {
      rows_.Warn(row.line, "what is above the header is passed over");
    }
    return absl::OkStatus();
  }

  absl::Status ReadTag(Record& row, const Header& header) {
    if (!row.problem.empty()) return rows_.Error(row.line, row.problem);
    // A spreadsheet puts a comment line in quotes.
    if ((header.tag == 0 || row.Width() == 1) &&
        Trim(row.cells[0].text).starts_with("//")) {
      return absl::OkStatus();
    }
    if (row.cells.size() <= header.tag) {
      return rows_.Error(
          row.line,
          Concat("the row is cut short: it has no Tag, which is cell ",
                 header.tag + 1));
    }
    if (row.Width() > header.cells) {
      return rows_.Error(
          row.line, Concat("the row has ", row.Width(),
                           " cells and the header ", header.cells,
                           "; put text that holds the delimiter in quotes"));
    }
    // People leave out the last cells of a row that they type. Exports, whose
    // tags follow a row's name, do not.
    if (row.cells.size() < header.width && !row.has_line_break &&
        header.tag > 0) {
      return rows_.Error(
          row.line, "the file is cut short: it ends in the middle of this row");
    }

    TagDefinition& tag = rows_.list.tags.emplace_back();
    const Cell& name = row.cells[header.tag];
    const std::size_t note =
        name.quoted ? std::string::npos : name.text.find("//");
    tag.name = note == std::string::npos
                   ? std::string_view(name.text)
                   : Trim(std::string_view(name.text).substr(0, note));
    tag.where = rows_.At(row.line);
    if (header.comment && *header.comment < row.cells.size()) {
      const Cell& comment = row.cells[*header.comment];
      tag.comment =
          comment.quoted ? std::string_view(comment.text) : Trim(comment.text);
    }
    return absl::OkStatus();
  }

  RecordReader reader_;
  Rows& rows_;
  std::optional<Header> header_;
  bool has_title_ = false;
};

}  // namespace

absl::Status ParseCsv(std::string_view text, Rows& rows) {
  const std::optional<char> delimiter = FindDelimiter(text);
  if (!delimiter) return rows.Error(1, "no row has a column headed Tag");
  return TableParser(text, *delimiter, rows).Parse();
}

}  // namespace tagbus::internal
