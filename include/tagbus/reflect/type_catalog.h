// The types that can be made from their names: what a script may send and the
// inspector offers. A type is listed while its PublishedType lives, so a
// plug-in withdraws its types by destroying them before it is unloaded.
//
//   const auto published = tagbus::PublishType<Damage>();
//   tagbus::Value damage(*tagbus::FindPublishedType("game.Damage"));

#ifndef TAGBUS_REFLECT_TYPE_CATALOG_H_
#define TAGBUS_REFLECT_TYPE_CATALOG_H_

#include <string_view>
#include <utility>
#include <vector>

#include "tagbus/core/api.h"
#include "tagbus/reflect/description.h"
#include "tagbus/reflect/reflect.h"

namespace tagbus {

class [[nodiscard]] PublishedType {
 public:
  PublishedType() = default;
  // Reports and refuses a type that would lose a field on its way (see
  // FindLoss), or whose name a different type has taken.
  TAGBUS_API explicit PublishedType(const TypeDescription& type);
  PublishedType(PublishedType&& other) noexcept
      : type_(std::exchange(other.type_, nullptr)) {}
  PublishedType& operator=(PublishedType other) noexcept {
    std::swap(type_, other.type_);
    return *this;
  }
  ~PublishedType() { Withdraw(); }

  bool IsPublished() const { return type_ != nullptr; }
  TAGBUS_API void Withdraw();

 private:
  const TypeDescription* type_ = nullptr;
};

template <class T>
PublishedType PublishType() {
  static_assert((internal::Reflected<T> || internal::HasStandIn<T>) &&
                    internal::Makeable<T>,
                "tagbus: a published type needs TAGBUS_REFLECT, a default "
                "constructor and a move constructor");
  return PublishedType(Describe<T>());
}

// Null if no such type is published.
TAGBUS_API const TypeDescription* FindPublishedType(std::string_view name);

// In name order.
TAGBUS_API std::vector<const TypeDescription*> PublishedTypes();

// A default-constructed value of a type whose `construct` is not null.
class Value : public internal::ErasedValue {
 public:
  explicit Value(const TypeDescription& type)
      : ErasedValue(*type.value_ops, type.construct) {}
};

}  // namespace tagbus

#endif  // TAGBUS_REFLECT_TYPE_CATALOG_H_
