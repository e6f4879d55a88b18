// Describes the types that need no TAGBUS_REFLECT: scalars, containers and
// those that have a stand-in. Lists and maps are known by their methods, so
// Abseil's and an engine's own count too.

#ifndef TAGBUS_REFLECT_INTERNAL_DESCRIBE_PLAIN_H_
#define TAGBUS_REFLECT_INTERNAL_DESCRIBE_PLAIN_H_

#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include "tagbus/core/internal/value_ops.h"
#include "tagbus/core/stand_in.h"
#include "tagbus/core/type_id.h"
#include "tagbus/reflect/description.h"
#include "tagbus/reflect/internal/scalar.h"

namespace tagbus {

template <class T>
const TypeDescription& Describe();

namespace internal {

template <class... Parts>
inline constexpr DescriptionGetter kPartsOf[] = {
    &Describe<std::remove_cv_t<Parts>>...};

template <class... Parts>
concept Makeable =
    ((std::is_default_constructible_v<Parts> &&
      std::is_move_constructible_v<Parts> && !std::is_const_v<Parts>) &&
     ...);

template <class... Parts>
void SetParts(TypeDescription& out, TypeDescription::Kind kind) {
  out.kind = kind;
  out.parts = kPartsOf<Parts...>;
  if (!Makeable<Parts...>)
    out.flaw = "needs parts that can be default-constructed and moved";
}

template <class T>
void* AddressOf(const T& value) {
  return static_cast<void*>(const_cast<T*>(__builtin_addressof(value)));
}

template <class T>
std::size_t SizeOf(const void* container) {
  return static_cast<std::size_t>(std::size(*static_cast<const T*>(container)));
}

template <class T>
void* ElementAt(void* list, std::size_t index) {
  auto first = std::begin(*static_cast<T*>(list));
  return AddressOf(first[static_cast<std::ptrdiff_t>(index)]);
}

// Not std::vector<bool>, whose elements have no address.
template <class T>
concept ResizableList = requires(T& list, typename T::size_type size) {
  { list.begin()[0] } -> std::same_as<typename T::value_type&>;
  list.size();
  list.clear();
  list.resize(size);
};

template <class T>
concept UniqueMap = requires(T& map, typename T::key_type key) {
  typename T::mapped_type;
  map.try_emplace(std::move(key)).second;
  map.size();
  map.clear();
};

template <class T>
void DescribeParts(TypeDescription& /*out*/, About<T> /*type*/) {}

template <ResizableList T>
void DescribeParts(TypeDescription& out, About<T> /*type*/) {
  SetParts<typename T::value_type>(out, TypeDescription::Kind::kList);
  out.ops.measure = &SizeOf<T>;
  out.ops.at = &ElementAt<T>;
  if constexpr (Makeable<typename T::value_type>) {
    out.ops.reset = [](void* list, std::size_t size) {
      static_cast<T*>(list)->clear();
      static_cast<T*>(list)->resize(static_cast<typename T::size_type>(size));
    };
  }
}

template <class T, class Element>
void DescribeArray(TypeDescription& out) {
  out.kind = TypeDescription::Kind::kList;
  out.parts = kPartsOf<Element>;
  out.ops.measure = &SizeOf<T>;
  out.ops.at = &ElementAt<T>;
  if (std::is_const_v<Element>) out.flaw = "has const elements";
}
template <class Element, std::size_t kSize>
void DescribeParts(TypeDescription& out, About<Element[kSize]> /*type*/) {
  DescribeArray<Element[kSize], Element>(out);
}
template <class Element, std::size_t kSize>
void DescribeParts(TypeDescription& out,
                   About<std::array<Element, kSize>> /*type*/) {
  DescribeArray<std::array<Element, kSize>, Element>(out);
}

template <UniqueMap T>
void DescribeParts(TypeDescription& out, About<T> /*type*/) {
  using Key = typename T::key_type;
  using Mapped = typename T::mapped_type;
  SetParts<Key, Mapped>(out, TypeDescription::Kind::kMap);
  out.ops.measure = &SizeOf<T>;
  out.ops.show = [](const void* map, PartCallback visit) {
    for (const auto& [key, mapped] : *static_cast<const T*>(map)) {
      if (!visit(AddressOf(key), AddressOf(mapped))) return false;
    }
    return true;
  };
  if constexpr (Makeable<Key, Mapped>) {
    out.ops.reset = [](void* map, std::size_t /*size*/) {
      static_cast<T*>(map)->clear();
    };
    out.ops.store = [](void* map, PartCallback fill, std::string& problem) {
      auto key = Key();
      auto mapped = Mapped();
      if (!fill(AddressOf(key), AddressOf(mapped))) return false;
      T& entries = *static_cast<T*>(map);
      if (!entries.try_emplace(std::move(key), std::move(mapped)).second)
        problem = "the key is there twice";
      return problem.empty();
    };
  }
}

template <class Held>
void DescribeParts(TypeDescription& out, About<std::optional<Held>> /*type*/) {
  using T = std::optional<Held>;
  SetParts<Held>(out, TypeDescription::Kind::kOptional);
  out.ops.measure = [](const void* value) -> std::size_t {
    return static_cast<const T*>(value)->has_value() ? 1 : 0;
  };
  out.ops.at = [](void* value, std::size_t /*index*/) {
    return AddressOf(**static_cast<T*>(value));
  };
  if constexpr (Makeable<Held>) {
    out.ops.reset = [](void* value, std::size_t present) {
      static_cast<T*>(value)->reset();
      if (present != 0) static_cast<T*>(value)->emplace();
    };
  }
}

template <class T, std::size_t... kIndex>
void EmplaceAlternative(T& variant, std::size_t index,
                        std::index_sequence<kIndex...> /*all*/) {
  ((index == kIndex ? void(variant.template emplace<kIndex>()) : void()), ...);
}

template <class... Held>
void DescribeParts(TypeDescription& out,
                   About<std::variant<Held...>> /*type*/) {
  using T = std::variant<Held...>;
  SetParts<Held...>(out, TypeDescription::Kind::kVariant);
  out.ops.measure = [](const void* value) {
    return static_cast<const T*>(value)->index();
  };
  out.ops.at = [](void* value, std::size_t /*index*/) {
    return std::visit([](const auto& held) { return AddressOf(held); },
                      *static_cast<T*>(value));
  };
  if constexpr (Makeable<Held...>) {
    out.ops.reset = [](void* value, std::size_t index) {
      EmplaceAlternative(*static_cast<T*>(value), index,
                         std::index_sequence_for<Held...>());
    };
  }
}

inline void DescribeParts(TypeDescription& out,
                          About<std::monostate> /*type*/) {
  out.kind = TypeDescription::Kind::kStruct;
}

inline void DescribeParts(TypeDescription& out, About<Reference> /*type*/) {
  out.kind = TypeDescription::Kind::kReference;
}

template <class Count, class Period>
auto TagbusStandIn(About<std::chrono::duration<Count, Period>> /*type*/) {
  using T = std::chrono::duration<Count, Period>;
  return StandIn{[](T time) { return time.count(); },
                 [](Count count) { return T(count); }};
}

template <class Count, class Period>
void DescribeParts(TypeDescription& out,
                   About<std::chrono::duration<Count, Period>> /*type*/) {
  out.unit = {Period::num, Period::den};
}

template <class T>
concept HasStandIn = requires { TagbusStandIn(About<T>()); };

template <class T>
void DescribeConstruction(TypeDescription& out) {
  if constexpr (Makeable<T>) {
    out.construct = [](void* memory) { ::new (memory) T(); };
    out.value_ops = &kValueOps<T>;
  }
}

template <class T>
void DescribeStandIn(TypeDescription& out) {
  using Functions = decltype(TagbusStandIn(About<T>()));
  using Other = std::remove_cvref_t<
      std::invoke_result_t<decltype(Functions::to), const T&>>;
  out.kind = TypeDescription::Kind::kStandIn;
  out.scalar = Scalar::kNone;
  out.parts = kPartsOf<Other>;
  DescribeConstruction<T>(out);
  out.ops.show = [](const void* value, PartCallback visit) {
    const Other& other =
        TagbusStandIn(About<T>()).to(*static_cast<const T*>(value));
    return visit(AddressOf(other));
  };
  out.ops.store = [](void* value, PartCallback fill, std::string& problem) {
    const Functions functions = TagbusStandIn(About<T>());
    T& original = *static_cast<T*>(value);
    Other other = functions.to(std::as_const(original));
    if (!fill(AddressOf(other))) return false;
    if constexpr (std::is_invocable_v<decltype(Functions::from), Other,
                                      std::string&>) {
      original = functions.from(std::move(other), problem);
    } else {
      original = functions.from(std::move(other));
    }
    return problem.empty();
  };
}

template <class T>
TypeDescription BuildPlainDescription() {
  TypeDescription out;
  out.type = TypeId::Of<T>();
  if constexpr (std::is_enum_v<T>) {
    out.scalar = ScalarOf<std::underlying_type_t<T>>();
  } else if constexpr (ScalarOf<T>() != Scalar::kNone) {
    out.scalar = ScalarOf<T>();
    DescribeConstruction<T>(out);
  } else {
    internal::DescribeParts(out, About<T>());
  }
  if (out.scalar != Scalar::kNone) out.kind = TypeDescription::Kind::kScalar;
  if constexpr (HasStandIn<T>) DescribeStandIn<T>(out);
  return out;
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

#endif  // TAGBUS_REFLECT_INTERNAL_DESCRIBE_PLAIN_H_
