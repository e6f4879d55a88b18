#include "tagbus/core/owner.h"

#include <cstdint>

namespace tagbus::internal {

// Without RTTI, a base class that has no virtual function and is not declared
// cannot be told from a member, so it is taken for another owner.
bool OwnerKey::IsSameOwner(const OwnerKey& asked) const {
  // A lifetime is the same through every base class.
  if (life.Cell() != nullptr && asked.life.Cell() != nullptr)
    return life == asked.life;
  if (IsNone() || is_handle != asked.is_handle) return false;
  if (is_handle) return id == asked.id && type == asked.type;
  if (id == asked.id || (whole != 0 && whole == asked.whole)) return true;
  if (id - asked.id >= asked.Size()) return false;
  const auto address = static_cast<std::uintptr_t>(id);
  if (whole != 0 && asked.whole != 0) return whole_now(address) == asked.whole;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* object = reinterpret_cast<const void*>(asked.id);
  return reinterpret_cast<std::uintptr_t>(asked.type.Cast(object, type)) == id;
}

}  // namespace tagbus::internal
