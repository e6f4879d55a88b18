// The right-hand side of a line in one of Unreal's ini files.

#ifndef TAGBUS_SRC_TAG_FILES_INI_VALUE_H_
#define TAGBUS_SRC_TAG_FILES_INI_VALUE_H_

#include <span>
#include <string>
#include <string_view>

namespace tagbus::internal {

struct IniField {
  std::string_view name;
  std::string* value;
  bool found = false;
};

// Reads `(Name="text", Other=word)` into `fields`, passing over those that it
// was not asked for. A lone word or quoted text goes into the first field.
// Returns what is wrong, or nothing.
std::string_view ReadIniValue(std::string_view text,
                              std::span<IniField> fields);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_TAG_FILES_INI_VALUE_H_
