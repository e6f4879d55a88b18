// What a tag may be called. Inner spaces, punctuation and UTF-8 are all legal.

#ifndef TAGBUS_TAGS_TAG_NAME_H_
#define TAGBUS_TAGS_TAG_NAME_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tagbus/core/api.h"

namespace tagbus {

inline constexpr std::size_t kMaxTagNameBytes = 1023;
inline constexpr int kMaxTagDepth = 64;
inline constexpr std::uint32_t kMaxTags = 1'000'000;

// Why `name` cannot be a tag's, or empty if it can.
constexpr std::string_view TagNameProblem(std::string_view name) {
  if (name.empty()) return "is empty";
  if (name.size() > kMaxTagNameBytes) return "is longer than 1,023 bytes";
  for (const char end : {name.front(), name.back()}) {
    if (end == '.' || end == ' ') return "starts or ends with a dot or a space";
  }
  int depth = 1;
  char previous = '\0';
  for (const char c : name) {
    if (static_cast<unsigned char>(c) < 0x20 || c == 0x7f) {
      return "holds a control character";
    }
    depth += c == '.' && previous != '.' ? 1 : 0;
    previous = c;
  }
  return depth > kMaxTagDepth ? "has more than 64 levels" : "";
}

// The names of a tag's parents, nearest first. They have no empty levels:
// "A.B.C" and "A..B.C" both give "A.B" and "A".
TAGBUS_API std::vector<std::string> ParentTagNames(std::string_view name);

}  // namespace tagbus

#endif  // TAGBUS_TAGS_TAG_NAME_H_
