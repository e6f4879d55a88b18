// Parses and prints queries.

#include <algorithm>
#include <cstddef>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/tags/tag_query.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus {
namespace {

using internal::Concat;
using internal::EqualsIgnoreCase;

bool IsBare(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return absl::ascii_isalnum(byte) || byte >= 0x80 || c == '.' || c == '_' ||
         c == '-';
}

void PrintName(std::string_view name, std::string& out) {
  if (std::ranges::all_of(name, IsBare) && !EqualsIgnoreCase(name, "true") &&
      !EqualsIgnoreCase(name, "false")) {
    out += name;
    return;
  }
  out += '"';
  for (const char c : name) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  out += '"';
}

}  // namespace

// After an error, every rule returns at once with an empty query.
class TagQuery::Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  absl::StatusOr<TagQuery> Run() {
    if (AtEnd()) return TagQuery();
    TagQuery query = List(Op::kAny);
    if (!AtEnd())
      Fail(position_, text_[position_] == ')' ? "this ) closes nothing"
                                              : "expected & or |");
    if (!status_.ok()) return status_;
    query.Compile();
    return query;
  }

 private:
  TagQuery List(Op op) {
    internal::Vector<TagQuery> operands;
    const char sign = op == Op::kAny ? '|' : '&';
    const std::size_t start = position_;
    do {
      // C++ programmers double the signs.
      if (!operands.empty() && Peek() == sign) ++position_;
      operands.push_back(op == Op::kAny ? List(Op::kAll) : Operand());
    } while (Take(sign));
    return operands.size() == 1 ? std::move(operands[0])
                                : Checked(op, operands, start);
  }

  TagQuery Operand() {
    if (Take('!')) {
      const std::size_t start = position_ - 1;
      if (!Enter(negations_)) return {};
      const TagQuery operand = Operand();
      --negations_;
      return Checked(Op::kNone, std::span(&operand, 1), start);
    }
    if (Take('(')) {
      const std::size_t start = position_ - 1;
      if (!Enter(parentheses_)) return {};
      TagQuery inner = List(Op::kAny);
      --parentheses_;
      if (AtEnd()) Fail(start, "this ( is never closed");
      if (!Take(')')) Fail(position_, "expected &, | or )");
      return inner;
    }
    return Name(Take('=') ? Op::kHasExact : Op::kHas);
  }

  TagQuery Name(Op op) {
    const bool quoted = Take('"');
    const std::size_t start = position_ - (quoted ? 1 : 0);
    std::string name;
    if (quoted) {
      while (position_ < text_.size() && Peek() != '"') {
        if (Peek() == '\\' && position_ + 1 < text_.size()) ++position_;
        name += text_[position_++];
      }
      if (!Take('"')) return Fail(start, "this quote is never closed");
    } else {
      while (IsBare(Peek())) name += text_[position_++];
      if (name.empty()) return Fail(start, "expected a tag's name");
      if (EqualsIgnoreCase(name, "true")) return Combine(Op::kAll, {});
      if (EqualsIgnoreCase(name, "false")) return Combine(Op::kAny, {});
    }
    const absl::StatusOr<Tag> tag = TagRegistry::Global().Resolve(name);
    if (!tag.ok()) return Fail(start, internal::ToStd(tag.status().message()));
    return {op, *tag};
  }

  TagQuery Checked(Op op, std::span<const TagQuery> operands,
                   std::size_t start) {
    TagQuery query = Combine(op, operands);
    return query.IsValid() ? std::move(query) : Fail(start, kTooDeep);
  }

  bool Enter(int& depth) {
    if (++depth > kMaxQueryDepth) Fail(position_ - 1, kTooDeep);
    return status_.ok();
  }

  char Peek() const {
    return position_ < text_.size() ? text_[position_] : '\0';
  }

  bool AtEnd() {
    while (absl::ascii_isspace(static_cast<unsigned char>(Peek()))) ++position_;
    return position_ == text_.size();
  }

  bool Take(char c) {
    if (AtEnd() || Peek() != c) return false;
    ++position_;
    return true;
  }

  TagQuery Fail(std::size_t at, std::string_view cause) {
    if (status_.ok()) {
      const auto column =
          1 + std::ranges::count_if(text_.substr(0, at), [](char c) {
            return (static_cast<unsigned char>(c) & 0xc0U) != 0x80;
          });
      status_ =
          absl::InvalidArgumentError(Concat("column ", column, ": ", cause));
    }
    position_ = text_.size();
    return {};
  }

  static constexpr std::string_view kTooDeep =
      "nested more than 64 levels deep, the limit";

  std::string_view text_;
  std::size_t position_ = 0;
  int parentheses_ = 0;
  int negations_ = 0;
  absl::Status status_;
};

absl::StatusOr<TagQuery> TagQuery::Parse(std::string_view text) {
  return Parser(text).Run();
}

void TagQuery::Print(const Node& node, std::string& out) {
  if (node.size == 1) {
    if (node.op == Op::kHasExact) out += '=';
    if (node.tag.IsValid()) {
      PrintName(node.tag.Name(), out);
    } else {
      out += node.op == Op::kAny ? "false" : "true";
    }
    return;
  }
  const Node* first = &node + 1;
  const bool alone = first->size + 1 == node.size;
  if (node.op == Op::kNone) out += alone ? "!" : "!(";
  for (const Node* operand = first; operand != &node + node.size;
       operand += operand->size) {
    if (operand != first) out += node.op == Op::kAll ? " & " : " | ";
    const bool bracket = operand->size > 1 && operand->op != Op::kNone;
    if (bracket) out += '(';
    Print(*operand, out);
    if (bracket) out += ')';
  }
  if (node.op == Op::kNone && !alone) out += ')';
}

std::string TagQuery::ToString() const {
  std::string text;
  if (!IsEmpty()) Print(nodes_[0], text);
  return text;
}

std::ostream& operator<<(std::ostream& out, const TagQuery& query) {
  return out << query.ToString();
}

}  // namespace tagbus
