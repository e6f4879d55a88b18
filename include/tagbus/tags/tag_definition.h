// Tags and redirects as plain data, before they are added to the registry.

#ifndef TAGBUS_TAGS_TAG_DEFINITION_H_
#define TAGBUS_TAGS_TAG_DEFINITION_H_

#include <cstdint>
#include <string>

#include "tagbus/core/source_location.h"

namespace tagbus {

// Unreal's restricted tags. Only `tagbus-tags check` acts on this.
enum class Restriction : std::uint8_t {
  kNone,
  kAnyChildren,
  kRestrictedChildrenOnly
};

struct TagDefinition {
  std::string name;
  std::string comment = {};
  SourceLocation where = {};
  Restriction restriction = Restriction::kNone;
};

// Makes a name from an old save or asset find its renamed tag. It applies to
// that name alone, not its children. The first for a name wins.
struct TagRedirect {
  std::string old_name;
  std::string new_name;  // Empty to retire the tag.
  SourceLocation where = {};
};

}  // namespace tagbus

#endif  // TAGBUS_TAGS_TAG_DEFINITION_H_
