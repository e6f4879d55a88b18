// What is known of a type at run time.
//
// The linker keeps any one source file's copy of a type's record, and that file
// may lack the type's declarations. So a record starts with only what the
// compiler knows, which is the same in every file, and the declarations fill in
// the rest as their module is loaded: see type_declaration.h.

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

TAGBUS_PER_MODULE inline constexpr BaseInfo kEmptyBaseTable[1] = {};

struct TypeInfo {
  std::string_view name;
  std::uint64_t name_hash;  // Of a declared name, or else `spelling_hash`.
  // Of the compiler's name up to its template arguments. Only for reports.
  std::uint64_t spelling_hash;
  bool declared;
  bool is_empty;
  std::size_t size;
  std::size_t alignment;
  const void* module;
  const BaseInfo* bases;
  std::string (*format)(const void* value);  // Null unless declared.
  const TypeDescription& (*describe)();      // Null unless reflected.
};

class TypeDeclaration;

// A TypeInfo, and what is needed to take a declaration out of it again.
struct TypeRecord : TypeInfo {
  std::string_view spelling;
  TypeDeclaration* declarations;  // A list, oldest first.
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

template <class T>
constexpr std::string_view BuiltInName(About<T> /*type*/) {
  return {};
}
#define TAGBUS_INTERNAL_NAME(...)                              \
  constexpr std::string_view BuiltInName(About<__VA_ARGS__>) { \
    return #__VA_ARGS__;                                       \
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

// Integers go by their width, since std::int64_t is `long` on one platform and
// `long long` on another. Two of one width are still two types.
template <class T>
constexpr std::string_view PortableName(std::string_view built_in) {
  if constexpr (std::is_integral_v<T>) {
    if (built_in == "bool" || built_in.starts_with("char") ||
        built_in == "wchar_t") {
      return built_in;
    }
    constexpr bool kSigned = std::is_signed_v<T>;
    return sizeof(T) == 1   ? (kSigned ? "int8" : "uint8")
           : sizeof(T) == 2 ? (kSigned ? "int16" : "uint16")
           : sizeof(T) == 4 ? (kSigned ? "int" : "uint")
                            : (kSigned ? "int64" : "uint64");
  } else {
    return built_in;
  }
}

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
constexpr TypeRecord MakeTypeRecord() {
  TypeRecord type{};
  type.spelling = CompilerSpelling<T>();
  type.spelling_hash = Fnv1a(type.spelling.substr(0, type.spelling.find('<')));
  const std::string_view built_in = internal::BuiltInName(About<T>());
  type.declared = !built_in.empty();
  type.name = type.declared ? PortableName<T>(built_in) : type.spelling;
  type.name_hash = type.declared ? Fnv1a(built_in) : type.spelling_hash;
  type.is_empty = std::is_empty_v<T>;
  type.size = sizeof(T);
  type.alignment = alignof(T);
  type.module = &module_marker;
  type.bases = kEmptyBaseTable;
  return type;
}

// Its address is the type's id.
template <class T>
inline constinit TypeRecord type_info_of = MakeTypeRecord<T>();

// The bases whose declaration this source file has seen. Another file may know
// more, so use this to refuse code, not to choose what it does.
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

}  // namespace internal
}  // namespace tagbus

#endif  // TAGBUS_CORE_INTERNAL_TYPE_INFO_H_
