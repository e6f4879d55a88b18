// Unreal's ini files: sections, keys and array operators.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "src/support/text.h"
#include "src/tag_files/ini_lines.h"
#include "src/tag_files/ini_value.h"
#include "src/tag_files/rows.h"

namespace tagbus::internal {
namespace {

constexpr std::array<std::string_view, 5> kSections = {
    "GameplayTagsSettings", "GameplayTagsList", "RestrictedGameplayTagsList",
    "GameplayTags", "UserTags"};

enum class Key : std::uint8_t {
  kTags,
  kOldTags,
  kRestrictedTags,
  kRedirects,
  kTables,
  kInvalidCharacters,
  kUnknown,
};
constexpr std::array<std::string_view, 6> kKeys = {
    "GameplayTagList",      "GameplayTags",         "RestrictedGameplayTagList",
    "GameplayTagRedirects", "GameplayTagTableList", "InvalidTagCharacters"};

template <std::size_t kSize>
std::size_t IndexIn(const std::array<std::string_view, kSize>& names,
                    std::string_view name) {
  const auto found = std::ranges::find_if(
      names,
      [name](std::string_view known) { return EqualsIgnoreCase(known, name); });
  return static_cast<std::size_t>(found - names.begin());
}

// What stands before a row's =.
struct RowStart {
  explicit RowStart(std::string_view line)
      : has_sign(line.find_first_of("+-.!^") == 0) {
    if (has_sign) sign = line[0] == '^' ? '!' : line[0];
    name = line.substr(0, line.find('=')).substr(has_sign ? 1 : 0);
    // Old files number their rows.
    name = Trim(name.substr(0, name.find('[')));
    key = static_cast<Key>(IndexIn(kKeys, name));
  }

  // Whether this is a sign and all or the front of a key that we know.
  bool BeginsKnownKey() const {
    return has_sign && !name.empty() &&
           std::ranges::any_of(kKeys, [this](std::string_view known) {
             return EqualsIgnoreCase(known.substr(0, name.size()), name);
           });
  }

  bool has_sign;
  char sign = '.';  // Both signs that clear are given as '!'.
  std::string_view name;
  Key key;
};

bool StartsSectionOrKnownRow(std::string_view line) {
  return line.starts_with('[') || RowStart(line).key != Key::kUnknown;
}

// How a row was written. Each key of each section is an array of its own.
struct Edit {
  char sign;
  std::uint8_t array;
};

auto Contents(const TagDefinition& row) {
  return std::tuple<std::string_view, std::string_view, Restriction>(
      row.name, row.comment, row.restriction);
}
auto Contents(const TagRedirect& row) {
  return std::tuple<std::string_view, std::string_view>(row.old_name,
                                                        row.new_name);
}

// Leaves the rows that no later `-` or `!` takes away. A `+` of a row that is
// there adds nothing, but stays beside it so that `check` can point to it.
template <class Row>
void ApplyRemovals(std::vector<Row>& list, const std::vector<Edit>& edits,
                   Rows& rows) {
  if (std::ranges::none_of(edits, [](Edit edit) {
        return edit.sign == '-' || edit.sign == '!';
      })) {
    return;
  }
  using Copies = std::vector<std::vector<std::size_t>>;
  std::map<std::uint8_t, std::map<decltype(Contents(Row())), Copies>> arrays;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (edits[i].sign == '!') {
      arrays.erase(edits[i].array);
      continue;
    }
    Copies& copies = arrays[edits[i].array][Contents(list[i])];
    if (edits[i].sign != '-') {
      if (edits[i].sign != '+' || copies.empty()) copies.emplace_back();
      copies.back().push_back(i);
    } else if (copies.empty()) {
      rows.Warn(list[i].where.Line(),
                "this - removes nothing: no earlier row equals it");
    } else {
      copies.pop_back();
    }
  }
  std::vector<bool> kept(list.size());
  for (const auto& [array, contents] : arrays) {
    for (const auto& [content, copies] : contents) {
      for (const auto& copy : copies) {
        for (const std::size_t i : copy) kept[i] = true;
      }
    }
  }
  std::vector<Row> remaining;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (kept[i]) remaining.push_back(std::move(list[i]));
  }
  list = std::move(remaining);
}

bool NamesATag(std::string_view value) {
  std::string unused;
  IniField fields[] = {{"Tag", &unused}, {"OldTagName", &unused}};
  ReadIniValue(value, fields);
  return fields[0].found || fields[1].found;
}

class IniParser {
 public:
  IniParser(std::string_view text, Rows& rows)
      : lines_(text, &StartsSectionOrKnownRow), rows_(rows) {
    constexpr std::size_t kShortRow = 32;
    const auto lines = static_cast<std::size_t>(std::ranges::count(text, '\n'));
    rows_.list.tags.reserve(std::min(lines + 1, text.size() / kShortRow));
  }

  absl::Status Parse() {
    std::uint32_t first_content = 0;
    for (auto line = lines_.Next(); !line.empty(); line = lines_.Next()) {
      line_ = lines_.Number();
      if (first_content == 0) first_content = line_;
      const std::string_view problem =
          line[0] == '[' ? ReadSection(line) : ReadRow(line);
      if (!problem.empty()) return rows_.Error(line_, problem);
    }
    if (first_content != 0 && !has_sections_) {
      return rows_.Error(first_content,
                         "there is no section; start the file with "
                         "[/Script/GameplayTags.GameplayTagsList]");
    }
    ApplyRemovals(rows_.list.tags, tag_edits_, rows_);
    ApplyRemovals(rows_.list.redirects, redirect_edits_, rows_);
    return absl::OkStatus();
  }

