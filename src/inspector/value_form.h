// The inputs for a value of any reflected type.

#ifndef TAGBUS_SRC_INSPECTOR_VALUE_FORM_H_
#define TAGBUS_SRC_INSPECTOR_VALUE_FORM_H_

#include <map>
#include <string>

#include "tagbus/reflect/description.h"

namespace tagbus::internal {

// What has been typed or chosen, by the path of the field.
using FormText = std::map<std::string, std::string>;

// Draws the inputs, and sets `value` to what is in them. An empty one leaves
// the default. Returns the first problem, or nothing.
std::string EditValue(const TypeDescription& type, void* value, FormText& text);

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_INSPECTOR_VALUE_FORM_H_
