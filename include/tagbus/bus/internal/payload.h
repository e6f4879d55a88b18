// What may be sent, and on which channel.

#ifndef TAGBUS_BUS_INTERNAL_PAYLOAD_H_
#define TAGBUS_BUS_INTERNAL_PAYLOAD_H_

#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "tagbus/bus/message_view.h"
#include "tagbus/bus/options.h"
#include "tagbus/bus/parcel.h"
#include "tagbus/core/internal/value_ops.h"
#include "tagbus/core/source_location.h"
#include "tagbus/tags/tag.h"
#include "tagbus/tags/tag_constant.h"

namespace tagbus::internal {

// A Tag, a tag constant or a channel.
template <class T>
concept TagArgument = std::is_convertible_v<const T&, Tag>;

// Leaves options and locations to the overloads that take no payload.
template <class T>
concept PayloadArgument =
    !std::is_same_v<std::remove_cvref_t<T>, SendOptions> &&
    !std::is_same_v<std::remove_cvref_t<T>, SourceLocation>;

template <class T>
inline constexpr bool kIsPayload =
    !std::is_pointer_v<std::decay_t<T>> && !std::is_null_pointer_v<T> &&
    !std::is_same_v<T, Tag> && !std::is_base_of_v<TagConstant, T>;

// Whether a T refers to something that it does not own, as far as can be seen:
// a view, a reference wrapper, or a container, optional or tuple of those.
template <class T>
inline constexpr bool kBorrows =
    std::is_reference_v<std::unwrap_reference_t<T>> ||
    std::is_same_v<T, MessageView> ||
    requires(T view) { view.remove_prefix(1); } ||
    requires(T view) { view.subspan(1); } || requires(T items) {
      requires requires { items.begin(); } || requires { items.has_value(); };
      requires !std::is_same_v<typename T::value_type, T>;
      requires std::is_same_v<T,
                              std::initializer_list<typename T::value_type>> ||
                   kBorrows<std::remove_cv_t<typename T::value_type>>;
    };
template <class First, class Second>
inline constexpr bool kBorrows<std::pair<First, Second>> =
    kBorrows<std::remove_cv_t<First>> || kBorrows<std::remove_cv_t<Second>>;
template <class... Parts>
inline constexpr bool kBorrows<std::tuple<Parts...>> =
    (kBorrows<std::remove_cv_t<Parts>> || ...);

TAGBUS_API void ReportSliced(TypeId type, Tag tag, SourceLocation where);

// Whether a copy of `message` would have all of it. Reports if not.
template <class T>
TAGBUS_ALWAYS_INLINE bool CopiesWhole([[maybe_unused]] const T& message,
                                      [[maybe_unused]] Tag tag,
                                      [[maybe_unused]] SourceLocation where) {
  if constexpr (std::is_polymorphic_v<T> && !std::is_final_v<T> &&
                !std::is_abstract_v<T>) {
#if defined(__cpp_rtti)
    if (typeid(message) == typeid(T)) return true;
#else
    static_assert(
        std::is_copy_constructible_v<T>,
        "tagbus: without RTTI, a polymorphic message that can only be "
        "moved must be final, or it could be sliced");
    // Every ABI starts such an object with a pointer that is its class's own.
    const auto class_of = [](const T& object) {
      const void* table = nullptr;
      std::memcpy(&table, static_cast<const void*>(std::addressof(object)),
                  sizeof(table));
      return table;
    };
    if constexpr (std::is_copy_constructible_v<T>) {
      static const void* const plain = class_of(T(message));
      if (class_of(message) == plain) return true;
    }
#endif
    ReportSliced(TypeId::Of<T>(), tag, where);
    return false;
  }
  return true;
}

// `{10}` after a tag would be taken for options that name a target.
template <class T>
constexpr bool RefuseBraces() {
  static_assert(kAlwaysFalse<T>,
                "tagbus: these braces could be a payload or a target: write "
                "Damage{10} for the one, or {.target = 10} for the other");
  return false;
}

template <class TagType, class Sent>
inline constexpr bool kChannelCarries = true;
template <class Payload, class Sent>
inline constexpr bool kChannelCarries<Channel<Payload>, Sent> =
    std::is_same_v<Sent, MessageView> || IsDeclaredAs<Sent, Payload>();

// `Taken` is void for a listener that hears every type.
template <class TagType, class Taken>
inline constexpr bool kChannelServes = true;
template <class Payload, class Taken>
inline constexpr bool kChannelServes<Channel<Payload>, Taken> =
    std::is_void_v<Taken> || IsDeclaredAs<Payload, Taken>();

// `T` is void for a message without a payload.
template <class TagType, class T>
constexpr void CheckSent() {
  static_assert(kIsPayload<T>,
                "tagbus: a pointer, an array or a bare tag is not a payload: "
                "wrap it in a struct");
  static_assert(kChannelCarries<TagType, T>,
                "tagbus: this channel was defined with another payload type");
}

template <class TagType>
TAGBUS_ALWAYS_INLINE Parcel MakeParcel(const TagType& tag, const Target& target,
                                       SourceLocation where) {
  CheckSent<TagType, void>();
  return {{{}, nullptr, tag, target, where}};
}

template <class TagType, class Source>
TAGBUS_ALWAYS_INLINE Parcel MakeParcel(const TagType& tag, Source&& message,
                                       const Target& target,
                                       SourceLocation where) {
  using T = std::remove_cvref_t<Source>;
  CheckSent<TagType, T>();
  static_assert(
      !kBorrows<T>,
      "tagbus: a view would dangle once queued or retained, as would a "
      "reference: send a std::string, a std::vector or the struct itself");
  static_assert(!kIsPayload<T> || std::is_constructible_v<T, Source>,
                "tagbus: the bus keeps this message, so it must be copied or "
                "passed with std::move");
  if constexpr (kIsPayload<T> && std::is_constructible_v<T, Source>) {
    return {{TypeId::Of<T>(), std::addressof(message), tag, target, where},
            &kValueOps<Source>};
  } else {
    return {};
  }
}

}  // namespace tagbus::internal

#endif  // TAGBUS_BUS_INTERNAL_PAYLOAD_H_
