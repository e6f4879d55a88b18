#ifndef TAGBUS_SRC_TAGS_NEAREST_NAME_H_
#define TAGBUS_SRC_TAGS_NEAREST_NAME_H_

#include <string_view>

#include "tagbus/tags/tag.h"

namespace tagbus::internal {

// The tag that the fewest slips of the keyboard turn `name` into. Invalid if
// none is close.
Tag NearestTag(std::string_view name);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_TAGS_NEAREST_NAME_H_
