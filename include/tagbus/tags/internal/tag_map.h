// A small hash table from tags to numbers, in which an absent tag has 0.

#ifndef TAGBUS_TAGS_INTERNAL_TAG_MAP_H_
#define TAGBUS_TAGS_INTERNAL_TAG_MAP_H_

#include <cstddef>
#include <cstdint>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

class TagMap {
 public:
  std::int32_t Get(Tag tag) const {
    return slots_.empty() ? 0 : slots_[Probe(tag)].value;
  }

  // `tag` must be valid. Returns the new value.
  TAGBUS_API std::int32_t Add(Tag tag, std::int32_t change);

 private:
  struct Slot {
    Tag tag;  // Stays when its value returns to 0, until the table is rebuilt.
    std::int32_t value = 0;
  };

  // The tag's slot, or an empty one. The table is so sparse that the first
  // nearly always is, and one branch covers both.
  std::size_t Probe(Tag tag) const {
    const std::uint32_t index = TagAccess::Index(tag);
    std::size_t place = (index * 0x9e3779b1U) >> shift_;
    for (;;) {
      const std::uint32_t held = TagAccess::Index(slots_[place].tag);
      if (std::uint64_t{held} * (held ^ index) == 0) [[likely]] {
        return place;
      }
      place = (place + 1) & (slots_.size() - 1);
    }
  }

  Vector<Slot> slots_;
  std::uint32_t used_ = 0;
  std::uint32_t shift_ = 0;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_TAGS_INTERNAL_TAG_MAP_H_
