// Reads Unreal's gameplay tag files as they are: ini files, CSV and JSON
// exports of data tables, and whole projects.
//
//   absl::Status status = tagbus::LoadTags("MyGame");
//
// Reading gives plain data and touches nothing; adding it to the registry is a
// second step, all or nothing. An error gives the file, the line and the cause.
// docs/tag-files.md has the formats.

#ifndef TAGBUS_TAG_FILES_TAG_FILES_H_
#define TAGBUS_TAG_FILES_TAG_FILES_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tagbus/core/source_location.h"
#include "tagbus/tags/tag_definition.h"

namespace tagbus {

inline constexpr std::size_t kMaxTagFileBytes = std::size_t{64} * 1024 * 1024;

struct TagNote {
  SourceLocation where;
  std::string text;
  // Whether the file has a fault that its author should mend.
  bool is_finding = false;

  // "file:line: text".
  std::string ToString() const;
};

struct TagList {
  // In the files' order, repeats included.
  std::vector<TagDefinition> tags;
  std::vector<TagRedirect> redirects;
  // Each name that was repaired, and each row that was passed over.
  std::vector<TagNote> warnings;
};

enum class TagFormat : std::uint8_t { kIni, kCsv, kJson };

// Each path is a file, whose extension gives its format, or a folder. A Config
// folder gives its DefaultGameplayTags.ini, then the ini files under Tags/ by
// name. The root of a project or a plug-in gives its Config folder, then that
// of each plug-in below it, by path.
absl::StatusOr<TagList> ReadTags(std::span<const std::filesystem::path> paths);
absl::StatusOr<TagList> ReadTags(const std::filesystem::path& path);

// `bytes` is a file's contents. `file_name` appears in locations.
absl::StatusOr<TagList> ParseTags(std::string_view bytes, TagFormat format,
                                  std::string_view file_name);

// Adds the list to the registry. Any thread may, at any time.
absl::Status AddTags(const TagList& list);

// Reads, logs the warnings, and adds.
absl::Status LoadTags(const std::filesystem::path& path);

// Repaired names, duplicates, case conflicts, dangling redirects and ordinary
// children of restricted tags. It does not look at the registry.
std::vector<TagNote> CheckTags(const TagList& list);

}  // namespace tagbus

#endif  // TAGBUS_TAG_FILES_TAG_FILES_H_
