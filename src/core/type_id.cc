#include "tagbus/core/type_id.h"

#include <string_view>

namespace tagbus {

using internal::BaseInfo;

bool TypeId::IsA(TypeId base) const {
  if (*this == base) return true;
  if (IsVoid()) return false;
  for (const BaseInfo* next = info_->bases; next->type != nullptr; ++next) {
    if (TypeId(next->type).IsA(base)) return true;
  }
  return false;
}

const void* TypeId::CastToOther(const void* object, TypeId base) const {
  if (*this == base) return object;
  if (IsVoid()) return nullptr;
  for (const BaseInfo* next = info_->bases; next->type != nullptr; ++next) {
    const void* cast = TypeId(next->type).Cast(next->upcast(object), base);
    if (cast != nullptr) return cast;
  }
  return nullptr;
}

namespace internal {

std::string_view ExplainNearMiss(TypeId actual, TypeId expected) {
  if (actual.IsVoid() || expected.IsVoid()) return {};
  const TypeInfo& a = *actual.Info();
  const TypeInfo& b = *expected.Info();
  if (a.declared && a.name_hash != b.name_hash && a.name == b.name) {
    return "the two are different integer types of one width, such as long "
           "and long long: use the same one on both sides";
  }
  if (a.module != b.module) {
    const bool both_declared = a.declared && b.declared;
    if (both_declared && a.name_hash == b.name_hash) {
      return "the two have one name but differ in size or alignment: rebuild "
             "both modules against the same definition";
    }
    if (!both_declared && a.spelling_hash == b.spelling_hash &&
        HaveSameLayout(a, b)) {
      return "the two come from different modules: if they are one type, "
             "write TAGBUS_DECLARE_TYPE beside it, where both modules see it";
    }
  }
  for (const BaseInfo* next = a.bases; next->type != nullptr; ++next) {
    const std::string_view reason =
        ExplainNearMiss(TypeId(next->type), expected);
    if (!reason.empty()) return reason;
  }
  return {};
}

}  // namespace internal
}  // namespace tagbus
