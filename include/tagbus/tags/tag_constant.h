// Tags that code defines, at namespace scope in a header or a source file:
//
//   TAGBUS_DEFINE_TAG(kCombat, "Combat", "Everything that happens in a fight");
//   TAGBUS_DEFINE_CHANNEL(kIce, Damage, "Combat.Damage.Ice");
//   TAGBUS_DEFINE_CHANNEL(kFire, Damage, tags::kCombatDamageFire);
//
// A constant converts to Tag at any time, from a static initialiser too, for
// the cost of one load. A channel also fixes the payload type, so that a wrong
// message or listener does not compile.

#ifndef TAGBUS_TAGS_TAG_CONSTANT_H_
#define TAGBUS_TAGS_TAG_CONSTANT_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include "tagbus/core/api.h"
#include "tagbus/core/type_id.h"
#include "tagbus/tags/tag.h"
#include "tagbus/tags/tag_name.h"

// TAGBUS_DEFINE_TAG(identifier, "name"[, "comment"])
#define TAGBUS_DEFINE_TAG(identifier, ...) \
  TAGBUS_INTERNAL_DEFINE_TAG(::tagbus::TagConstant, identifier, __VA_ARGS__)

// TAGBUS_DEFINE_CHANNEL(identifier, Payload, "name"[, "comment"])
// TAGBUS_DEFINE_CHANNEL(identifier, Payload, another_constant)
#define TAGBUS_DEFINE_CHANNEL(identifier, Payload, ...)              \
  TAGBUS_INTERNAL_DEFINE_TAG(::tagbus::Channel<Payload>, identifier, \
                             __VA_ARGS__)

// The constant is static so that two source files may use one identifier for
// different tags. The second variable makes Tag::Find know the name by main().
#define TAGBUS_INTERNAL_DEFINE_TAG(Type, identifier, ...)                      \
  static_assert(::tagbus::internal::IsWellFormedConstant(__VA_ARGS__),         \
                "tagbus: malformed tag name: write \"Parent.Child\", with no " \
                "empty level, in at most 1,023 bytes and 64 levels");          \
  static constinit const Type identifier{__VA_ARGS__};                         \
  [[maybe_unused]] static const ::tagbus::Tag tagbus_defined_##identifier =    \
      (identifier)

namespace tagbus {

class TagConstant {
 public:
  // Both strings must outlive the constant.
  constexpr explicit TagConstant(std::string_view name,
                                 std::string_view comment = {})
      : name_(name), comment_(comment) {}

  operator Tag() const {
    const std::uint32_t index = index_.load(std::memory_order_acquire);
    if (index == 0) [[unlikely]] {
      return Define();
    }
    return internal::TagAccess::At(index);
  }

  bool IsValid() const { return Tag(*this).IsValid(); }
  std::string_view Name() const { return Tag(*this).Name(); }
  Tag Parent() const { return Tag(*this).Parent(); }
  bool Matches(Tag ancestor) const { return Tag(*this).Matches(ancestor); }

 protected:
  // A channel's. With neither a name nor `same_as`, it is that of the type.
  constexpr TagConstant(std::string_view name, std::string_view comment,
                        const TagConstant* same_as,
                        std::optional<TypeId> payload)
      : name_(name), comment_(comment), same_as_(same_as), payload_(payload) {}

 private:
  TAGBUS_API Tag Define() const;

  mutable std::atomic<std::uint32_t> index_ = 0;
  std::string_view name_;
  std::string_view comment_;
  const TagConstant* same_as_ = nullptr;
  std::optional<TypeId> payload_;
};

// `Channel<void>` carries no payload.
template <class Payload>
class Channel : public TagConstant {
 public:
  constexpr explicit Channel(std::string_view name,
                             std::string_view comment = {})
      : TagConstant(name, comment, nullptr, Type()) {}
  // The constant must outlive it.
  constexpr explicit Channel(const TagConstant& same_as)
      : TagConstant({}, {}, &same_as, Type()) {}

 private:
  // Empty in a source file that has only declared the payload.
  static constexpr std::optional<TypeId> Type() {
    if constexpr (std::is_void_v<Payload> || requires { sizeof(Payload); }) {
      return TypeId::Of<Payload>();
    } else {
      return std::nullopt;
    }
  }
};

namespace internal {

template <class T>
inline constinit const Channel<T> channel_of{std::string_view()};

// Files may hold "A..B", as Unreal's do. Typed into code, it is a slip.
constexpr bool IsWellFormedConstant(std::string_view name,
                                    std::string_view /*comment*/ = {}) {
  return TagNameProblem(name).empty() &&
         name.find("..") == std::string_view::npos;
}
constexpr bool IsWellFormedConstant(const TagConstant& /*same_as*/) {
  return true;
}

// For generated headers. The list ends with null.
inline bool DefineAll(const TagConstant* const* constants) {
  bool all_valid = true;
  for (; *constants != nullptr; ++constants)
    all_valid &= (*constants)->IsValid();
  return all_valid;
}

}  // namespace internal

// The channel of messages that are sent by their type, such as "Type.Hit". No
// two types share one. That of a type with one declared base lies under the
// base's.
template <class T>
constexpr const Channel<T>& ChannelOf() {
  static_assert(std::is_same_v<T, std::remove_cvref_t<T>> && !std::is_void_v<T>,
                "tagbus: ChannelOf takes a payload's plain type");
  return internal::channel_of<T>;
}

}  // namespace tagbus

#endif  // TAGBUS_TAGS_TAG_CONSTANT_H_
