// Finds the tag files in an Unreal project's folders.

#ifndef TAGBUS_SRC_TAG_FILES_FOLDERS_H_
#define TAGBUS_SRC_TAG_FILES_FOLDERS_H_

#include <filesystem>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tagbus::internal {

// In the order in which to read them. `folder` is a Config folder, the root of
// a project or a plug-in, or a folder of plug-ins. Finding none is an error.
absl::StatusOr<std::vector<std::filesystem::path>> FindTagFiles(
    const std::filesystem::path& folder);

absl::Status CannotRead(const std::filesystem::path& path,
                        std::error_code error);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_TAG_FILES_FOLDERS_H_
