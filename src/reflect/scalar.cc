#include "tagbus/reflect/internal/scalar.h"

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace tagbus::internal {

std::int64_t LoadBits(Scalar scalar, const void* value) {
  return WithScalarType(scalar, [&]<class T>(std::type_identity<T>) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<std::int64_t>(LoadNumber<T>(value));
    } else {
      return std::int64_t{0};
    }
  });
}

void StoreBits(Scalar scalar, void* value, std::int64_t bits) {
  WithScalarType(scalar, [&]<class T>(std::type_identity<T>) {
    if constexpr (std::is_integral_v<T>) {
      const auto number = static_cast<T>(bits);
      std::memcpy(value, &number, sizeof(T));
    }
  });
}

}  // namespace tagbus::internal
