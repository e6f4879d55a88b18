// What TAGBUS_REFLECT records about a type, for code that meets the type only
// at run time: traces, the inspector and scripts. A description belongs to the
// module that declared it and is valid while that is loaded, in static
// destructors too.

#ifndef TAGBUS_REFLECT_DESCRIPTION_H_
#define TAGBUS_REFLECT_DESCRIPTION_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/value_ops.h"
#include "tagbus/core/type_id.h"
#include "tagbus/reflect/function.h"

namespace tagbus {

struct FieldDescription {
  std::string_view name;  // Followed by a zero byte.
  const TypeDescription& (*type)();
  void* (*locate)(void* object);

  const void* In(const void* object) const {
    return locate(const_cast<void*>(object));
  }
};

struct Enumerator {
  std::string_view name;
  std::int64_t value;
};

struct TypeDescription {
  enum class Kind : std::uint8_t {
    kOpaque,  // Only its id is known.
    kBool,
    kInteger,
    kFloat,
    kString,
    kEnum,
    kVector,
    kStruct,
  };

  TypeId type;
  Kind kind = Kind::kOpaque;

  // kInteger and kEnum. An unsigned 64-bit value travels as its bits.
  bool is_signed = false;
  std::int64_t (*get_integer)(const void* value) = nullptr;
  void (*set_integer)(void* value, std::int64_t integer) = nullptr;
  std::span<const Enumerator> enumerators;

  // kFloat.
  double (*get_float)(const void* value) = nullptr;
  void (*set_float)(void* value, double number) = nullptr;

  // kVector. `resize` is null if the element has no default constructor.
  const TypeDescription& (*element)() = nullptr;
  std::size_t (*size)(const void* vector) = nullptr;
  void (*resize)(void* vector, std::size_t size) = nullptr;
  void* (*at)(void* vector, std::size_t index) = nullptr;

  // kStruct, with what it inherits from declared bases.
  std::span<const FieldDescription> fields;
  std::span<const FunctionDescription> functions;

  // Both null unless the type can be default-constructed and moved.
  void (*construct)(void* memory) = nullptr;
  const internal::ValueOps* value_ops = nullptr;

  // Whether a kInteger or a kEnum can hold `integer`.
  TAGBUS_API bool CanHold(std::int64_t integer) const;

  // Each is null if there is no such thing.
  TAGBUS_API const FieldDescription* FindField(std::string_view name) const;
  TAGBUS_API const Enumerator* FindEnumerator(std::string_view name) const;
  TAGBUS_API const Enumerator* FindEnumerator(std::int64_t value) const;
};

// Null unless the type is reflected, arithmetic or std::string.
TAGBUS_API const TypeDescription* Describe(TypeId type);

}  // namespace tagbus

#endif  // TAGBUS_REFLECT_DESCRIPTION_H_