 private:
  std::string_view ReadSection(std::string_view line) {
    const std::size_t close = line.find(']');
    if (close == std::string_view::npos)
      return "the section's [ is never closed";
    const std::string_view name = Trim(line.substr(1, close - 1));
    section_ = IndexIn(kSections, name.substr(name.rfind('.') + 1));
    has_sections_ = true;
    is_mistyped_section_ = absl::StrContains(ToAbsl(name), "GameplayTag");
    const std::string_view after = Trim(line.substr(close + 1));
    const bool comment = after.empty() || after.find_first_of(";#/") == 0;
    return comment || section_ == kSections.size()
               ? ""
               : "unexpected text follows the section's name";
  }

  std::string_view ReadRow(std::string_view line) {
    const RowStart start(line);
    const std::size_t equals = line.find('=');
    const bool has_value = equals != std::string_view::npos;
    const std::optional<std::string_view> value =
        lines_.Value(has_value ? line.substr(equals + 1) : "");
    if (!value) return "the row is cut short: its { is never closed";

    if (section_ == kSections.size()) {
      if (start.key <= Key::kRedirects) {
        rows_.Warn(
            line_,
            "this row is passed over: it is not in a gameplay tags section",
            is_mistyped_section_);
      }
      return {};
    }
    if (!has_value && (start.sign != '!' || start.key == Key::kUnknown)) {
      if (start.BeginsKnownKey()) return "the row is cut short: it has no =";
      rows_.Warn(line_, "this line is passed over: it has no =", true);
      return {};
    }
    if (start.name.find('(') != std::string_view::npos &&
        NamesATag(line.substr(line.find('(')))) {
      return "expected a key and = before the (";
    }
    return ReadValue(start, *value);
  }

  std::string_view ReadValue(const RowStart& start, std::string_view value) {
    const auto& [has_sign, sign, name, key] = start;
    if (sign != '!' && key <= Key::kRedirects && value.empty()) {
      return "the row is cut short: nothing follows its =";
    }
    const Edit edit{sign,
                    static_cast<std::uint8_t>((section_ * kKeys.size()) +
                                              static_cast<std::size_t>(key))};
    switch (key) {
      case Key::kRedirects:
        return ReadRedirect(value, edit);
      case Key::kTables:
        if (sign != '-' && sign != '!') {
          rows_.Warn(line_, Concat("the table ", Quoted(value),
                                   " is a binary asset: export it as CSV or "
                                   "JSON, and load that"));
        }
        return {};
      case Key::kInvalidCharacters: {
        IniField fields[] = {{"", &rows_.invalid_characters.emplace()}};
        return sign == '!' ? "" : ReadIniValue(value, fields);
      }
      case Key::kUnknown:
        if (NamesATag(value)) {
          rows_.Warn(line_,
                     Concat("this row is passed over: its key ", Quoted(name),
                            " is unknown"),
                     true);
        }
        return {};
      default:
        return ReadTag(value, edit, key == Key::kRestrictedTags);
    }
  }

  std::string_view ReadTag(std::string_view value, Edit edit, bool restricted) {
    tag_edits_.push_back(edit);
    TagDefinition& tag = rows_.list.tags.emplace_back();
    tag.where = rows_.At(line_);
    if (edit.sign == '!') return {};
    std::string open;
    IniField fields[] = {{"Tag", &tag.name},
                         {"DevComment", &tag.comment},
                         {"bAllowNonRestrictedChildren", &open}};
    const std::string_view problem = ReadIniValue(value, fields);
    if (restricted) {
      tag.restriction = EqualsIgnoreCase(open, "True") || open == "1"
                            ? Restriction::kAnyChildren
                            : Restriction::kRestrictedChildrenOnly;
    }
    return problem;
  }

  std::string_view ReadRedirect(std::string_view value, Edit edit) {
    redirect_edits_.push_back(edit);
    TagRedirect& redirect = rows_.list.redirects.emplace_back();
    redirect.where = rows_.At(line_);
    IniField fields[] = {{"OldTagName", &redirect.old_name},
                         {"NewTagName", &redirect.new_name}};
    if (edit.sign == '!') return {};
    const std::string_view problem = ReadIniValue(value, fields);
    if (!redirect.old_name.empty() && !fields[1].found) {
      rows_.Warn(line_,
                 Concat("this redirect has no NewTagName, so it retires ",
                        Quoted(redirect.old_name),
                        "; if that is meant, write NewTagName=\"\""),
                 true);
    }
    return problem;
  }

  IniLines lines_;
  Rows& rows_;
  std::uint32_t line_ = 0;  // Where the current row starts.
  std::size_t section_ = kSections.size();
  bool has_sections_ = false;
  bool is_mistyped_section_ = false;  // Unless it is known.
  std::vector<Edit> tag_edits_;       // One for each row.
  std::vector<Edit> redirect_edits_;
};

}  // namespace

absl::Status ParseIni(std::string_view text, Rows& rows) {
  return IniParser(text, rows).Parse();
}

}  // namespace tagbus::internal
