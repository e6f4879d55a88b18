// Run-time type ids without RTTI. Any type has one with no declaration. Macros
// at namespace scope say more about it:
//
//   struct Critical : Damage { float multiplier; };
//
//   // Listeners of Damage hear it too.
//   TAGBUS_DECLARE_BASE(Critical, Damage);
//
//   // It may cross shared libraries.
//   TAGBUS_DECLARE_TYPE(Critical, "game.Critical");
//
// They may stand in the type's header or in one source file. Either way they
// hold for the whole module, in any link order.
//
// Within a module an id is an address. Across modules it is the declared name.
// The compiler's spelling of a type appears only in reports.

#ifndef TAGBUS_CORE_TYPE_ID_H_
#define TAGBUS_CORE_TYPE_ID_H_

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/type_declaration.h"
#include "tagbus/core/internal/type_info.h"

// Takes one public base or several.
#define TAGBUS_DECLARE_BASE(Type, ...)                                    \
  [[maybe_unused]] constexpr ::tagbus::internal::TypeList<__VA_ARGS__>    \
  TagbusBases(::tagbus::internal::About<Type>) {                          \
    return {};                                                            \
  }                                                                       \
  TAGBUS_INTERNAL_DECLARE(                                                \
      Type, kBases, #__VA_ARGS__,                                         \
      .bases = ::tagbus::internal::BaseTable<Type, __VA_ARGS__>::kBases); \
  static_assert(                                                          \
      ::tagbus::internal::kDerivesFromAll<Type, __VA_ARGS__>,             \
      "TAGBUS_DECLARE_BASE: name the type first, then its public bases")

// `type_name` must be unique in the process.
#define TAGBUS_DECLARE_TYPE(Type, type_name)                            \
  TAGBUS_INTERNAL_DECLARE(Type, kName, type_name, .name = (type_name)); \
  static_assert(!::std::string_view(type_name).empty(),                 \
                "TAGBUS_DECLARE_TYPE: the name is empty")

// `function` turns a `const Type&` into the std::string that traces show.
#define TAGBUS_DECLARE_FORMATTER(Type, function)                   \
  [[maybe_unused]] inline ::std::string TagbusFormat(              \
      ::tagbus::internal::About<Type>, const Type& tagbus_value) { \
    return (function)(tagbus_value);                               \
  }                                                                \
  TAGBUS_INTERNAL_DECLARE(Type, kFormatter, #function,             \
                          .format = &::tagbus::internal::FormatDeclared<Type>)

namespace tagbus {

// Points into the module that made it, and is valid while that is loaded.
class TypeId {
 public:
  // The type of no payload.
  constexpr TypeId() = default;
  constexpr explicit TypeId(const internal::TypeInfo* info) : info_(info) {}

  template <class T>
  static constexpr TypeId Of() {
    if constexpr (std::is_void_v<T>) {
      return {};
    } else {
      return TypeId(&internal::type_info_of<std::remove_cvref_t<T>>);
    }
  }

  constexpr bool IsVoid() const { return info_ == nullptr; }

  // The declared name, or else the compiler's.
  std::string_view Name() const { return IsVoid() ? "void" : info_->name; }

  // Whether this is `base` or is declared to derive from it, at any depth.
  TAGBUS_API bool IsA(TypeId base) const;

  // `object`, which has this type, as a `base`; null unless `IsA(base)`.
  const void* Cast(const void* object, TypeId base) const {
    return info_ == base.info_ ? object : CastToOther(object, base);
  }

  constexpr const internal::TypeInfo* Info() const { return info_; }

  friend bool operator==(TypeId a, TypeId b) {
    return a.info_ == b.info_ ||
           (!a.IsVoid() && !b.IsVoid() &&
            internal::IsSameDeclaredType(*a.info_, *b.info_));
  }

 private:
  TAGBUS_API const void* CastToOther(const void* object, TypeId base) const;

  const internal::TypeInfo* info_ = nullptr;
};

namespace internal {

// If `actual` looks meant to be an `expected` from another module, what keeps
// the two apart and how to fix it. Otherwise empty.
TAGBUS_API std::string_view ExplainNearMiss(TypeId actual, TypeId expected);

}  // namespace internal
}  // namespace tagbus

#endif  // TAGBUS_CORE_TYPE_ID_H_
