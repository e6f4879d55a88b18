#include "tagbus/bus/target.h"

namespace tagbus {

bool Target::AreOneId(const Target& a, const Target& b) {
  if (!a.Id().has_value() || !b.Id().has_value()) return false;
  if (a.kind_ == kPlainId || b.kind_ == kPlainId) return true;
  // Each module has its own record of an enum. Taking two of one name for the
  // same type loses no message, even if the game has not declared it.
  return a.enum_->module != b.enum_->module &&
         a.enum_->name_hash == b.enum_->name_hash;
}

Reference ToReference(const Target& target) {
  if (!target.IsObject()) return {.id = target.Id()};
  return {.life = target.Life(), .object = target.AsObject()};
}

Target ToTarget(const Reference& reference) {
  if (reference.id.has_value()) return *reference.id;
  if (!reference.life.has_value()) return {};
  if (reference.object != nullptr) return reference.object;
  return Target(*reference.life);
}

}  // namespace tagbus
