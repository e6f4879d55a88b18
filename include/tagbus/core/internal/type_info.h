// What is known of a type at run time, gathered at compile time from the
// declarations beside it.

#ifndef TAGBUS_CORE_INTERNAL_TYPE_INFO_H_
#define TAGBUS_CORE_INTERNAL_TYPE_INFO_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "tagbus/core/api.h"

// Brings the global namespace into argument-dependent look-up, so that a
// declaration may stand there as well as in its type's namespace.
struct TagbusGlobalLookup {};

namespace tagbus {

struct TypeDescription;  // Defined by the reflect layer.

namespace internal {

// The parameter of every declaration about T. A derived type does not match it.
template <class T>
struct About : TagbusGlobalLookup {};

template <class... Types>
struct TypeList {};

template <class...>
inline constexpr bool kAlwaysFalse = false;

template <class T, class... Bases>
inline constexpr bool kDerivesFromAll =
    ((std::is_convertible_v<T*, Bases*> && !std::is_same_v<T, Bases>) && ...);

struct TypeInfo;

struct BaseInfo {
  const TypeInfo* type;  // Null ends the array.
  const void* (*upcast)(const void* derived);
};

struct TypeInfo {
  std::string_view name;
  // Of a declared name, or of a compiler's up to its template arguments.
  std::uint64_t name_hash;
  bool declared;
  std::size_t size;
  std::size_t alignment;
  const void* module;
  const BaseInfo* bases;
  std::string (*format)(const void* value);  // Null unless declared.
  const TypeDescription& (*describe)();      // Null unless reflected.
};

inline bool HaveSameLayout(const TypeInfo& a, const TypeInfo& b) {
  return a.size == b.size && a.alignment == b.alignment;
}

// For two records at different addresses. One module has one record for each
// type, so there even a name used twice cannot confuse them.
inline bool IsSameDeclaredType(const TypeInfo& a, const TypeInfo& b) {
  return a.name_hash == b.name_hash && a.declared && b.declared &&
         a.module != b.module && HaveSameLayout(a, b);
}

#define TAGBUS_INTERNAL_NAME(...)                                 \
  constexpr std::string_view TagbusTypeName(About<__VA_ARGS__>) { \
    return #__VA_ARGS__;                                          \
  }
TAGBUS_INTERNAL_NAME(bool)
TAGBUS_INTERNAL_NAME(char)
TAGBUS_INTERNAL_NAME(signed char)
TAGBUS_INTERNAL_NAME(unsigned char)
TAGBUS_INTERNAL_NAME(wchar_t)
TAGBUS_INTERNAL_NAME(char8_t)
TAGBUS_INTERNAL_NAME(char16_t)
TAGBUS_INTERNAL_NAME(char32_t)
TAGBUS_INTERNAL_NAME(short)
TAGBUS_INTERNAL_NAME(unsigned short)
TAGBUS_INTERNAL_NAME(int)
TAGBUS_INTERNAL_NAME(unsigned int)
TAGBUS_INTERNAL_NAME(long)
TAGBUS_INTERNAL_NAME(unsigned long)
TAGBUS_INTERNAL_NAME(long long)
TAGBUS_INTERNAL_NAME(unsigned long long)
TAGBUS_INTERNAL_NAME(float)
TAGBUS_INTERNAL_NAME(double)
TAGBUS_INTERNAL_NAME(long double)
TAGBUS_INTERNAL_NAME(std::string)
#undef TAGBUS_INTERNAL_NAME

template <class T>
constexpr auto RawSignature() {
  return std::string_view(TAGBUS_FUNCTION_SIGNATURE);
}

template <class T>
constexpr std::string_view CompilerSpelling() {
  constexpr std::string_view kProbe = RawSignature<double>();
  constexpr std::size_t kPrefix = kProbe.find("double");
  constexpr std::size_t kAround = kProbe.size() - (sizeof("double") - 1);
  constexpr std::string_view kSignature = RawSignature<T>();
  return kSignature.substr(kPrefix, kSignature.size() - kAround);
}

constexpr std::uint64_t Fnv1a(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  }
  return hash;
}

TAGBUS_PER_MODULE inline char module_marker = 0;

template <class T>
constexpr TypeInfo MakeTypeInfo();

// Writable, because linkers fold equal constants and the address is the id.
template <class T>
inline constinit TypeInfo type_info_of = MakeTypeInfo<T>();

template <class T, class Base>
const void* Upcast(const void* derived) {
  return static_cast<const Base*>(static_cast<const T*>(derived));
}

template <class T, class List>
struct BaseTable;
template <class T, class... Bases>
struct BaseTable<T, TypeList<Bases...>> {
  static constexpr BaseInfo kBases[] = {
      {&type_info_of<Bases>, &Upcast<T, Bases>}..., {nullptr, nullptr}};
};

template <class T>
constexpr auto DeclaredBases() {
  if constexpr (requires { TagbusBases(About<T>()); }) {
    return TagbusBases(About<T>());
  } else {
    return TypeList<>();
  }
}

// The compile-time twin of TypeId::IsA.
template <class T, class Base>
constexpr bool IsDeclaredAs() {
  return std::is_same_v<T, Base> || []<class... Bases>(TypeList<Bases...>) {
    return (IsDeclaredAs<Bases, Base>() || ...);
  }(DeclaredBases<T>());
}

template <class T>
std::string FormatDeclared(const void* value) {
  return TagbusFormat(About<T>(), *static_cast<const T*>(value));
}

template <class T>
const TypeDescription& DescribeDeclared() {
  return TagbusDescribe(About<T>());
}

template <class T>
constexpr TypeInfo MakeTypeInfo() {
  TypeInfo info{};
  if constexpr (requires { TagbusTypeName(About<T>()); }) {
    info.name = TagbusTypeName(About<T>());
    info.name_hash = Fnv1a(info.name);
    info.declared = true;
  } else {
    info.name = CompilerSpelling<T>();
    info.name_hash = Fnv1a(info.name.substr(0, info.name.find('<')));
  }
  info.size = sizeof(T);
  info.alignment = alignof(T);
  info.module = &module_marker;
  info.bases = BaseTable<T, decltype(DeclaredBases<T>())>::kBases;
  if constexpr (requires(const T& value) { TagbusFormat(About<T>(), value); }) {
    info.format = &FormatDeclared<T>;
  }
  if constexpr (requires { TagbusDescribe(About<T>()); }) {
    info.describe = &DescribeDeclared<T>;
  }
  return info;
}

}  // namespace internal
}  // namespace tagbus

#endif  // TAGBUS_CORE_INTERNAL_TYPE_INFO_H_
