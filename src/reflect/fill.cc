#include "tagbus/reflect/fill.h"

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus {

using internal::Concat;

bool Source::Fail(std::string_view cause) {
  problem_ = Concat(": ", cause);
  return false;
}

bool Source::FailWithin(std::string_view step) {
  problem_.insert(0, step);
  return false;
}

bool Source::FailToFit(std::int64_t number, TypeId type) {
  return Fail(Concat(number, " does not fit ", type.Name()));
}

bool Source::FailToFit(double number, TypeId type) {
  return Fail(Concat(absl::StrCat(number), " does not fit ", type.Name()));
}

bool Source::FailToFind(std::string_view name, const TypeDescription& type) {
  std::string names;
  for (const FieldDescription& field : type.fields)
    names += Concat(names.empty() ? "" : ", ", field.name);
  for (const Enumerator& enumerator : type.enumerators)
    names += Concat(names.empty() ? "" : ", ", enumerator.name);
  const bool is_enum = type.kind == TypeDescription::Kind::kEnum;
  return Fail(Concat(internal::Quoted(name), " is not a ",
                     is_enum ? "value" : "field", " of ", type.type.Name(),
                     ", which has ", names.empty() ? "none" : names));
}

}  // namespace tagbus
