#include "tagbus/tag_files/tag_files.h"

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <ios>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "src/support/path_text.h"
#include "src/support/text.h"
#include "src/tag_files/folders.h"
#include "src/tag_files/list_builder.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus {
namespace {

namespace fs = std::filesystem;
using internal::CannotRead;
using internal::Concat;
using internal::EqualsIgnoreCase;
using internal::PathText;

absl::Status TooLarge(std::string_view file_name) {
  return absl::ResourceExhaustedError(Concat(
      file_name, ": the file is larger than 64 MiB, the limit for a tag file"));
}

std::optional<TagFormat> FormatOf(const fs::path& path) {
  const std::string extension = PathText(path.extension());
  if (EqualsIgnoreCase(extension, ".ini")) return TagFormat::kIni;
  if (EqualsIgnoreCase(extension, ".json")) return TagFormat::kJson;
  for (const char* table : {".csv", ".tsv", ".txt"}) {
    if (EqualsIgnoreCase(extension, table)) return TagFormat::kCsv;
  }
  return std::nullopt;
}

absl::Status AddFile(const fs::path& path, internal::ListBuilder& builder) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) return CannotRead(path, error);
  if (size > kMaxTagFileBytes) return TooLarge(PathText(path));
  const std::optional<TagFormat> format = FormatOf(path);
  if (!format.has_value()) {
    return absl::InvalidArgumentError(
        Concat(PathText(path),
               ": a tag file's name ends in .ini, .json, .csv, .tsv or .txt"));
  }
  std::string bytes(static_cast<std::size_t>(size), '\0');
  errno = EIO;
  if (!std::ifstream(path, std::ios::binary)
           .read(bytes.data(), static_cast<std::streamsize>(size))) {
    return CannotRead(path, {errno, std::generic_category()});
  }
  return builder.Add(std::move(bytes), *format, PathText(path));
}

absl::Status AddFolder(const fs::path& folder, internal::ListBuilder& builder) {
  const absl::StatusOr<std::vector<fs::path>> files =
      internal::FindTagFiles(folder);
  if (!files.ok()) return files.status();
  for (const fs::path& file : *files) {
    if (absl::Status status = AddFile(file, builder); !status.ok())
      return status;
  }
  return absl::OkStatus();
}

}  // namespace

std::string TagNote::ToString() const {
  return Concat(internal::Prefix(where), text);
}

absl::StatusOr<TagList> ReadTags(std::span<const fs::path> paths) {
  internal::ListBuilder builder;
  for (const fs::path& path : paths) {
    std::error_code ignored;  // AddFile meets it again.
    absl::Status status = fs::is_directory(path, ignored)
                              ? AddFolder(path, builder)
                              : AddFile(path, builder);
    if (!status.ok()) return status;
  }
  return std::move(builder).Finish();
}

absl::StatusOr<TagList> ReadTags(const fs::path& path) {
  return ReadTags(std::span(&path, 1));
}

absl::StatusOr<TagList> ParseTags(std::string_view bytes, TagFormat format,
                                  std::string_view file_name) {
  if (bytes.size() > kMaxTagFileBytes) return TooLarge(file_name);
  internal::ListBuilder builder;
  absl::Status status = builder.Add(std::string(bytes), format, file_name);
  if (!status.ok()) return status;
  return std::move(builder).Finish();
}

absl::Status AddTags(const TagList& list) {
  return TagRegistry::Global().AddAll(list.tags, list.redirects);
}

absl::Status LoadTags(const fs::path& path) {
  const absl::StatusOr<TagList> list = ReadTags(path);
  if (!list.ok()) return list.status();
  for (const TagNote& note : list->warnings) {
    internal::Log(internal::Severity::kWarning, note.ToString());
  }
  return AddTags(*list);
}

}  // namespace tagbus
