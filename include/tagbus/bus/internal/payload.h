// What may be sent, and on which channel.

#ifndef TAGBUS_BUS_INTERNAL_PAYLOAD_H_
#define TAGBUS_BUS_INTERNAL_PAYLOAD_H_

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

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

template <class T>
inline constexpr bool kBorrows = std::is_same_v<T, MessageView>;
template <class Char, class Traits>
inline constexpr bool kBorrows<std::basic_string_view<Char, Traits>> = true;
template <class T, std::size_t kExtent>
inline constexpr bool kBorrows<std::span<T, kExtent>> = true;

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
  static_assert(!kBorrows<T>,
                "tagbus: a view would dangle once queued or retained: send a "
                "std::string, a std::vector or the struct itself");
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
