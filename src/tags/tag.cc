#include "tagbus/tags/tag.h"

#include <compare>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus {

Tag Tag::Find(std::string_view name) {
  return TagRegistry::Global().Find(name);
}

std::optional<std::string> internal::TagToName(Tag tag) {
  if (!tag.IsValid()) return std::nullopt;
  return std::string(tag.Name());
}

Tag internal::TagFromName(const std::optional<std::string>& name,
                          std::string& problem) {
  if (!name.has_value()) return {};
  const absl::StatusOr<Tag> tag = TagRegistry::Global().Resolve(*name);
  problem = ToStd(tag.status().message());
  return tag.value_or(Tag());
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
