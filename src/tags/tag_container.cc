#include "tagbus/tags/tag_container.h"

#include <algorithm>
#include <compare>
#include <cstdint>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "tagbus/core/diagnostics.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus {

TagContainer::TagContainer(std::span<const Tag> tags) {
  for (const Tag tag : tags) {
    if (!tag.IsValid() || HasTagExact(tag)) continue;
    tags_.push_back(tag);
    Weigh(tag, 1);
  }
  if (!std::ranges::is_sorted(tags_)) std::ranges::sort(tags_);
}

void TagContainer::Weigh(Tag tag, std::int32_t sign) {
  weights_.Add(tag, sign * kHeld);
  for (Tag above = tag.Parent(); above.IsValid(); above = above.Parent()) {
    weights_.Add(above, sign * kBelow);
  }
}

bool TagContainer::Add(Tag tag) {
  if (!tag.IsValid() || HasTagExact(tag)) return false;
  tags_.insert(std::ranges::lower_bound(tags_, tag), tag);
  Weigh(tag, 1);
  return true;
}

bool TagContainer::Remove(Tag tag) {
  if (!HasTagExact(tag)) return false;
  tags_.erase(std::ranges::lower_bound(tags_, tag));
  Weigh(tag, -1);
  return true;
}

bool TagContainer::AddLeaf(Tag tag) {
  if (HasTag(tag)) return false;
  for (Tag above = tag.Parent(); above.IsValid(); above = above.Parent())
    Remove(above);
  return Add(tag);
}

template <class Keep>
TagContainer TagContainer::Where(Keep keep) const {
  TagContainer kept;
  for (const Tag tag : tags_) {
    if (!keep(tag)) continue;
    kept.tags_.push_back(tag);
    kept.Weigh(tag, 1);
  }
  return kept;
}

TagContainer TagContainer::Filter(const TagContainer& tags) const {
  return Where([&tags](Tag tag) {
    while (tag.IsValid() && !tags.HasTagExact(tag)) tag = tag.Parent();
    return tag.IsValid();
  });
}

TagContainer TagContainer::FilterExact(const TagContainer& tags) const {
  return Where([&tags](Tag tag) { return tags.HasTagExact(tag); });
}

TagContainer TagContainer::Union(const TagContainer& tags) const {
  internal::Vector<Tag> merged(size() + tags.size());
  std::ranges::merge(*this, tags, merged.begin());
  return TagContainer(merged);
}

std::vector<std::string> TagContainer::Save() const {
  std::vector<std::string> names;
  names.reserve(size());
  for (const Tag tag : tags_) names.emplace_back(tag.Name());
  return names;
}

LoadedTags TagContainer::Load(std::span<const std::string> names) {
  LoadedTags loaded;
  internal::Vector<Tag> tags;
  for (const std::string& name : names) {
    tags.push_back(Tag::Find(name));
    if (!tags.back().IsValid() && !TagRegistry::Global().IsRetired(name))
      loaded.unknown.push_back(name);
  }
  loaded.tags = TagContainer(tags);
  return loaded;
}

std::string TagContainer::ToString() const {
  std::string text = "{";
  for (const Tag tag : tags_)
    text += internal::Concat(tag == tags_[0] ? "" : ", ", tag.Name());
  return text + "}";
}

std::strong_ordering TagContainer::operator<=>(
    const TagContainer& other) const {
  return std::lexicographical_compare_three_way(begin(), end(), other.begin(),
                                                other.end());
}

std::ostream& operator<<(std::ostream& out, const TagContainer& tags) {
  return out << tags.ToString();
}

}  // namespace tagbus
