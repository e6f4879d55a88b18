// Writes the tag table and finds names in it. The registry locks around it.

#ifndef TAGBUS_SRC_TAGS_TAG_STORE_H_
#define TAGBUS_SRC_TAGS_TAG_STORE_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "src/support/hash_containers.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

class TagStore {
 public:
  Tag Find(std::string_view name) const;

  // How many tags Insert(name) would add.
  std::uint32_t CountMissing(std::string_view name) const;

  void Reserve(std::size_t more) { tags_.reserve(tags_.size() + more); }

  // `name` must be legal, and the table must have room.
  Tag Insert(std::string_view name);

  // A copy of `text` that lasts until the process ends.
  std::string_view Keep(std::string_view text);

  const Vector<Tag>& TopLevel() const { return top_level_; }

 private:
  struct Key {
    explicit Key(std::string_view text);
    std::string_view name;
    std::uint32_t hash;
  };
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(const Key& key) const;
    std::size_t operator()(Tag tag) const;
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(Tag a, Tag b) const { return a == b; }
    bool operator()(Tag tag, const Key& key) const;
    bool operator()(const Key& key, Tag tag) const { return (*this)(tag, key); }
  };

  Tag Find(const Key& key) const;
  Tag InsertParentOf(std::string_view kept_name);
  Tag Append(const Key& kept);
  const std::uint32_t* AncestorsOfChildren(Tag parent);
  void* Carve(std::size_t size, std::size_t alignment);

  HashSet<Tag, Hash, Equal> tags_;
  Vector<Tag> top_level_;
  Vector<Vector<std::byte>> arena_;
  std::size_t arena_used_ = 0;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_TAGS_TAG_STORE_H_
