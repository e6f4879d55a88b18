// A data table exported as JSON: an array of rows with "Tag" and "DevComment".

#include "nlohmann/json.hpp"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "src/support/text.h"
#include "src/tag_files/rows.h"

namespace tagbus::internal {
namespace {

using Json = nlohmann::json;

// Counts lines as the parser reads, since it gives its handler no positions.
struct CountingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return *position; }
  CountingIterator& operator++() {
    if (*position++ == '\n') ++*line;
    return *this;
  }
  bool operator==(const CountingIterator& other) const {
    return position == other.position;
  }

  const char* position;
  std::uint32_t* line;
};

class Handler final : public Json::json_sax_t {
 public:
  explicit Handler(Rows& rows) : rows_(rows) {}

  absl::Status Parse(std::string_view text) {
    Json::sax_parse(CountingIterator{text.data(), &line_},
                    CountingIterator{text.data() + text.size(), &line_}, this,
                    Json::input_format_t::json, /*strict=*/true,
                    /*ignore_comments=*/true);
    return status_;
  }

  bool null() override { return depth_ >= kInRow || NotText(); }
  bool boolean(bool /*value*/) override { return NotText(); }
  bool number_integer(number_integer_t /*value*/) override { return NotText(); }
  bool number_unsigned(number_unsigned_t /*value*/) override {
    return NotText();
  }
  bool number_float(number_float_t /*value*/,
                    const string_t& /*text*/) override {
    return NotText();
  }
  bool binary(binary_t& /*value*/) override { return NotText(); }

  bool string(string_t& text) override {
    if (depth_ != kInRow || field_ == nullptr) return NotText();
    *field_ = std::move(text);
    return true;
  }

  bool key(string_t& name) override {
    if (depth_ != kInRow) return true;
    field_ = EqualsIgnoreCase(name, "DevComment") ? &row_.comment : nullptr;
    if (!EqualsIgnoreCase(name, "Tag")) return true;
    field_ = &row_.name;
    row_.where = rows_.At(line_);
    return !std::exchange(has_tag_, true) ||
           Fail(line_, "the row has two \"Tag\" fields");
  }

  bool start_object(std::size_t /*size*/) override {
    if (depth_ != kInTable) return Enter();
    row_ = {.name = {}, .where = rows_.At(line_)};
    has_tag_ = false;
    ++depth_;
    return true;
  }

  bool end_object() override {
    if (--depth_ != kInTable) return true;
    if (!has_tag_)
      return Fail(row_.where.Line(), "the row has no \"Tag\" field");
    rows_.list.tags.push_back(std::move(row_));
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    if (depth_ > 0) return Enter();
    ++depth_;
    return true;
  }

  bool end_array() override {
    --depth_;
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    // The library's text is "[id] parse error at line 1, column 2: cause".
    constexpr std::size_t kLongest = 200;
    const std::string_view text = error.what();
    const std::size_t colon = text.find(": ");
    return Fail(line_,
                Concat("this is not valid JSON: ",
                       Printable(text.substr(
                           colon == std::string_view::npos ? 0 : colon + 2,
                           kLongest))));
  }

 private:
  static constexpr std::size_t kInTable = 1;
  static constexpr std::size_t kInRow = 2;

  // A value that is fine only where nobody reads it.
  bool NotText() {
    if (depth_ < kInRow)
      return Fail(line_,
                  "expected an array of rows, such as [{\"Tag\": \"A.B\"}]");
    return depth_ > kInRow || field_ == nullptr ||
           Fail(line_, "\"Tag\" and \"DevComment\" must be strings");
  }

  bool Enter() {
    const bool allowed = NotText();
    ++depth_;
    return allowed;
  }

  bool Fail(std::uint32_t line, std::string_view cause) {
    status_ = rows_.Error(line, cause);
    return false;
  }

  Rows& rows_;
  absl::Status status_;
  std::uint32_t line_ = 1;
  std::size_t depth_ = 0;
  TagDefinition row_;
  bool has_tag_ = false;
  std::string* field_ = nullptr;  // Where the next value goes.
};

}  // namespace

absl::Status ParseJson(std::string_view text, Rows& rows) {
  return Handler(rows).Parse(text);
}

}  // namespace tagbus::internal
