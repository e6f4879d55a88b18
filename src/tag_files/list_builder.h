// Turns files' bytes into one TagList, repairing names as Unreal's editor does.

#ifndef TAGBUS_SRC_TAG_FILES_LIST_BUILDER_H_
#define TAGBUS_SRC_TAG_FILES_LIST_BUILDER_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "src/tag_files/rows.h"
#include "tagbus/tag_files/tag_files.h"

namespace tagbus::internal {

class ListBuilder {
 public:
  // A file's InvalidTagCharacters also apply to those added after it.
  absl::Status Add(std::string bytes, TagFormat format,
                   std::string_view file_name);

  // Leaves out the redirects that form cycles, which may span files.
  TagList Finish() &&;

 private:
  // Leaves `name` empty if its row is to be skipped.
  absl::Status Repair(std::string& name, std::uint32_t line, Rows& rows) const;
  // Leaves the old name empty if the redirect is to be skipped.
  absl::Status RepairTarget(TagRedirect& redirect, Rows& rows) const;

  TagList list_;
  std::string invalid_characters_ = "\"',";
  // A name without any needs no closer look.
  std::array<bool, 256> suspect_bytes_{};
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_TAG_FILES_LIST_BUILDER_H_
