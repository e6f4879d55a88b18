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
    !std::is_same_v<std::remove_cvref_t<T>, RequestOptions> &&
    !std::is_same_v<std::remove_cvref_t<T>, AskOptions> &&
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

template <class T>
constexpr bool RefuseString() {
  static_assert(kAlwaysFalse<T>,
                "tagbus: a string is not a tag: use TAGBUS_DEFINE_TAG, or "
                "tagbus::Tag::Require(name)");
  return false;
}

template <class TagType, class T>
inline constexpr bool kChannelCarries = true;
template <class Payload, class T>
inline constexpr bool kChannelCarries<Channel<Payload>, T> =
    std::is_same_v<T, MessageView> || IsDeclaredAs<T, Payload>();

// `Taken` is void for a listener that hears every type.
template <class TagType, class Taken>
inline constexpr bool kChannelServes = true;
template <class Payload, class Taken>
inline constexpr bool kChannelServes<Channel<Payload>, Taken> =
    std::is_void_v<Taken> || IsDeclaredAs<Payload, Taken>() ||
    IsDeclaredAs<Taken, Payload>();

// What a typed channel knows. SendOptions stands for no payload: it fails
// PayloadArgument, and so takes an overload out.
template <class TagType>
struct Carried {
  using InBraces = SendOptions;  // What `{10}` after the tag is.
  using Implied = void;          // What is sent if nothing is given.
};
template <class Payload>
  requires(!std::is_void_v<Payload>)
struct Carried<Channel<Payload>> {
  using InBraces =
      std::conditional_t<std::is_empty_v<Payload>, SendOptions, Payload>;
  using Implied = std::conditional_t<std::is_empty_v<Payload>, Payload, void>;
};
template <class TagType>
using InBraces = typename Carried<TagType>::InBraces;

// One that may be followed by options, or by nothing.
template <class TagType>
concept BareTagArgument =
    TagArgument<TagType> && std::is_same_v<InBraces<TagType>, SendOptions>;

// A payload that is sent with no tag.
template <class T>
concept ByTypeArgument =
    PayloadArgument<T> && !TagArgument<std::remove_cvref_t<T>>;

// The payload that an argument stands for, and whether listeners may edit it.
template <class Argument, class Plain = std::remove_cvref_t<Argument>>
struct Sent {
  using Type = Plain;
  static constexpr bool kEditable = std::is_same_v<Argument, Plain>;
  TAGBUS_ALWAYS_INLINE static const void* AddressOf(const Plain& message) {
    return std::addressof(message);
  }
};
template <class Argument, class T>
struct Sent<Argument, Editable<T>> {
  using Type = T;
  static constexpr bool kEditable = true;
  TAGBUS_ALWAYS_INLINE static const void* AddressOf(
      const Editable<T>& message) {
    return std::addressof(message.Get());
  }
};

// `T` is void for a message without a payload.
template <class TagType, class T>
constexpr void CheckSent() {
  static_assert(kIsPayload<T>,
                "tagbus: a pointer, an array or a bare tag is not a payload: "
                "wrap it in a struct");
  static_assert(!kIsPayload<T> || kChannelCarries<TagType, T>,
                "tagbus: this channel was defined with another payload type");
}

// The channel for a message that is sent by its type.
template <class Argument>
constexpr const auto& ChannelOfSent() {
  using T = typename Sent<Argument>::Type;
  static_assert(!std::is_same_v<T, MessageView>,
                "tagbus: a MessageView needs a tag: pass its Channel() first");
  return channel_of<T>;
}

template <class Adapter>
constexpr const auto& ChannelOfHeard() {
  using Taken = typename Adapter::Taken;
  static_assert(!std::is_void_v<Taken> || !Adapter::kIsListener,
                "tagbus: this listener takes no payload to tell its type by: "
                "pass a tag first");
  return channel_of<Taken>;
}

// A view of what is broadcast or requested. That of a view forwards the
// original.
template <class TagType, class Argument>
TAGBUS_ALWAYS_INLINE MessageView ViewOf(const TagType& tag, Argument&& message,
                                        const Target& target,
                                        SourceLocation where) {
  using T = typename Sent<Argument>::Type;
  CheckSent<TagType, T>();
  if constexpr (std::is_same_v<T, MessageView>) {
    return {message.Type(),
            message.Data(),
            tag,
            target.IsNone() ? message.GetTarget() : target,
            where,
            message.IsEditable()};
  } else {
    return {TypeId::Of<T>(), Sent<Argument>::AddressOf(message), tag, target,
            where,           Sent<Argument>::kEditable};
  }
}

template <class T>
inline constinit T
    implied_payload{};  // It is empty, so editing changes nothing.

template <class TagType>
TAGBUS_ALWAYS_INLINE MessageView ViewOf(const TagType& tag,
                                        const Target& target,
                                        SourceLocation where) {
  using T = typename Carried<TagType>::Implied;
  CheckSent<TagType, T>();
  if constexpr (std::is_void_v<T>) {
    return {{}, nullptr, tag, target, where};
  } else {
    return {TypeId::Of<T>(), &implied_payload<T>, tag, target, where, true};
  }
}

template <class TagType>
TAGBUS_ALWAYS_INLINE Parcel MakeParcel(const TagType& tag, const Target& target,
                                       SourceLocation where) {
  using T = typename Carried<TagType>::Implied;
  if constexpr (std::is_void_v<T>) {
    return {ViewOf(tag, target, where)};
  } else {
    return {ViewOf(tag, target, where), &kValueOps<const T&>};
  }
}

template <class TagType, class Source>
TAGBUS_ALWAYS_INLINE Parcel MakeParcel(const TagType& tag, Source&& message,
                                       const Target& target,
                                       SourceLocation where) {
  using T = std::remove_cvref_t<Source>;
  CheckSent<TagType, typename Sent<Source>::Type>();
  static_assert(
      !kBorrows<T> && std::is_same_v<T, typename Sent<Source>::Type>,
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

TAGBUS_ALWAYS_INLINE Timing TimingOf(const SendOptions& options) {
  return {options.after, options.coalesce};
}

}  // namespace tagbus::internal

#endif  // TAGBUS_BUS_INTERNAL_PAYLOAD_H_
