#include "src/tag_files/folders.h"

#include <algorithm>
#include <compare>
#include <filesystem>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "src/support/path_text.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

// Projects come from Windows, where the case of names does not matter.
bool IsNamed(const fs::path& path, std::string_view name) {
  return EqualsIgnoreCase(PathText(path.filename()), name);
}

bool HasExtension(const fs::path& path, std::string_view extension) {
  return EqualsIgnoreCase(PathText(path.extension()), extension);
}

bool IsFolder(const fs::path& path) {
  std::error_code ignored;  // A broken link is no folder.
  return fs::is_directory(path, ignored);
}

bool HoldsDescriptor(const Paths& entries) {
  return std::ranges::any_of(entries, [](const fs::path& entry) {
    return HasExtension(entry, ".uproject") || HasExtension(entry, ".uplugin");
  });
}

// The parts of a root that are large and hold no plug-in, or only stale copies.
bool IsAssetsOrOutput(const fs::path& folder) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{
          "Binaries", "Content", "DerivedDataCache", "Intermediate", "Saved"},
      [&](std::string_view name) { return IsNamed(folder, name); });
}

class Finder {
 public:
  absl::StatusOr<Paths> Find(const fs::path& folder) && {
    if (!HoldsDescriptor(List(folder))) AddConfig(folder);
    if (files_.empty()) AddRoots(folder, true);
    if (!status_.ok()) return status_;
    if (!files_.empty()) return std::move(files_);
    return absl::NotFoundError(Concat(
        PathText(folder),
        ": there is no DefaultGameplayTags.ini and no Tags/*.ini in this "
        "folder, in its Config folder or in that of a plug-in below it"));
  }

 private:
  // By name.
  template <class Iterator = fs::directory_iterator>
  Paths List(const fs::path& folder) {
    std::error_code error;
    std::vector<std::pair<std::string, fs::path>> entries;
    for (Iterator entry(folder, error); !error && entry != Iterator();
         entry.increment(error)) {
      // "._Name.ini" is what macOS leaves on a foreign disk.
      if (!PathText(entry->path().filename()).starts_with("._"))
        entries.emplace_back(PathText(entry->path()), entry->path());
    }
    if (error) status_.Update(CannotRead(folder, error));
    std::ranges::sort(entries, [](const auto& a, const auto& b) {
      const auto order = CompareIgnoringCase(a.first, b.first);
      return std::is_eq(order) ? a.first < b.first : std::is_lt(order);
    });
    Paths paths;
    paths.reserve(entries.size());
    for (auto& [name, path] : entries) paths.push_back(std::move(path));
    return paths;
  }

  void AddConfig(const fs::path& folder) {
    for (const fs::path& entry : List(folder)) {
      if (IsNamed(entry, "DefaultGameplayTags.ini")) files_.push_back(entry);
      if (!IsNamed(entry, "Tags") || !IsFolder(entry)) continue;
      const Paths below = List<fs::recursive_directory_iterator>(entry);
      // A folder of plug-ins may hold one that is called Tags.
      if (HoldsDescriptor(below)) continue;
      for (const fs::path& file : below) {
        if (HasExtension(file, ".ini")) files_.push_back(file);
      }
    }
  }

  // Adds the Config of `folder` if it is a root, then of the plug-ins below it.
  void AddRoots(const fs::path& folder, bool is_top) {
    // Plug-ins are often linked into a project, and links can form a loop.
    std::error_code error;
    if (!visited_.insert(fs::canonical(folder, error)).second) return;
    const Paths entries = List(folder);
    const bool is_root =
        is_top || std::ranges::any_of(entries, [](const fs::path& entry) {
          return HasExtension(entry, ".uplugin");
        });
    for (const fs::path& entry : entries) {
      if (is_root && IsNamed(entry, "Config") && IsFolder(entry))
        AddConfig(entry);
    }
    const bool has_output = HoldsDescriptor(entries);
    for (const fs::path& entry : entries) {
      const bool hidden = PathText(entry.filename()).starts_with('.');
      if (!hidden && !(has_output && IsAssetsOrOutput(entry)) &&
          IsFolder(entry))
        AddRoots(entry, false);
    }
  }

  Paths files_;
  std::set<fs::path> visited_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Paths> FindTagFiles(const fs::path& folder) {
  return Finder().Find(folder);
}

absl::Status CannotRead(const fs::path& path, std::error_code error) {
  const std::string message =
      Concat(PathText(path), ": cannot read it: ", error.message());
  return error == std::errc::no_such_file_or_directory
             ? absl::NotFoundError(message)
             : absl::UnavailableError(message);
}

}  // namespace tagbus::internal
