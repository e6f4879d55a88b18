#include "src/tag_files/list_builder.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "src/support/hash_containers.h"
#include "src/support/text.h"
#include "tagbus/tags/internal/redirect_table.h"
#include "tagbus/tags/tag_name.h"
#include "utf8/unchecked.h"

namespace tagbus::internal {
namespace {

template <class T>
void MoveAppend(std::vector<T>& from, std::vector<T>& to) {
  if (to.empty()) {
    to = std::move(from);
  } else {
    to.insert(to.end(), std::make_move_iterator(from.begin()),
              std::make_move_iterator(from.end()));
  }
}

// Legal, but more likely a comment, a second cell or a typing slip.
bool LooksLikeASlip(std::string_view name) {
  for (const std::string_view sign :
       {";", " #", " .", ". ", "DevComment=", "\xE2\x80\x9C", "\xE2\x80\x9D"}) {
    if (name.find(sign) != std::string_view::npos) return true;
  }
  return false;
}

std::string ReplaceInvalid(std::string_view name, std::string_view invalid) {
  std::string out;
  for (const char* next = name.data(); next != name.data() + name.size();) {
    const char* start = next;
    utf8::unchecked::next(next);
    const std::string_view character(start, next);
    const bool replace =
        absl::ascii_iscntrl(static_cast<unsigned char>(*start)) ||
        invalid.find(character) != std::string_view::npos;
    out += replace ? "_" : character;
  }
  return out;
}

}  // namespace

absl::Status ListBuilder::Repair(std::string& name, std::uint32_t line,
                                 Rows& rows) const {
  const std::string_view trimmed = TrimPasted(name, ". ");
  if (trimmed.empty() || EqualsIgnoreCase(trimmed, "None")) {
    rows.Warn(
        line,
        Concat("this row is skipped: ", Quoted(name), " is not a tag's name"),
        true);
    name.clear();
    return absl::OkStatus();
  }
  const auto suspect = [this](char c) {
    return suspect_bytes_[static_cast<unsigned char>(c)];
  };
  if (trimmed.size() != name.size() || std::ranges::any_of(name, suspect)) {
    std::string repaired = ReplaceInvalid(trimmed, invalid_characters_);
    if (repaired != name) {
      rows.Warn(line,
                Concat("the name ", Quoted(name), " is repaired to ",
                       Quoted(repaired)),
                true);
      name = std::move(repaired);
    } else if (LooksLikeASlip(name)) {
      rows.Warn(line,
                Concat("all of ", Quoted(name), " is taken as one tag's name"),
                true);
    }
  }
  // Only a long name can still be wrong: it may be too long or too deep.
  const std::string_view problem =
      name.size() > kMaxTagDepth ? TagNameProblem(name) : "";
  if (problem.empty()) return absl::OkStatus();
  return rows.Error(line, Concat("the tag name ", Quoted(name), " ", problem));
}

absl::Status ListBuilder::RepairTarget(TagRedirect& redirect,
                                       Rows& rows) const {
  const std::string_view name = TrimPasted(redirect.new_name, " ");
  if (name.empty() || EqualsIgnoreCase(name, "None")) {
    redirect.new_name.clear();
    return absl::OkStatus();
  }
  absl::Status status = Repair(redirect.new_name, redirect.where.Line(), rows);
  // A name such as "..." is a slip, not a wish to retire the tag.
  if (redirect.new_name.empty()) redirect.old_name.clear();
  return status;
}

absl::Status ListBuilder::Add(std::string bytes, TagFormat format,
                              std::string_view file_name) {
  Rows rows{Intern(file_name).data()};
  constexpr std::array kParsers = {&ParseIni, &ParseCsv, &ParseJson};
  absl::Status status = Decode(bytes, rows);
  if (status.ok())
    status = kParsers[static_cast<std::size_t>(format)](bytes, rows);
  if (!status.ok()) return status;

  if (rows.invalid_characters.has_value())
    invalid_characters_ = *rows.invalid_characters;
  const std::string suspects = invalid_characters_ + " ;=\xE2";
  for (std::size_t byte = 0; byte < suspect_bytes_.size(); ++byte) {
    suspect_bytes_[byte] =
        absl::ascii_iscntrl(static_cast<unsigned char>(byte)) ||
        suspects.find(static_cast<char>(byte)) != std::string::npos;
  }
  auto& [tags, redirects, warnings] = rows.list;
  for (TagDefinition& tag : tags)
    status.Update(Repair(tag.name, tag.where.Line(), rows));
  for (TagRedirect& redirect : redirects) {
    status.Update(Repair(redirect.old_name, redirect.where.Line(), rows));
    status.Update(RepairTarget(redirect, rows));
  }
  std::erase_if(tags,
                [](const TagDefinition& tag) { return tag.name.empty(); });
  std::erase_if(redirects, [](const TagRedirect& redirect) {
    return redirect.old_name.empty();
  });
  if (tags.empty() && redirects.empty()) rows.Warn(0, "the file has no tags");
  std::ranges::sort(warnings, {}, [](const TagNote& note) {
    return std::pair(note.where.Line(), std::string_view(note.text));
  });

  MoveAppend(tags, list_.tags);
  MoveAppend(redirects, list_.redirects);
  MoveAppend(warnings, list_.warnings);
  return status;
}

TagList ListBuilder::Finish() && {
  HashSet<std::string, HashIgnoringCase, EqualIgnoringCase> on_a_cycle;
  RedirectPlan plan = RedirectTable().Plan(list_.redirects);
  for (RedirectCycle& cycle : plan.cycles) {
    list_.warnings.push_back({cycle.where, std::move(cycle.warning), true});
    for (const TagRedirect* member : cycle.members)
      on_a_cycle.insert(member->old_name);
  }
  // By name, so that a later redirect which had lost does not now win.
  std::erase_if(list_.redirects, [&](const TagRedirect& redirect) {
    return on_a_cycle.contains(redirect.old_name);
  });
  return std::move(list_);
}

}  // namespace tagbus::internal
