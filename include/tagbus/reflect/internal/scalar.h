// Between a Scalar and the C++ type that it stands for.

#ifndef TAGBUS_REFLECT_INTERNAL_SCALAR_H_
#define TAGBUS_REFLECT_INTERNAL_SCALAR_H_

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

#include "tagbus/core/api.h"
#include "tagbus/reflect/description.h"

namespace tagbus::internal {

template <class T>
constexpr Scalar ScalarOf() {
  if constexpr (std::is_same_v<T, bool>) {
    return Scalar::kBool;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    const Scalar first = std::is_signed_v<T> ? Scalar::kInt8 : Scalar::kUint8;
    return static_cast<Scalar>(static_cast<int>(first) +
                               std::countr_zero(sizeof(T)));
  } else {
    return std::is_same_v<T, float>         ? Scalar::kFloat
           : std::is_same_v<T, double>      ? Scalar::kDouble
           : std::is_same_v<T, long double> ? Scalar::kLongDouble
           : std::is_same_v<T, std::string> ? Scalar::kString
                                            : Scalar::kNone;
  }
}

// Returns `fn(std::type_identity<T>())`, for any scalar but kNone.
template <class Fn>
TAGBUS_ALWAYS_INLINE auto WithScalarType(Scalar scalar, Fn fn) {
  switch (scalar) {
      // clang-format off
    case Scalar::kBool: return fn(std::type_identity<bool>());
    case Scalar::kInt8: return fn(std::type_identity<std::int8_t>());
    case Scalar::kInt16: return fn(std::type_identity<std::int16_t>());
    case Scalar::kInt32: return fn(std::type_identity<std::int32_t>());
    case Scalar::kInt64: return fn(std::type_identity<std::int64_t>());
    case Scalar::kUint8: return fn(std::type_identity<std::uint8_t>());
    case Scalar::kUint16: return fn(std::type_identity<std::uint16_t>());
    case Scalar::kUint32: return fn(std::type_identity<std::uint32_t>());
    case Scalar::kUint64: return fn(std::type_identity<std::uint64_t>());
    case Scalar::kFloat: return fn(std::type_identity<float>());
    case Scalar::kDouble: return fn(std::type_identity<double>());
    case Scalar::kLongDouble: return fn(std::type_identity<long double>());
    default: return fn(std::type_identity<std::string>());
      // clang-format on
  }
}

// As bytes, since the value may be an enum or another integer of that width.
template <class T>
TAGBUS_ALWAYS_INLINE T LoadNumber(const void* value) {
  T number;
  std::memcpy(&number, value, sizeof(T));
  return number;
}

// The value of an enum, as in an Enumerator.
TAGBUS_API std::int64_t LoadBits(Scalar scalar, const void* value);
TAGBUS_API void StoreBits(Scalar scalar, void* value, std::int64_t bits);

}  // namespace tagbus::internal

#endif  // TAGBUS_REFLECT_INTERNAL_SCALAR_H_
