// Finds the fields that would not survive a journey.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tagbus/core/diagnostics.h"
#include "tagbus/core/source_location.h"
#include "tagbus/reflect/description.h"
#include "tagbus/reflect/internal/unlisted.h"

namespace tagbus {
namespace {

using internal::Concat;

std::string FindLossWithin(const TypeDescription& type, const std::string& path,
                           std::vector<const TypeDescription*>& seen) {
  if (std::ranges::find(seen, &type) != seen.end()) return {};
  const bool is_root = seen.empty();
  seen.push_back(&type);
  if (type.kind == TypeDescription::Kind::kOpaque) {
    return Concat(path, " holds a ", type.type.Name(),
                  ", which cannot travel: give that type TAGBUS_REFLECT or "
                  "TAGBUS_REFLECT_AS, or list the field in tagbus::LeaveOut");
  }
  if (!type.flaw.empty()) {
    return is_root ? Concat(path, " ", type.flaw)
                   : Concat(path, " holds a ", type.type.Name(), ", which ",
                            type.flaw);
  }
  std::string loss;
  for (const FieldDescription& field : type.fields) {
    if (loss.empty())
      loss = FindLossWithin(field.type(), Concat(path, ".", field.name), seen);
  }
  for (const DescriptionGetter part : type.parts) {
    if (loss.empty()) loss = FindLossWithin(part(), path, seen);
  }
  return loss;
}

}  // namespace

std::string FindLoss(const TypeDescription& type) {
  std::vector<const TypeDescription*> seen;
  return FindLossWithin(type, std::string(type.type.Name()), seen);
}

// C++20 cannot name a field that nobody has mentioned, but a gap that padding
// does not explain shows where it is.
std::string_view internal::DescribeUnlisted(std::vector<ListedField> listed,
                                            std::size_t size,
                                            std::size_t alignment) {
  std::ranges::sort(listed, {}, &ListedField::offset);
  listed.push_back({"", size, 0, alignment});
  std::string place;
  std::string_view previous;
  std::size_t end = 0;
  for (const ListedField& field : listed) {
    if (place.empty() && field.offset >= end + field.alignment) {
      if (!previous.empty()) {
        place = Concat(", the one after \"", previous, "\"");
      } else if (!field.name.empty()) {
        place = Concat(", one before \"", field.name, "\"");
      }
    }
    previous = field.name;
    end = std::max(end, field.offset + field.size);
  }
  if (place.empty() && listed.size() > 1) {
    for (std::size_t i = 0; i + 1 < listed.size(); ++i)
      place +=
          Concat(i == 0 ? ", one besides \"" : ", \"", listed[i].name, "\"");
  }
  return Intern(Concat("has a field that its TAGBUS_REFLECT does not list",
                       place, ": list it, if need be in tagbus::LeaveOut"));
}

}  // namespace tagbus
