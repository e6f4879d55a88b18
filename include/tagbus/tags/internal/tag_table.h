// The table behind every Tag. The registry appends to it; a node is complete
// before its index is handed out, so readers take no lock.

#ifndef TAGBUS_TAGS_INTERNAL_TAG_TABLE_H_
#define TAGBUS_TAGS_INTERNAL_TAG_TABLE_H_

#include <atomic>
#include <cstdint>

#include "tagbus/core/api.h"
#include "tagbus/tags/tag_name.h"

namespace tagbus::internal {

struct TagAccess;

struct TagNode {
  const char* name;
  const std::uint32_t* ancestors;  // Top level first. Shared by siblings.
  std::atomic<std::uint32_t> first_child;
  std::uint32_t next_sibling;
  std::uint32_t name_hash;  // Of the name in lower case.
  std::uint16_t name_size;
  std::uint8_t depth;
  // Whether the registry has handed this tag out. Guarded by its lock.
  bool in_use;
};

inline constexpr std::uint32_t kTagsPerPage = 512;

extern TAGBUS_API TagNode* tag_pages[(kMaxTags / kTagsPerPage) + 1];

inline TagNode& NodeAt(std::uint32_t index) {
  return tag_pages[index / kTagsPerPage][index % kTagsPerPage];
}

// Valid indices run from 1 to this.
TAGBUS_API std::uint32_t TagCount();

}  // namespace tagbus::internal

#endif  // TAGBUS_TAGS_INTERNAL_TAG_TABLE_H_
