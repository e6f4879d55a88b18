#include "tagbus/tags/tag.h"

#include <compare>
#include <ostream>
#include <string_view>

#include "absl/status/statusor.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus {

Tag Tag::Find(std::string_view name) {
  return TagRegistry::Global().Find(name);
}

Tag Tag::Require(std::string_view name, SourceLocation where) {
  const absl::StatusOr<Tag> tag = TagRegistry::Global().Resolve(name);
  if (!tag.ok())
    internal::Report(where, ": ", internal::ToStd(tag.status().message()));
  return tag.value_or(Tag());
}

int Tag::MatchDepth(Tag other) const {
  while (other.IsValid() && !Matches(other)) other = other.Parent();
  return other.Depth();
}

std::strong_ordering operator<=>(Tag a, Tag b) {
  if (a == b) return std::strong_ordering::equal;
  return internal::CompareIgnoringCase(a.Name(), b.Name());
}

std::ostream& operator<<(std::ostream& out, Tag tag) {
  return out << tag.Name();
}

}  // namespace tagbus
