#include "src/tags/nearest_name.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "src/support/text.h"

namespace tagbus::internal {
namespace {

// Whether `edits` insertions, deletions, changes or swaps of neighbours turn
// `a` into `b`. They are few, and most names fail on their length or at once.
bool IsWithin(std::string_view a, std::string_view b, std::size_t edits) {
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) > edits)
    return false;
  const auto same = [](char x, char y) { return ToLower(x) == ToLower(y); };
  const auto [left, right] = std::ranges::mismatch(a, b, same);
  a = {left, a.end()};
  b = {right, b.end()};
  if (a.empty() || b.empty()) return true;
  if (edits-- == 0) return false;
  const bool swapped =
      a.size() > 1 && b.size() > 1 && same(a[0], b[1]) && same(a[1], b[0]);
  return IsWithin(a.substr(1), b.substr(1), edits) ||
         IsWithin(a.substr(1), b, edits) || IsWithin(a, b.substr(1), edits) ||
         (swapped && IsWithin(a.substr(2), b.substr(2), edits));
}

}  // namespace

Tag NearestTag(std::string_view name) {
  const std::size_t most_edits = std::clamp<std::size_t>(name.size() / 3, 1, 4);
  const std::uint32_t count = TagCount();
  Tag nearest;
  for (std::size_t edits = 1; edits <= most_edits && !nearest.IsValid();
       ++edits) {
    for (std::uint32_t index = 1; index <= count; ++index) {
      const Tag tag = TagAccess::At(index);
      if (IsWithin(name, tag.Name(), edits) &&
          (!nearest.IsValid() || tag < nearest)) {
        nearest = tag;
      }
    }
  }
  return nearest;
}

}  // namespace tagbus::internal
