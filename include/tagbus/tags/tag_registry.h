// The process's tags. The registry only grows, and any thread may add or read
// at any time.
//
//   absl::StatusOr<tagbus::Tag> poison =
//       tagbus::TagRegistry::Global().Add("Combat.Damage.Poison");
//
// A tag is "in use" once a constant, Add, Find, Resolve, All or Children has
// given it out. From then on its name cannot be redirected: the program would
// go on using the old tag while the name led to the new one.

#ifndef TAGBUS_TAGS_TAG_REGISTRY_H_
#define TAGBUS_TAGS_TAG_REGISTRY_H_

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tagbus/core/api.h"
#include "tagbus/tags/tag.h"
#include "tagbus/tags/tag_definition.h"

namespace tagbus {

class TAGBUS_API TagRegistry {
 public:
  static TagRegistry& Global();

  TagRegistry(const TagRegistry&) = delete;
  TagRegistry& operator=(const TagRegistry&) = delete;

  // Adds the tag and its parents, or returns the tag that has the name already.
  // The first comment that is not empty is kept. A name that has been
  // redirected gives the tag that it leads to, and a retired one is an error.
  absl::StatusOr<Tag> Add(std::string_view name, std::string_view comment = {});

  // Adds data, all of it or none. A new redirect away from a tag that is in use
  // is an error. Redirects that form a cycle are left out, with a warning.
  absl::Status AddAll(std::span<const TagDefinition> tags,
                      std::span<const TagRedirect> redirects = {});

  // Follows redirects. Invalid if the name is unknown or retired.
  Tag Find(std::string_view name) const;

  // The same, with an error that suggests the nearest known name. Failing reads
  // every name.
  absl::StatusOr<Tag> Resolve(std::string_view name) const;

  // In name order, with chains followed.
  std::vector<TagRedirect> Redirects() const;
  bool IsRedirected(std::string_view name) const;

  // Whether the name's redirects end in an empty name.
  bool IsRetired(std::string_view name) const;

  // Valid until the process ends.
  std::string_view Comment(Tag tag) const;

  // Implied parents count.
  std::size_t Size() const;

  // In name order.
  std::vector<Tag> All() const;

  // In name order. The invalid tag's children are the top-level tags.
  std::vector<Tag> Children(Tag parent) const;

  // The same without putting them in use, for a tool that only shows them.
  std::vector<Tag> PeekChildren(Tag parent) const;

 private:
  struct State;

  explicit TagRegistry(State& state) : state_(state) {}

  State& state_;
};

}  // namespace tagbus

#endif  // TAGBUS_TAGS_TAG_REGISTRY_H_
