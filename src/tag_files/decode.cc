#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_replace.h"
#include "src/support/text.h"
#include "src/tag_files/rows.h"
#include "utf8/unchecked.h"  // The checked functions throw.

namespace tagbus::internal {
namespace {

// Returns false, with the text up to the fault, if it is not UTF-16.
bool FromUtf16(std::string& bytes, bool big_endian) {
  std::u16string units(bytes.size() / 2, u'\0');
  for (std::size_t i = 0; i < units.size(); ++i) {
    const auto byte = [&](bool high) {
      return static_cast<unsigned char>(
          bytes[(2 * i) + (high == big_endian ? 0 : 1)]);
    };
    units[i] = static_cast<char16_t>((byte(true) * 256) + byte(false));
  }
  // The converter trusts its input, so it gets only what is properly paired.
  auto end = units.begin();
  while (end != units.end() && !IsTrailSurrogate(*end)) {
    const bool pair = IsLeadSurrogate(*end);
    if (pair && (end + 1 == units.end() || !IsTrailSurrogate(end[1]))) break;
    end += pair ? 2 : 1;
  }
  const bool whole = end == units.end() && bytes.size() % 2 == 0;
  bytes.clear();
  utf8::unchecked::utf16to8(units.begin(), end, std::back_inserter(bytes));
  return whole;
}

}  // namespace

absl::Status Decode(std::string& bytes, const Rows& rows) {
  const bool big_endian = bytes.starts_with("\xFE\xFF");
  const bool utf16 = big_endian || bytes.starts_with("\xFF\xFE");
  const bool whole = !utf16 || FromUtf16(bytes, big_endian);
  // Files that were joined have a byte-order mark at the start of each.
  absl::StrReplaceAll({{"\xEF\xBB\xBF", ""}, {"\r\n", "\n"}, {"\r", "\n"}},
                      &bytes);

  const auto error = [&](std::size_t at, std::string_view cause) {
    const auto line =
        1 + std::ranges::count(std::string_view(bytes).substr(0, at), '\n');
    return rows.Error(static_cast<std::uint32_t>(line), cause);
  };
  if (!whole)
    return error(bytes.size(),
                 "this is not valid UTF-16, or the file is cut short");
  if (const std::size_t zero = bytes.find('\0'); zero != std::string::npos) {
    return error(zero,
                 "a zero byte: this is not text, or is UTF-16 without a "
                 "byte-order mark; save it as UTF-8");
  }
  const auto invalid = utf8::find_invalid(bytes.begin(), bytes.end());
  if (invalid == bytes.end()) return absl::OkStatus();
  return error(static_cast<std::size_t>(invalid - bytes.begin()),
               "these bytes are not valid UTF-8; save the file as UTF-8");
}

}  // namespace tagbus::internal
