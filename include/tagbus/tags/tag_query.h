// A condition on a TagContainer, built in code or parsed from text.
//
//   auto query = tagbus::TagQuery::Parse("Status.Burning & !(Status.Wet |
//   Immune)"); auto same = TagQuery::All({kBurning, TagQuery::None({kWet,
//   kImmune})}); query->Matches(status);
//
// In text, ! binds tightest, then &, then |. `=Name` asks for exactly that tag.
// `true` and `false` are constants. A name with anything but letters, digits,
// dots, _ and - goes in double quotes, with \" and \\. A query is an ordinary
// value, and matching allocates nothing.

#ifndef TAGBUS_TAGS_TAG_QUERY_H_
#define TAGBUS_TAGS_TAG_QUERY_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tagbus/core/api.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/tags/tag.h"
#include "tagbus/tags/tag_constant.h"
#include "tagbus/tags/tag_container.h"

namespace tagbus {

inline constexpr int kMaxQueryDepth = 64;

class TAGBUS_API TagQuery {
 public:
  // The empty query, which matches nothing.
  TagQuery() = default;

  // Whether a container has the tag or one below it; or has the tag itself.
  TagQuery(Tag tag) : TagQuery(Op::kHas, tag) {}
  TagQuery(const TagConstant& tag) : TagQuery(Tag(tag)) {}
  static TagQuery Exact(Tag tag) { return {Op::kHasExact, tag}; }

  // With no operands, Any is false while All and None are true.
  static TagQuery Any(std::span<const TagQuery> operands);
  static TagQuery All(std::span<const TagQuery> operands);
  static TagQuery None(std::span<const TagQuery> operands);
  static TagQuery Any(std::initializer_list<TagQuery> operands) {
    return Any(std::span(operands));
  }
  static TagQuery All(std::initializer_list<TagQuery> operands) {
    return All(std::span(operands));
  }
  static TagQuery None(std::initializer_list<TagQuery> operands) {
    return None(std::span(operands));
  }

  // The same over a container's tags.
  static TagQuery AnyTags(const TagContainer& tags, bool exact = false);
  static TagQuery AllTags(const TagContainer& tags, bool exact = false);
  static TagQuery NoTags(const TagContainer& tags, bool exact = false);

  // An error gives the column. Names follow redirects, and must be known.
  static absl::StatusOr<TagQuery> Parse(std::string_view text);

  bool Matches(const TagContainer& tags) const {
    if (tests_.size() > kMostTabled) {
      return Follow(
          [&](std::uint32_t test) { return tests_[test].Passes(tags); });
    }
    std::uint32_t row = 0;
    for (const Test& test : tests_)
      row = (row * 2) + (test.Passes(tags) ? 1U : 0U);
    return !IsEmpty() && ((truth_table_ >> row) & 1U) != 0;
  }

  bool IsEmpty() const { return nodes_.empty(); }

  // Building past 64 levels is reported, and gives a query that is not valid.
  // It matches nothing, and neither does any built from it.
  bool IsValid() const { return depth_ <= kMaxQueryDepth; }

  // Parse gives an equal query back.
  std::string ToString() const;

  bool operator==(const TagQuery& other) const {
    return nodes_ == other.nodes_;
  }

 private:
  enum class Op : std::uint8_t { kHas, kHasExact, kAny, kAll, kNone };

  // The expression in prefix order.
  struct Node {
    Op op;
    Tag tag;
    std::uint32_t size;  // Itself and its operands.
    bool operator==(const Node&) const = default;
  };

  // The expression again, as jumps from one tag's test to the next.
  static constexpr std::uint32_t kMatch = UINT32_MAX - 1;
  static constexpr std::uint32_t kNoMatch = UINT32_MAX;
  struct Test {
    bool Passes(const TagContainer& tags) const {
      return exact ? tags.HasTagExact(tag) : tags.HasTag(tag);
    }

    Tag tag;
    bool exact;
    std::uint32_t if_true;
    std::uint32_t if_false;
  };

  // A query of so few tests makes them all and looks the answer up, which needs
  // no branch on their results.
  static constexpr std::size_t kMostTabled = 6;

  class Parser;

  template <class Passes>
  bool Follow(Passes passes) const {
    std::uint32_t next = first_test_;
    while (next < kMatch)
      next = passes(next) ? tests_[next].if_true : tests_[next].if_false;
    return next == kMatch;
  }

  TagQuery(Op op, Tag tag);
  static TagQuery Combine(Op op, std::span<const TagQuery> operands);
  static TagQuery Build(Op op, std::span<const TagQuery> operands);
  static TagQuery OverTags(Op op, const TagContainer& tags, bool exact);
  void Compile();
  std::uint32_t Compile(const Node& node, std::uint32_t if_true,
                        std::uint32_t if_false);
  static void Print(const Node& node, std::string& out);

  internal::Vector<Node> nodes_;
  internal::Vector<Test> tests_;
  std::uint32_t first_test_ = kNoMatch;
  int depth_ = 0;
  std::uint64_t truth_table_ = 0;
};

TAGBUS_API std::ostream& operator<<(std::ostream& out, const TagQuery& query);

}  // namespace tagbus

#endif  // TAGBUS_TAGS_TAG_QUERY_H_
