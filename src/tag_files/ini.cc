// Unreal's ini files: sections, keys and array operators.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "src/support/text.h"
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
  explicit IniParser(Rows& rows) : rows_(rows) {}

  absl::Status Parse(std::string_view text) {
    constexpr std::size_t kShortRow = 32;
    const auto lines = static_cast<std::size_t>(std::ranges::count(text, '\n'));
    rows_.list.tags.reserve(std::min(lines + 1, text.size() / kShortRow));
    std::uint32_t first_content = 0;
    for (const absl::string_view raw : absl::StrSplit(ToAbsl(text), '\n')) {
      ++line_;
      const std::string_view line = TrimPasted(ToStd(raw), " \t");
      if (line.empty() || line[0] == ';' || line[0] == '#' ||
          line.starts_with("//"))
        continue;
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
    const bool signed_row =
        std::string_view("+-.!").find(line[0]) != std::string_view::npos;
    const char sign = signed_row ? line[0] : '.';
    const std::size_t equals = line.find('=');
    std::string_view name = line.substr(0, equals).substr(signed_row ? 1 : 0);
    // Old files number their rows.
    name = Trim(name.substr(0, name.find('[')));
    const auto key = static_cast<Key>(IndexIn(kKeys, name));

    if (section_ == kSections.size()) {
      if (key <= Key::kRedirects) {
        rows_.Warn(
            line_,
            "this row is passed over: it is not in a gameplay tags section",
            is_mistyped_section_);
      }
      return {};
    }
    const bool has_value = equals != std::string_view::npos;
    const std::string_view value =
        has_value ? Trim(line.substr(equals + 1)) : "";
    if (sign != '!' && !has_value) return "the row is cut short: it has no =";
    if (name.find('(') != std::string_view::npos)
      return "expected a key and = before the (";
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
        return ReadIniValue(value, fields);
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
    return edit.sign == '!' ? "" : ReadIniValue(value, fields);
  }

  Rows& rows_;
  std::uint32_t line_ = 0;
  std::size_t section_ = kSections.size();
  bool has_sections_ = false;
  bool is_mistyped_section_ = false;  // Unless it is known.
  std::vector<Edit> tag_edits_;       // One for each row.
  std::vector<Edit> redirect_edits_;
};

}  // namespace

absl::Status ParseIni(std::string_view text, Rows& rows) {
  return IniParser(rows).Parse(text);
}

}  // namespace tagbus::internal
