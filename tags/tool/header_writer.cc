#include "tags/tool/header_writer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/type_id.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus::tool {
namespace {

using internal::Concat;
using internal::Quoted;

// ASCII only, whatever the compiler's source encoding, and free of trigraphs.
std::string Literal(std::string_view text) {
  return Concat(
      "\"",
      absl::StrReplaceAll(absl::CEscape(std::string(text)), {{"?", "\\?"}}),
      "\"");
}

std::string Fingerprint(std::string_view text) {
  return absl::StrCat(absl::Hex(
      static_cast<std::uint32_t>(internal::Fnv1a(text)), absl::kZeroPad8));
}

// The k keeps it from being a keyword or starting with a digit.
std::string Identifier(std::string_view name) {
  std::string identifier = "k";
  bool starts_word = true;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (absl::ascii_isalnum(byte)) {
      identifier += starts_word ? absl::ascii_toupper(byte) : c;
    } else if (byte >= 0x80) {
      absl::StrAppend(&identifier, "x", absl::Hex(byte));
    } else if ((c == '.' || c == '_') && identifier.back() != '_') {
      identifier += '_';
    }
    starts_word = !absl::ascii_isalnum(byte);
  }
  return identifier;
}

// All that would share an identifier get a suffix, so that adding a tag can
// break a build but never change what a constant means.
absl::StatusOr<std::vector<std::string>> Identifiers(
    const std::vector<Tag>& tags) {
  std::vector<std::string> identifiers;
  std::unordered_map<std::string, int> uses;
  for (const Tag tag : tags)
    ++uses[identifiers.emplace_back(Identifier(tag.Name()))];
  std::unordered_map<std::string, Tag> owners;
  for (std::size_t i = 0; i < tags.size(); ++i) {
    std::string& identifier = identifiers[i];
    if (uses[identifier] > 1 || identifier == "k") {
      identifier += Concat(
          identifier.ends_with('_') ? "" : "_",
          Fingerprint(absl::AsciiStrToLower(std::string(tags[i].Name()))));
    }
    if (const auto [owner, fresh] = owners.try_emplace(identifier, tags[i]);
        !fresh) {
      return absl::InvalidArgumentError(
          Concat(Quoted(owner->second.Name()), " and ", Quoted(tags[i].Name()),
                 " would both be ", identifier, "; rename one"));
    }
  }
  return identifiers;
}

bool IsNamespace(std::string_view text) {
  const std::vector<std::string> parts =
      absl::StrSplit(std::string(text), "::");
  return std::ranges::all_of(parts, [](const std::string& part) {
    return !part.empty() &&
           !absl::ascii_isdigit(static_cast<unsigned char>(part[0])) &&
           std::ranges::all_of(part, [](char c) {
             return absl::ascii_isalnum(static_cast<unsigned char>(c)) ||
                    c == '_';
           });
  });
}

}  // namespace

absl::StatusOr<std::string> WriteHeader(std::string_view name_space) {
  if (!IsNamespace(name_space)) {
    return absl::InvalidArgumentError(
        Concat(Quoted(name_space), " is not a C++ namespace"));
  }
  const TagRegistry& registry = TagRegistry::Global();
  std::vector<Tag> tags = registry.All();
  std::erase_if(tags,
                [&](Tag tag) {  // The implied parent of "A .B" has a name that
                                // no constant can.
                  return registry.IsRedirected(tag.Name()) ||
                         !TagNameProblem(tag.Name()).empty();
                });
  const auto identifiers = Identifiers(tags);
  if (!identifiers.ok()) return identifiers.status();

  std::string constants;
  std::string addresses;
  for (std::size_t i = 0; i < tags.size(); ++i) {
    const std::string_view comment = registry.Comment(tags[i]);
    constants += Concat("inline constinit const ::tagbus::TagConstant ",
                        (*identifiers)[i], "{", Literal(tags[i].Name()),
                        comment.empty() ? "" : ", " + Literal(comment), "};\n");
    addresses += Concat("    &", (*identifiers)[i], ",\n");
  }
  const std::string id = Fingerprint(Concat(name_space, constants));
  return Concat(
      "// Written by tagbus-tags. Edit the tag files, not this.\n\n",
      "#ifndef TAGBUS_GENERATED_TAGS_", id,
      "_H_\n#define TAGBUS_GENERATED_TAGS_", id,
      "_H_\n\n#include <tagbus/tags/tag_constant.h>\n\nnamespace ", name_space,
      " {\n\n", constants,
      "\n// Makes Tag::Find know these names by the time that main() starts.\n",
      "inline constexpr const ::tagbus::TagConstant* tagbus_list_", id,
      "[] = {\n", addresses, "    nullptr};\ninline const bool tagbus_defined_",
      id, " = ::tagbus::internal::DefineAll(tagbus_list_", id,
      ");\n\n}  // namespace ", name_space, "\n\n#endif\n");
}

}  // namespace tagbus::tool
