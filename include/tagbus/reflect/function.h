// A reflected method: its name, its signature, and a way to call it without
// knowing its class. reflect.h declares them.

#ifndef TAGBUS_REFLECT_FUNCTION_H_
#define TAGBUS_REFLECT_FUNCTION_H_

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/signature.h"
#include "tagbus/core/type_id.h"

namespace tagbus {

struct Parameter {
  // A value and a const reference are both kIn: one stands for the other.
  enum class Direction : std::uint8_t { kIn, kInOut };

  TypeId type;
  Direction direction = Direction::kIn;

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

struct Signature {
  TypeId result;
  std::span<const Parameter> parameters;

  // Such as "void(int, Damage&)".
  TAGBUS_API std::string ToString() const;
};

TAGBUS_API bool operator==(const Signature& a, const Signature& b);

struct FunctionDescription {
  std::string_view name;
  Signature signature;
  // `arguments` points to one value for each parameter. The result, if there is
  // one, is constructed at `result`.
  void (*invoke)(void* object, void* const* arguments, void* result) = nullptr;
};

namespace internal {

template <class T>
constexpr Parameter DescribeParameter() {
  constexpr bool kWritable = std::is_lvalue_reference_v<T> &&
                             !std::is_const_v<std::remove_reference_t<T>>;
  return {TypeId::Of<T>(),
          kWritable ? Parameter::Direction::kInOut : Parameter::Direction::kIn};
}

template <class Function>
struct DescribedSignature;

template <class R, class... Args>
struct DescribedSignature<R(Args...)> {
  static_assert(!std::is_reference_v<R>,
                "tagbus: a function called by name returns a value or void");

  // The spare element keeps the array from being empty.
  static constexpr Parameter kParameters[] = {DescribeParameter<Args>()..., {}};
  static constexpr Signature kValue{TypeId::Of<R>(),
                                    {kParameters, sizeof...(Args)}};

  template <class T, auto kMethod>
  static void Invoke(void* object, [[maybe_unused]] void* const* arguments,
                     [[maybe_unused]] void* result) {
    [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      auto& self = AsClassOf(kMethod, *static_cast<T*>(object));
      if constexpr (std::is_void_v<R>) {
        (self.*kMethod)(Argument<Args>(arguments[kIndex])...);
      } else {
        ::new (result) R((self.*kMethod)(Argument<Args>(arguments[kIndex])...));
      }
    }(std::index_sequence_for<Args...>());
  }

  template <class T>
  static decltype(auto) Argument(void* value) {
    if constexpr (std::is_lvalue_reference_v<T>) {
      return *static_cast<std::remove_reference_t<T>*>(value);
    } else {
      using Value = std::remove_cvref_t<T>;
      static_assert(std::is_copy_constructible_v<Value>,
                    "tagbus: a function called by name takes what cannot be "
                    "copied by reference");
      return Value(*static_cast<const Value*>(value));
    }
  }
};

// The caller has checked that `function` takes these arguments and returns R.
template <class R, class... Args>
R CallDescribed(const FunctionDescription& function, const void* object,
                Args&... args) {
  void* self = const_cast<void*>(object);
  void* const arguments[] = {
      const_cast<void*>(static_cast<const void*>(__builtin_addressof(args)))...,
      nullptr};
  if constexpr (std::is_void_v<R>) {
    function.invoke(self, arguments, nullptr);
  } else {
    alignas(R) std::byte storage[sizeof(R)];
    function.invoke(self, arguments, storage);
    struct Built {
      R* value;
      ~Built() { value->~R(); }
    } built{std::launder(reinterpret_cast<R*>(storage))};
    return std::move(*built.value);
  }
}

// Finds the function of `type` that is called `name` and that `fits`. If there
// is none, `error` says what was `wanted` and lists the functions there are.
struct FunctionQuery {
  std::string_view name;
  const Signature* signature = nullptr;  // Null to use the two below.
  bool (*fits)(const Signature&) = nullptr;
  std::string_view wanted = {};
};
TAGBUS_API const FunctionDescription* FindFunction(const TypeDescription& type,
                                                   const FunctionQuery& query,
                                                   std::string& error);

// The same, with the error reported.
TAGBUS_API const FunctionDescription* FindFunction(const TypeDescription& type,
                                                   const FunctionQuery& query);

template <class T>
const TypeDescription& DescribeReflected();

template <class T>
const TypeDescription& DescribeFunctionsOf() {
  static_assert(!std::is_const_v<T>,
                "tagbus: binding by name needs an object that is not const");
  static_assert(
      requires { TagbusMembers(About<T>()); },
      "tagbus: binding by name needs TAGBUS_REFLECT(Class, \"name\", "
      "&Class::Function...) beside the class");
  return DescribeReflected<T>();
}

}  // namespace internal

template <class Function>
inline constexpr const Signature& kSignatureOf =
    internal::DescribedSignature<Function>::kValue;

}  // namespace tagbus

#endif  // TAGBUS_REFLECT_FUNCTION_H_
