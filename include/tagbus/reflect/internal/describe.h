// Builds a TypeDescription from a type and its TAGBUS_REFLECT.

#ifndef TAGBUS_REFLECT_INTERNAL_DESCRIBE_H_
#define TAGBUS_REFLECT_INTERNAL_DESCRIBE_H_

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/signature.h"
#include "tagbus/core/internal/value_ops.h"
#include "tagbus/core/type_id.h"
#include "tagbus/reflect/description.h"
#include "tagbus/reflect/function.h"

namespace tagbus {

template <class T>
const TypeDescription& Describe();

namespace internal {

template <class... Members>
struct MemberList {
  std::string_view spelling;  // The macro's arguments as they were written.
  std::string_view name;
  std::tuple<Members...> members;
};

template <class... Members>
constexpr MemberList<Members...> ListMembers(std::string_view spelling,
                                             std::string_view name,
                                             Members... members) {
  return {spelling, name, {members...}};
}

template <class T>
concept Reflected = requires { TagbusMembers(About<T>()); };

// The last identifier of each of the last `count` arguments in `spelling`.
TAGBUS_API std::vector<std::string_view> MemberNames(std::string_view spelling,
                                                     std::size_t count);

template <class T>
constexpr std::size_t CountMembers() {
  std::size_t count = []<class... Bases>(TypeList<Bases...>) {
    return (std::size_t{0} + ... + CountMembers<Bases>());
  }(DeclaredBases<T>());
  if constexpr (Reflected<T>) {
    count += std::tuple_size_v<decltype(TagbusMembers(About<T>()).members)>;
  }
  return count;
}

// Adds to `members`, which lie in static storage so that they have no
// destructor to run. One of the same name is replaced: a class's own hide its
// bases'.
//
// `kRoom` is CountMembers<T>(). It is a parameter here and below because source
// files that see different bases count differently, and the linker must not
// give one file's code another's storage.
template <class T, std::size_t kRoom, class Member>
void Append(std::span<const Member>& members, const Member& member) {
  static Member storage[kRoom];
  std::size_t place = 0;
  while (place < members.size() && members[place].name != member.name) ++place;
  storage[place] = member;
  if (place == members.size()) members = {storage, place + 1};
}

template <class T, std::size_t kRoom, auto kMember>
void AddMember(TypeDescription& out, std::string_view name) {
  using Member = decltype(kMember);
  if constexpr (std::is_member_function_pointer_v<Member>) {
    using Described = DescribedSignature<SignatureOf<Member>>;
    Append<T, kRoom>(out.functions, {name, Described::kValue,
                                     &Described::template Invoke<T, kMember>});
  } else if constexpr (std::is_member_object_pointer_v<Member>) {
    using Field =
        std::remove_reference_t<decltype(std::declval<T&>().*kMember)>;
    static_assert(!std::is_const_v<Field>,
                  "TAGBUS_REFLECT: a const field cannot be reflected");
    Append<T, kRoom>(
        out.fields,
        {name, &Describe<Field>, [](void* object) -> void* {
           return __builtin_addressof(static_cast<T*>(object)->*kMember);
         }});
  } else if constexpr (std::is_same_v<Member, T>) {
    Append<T, kRoom>(out.enumerators,
                     {name, static_cast<std::int64_t>(kMember)});
  } else {
    static_assert(kAlwaysFalse<T>,
                  "TAGBUS_REFLECT: after the name, write &Type::field, "
                  "&Type::Method or Enum::kValue");
  }
}

// Adds the members that `Owner`, which is T or a base of it, lists.
template <class T, std::size_t kRoom, class Owner>
void AddMembers(TypeDescription& out) {
  [&]<class... Bases>(TypeList<Bases...>) {
    (AddMembers<T, kRoom, Bases>(out), ...);
  }(DeclaredBases<Owner>());
  if constexpr (Reflected<Owner>) {
    static constexpr auto kList = TagbusMembers(About<Owner>());
    constexpr std::size_t kCount = std::tuple_size_v<decltype(kList.members)>;
    const auto names = MemberNames(kList.spelling, kCount);
    [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      (AddMember<T, kRoom, std::get<kIndex>(kList.members)>(out, names[kIndex]),
       ...);
    }(std::make_index_sequence<kCount>());
  }
}

template <class T, class Integer>
void DescribeInteger(TypeDescription& out) {
  out.is_signed = std::is_signed_v<Integer>;
  out.get_integer = [](const void* value) {
    return static_cast<std::int64_t>(*static_cast<const T*>(value));
  };
  out.set_integer = [](void* value, std::int64_t integer) {
    *static_cast<T*>(value) = static_cast<T>(integer);
  };
}

template <class T>
inline constexpr bool kIsVector = false;
template <class T, class Allocator>
inline constexpr bool kIsVector<std::vector<T, Allocator>> =
    !std::is_same_v<T, bool>;  // Its elements have no address.

template <class T>
void DescribeVector(TypeDescription& out) {
  out.element = &Describe<typename T::value_type>;
  out.size = [](const void* v) { return static_cast<const T*>(v)->size(); };
  out.at = [](void* v, std::size_t index) -> void* {
    return static_cast<T*>(v)->data() + index;
  };
  if constexpr (std::is_default_constructible_v<typename T::value_type>) {
    out.resize = [](void* v, std::size_t n) { static_cast<T*>(v)->resize(n); };
  }
}

template <class T>
void DescribeConstruction(TypeDescription& out) {
  if constexpr (std::is_default_constructible_v<T> &&
                std::is_move_constructible_v<T>) {
    out.construct = [](void* memory) { ::new (memory) T(); };
    out.value_ops = &kValueOps<T>;
  }
}

// What needs no TAGBUS_REFLECT, and so is the same in every source file.
template <class T>
TypeDescription BuildPlainDescription() {
  using Kind = TypeDescription::Kind;
  TypeDescription out;
  out.type = TypeId::Of<T>();
  if constexpr (std::is_same_v<T, bool>) {
    out.kind = Kind::kBool;
  } else if constexpr (std::is_integral_v<T>) {
    out.kind = Kind::kInteger;
    DescribeInteger<T, T>(out);
  } else if constexpr (std::is_enum_v<T>) {
    out.kind = Kind::kInteger;
    DescribeInteger<T, std::underlying_type_t<T>>(out);
  } else if constexpr (std::is_floating_point_v<T>) {
    out.kind = Kind::kFloat;
    out.get_float = [](const void* value) {
      return static_cast<double>(*static_cast<const T*>(value));
    };
    out.set_float = [](void* value, double number) {
      *static_cast<T*>(value) = static_cast<T>(number);
    };
  } else if constexpr (std::is_same_v<T, std::string>) {
    out.kind = Kind::kString;
  } else if constexpr (kIsVector<T>) {
    out.kind = Kind::kVector;
    DescribeVector<T>(out);
  }
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    DescribeConstruction<T>(out);
  }
  return out;
}

// Reports the members that `type` lacks because a base was declared or
// reflected out of sight of its own TAGBUS_REFLECT.
TAGBUS_API void CheckInheritedMembers(const TypeDescription& type);

// Only for source files that see T's TAGBUS_REFLECT.
template <class T>
const TypeDescription& DescribeReflected() {
  static const TypeDescription description = [] {
    using Kind = TypeDescription::Kind;
    TypeDescription out = BuildPlainDescription<T>();
    if constexpr (std::is_enum_v<T>) out.kind = Kind::kEnum;
    if (out.kind == Kind::kOpaque) out.kind = Kind::kStruct;
    AddMembers<T, CountMembers<T>(), T>(out);
    DescribeConstruction<T>(out);
    CheckInheritedMembers(out);
    return out;
  }();
  return description;
}

}  // namespace internal

// Any type has a description, if only as kOpaque.
template <class T>
const TypeDescription& Describe() {
  // Asked at run time, since TAGBUS_REFLECT may stand in another source file.
  if (const auto reflected = TypeId::Of<T>().Info()->describe)
    return reflected();
  static const TypeDescription plain = internal::BuildPlainDescription<T>();
  return plain;
}

}  // namespace tagbus

#endif  // TAGBUS_REFLECT_INTERNAL_DESCRIBE_H_
