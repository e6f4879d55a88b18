#include "src/tag_files/ini_lines.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "src/support/text.h"
#include "src/tag_files/rows.h"

namespace tagbus::internal {
namespace {

std::string_view FirstLine(std::string_view text) {
  return TrimPasted(text.substr(0, text.find('\n')), " \t");
}

bool IsComment(std::string_view line) {
  return line.starts_with(';') || line.starts_with('#') ||
         line.starts_with("//");
}

// What is open at the end of the lines that were read so far.
struct Nesting {
  bool in_quotes = false;
  std::size_t braces = 0;
};

// Whether `rest`, which follows a value, is nothing or a comment.
bool EndsLine(std::string_view rest, Nesting nesting) {
  const std::size_t next = rest.find_first_not_of(" \t");
  return next == std::string_view::npos ||
         (!nesting.in_quotes && rest.substr(next).starts_with("//"));
}

// Appends `line` without its braces and its comment. Returns whether it ends in
// a backslash.
bool AppendLine(std::string_view line, Nesting& nesting, std::string& out) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '\\' && EndsLine(line.substr(i + 1), nesting)) return true;
    if (c == '"') nesting.in_quotes = !nesting.in_quotes;
    if (nesting.in_quotes) {
      out += c;
      if (c == '\\') out += line[++i];
    } else if (line.substr(i).starts_with("//")) {
      break;
    } else if (c == '{') {
      ++nesting.braces;
    } else if (c == '}' && nesting.braces > 0) {
      --nesting.braces;
    } else {
      out += c;
    }
  }
  return false;
}

}  // namespace

std::string_view IniLines::TakeLine() {
  const std::string_view line = FirstLine(rest_);
  rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size() - 1) + 1);
  ++number_;
  return line;
}

std::string_view IniLines::Next() {
  while (!rest_.empty()) {
    const std::string_view line = TakeLine();
    if (!line.empty() && !IsComment(line)) return line;
  }
  return {};
}

std::optional<std::string_view> IniLines::Value(std::string_view first) {
  if (first.find('{') == std::string_view::npos &&
      first.find('\\') == std::string_view::npos) {
    return Trim(first);
  }
  joined_.clear();
  Nesting nesting;
  bool backslash = AppendLine(first, nesting, joined_);
  while (!rest_.empty() && (nesting.braces > 0 ||
                            (backslash && !starts_row_(FirstLine(rest_))))) {
    const std::string_view line = TakeLine();
    if (!nesting.in_quotes && IsComment(line)) continue;
    if (!joined_.ends_with(' ')) joined_ += ' ';
    backslash = AppendLine(line, nesting, joined_);
  }
  if (nesting.braces > 0) return std::nullopt;
  return Trim(joined_);
}

}  // namespace tagbus::internal
