// What the three parsers give: rows as they were written, with their lines.

#ifndef TAGBUS_SRC_TAG_FILES_ROWS_H_
#define TAGBUS_SRC_TAG_FILES_ROWS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/source_location.h"
#include "tagbus/tag_files/tag_files.h"

namespace tagbus::internal {

struct Rows {
  SourceLocation At(std::uint32_t line) const {
    return SourceLocation::Current(file, line);
  }

  absl::Status Error(std::uint32_t line, std::string_view cause) const {
    return absl::InvalidArgumentError(Concat(Prefix(At(line)), cause));
  }

  void Warn(std::uint32_t line, std::string text, bool is_finding = false) {
    list.warnings.push_back({At(line), std::move(text), is_finding});
  }

  const char* file;
  TagList list = {};
  std::optional<std::string> invalid_characters = {};  // If the file sets them.
};

// Each takes valid UTF-8 whose lines end in '\n' alone.
absl::Status ParseIni(std::string_view text, Rows& rows);
absl::Status ParseCsv(std::string_view text, Rows& rows);
absl::Status ParseJson(std::string_view text, Rows& rows);

// Makes such text from UTF-8 or UTF-16, as the byte-order mark says.
absl::Status Decode(std::string& bytes, const Rows& rows);

// Also trims the no-break and zero-width spaces that pasted text brings along.
inline std::string_view TrimPasted(std::string_view text,
                                   std::string_view ends) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    text = Trim(text, ends);
    for (const std::string_view unseen : {"\xC2\xA0", "\xE2\x80\x8B"}) {
      if (text.starts_with(unseen)) text.remove_prefix(unseen.size());
      if (text.ends_with(unseen)) text.remove_suffix(unseen.size());
    }
  }
  return text;
}

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_TAG_FILES_ROWS_H_
