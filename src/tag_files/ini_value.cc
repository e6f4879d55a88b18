#include "src/tag_files/ini_value.h"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "src/support/text.h"
#include "utf8/unchecked.h"

namespace tagbus::internal {
namespace {

constexpr std::string_view kCutShort =
    "the row is cut short: its ( is never closed";

// After a fault, the rest of the line is gone and every step does nothing.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  std::string_view Read(std::span<IniField> fields) {
    if (Take('(')) {
      ReadFields(fields, 1);
    } else {
      ReadText(*fields[0].value, false);
    }
    if (!AtEnd() && Peek() != ';' && Peek() != '#')
      Fail("unexpected text follows the value");
    return problem_;
  }

 private:
  void ReadFields(std::span<IniField> fields, int depth) {
    constexpr int kDeepest = 16;
    if (depth > kDeepest) return Fail("parentheses are nested too deep");
    std::string unwanted;
    while (!Take(')')) {
      const std::string_view name = Word("=,()\"");
      if (AtEnd()) return Fail(kCutShort);
      const bool named = Take('=');
      if (!named && depth == 1)
        return Fail("expected a field, such as Tag=\"Name\"");
      const auto field = std::ranges::find_if(
          fields,
          [name](const IniField& f) { return EqualsIgnoreCase(f.name, name); });
      const bool wanted = field != fields.end();
      if (wanted && std::exchange(field->found, true))
        return Fail("a field is given twice");
      std::string& value = wanted ? *field->value : unwanted;
      if (Take('(')) {
        IniField inner[] = {
            {"TagName", &value}};  // How Unreal writes a tag itself.
        ReadFields(inner, depth + 1);
      } else {
        ReadText(value, true);
      }
      if (AtEnd()) return Fail(kCutShort);
      if (!Take(',') && Peek() != ')') {
        return Fail(
            "expected , or ) after a field; write a quote inside text as \\\"");
      }
    }
  }

  void ReadText(std::string& out, bool in_parentheses) {
    if (!Take('"')) {
      out = Word(in_parentheses ? ",)\"" : "\"");
      if (out.starts_with("\xE2\x80\x9C") || out.starts_with("\xE2\x80\x9E")) {
        Fail("this is a typographic quote; write \" instead");
      }
      return;
    }
    for (out.clear();;) {
      const auto stop = std::ranges::find_if(
          rest_, [](char c) { return c == '"' || c == '\\'; });
      out.append(rest_.begin(), stop);
      rest_ = {stop, rest_.end()};
      if (Take('"')) return;
      if (rest_.size() < 2) return Fail("a quote is never closed");
      ReadEscape(out);
    }
  }

  // A backslash that starts no escape stands for itself.
  void ReadEscape(std::string& out) {
    if (const std::optional<char16_t> unit = TakeUtf16Unit()) {
      std::u16string units(1, *unit);
      if (IsLeadSurrogate(*unit)) units += TakeUtf16Unit().value_or(0);
      if (IsLeadSurrogate(units.front()) != IsTrailSurrogate(units.back()))
        return Fail("a \\u escape gives half of a surrogate pair");
      utf8::unchecked::utf16to8(units.begin(), units.end(),
                                std::back_inserter(out));
      return;
    }
    const std::size_t escape = std::string_view("\\\"'nrt").find(rest_[1]);
    const bool known = escape != std::string_view::npos;
    out += known ? "\\\"'\n\r\t"[escape] : '\\';
    rest_.remove_prefix(known ? 2 : 1);
  }

  // "\u" and up to four hex digits.
  std::optional<char16_t> TakeUtf16Unit() {
    if (!rest_.starts_with("\\u")) return std::nullopt;
    const std::string_view digits = rest_.substr(2, 4);
    std::uint16_t unit = 0;
    const char* end =
        std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16)
            .ptr;
    if (end == digits.data()) return std::nullopt;
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return static_cast<char16_t>(unit);
  }

  std::string_view Word(std::string_view stops) {
    std::size_t size = 0;
    while (size < rest_.size() &&
           std::ranges::find(stops, rest_[size]) == stops.end() &&
           !rest_.substr(size).starts_with("//")) {
      ++size;
    }
    const std::string_view word = Trim(rest_.substr(0, size));
    rest_.remove_prefix(size);
    return word;
  }

  char Peek() const { return rest_.empty() ? '\0' : rest_.front(); }

  bool AtEnd() {
    while (Peek() == ' ' || Peek() == '\t') rest_.remove_prefix(1);
    return rest_.empty() || rest_.starts_with("//");
  }

  bool Take(char c) {
    if (AtEnd() || Peek() != c) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void Fail(std::string_view problem) {
    if (problem_.empty()) problem_ = problem;
    rest_ = {};
  }

  std::string_view rest_;
  std::string_view problem_;
};

}  // namespace

std::string_view ReadIniValue(std::string_view text,
                              std::span<IniField> fields) {
  return Reader(text).Read(fields);
}

}  // namespace tagbus::internal
