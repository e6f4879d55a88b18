// Builds a TypeDescription from a type and its TAGBUS_REFLECT.

#ifndef TAGBUS_REFLECT_INTERNAL_DESCRIBE_H_
#define TAGBUS_REFLECT_INTERNAL_DESCRIBE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/signature.h"
#include "tagbus/core/memory.h"
#include "tagbus/core/type_id.h"
#include "tagbus/reflect/description.h"
#include "tagbus/reflect/function.h"
#include "tagbus/reflect/internal/describe_plain.h"
#include "tagbus/reflect/internal/scalar.h"
#include "tagbus/reflect/internal/unlisted.h"

namespace tagbus::internal {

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

// What tagbus::LeaveOut and tagbus::LeaveOutTheRest put in the list.
template <class Member>
struct LeftOut {
  Member member;
};
struct RestLeftOut {};

template <class C, class Member>
inline constexpr std::size_t kInitialisersFor<C, LeftOut<Member>> =
    kInitialisersFor<C, Member>;

template <class C, class Member>
inline constexpr bool kLiesIn<C, LeftOut<Member>> = kLiesIn<C, Member>;

template <class T>
concept Reflected = requires { TagbusMembers(About<T>()); };

// The last identifier of each of the last `count` arguments in `spelling`.
TAGBUS_API std::vector<std::string_view> MemberNames(std::string_view spelling,
                                                     std::size_t count);

// Stands in a list of members for all the fields of class C.
template <class C>
struct AllFieldsOf {};
template <class C, class Owner>
  requires std::is_base_of_v<C, Owner>
inline constexpr std::size_t kInitialisersFor<C, AllFieldsOf<Owner>> = 1 << 16;

template <class... A, class... B>
TypeList<A..., B...> operator+(TypeList<A...> a, TypeList<B...> b);

// The types of all that T and its declared bases list.
template <class T>
constexpr auto MemberTypes() {
  const auto own = [] {
    if constexpr (Reflected<T>) {
      return []<class... Members>(MemberList<Members...>) {
        return TypeList<std::conditional_t<std::is_same_v<Members, RestLeftOut>,
                                           AllFieldsOf<T>, Members>...>();
      }(TagbusMembers(About<T>()));
    } else {
      return TypeList<>();
    }
  };
  return [&]<class... Bases>(TypeList<Bases...>) {
    return decltype((own() + ... + MemberTypes<Bases>()))();
  }(DeclaredBases<T>());
}

// A description in the making.
struct Draft {
  TypeDescription out;
  std::vector<ListedField> listed;
  void* memory;  // Of the type's size, to measure offsets in.
};

// Adds to `members`, which lie in static storage so that they have no
// destructor to run. One of the same name is replaced: a class's own hide its
// bases'.
//
// `kRoom` counts MemberTypes<T>(). It is a parameter here and below because
// source files that see different bases count differently, and the linker must
// not give one file's code another's storage.
template <class T, std::size_t kRoom, class Member>
void Append(std::span<const Member>& members, const Member& member) {
  static Member storage[kRoom];
  std::size_t place = 0;
  while (place < members.size() && members[place].name != member.name) ++place;
  storage[place] = member;
  if (place == members.size()) members = {storage, place + 1};
}

// Notes the flaw if `field` is about to hide another of its name.
TAGBUS_API void CheckHiding(TypeDescription& type,
                            const FieldDescription& field);

// For a field that is not in a virtual base. Returns its offset.
template <class T, class Field>
std::size_t NoteField(Draft& draft, std::string_view name, Field T::* member) {
  const auto offset =
      static_cast<std::size_t>(static_cast<std::byte*>(AddressOf(
                                   static_cast<T*>(draft.memory)->*member)) -
                               static_cast<std::byte*>(draft.memory));
  draft.listed.push_back({name, offset, sizeof(Field), alignof(Field)});
  return offset;
}

template <class T, class Member>
using FieldOf = std::remove_reference_t<decltype(std::declval<T&>().*
                                                 std::declval<Member>())>;

template <class T, class Member>
concept HasFixedOffset = !std::is_polymorphic_v<T> &&
                         std::is_convertible_v<Member, FieldOf<T, Member> T::*>;

template <class T, std::size_t kRoom, auto kMember>
void AddField(Draft& draft, std::string_view name) {
  using Field = FieldOf<T, decltype(kMember)>;
  static_assert(!std::is_const_v<Field>,
                "TAGBUS_REFLECT: a const field cannot be reflected");
  FieldDescription field{name, &Describe<Field>, ScalarOf<Field>()};
  if constexpr (HasFixedOffset<T, decltype(kMember)>) {
    field.offset = NoteField<T, Field>(draft, name, kMember);
  } else {
    field.locate = [](void* object) {
      return AddressOf(static_cast<T*>(object)->*kMember);
    };
  }
  CheckHiding(draft.out, field);
  Append<T, kRoom>(draft.out.fields, field);
}

template <class T, std::size_t kRoom, auto kMember>
void AddMember([[maybe_unused]] Draft& draft,
               [[maybe_unused]] std::string_view name) {
  using Member = std::remove_const_t<decltype(kMember)>;
  if constexpr (std::is_member_function_pointer_v<Member>) {
    using Described = DescribedSignature<SignatureOf<Member>>;
    Append<T, kRoom>(
        draft.out.functions,
        {name, Described::kValue, &Described::template Invoke<T, kMember>});
  } else if constexpr (std::is_member_object_pointer_v<Member>) {
    AddField<T, kRoom, kMember>(draft, name);
  } else if constexpr (std::is_same_v<Member, T>) {
    Append<T, kRoom>(draft.out.enumerators,
                     {name, static_cast<std::int64_t>(kMember)});
  } else if constexpr (requires { Member::member; }) {
    using Left = decltype(Member::member);
    if constexpr (HasFixedOffset<T, Left>)
      NoteField<T, FieldOf<T, Left>>(draft, name, kMember.member);
  } else {
    static_assert(std::is_same_v<Member, RestLeftOut>,
                  "TAGBUS_REFLECT: after the name, write &Type::field, "
                  "&Type::Method or Enum::kValue");
  }
}

// Adds the members that `Owner`, which is T or a base of it, lists.
template <class T, std::size_t kRoom, class Owner>
void AddMembers(Draft& draft) {
  [&]<class... Bases>(TypeList<Bases...>) {
    (AddMembers<T, kRoom, Bases>(draft), ...);
  }(DeclaredBases<Owner>());
  if constexpr (Reflected<Owner>) {
    static constexpr auto kList = TagbusMembers(About<Owner>());
    constexpr std::size_t kCount = std::tuple_size_v<decltype(kList.members)>;
    const auto names = MemberNames(kList.spelling, kCount);
    [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      (AddMember<T, kRoom, std::get<kIndex>(kList.members)>(draft,
                                                            names[kIndex]),
       ...);
    }(std::make_index_sequence<kCount>());
  }
}

// Reports the members that `type` lacks because a base was declared or
// reflected out of sight of its own TAGBUS_REFLECT.
TAGBUS_API void CheckInheritedMembers(const TypeDescription& type);

template <class T, class... Members>
TypeDescription BuildReflectedDescription(TypeList<Members...> /*members*/) {
  using Kind = TypeDescription::Kind;
  Draft draft{BuildPlainDescription<T>(), {}, Allocate(sizeof(T), alignof(T))};
  AddMembers<T, sizeof...(Members), T>(draft);
  Deallocate(draft.memory, sizeof(T), alignof(T));
  TypeDescription& out = draft.out;
  if (std::is_enum_v<T> && out.kind == Kind::kScalar) out.kind = Kind::kEnum;
  if (out.kind == Kind::kOpaque || !out.fields.empty()) {
    out.kind = Kind::kStruct;
    out.parts = {};
    if constexpr (HasUnlisted<T, Members...>())
      out.flaw = DescribeUnlisted(draft.listed, sizeof(T), alignof(T));
  }
  DescribeConstruction<T>(out);
  CheckInheritedMembers(out);
  return out;
}

// Only for source files that see T's TAGBUS_REFLECT.
template <class T>
const TypeDescription& DescribeReflected() {
  static const TypeDescription description =
      BuildReflectedDescription<T>(MemberTypes<T>());
  return description;
}

// Only for those that see its TAGBUS_REFLECT_AS. It shares no function with
// Describe, of which the linker may keep a copy from a file that does not.
template <class T>
const TypeDescription& DescribeReflectedAs() {
  static const TypeDescription description = [] {
    TypeDescription out;
    out.type = TypeId::Of<T>();
    DescribeStandIn<T>(out);
    return out;
  }();
  return description;
}

}  // namespace tagbus::internal

#endif  // TAGBUS_REFLECT_INTERNAL_DESCRIBE_H_
