#include "src/tags/tag_store.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "src/support/text.h"
#include "tagbus/core/memory.h"
#include "tagbus/tags/internal/tag_table.h"
#include "tagbus/tags/tag.h"
#include "tagbus/tags/tag_name.h"

namespace tagbus::internal {
namespace {

constinit std::atomic<std::uint32_t> tag_count = 0;

std::size_t Spread(std::size_t hash) {
  return static_cast<std::size_t>(hash * 0x9e3779b97f4a7c15ULL);
}

}  // namespace

constinit TagNode* tag_pages[(kMaxTags / kTagsPerPage) + 1] = {};

std::uint32_t TagCount() { return tag_count.load(std::memory_order_acquire); }

TagStore::Key::Key(std::string_view text)
    : name(text), hash(static_cast<std::uint32_t>(HashIgnoringCase()(text))) {}

std::size_t TagStore::Hash::operator()(const Key& key) const {
  return Spread(key.hash);
}

std::size_t TagStore::Hash::operator()(Tag tag) const {
  return Spread(std::hash<Tag>()(tag));
}

bool TagStore::Equal::operator()(Tag tag, const Key& key) const {
  return EqualsIgnoreCase(tag.Name(), key.name);
}

Tag TagStore::Find(std::string_view name) const { return Find(Key(name)); }

Tag TagStore::Find(const Key& key) const {
  const auto found = tags_.find(key);
  return found == tags_.end() ? Tag() : *found;
}

std::uint32_t TagStore::CountMissing(std::string_view name) const {
  std::uint32_t missing = Find(name).IsValid() ? 0 : 1;
  for (const std::string& parent : ParentTagNames(name)) {
    if (!Find(parent).IsValid()) ++missing;
  }
  return missing;
}

Tag TagStore::Insert(std::string_view name) {
  Key key(name);
  if (const Tag known = Find(key); known.IsValid()) return known;
  key.name = Keep(name);
  return Append(key);
}

Tag TagStore::InsertParentOf(std::string_view kept_name) {
  const std::size_t dot = kept_name.rfind('.');
  if (dot == std::string_view::npos) return {};
  if (kept_name.find("..") != std::string_view::npos)
    return Insert(ParentTagNames(kept_name).front());
  // Any other parent's name is the front of its child's, and can borrow that.
  const Key key(kept_name.substr(0, dot));
  const Tag known = Find(key);
  return known.IsValid() ? known : Append(key);
}

Tag TagStore::Append(const Key& kept) {
  const Tag parent = InsertParentOf(kept.name);
  const std::uint32_t index = TagCount() + 1;
  TagNode*& page = tag_pages[index / kTagsPerPage];
  if (page == nullptr) page = New<std::array<TagNode, kTagsPerPage>>()->data();
  TagNode& node = NodeAt(index);
  node.name = kept.name.data();
  node.name_size = static_cast<std::uint16_t>(kept.name.size());
  node.name_hash = kept.hash;
  node.depth = static_cast<std::uint8_t>(parent.Depth() + 1);

  const Tag tag = TagAccess::At(index);
  if (parent.IsValid()) {
    auto& first_child = NodeAt(TagAccess::Index(parent)).first_child;
    node.ancestors = AncestorsOfChildren(parent);
    node.next_sibling = first_child.load(std::memory_order_relaxed);
    first_child.store(index, std::memory_order_release);
  } else {
    top_level_.push_back(tag);
  }
  tags_.insert(tag);
  tag_count.store(index, std::memory_order_release);
  return tag;
}

const std::uint32_t* TagStore::AncestorsOfChildren(Tag parent) {
  const TagNode& node = NodeAt(TagAccess::Index(parent));
  const std::uint32_t child = node.first_child.load(std::memory_order_relaxed);
  if (child != 0) return NodeAt(child).ancestors;
  auto* path = static_cast<std::uint32_t*>(
      Carve(node.depth * sizeof(std::uint32_t), alignof(std::uint32_t)));
  *std::copy_n(node.ancestors, node.depth - 1, path) = TagAccess::Index(parent);
  return path;
}

std::string_view TagStore::Keep(std::string_view text) {
  auto* copy = static_cast<char*>(Carve(text.size(), 1));
  return {copy, text.copy(copy, text.size())};
}

void* TagStore::Carve(std::size_t size, std::size_t alignment) {
  constexpr std::size_t kChunkBytes = std::size_t{16} * 1024;
  std::size_t start = (arena_used_ + alignment - 1) / alignment * alignment;
  if (arena_.empty() || start + size > arena_.back().size()) {
    arena_.emplace_back(std::max(size, kChunkBytes));
    start = 0;
  }
  arena_used_ = start + size;
  return arena_.back().data() + start;
}

}  // namespace tagbus::internal
