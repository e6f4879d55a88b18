// Builds and compiles queries. tag_query_text.cc parses and prints them.

#include "tagbus/tags/tag_query.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "tagbus/core/diagnostics.h"

namespace tagbus {

// An invalid tag matches nothing, and has no name to print: it becomes `false`.
TagQuery::TagQuery(Op op, Tag tag)
    : nodes_{{tag.IsValid() ? op : Op::kAny, tag, 1}} {
  Compile();
}

// Forms that print alike are made alike, so that parsing undoes printing.
TagQuery TagQuery::Combine(Op op, std::span<const TagQuery> operands) {
  TagQuery query;
  query.nodes_.push_back({op, {}, 1});
  for (const TagQuery& operand : operands) {
    query.depth_ = std::max(query.depth_, operand.depth_ + 1);
    if (operand.IsEmpty()) query.nodes_.push_back({Op::kAny, {}, 1});
    query.nodes_.insert(query.nodes_.end(), operand.nodes_.begin(),
                        operand.nodes_.end());
  }
  const bool has_invalid = query.depth_ > kMaxQueryDepth + 1;
  if (operands.size() == 1 &&
      (op != Op::kNone || query.nodes_[1].op == Op::kAny)) {
    query.nodes_.erase(query.nodes_.begin());
    if (op == Op::kNone) query.nodes_[0].op = Op::kNone;
    --query.depth_;
  }
  Node& root = query.nodes_[0];
  root.size = static_cast<std::uint32_t>(query.nodes_.size());
  if (root.op == Op::kNone && root.size == 1) root.op = Op::kAll;
  if (has_invalid || !query.IsValid()) {
    query.nodes_.clear();
    query.depth_ = kMaxQueryDepth + 1;
  }
  return query;
}

TagQuery TagQuery::Build(Op op, std::span<const TagQuery> operands) {
  TagQuery query = Combine(op, operands);
  if (!query.IsValid() && std::ranges::all_of(operands, &TagQuery::IsValid)) {
    internal::Report(
        "a TagQuery would be nested more than 64 levels deep, the "
        "limit; it will match nothing");
  }
  query.Compile();
  return query;
}

TagQuery TagQuery::Any(std::span<const TagQuery> operands) {
  return Build(Op::kAny, operands);
}
TagQuery TagQuery::All(std::span<const TagQuery> operands) {
  return Build(Op::kAll, operands);
}
TagQuery TagQuery::None(std::span<const TagQuery> operands) {
  return Build(Op::kNone, operands);
}

TagQuery TagQuery::OverTags(Op op, const TagContainer& tags, bool exact) {
  internal::Vector<TagQuery> operands;
  for (const Tag tag : tags)
    operands.push_back({exact ? Op::kHasExact : Op::kHas, tag});
  return Build(op, operands);
}

TagQuery TagQuery::AnyTags(const TagContainer& tags, bool exact) {
  return OverTags(Op::kAny, tags, exact);
}
TagQuery TagQuery::AllTags(const TagContainer& tags, bool exact) {
  return OverTags(Op::kAll, tags, exact);
}
TagQuery TagQuery::NoTags(const TagContainer& tags, bool exact) {
  return OverTags(Op::kNone, tags, exact);
}

void TagQuery::Compile() {
  tests_.clear();
  first_test_ = IsEmpty() ? kNoMatch : Compile(nodes_[0], kMatch, kNoMatch);
  truth_table_ = 0;
  const std::size_t count = tests_.size();
  for (std::uint32_t row = 0; count <= kMostTabled && row < 1U << count;
       ++row) {
    const bool matches = Follow([=](std::uint32_t test) {
      return ((row >> (count - 1 - test)) & 1U) != 0;
    });
    truth_table_ |= std::uint64_t{matches} << row;
  }
}

// Returns where to start in order to evaluate `node`.
std::uint32_t TagQuery::Compile(const Node& node, std::uint32_t if_true,
                                std::uint32_t if_false) {
  if (node.tag.IsValid()) {
    tests_.push_back({node.tag, node.op == Op::kHasExact, if_true, if_false});
    return static_cast<std::uint32_t>(tests_.size() - 1);
  }
  if (node.op == Op::kNone) std::swap(if_true, if_false);
  internal::Vector<const Node*> operands;
  for (const Node* operand = &node + 1; operand != &node + node.size;
       operand += operand->size) {
    operands.push_back(operand);
  }
  // From the last operand back, since each must know where the next one starts.
  std::uint32_t& undecided = node.op == Op::kAll ? if_true : if_false;
  for (; !operands.empty(); operands.pop_back()) {
    undecided = Compile(*operands.back(), if_true, if_false);
  }
  return undecided;
}

}  // namespace tagbus
