// Text helpers: ASCII case, and the string_view of its own that older Abseil,
// such as Debian 12's, has.

#ifndef TAGBUS_SRC_SUPPORT_TEXT_H_
#define TAGBUS_SRC_SUPPORT_TEXT_H_

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <functional>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/string_view.h"

namespace tagbus::internal {

inline absl::string_view ToAbsl(std::string_view text) {
  return {text.data(), text.size()};
}
inline std::string_view ToStd(absl::string_view text) {
  return {text.data(), text.size()};
}

inline bool EqualsIgnoreCase(std::string_view a, std::string_view b) {
  return a == b || absl::EqualsIgnoreCase(ToAbsl(a), ToAbsl(b));
}

inline std::string_view Trim(std::string_view text,
                             std::string_view ends = " \t") {
  const std::size_t first = text.find_first_not_of(ends);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(ends) + 1 - first);
}

inline bool IsLeadSurrogate(char16_t unit) {
  return (unit & 0xfc00U) == 0xd800;
}
inline bool IsTrailSurrogate(char16_t unit) {
  return (unit & 0xfc00U) == 0xdc00;
}

inline char ToLower(char c) {
  return static_cast<char>(absl::ascii_tolower(static_cast<unsigned char>(c)));
}

inline std::strong_ordering CompareIgnoringCase(std::string_view a,
                                                std::string_view b) {
  return std::lexicographical_compare_three_way(
      a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) {
        return static_cast<unsigned char>(ToLower(x)) <=>
               static_cast<unsigned char>(ToLower(y));
      });
}

// The same in every run, unlike absl::Hash.
struct HashIgnoringCase {
  std::size_t operator()(std::string_view text) const {
    std::array<char, 1024> folded;
    text = text.substr(0, folded.size());
    std::ranges::transform(text, folded.begin(), ToLower);
    return std::hash<std::string_view>()({folded.data(), text.size()});
  }
};

struct EqualIgnoringCase {
  bool operator()(std::string_view a, std::string_view b) const {
    return EqualsIgnoreCase(a, b);
  }
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_SUPPORT_TEXT_H_
