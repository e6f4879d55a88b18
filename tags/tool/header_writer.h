#ifndef TAGBUS_TAGS_TOOL_HEADER_WRITER_H_
#define TAGBUS_TAGS_TOOL_HEADER_WRITER_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tagbus::tool {

// A C++ header with a constant for each tag of the registry that is not
// redirected. "Combat.Damage.Fire" gives kCombat_Damage_Fire.
absl::StatusOr<std::string> WriteHeader(std::string_view name_space);

}  // namespace tagbus::tool

#endif  // TAGBUS_TAGS_TOOL_HEADER_WRITER_H_
