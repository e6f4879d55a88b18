// Tells whether an aggregate has a field that its TAGBUS_REFLECT does not
// mention: it has one if its braces take more initialisers than it has bases
// and mentioned fields. Where that cannot be told, the answer is no.

#ifndef TAGBUS_REFLECT_INTERNAL_UNLISTED_H_
#define TAGBUS_REFLECT_INTERNAL_UNLISTED_H_

#include <cstddef>
#include <cstdlib>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/type_info.h"

namespace tagbus::internal {

// How many initialisers a mentioned member accounts for in class C. A C array
// takes one for each element.
template <class C, class Member>
inline constexpr std::size_t kInitialisersFor = 0;
template <class C, class Field>
  requires(!std::is_function_v<Field>)
inline constexpr std::size_t kInitialisersFor<C, Field C::*> =
    sizeof(Field) / sizeof(std::remove_all_extents_t<Field>);

template <class C, class... Mentioned>
constexpr bool HasUnlisted();

// Whether a mentioned member accounts for something in C or in a base of it.
template <class C, class Member>
inline constexpr bool kLiesIn = kInitialisersFor<C, Member> > 0;
template <class C, class Field, class Owner>
inline constexpr bool kLiesIn<C, Field Owner::*> =
    !std::is_function_v<Field> && std::is_base_of_v<Owner, C>;

// The fields of a base that is no aggregate cannot be counted, but it can be
// seen if none is mentioned.
template <class Base, class... Mentioned>
concept LosesFields =
    !std::is_empty_v<Base> &&
    (!(kLiesIn<Base, Mentioned> || ...) || HasUnlisted<Base, Mentioned...>());

// These three convert to some types, and are never called.
struct AnyField {
  template <class T>
  operator T() const& {
    std::abort();
  }
};
template <class C>
struct AnyBase {
  template <class T>
    requires(std::is_base_of_v<T, C> && !std::is_same_v<T, C>)
  operator T() const& {
    std::abort();
  }
};
template <class C, class... Mentioned>
struct BaseWithUnlisted {
  template <class T>
    requires(std::is_base_of_v<T, C> && !std::is_same_v<T, C> &&
             LosesFields<T, Mentioned...>)
  operator T() const& {
    std::abort();
  }
};

template <std::size_t, class T>
using Repeated = T;

// A field such as an optional can be made from AnyField in two ways.
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif
template <class C, class First, class Last, std::size_t... kIndex>
constexpr bool TakesInBraces(std::index_sequence<kIndex...> /*firsts*/) {
  return requires { C{Repeated<kIndex, First>()..., Last()}; };
}
#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

// Goes through C's bases, from the one at `kBase`, and then its own fields.
template <class C, std::size_t kBase, class... Mentioned>
constexpr bool HasUnlistedFrom() {
  constexpr auto kEarlier = std::make_index_sequence<kBase>();
  if constexpr (TakesInBraces<C, AnyBase<C>, AnyBase<C>>(kEarlier)) {
    return TakesInBraces<C, AnyBase<C>, BaseWithUnlisted<C, Mentioned...>>(
               kEarlier) ||
           HasUnlistedFrom<C, kBase + 1, Mentioned...>();
  } else {
    constexpr std::size_t kKnown =
        (kBase + ... + kInitialisersFor<C, Mentioned>);
    constexpr std::size_t kMostToCompile = 1024;
    if constexpr (kKnown > kMostToCompile) {
      return false;
    } else {
      return TakesInBraces<C, AnyField, AnyField>(
          std::make_index_sequence<kKnown>());
    }
  }
}

// `Mentioned` are the types of pointers to members of C and of its bases, one
// for each member.
template <class C, class... Mentioned>
constexpr bool HasUnlisted() {
  if constexpr (std::is_aggregate_v<C> && !std::is_empty_v<C>) {
    return HasUnlistedFrom<C, 0, Mentioned...>();
  } else {
    return false;
  }
}

struct ListedField {
  std::string_view name;
  std::size_t offset;
  std::size_t size;
  std::size_t alignment;
};

// The flaw of a struct of that size and alignment that has an unlisted field.
TAGBUS_API std::string_view DescribeUnlisted(std::vector<ListedField> listed,
                                             std::size_t size,
                                             std::size_t alignment);

}  // namespace tagbus::internal

#endif  // TAGBUS_REFLECT_INTERNAL_UNLISTED_H_
