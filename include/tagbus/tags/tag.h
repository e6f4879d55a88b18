// A gameplay tag: a dotted name such as "Combat.Damage.Fire", as a 4-byte
// value.
//
//   tagbus::Tag fire = tagbus::Tag::Find("combat.damage.fire");
//   fire.Matches(fire.Parent());  // true
//
// Names ignore ASCII case. Only a look-up by name locks or hashes; all else
// reads a table that never moves, from any thread. A tag's value differs from
// run to run: store its name.

#ifndef TAGBUS_TAGS_TAG_H_
#define TAGBUS_TAGS_TAG_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/source_location.h"
#include "tagbus/core/stand_in.h"
#include "tagbus/core/type_id.h"
#include "tagbus/tags/internal/tag_table.h"

namespace tagbus {

class Tag {
 public:
  // The invalid tag.
  constexpr Tag() = default;

  // Follows redirects. Invalid if the name is unknown.
  TAGBUS_API static Tag Find(std::string_view name);

  // The same, but an unknown name is reported, with the nearest known one.
  TAGBUS_API static Tag Require(
      std::string_view name, SourceLocation where = SourceLocation::Current());

  constexpr bool IsValid() const { return index_ != 0; }

  // As first spelled, and valid until the process ends. Empty if invalid.
  std::string_view Name() const {
    if (!IsValid()) return {};
    return {Node().name, Node().name_size};
  }

  // 1 for a top-level tag, 0 for the invalid one.
  int Depth() const { return IsValid() ? Node().depth : 0; }

  // Invalid for a top-level tag.
  Tag Parent() const {
    return Depth() > 1 ? Tag(Node().ancestors[Node().depth - 2]) : Tag();
  }

  // Whether this is `ancestor` or lies below it.
  bool Matches(Tag ancestor) const {
    if (!IsValid() || !ancestor.IsValid()) return false;
    const int depth = ancestor.Node().depth;
    return index_ == ancestor.index_ ||
           (depth < Node().depth &&
            Node().ancestors[depth - 1] == ancestor.index_);
  }

  // Unlike ==, this is false for two invalid tags.
  constexpr bool MatchesExact(Tag other) const {
    return IsValid() && index_ == other.index_;
  }

  // How many levels two tags share: 2 for "A.B.C" and "A.B.D".
  TAGBUS_API int MatchDepth(Tag other) const;

  template <class State>
  friend State AbslHashValue(State state, Tag tag) {
    return State::combine(std::move(state), tag.index_);
  }

 private:
  friend struct internal::TagAccess;

  constexpr explicit Tag(std::uint32_t index) : index_(index) {}

  const internal::TagNode& Node() const { return internal::NodeAt(index_); }

  std::uint32_t index_ = 0;
};

namespace internal {

// Indices are dense, and a parent's is below its children's.
struct TagAccess {
  static constexpr std::uint32_t Index(Tag tag) { return tag.index_; }
  static constexpr Tag At(std::uint32_t index) { return Tag(index); }
};

// Calls `visit` for each child of a valid tag, in no useful order.
template <class Visit>
void ForEachChild(Tag parent, Visit visit) {
  for (std::uint32_t child = NodeAt(TagAccess::Index(parent))
                                 .first_child.load(std::memory_order_acquire);
       child != 0; child = NodeAt(child).next_sibling) {
    visit(TagAccess::At(child));
  }
}

}  // namespace internal

constexpr bool operator==(Tag a, Tag b) {
  return internal::TagAccess::Index(a) == internal::TagAccess::Index(b);
}

// By name in ASCII lower case, byte by byte. The invalid tag comes first.
TAGBUS_API std::strong_ordering operator<=>(Tag a, Tag b);

TAGBUS_API std::ostream& operator<<(std::ostream& out, Tag tag);

TAGBUS_DECLARE_TYPE(Tag, "tagbus::Tag");

namespace internal {

// A tag travels as its name, and the invalid one as none.
TAGBUS_API std::optional<std::string> TagToName(Tag tag);
TAGBUS_API Tag TagFromName(const std::optional<std::string>& name,
                           std::string& problem);

inline auto TagbusStandIn(About<Tag> /*type*/) {
  return StandIn{&TagToName, &TagFromName};
}

}  // namespace internal

}  // namespace tagbus

// Of the name, so that no table's order depends on when its tags were added.
template <>
struct std::hash<tagbus::Tag> {
  std::size_t operator()(tagbus::Tag tag) const noexcept {
    using tagbus::internal::TagAccess;
    if (!tag.IsValid()) return 0;
    return tagbus::internal::NodeAt(TagAccess::Index(tag)).name_hash;
  }
};

#endif  // TAGBUS_TAGS_TAG_H_
