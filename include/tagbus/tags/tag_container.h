// A set of tags that also answers for their parents.
//
//   tagbus::TagContainer status = {kBurning};  // "Status.Burning"
//   status.HasTag(kStatus);       // true
//   status.HasTagExact(kStatus);  // false
//
// It is an ordinary value, kept in name order. HasTag takes constant time
// however many tags it holds, and no test allocates.

#ifndef TAGBUS_TAGS_TAG_CONTAINER_H_
#define TAGBUS_TAGS_TAG_CONTAINER_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/core/type_id.h"
#include "tagbus/tags/internal/tag_map.h"
#include "tagbus/tags/tag.h"

namespace tagbus {

struct LoadedTags;

class TAGBUS_API TagContainer {
 public:
  using value_type = Tag;
  using const_iterator = const Tag*;
  using iterator = const_iterator;

  // Invalid tags and repeats are left out.
  TagContainer() = default;
  TagContainer(std::initializer_list<Tag> tags)
      : TagContainer(std::span(tags)) {}
  explicit TagContainer(std::span<const Tag> tags);

  // Each returns whether the container changed.
  bool Add(Tag tag);
  bool Remove(Tag tag);
  // Adds `tag` and removes its parents, unless a tag below it is held already.
  bool AddLeaf(Tag tag);

  void Clear() { *this = {}; }

  // Whether it holds `tag` or a tag below it.
  bool HasTag(Tag tag) const { return weights_.Get(tag) != 0; }
  bool HasTagExact(Tag tag) const { return (weights_.Get(tag) & kHeld) != 0; }

  // With no `tags`, "any" is false and "all" is true.
  bool HasAny(const TagContainer& tags) const {
    return !Every(tags, kAnyWeight, false);
  }
  bool HasAll(const TagContainer& tags) const {
    return Every(tags, kAnyWeight, true);
  }
  bool HasAnyExact(const TagContainer& tags) const {
    return !Every(tags, kHeld, false);
  }
  bool HasAllExact(const TagContainer& tags) const {
    return Every(tags, kHeld, true);
  }

  // Its tags that are, or lie below, one of `tags`; or that are one of them.
  TagContainer Filter(const TagContainer& tags) const;
  TagContainer FilterExact(const TagContainer& tags) const;
  TagContainer Union(const TagContainer& tags) const;

  bool empty() const { return tags_.empty(); }
  std::size_t size() const { return tags_.size(); }
  const_iterator begin() const { return tags_.data(); }
  const_iterator end() const { return tags_.data() + tags_.size(); }

  // Names, in name order. Loading follows redirects.
  std::vector<std::string> Save() const;
  static LoadedTags Load(std::span<const std::string> names);

  // Such as "{Status.Burning, Status.Wet}".
  std::string ToString() const;

  bool operator==(const TagContainer& other) const {
    return tags_ == other.tags_;
  }
  std::strong_ordering operator<=>(const TagContainer& other) const;

  template <class State>
  friend State AbslHashValue(State state, const TagContainer& tags) {
    return State::combine(
        State::combine_contiguous(std::move(state), tags.begin(), tags.size()),
        tags.size());
  }

 private:
  // A tag's weight is kHeld if it is held, plus kBelow for each held below it.
  static constexpr std::int32_t kHeld = 1;
  static constexpr std::int32_t kBelow = 2;
  static constexpr std::int32_t kAnyWeight = -1;

  bool Every(const TagContainer& tags, std::int32_t mask, bool present) const {
    // A few more look-ups cost less than a branch that cannot be predicted.
    constexpr std::size_t kBetweenExits = 8;
    bool every = true;
    for (std::size_t i = 0; i < tags.size(); ++i) {
      every &= ((weights_.Get(tags.tags_[i]) & mask) != 0) == present;
      if (i % kBetweenExits == kBetweenExits - 1 && !every) break;
    }
    return every;
  }
  void Weigh(Tag tag, std::int32_t sign);
  template <class Keep>
  TagContainer Where(Keep keep) const;

  internal::Vector<Tag> tags_;
  internal::TagMap weights_;
};

struct LoadedTags {
  TagContainer tags;
  // Keep these and save them again, or a tag of a plug-in that is not loaded
  // will be lost. A retired tag is in neither list.
  std::vector<std::string> unknown;
};

TAGBUS_API std::ostream& operator<<(std::ostream& out,
                                    const TagContainer& tags);

TAGBUS_DECLARE_TYPE(TagContainer, "tagbus::TagContainer");
TAGBUS_DECLARE_FORMATTER(TagContainer, [](const TagContainer& tags) {
  return tags.ToString();
});

inline auto TagbusStandIn(internal::About<TagContainer> /*type*/) {
  return internal::StandIn{
      [](const TagContainer& tags) {
        return std::vector<Tag>(tags.begin(), tags.end());
      },
      [](const std::vector<Tag>& tags) { return TagContainer(tags); }};
}

}  // namespace tagbus

template <>
struct std::hash<tagbus::TagContainer> {
  std::size_t operator()(const tagbus::TagContainer& tags) const noexcept {
    std::size_t combined = 0;
    for (const tagbus::Tag tag : tags)
      combined = (combined * 31) + std::hash<tagbus::Tag>()(tag);
    return combined;
  }
};

#endif  // TAGBUS_TAGS_TAG_CONTAINER_H_
