// Names a type's public fields, methods or enumerators, with no RTTI and no
// generator. Write it beside the type, after any TAGBUS_DECLARE_BASE:
//
//   TAGBUS_REFLECT(Damage, "game.Damage", &Damage::amount, &Damage::element);
//   TAGBUS_REFLECT(Door, "game.Door", &Door::Open, &Door::Close);
//   TAGBUS_REFLECT(Element, "game.Element", Element::kFire, Element::kIce);
//
// The name also serves as TAGBUS_DECLARE_TYPE's. Like that macro, it may stand
// in one source file and holds for the whole module. The members of declared,
// reflected bases come along; it is reported if their macros cannot be seen
// from this one. Nothing is built until a description is first used.

#ifndef TAGBUS_REFLECT_REFLECT_H_
#define TAGBUS_REFLECT_REFLECT_H_

#include "tagbus/core/type_id.h"
#include "tagbus/reflect/description.h"
#include "tagbus/reflect/internal/describe.h"

// TAGBUS_REFLECT(Type, "name", members...)
#define TAGBUS_REFLECT(Type, ...)                                             \
  [[maybe_unused]] constexpr auto TagbusMembers(                              \
      ::tagbus::internal::About<Type>) {                                      \
    return ::tagbus::internal::ListMembers(#__VA_ARGS__, __VA_ARGS__);        \
  }                                                                           \
  TAGBUS_DECLARE_TYPE(Type,                                                   \
                      TagbusMembers(::tagbus::internal::About<Type>()).name); \
  TAGBUS_INTERNAL_DECLARE(                                                    \
      Type, kMembers, #__VA_ARGS__,                                           \
      .describe = &::tagbus::internal::DescribeReflected<Type>)

// TAGBUS_REFLECT_AS(Type, "name", to, from) lets a type that has no public
// fields travel as another. The type itself is not edited:
//
//   TAGBUS_REFLECT_AS(
//       Vec3, "math.Vec3",
//       [](const Vec3& v) { return std::array{v.x(), v.y(), v.z()}; },
//       [](std::array<float, 3> a) { return Vec3(a[0], a[1], a[2]); });
//
// `from` may take a second parameter, a `std::string& problem`, and set it to
// refuse a value.
#define TAGBUS_REFLECT_AS(Type, type_name, ...)      \
  [[maybe_unused]] inline auto TagbusStandIn(        \
      ::tagbus::internal::About<Type>) {             \
    return ::tagbus::internal::StandIn{__VA_ARGS__}; \
  }                                                  \
  TAGBUS_DECLARE_TYPE(Type, type_name);              \
  TAGBUS_INTERNAL_DECLARE(                           \
      Type, kMembers, #__VA_ARGS__,                  \
      .describe = &::tagbus::internal::DescribeReflectedAs<Type>)

namespace tagbus {

// In the list of TAGBUS_REFLECT, says that a field is not meant to travel:
//
//   TAGBUS_REFLECT(Hit, "game.Hit", &Hit::amount,
//   tagbus::LeaveOut(&Hit::cache));
template <class Field, class Class>
constexpr internal::LeftOut<Field Class::*> LeaveOut(Field Class::* field) {
  return {field};
}

// The same for all that are not listed, such as bit-fields.
constexpr internal::RestLeftOut LeaveOutTheRest() { return {}; }

}  // namespace tagbus

#endif  // TAGBUS_REFLECT_REFLECT_H_
