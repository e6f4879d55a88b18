// What reflection records about a type, for code that meets the type only at
// run time. Such code reads a value with walk.h and sets one with fill.h. A
// description belongs to the module that declared it and is valid while that is
// loaded, in static destructors too.

#ifndef TAGBUS_REFLECT_DESCRIPTION_H_
#define TAGBUS_REFLECT_DESCRIPTION_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/value_ops.h"
#include "tagbus/core/type_id.h"
#include "tagbus/reflect/function.h"

namespace tagbus {

// Structs, lists and maps lie at most this deep within a value that travels.
inline constexpr int kMaxValueDepth = 64;

// How a value without parts is stored.
enum class Scalar : std::uint8_t {
  kNone,
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
  kFloat,
  kDouble,
  kLongDouble,
  kString,
};

// A function, since a type may contain itself.
using DescriptionGetter = const TypeDescription& (*)();

struct FieldDescription {
  TAGBUS_ALWAYS_INLINE void* In(void* object) const {
    return locate != nullptr ? locate(object)
                             : static_cast<std::byte*>(object) + offset;
  }
  TAGBUS_ALWAYS_INLINE const void* In(const void* object) const {
    return In(const_cast<void*>(object));
  }

  std::string_view name;  // Followed by a zero byte.
  DescriptionGetter type = nullptr;
  // Set for a number, a bool or a string, which spares a walk calling `type`.
  Scalar scalar = Scalar::kNone;
  std::size_t offset = 0;
  void* (*locate)(void* object) = nullptr;  // Null if `offset` holds.
};

struct Enumerator {
  std::string_view name;
  std::int64_t value;  // The bits, if it is unsigned.
};

namespace internal {

// Borrows a callable that is handed a part of a value and says whether to go
// on: a stand-in, or a map's key and what that maps to.
class PartCallback {
 public:
  template <class Fn>
  explicit PartCallback(const Fn* fn)
      : fn_(fn), call_([](const void* self, void* part, void* mapped) -> bool {
          return (*static_cast<const Fn*>(self))(part, mapped);
        }) {}

  bool operator()(const void* part, const void* mapped = nullptr) const {
    return call_(fn_, const_cast<void*>(part), const_cast<void*>(mapped));
  }

 private:
  const void* fn_;
  bool (*call_)(const void* fn, void* part, void* mapped);
};

// How walks reach the parts of a value. Each kind sets those that it needs.
struct PartOps {
  // The length of a list or a map, 1 or 0 for an optional, or the index of a
  // variant's alternative.
  std::size_t (*measure)(const void* value) = nullptr;
  // Gives it that measure, with new parts. Null for an array.
  void (*reset)(void* value, std::size_t measure) = nullptr;
  // A list's element, or what an optional or a variant holds.
  void* (*at)(void* value, std::size_t index) = nullptr;
  // Shows each entry of a map, or the stand-in.
  bool (*show)(const void* value, PartCallback visit) = nullptr;
  // Has `fill` set a new entry, or the stand-in, and stores that.
  bool (*store)(void* value, PartCallback fill, std::string& problem) = nullptr;
};

}  // namespace internal

struct TypeDescription {
  enum class Kind : std::uint8_t {
    kOpaque,     // Only its id is known.
    kScalar,     // A number, bool, std::string, or enum that is not reflected.
    kEnum,       // Has `enumerators` and a `scalar`.
    kStruct,     // Has `fields`.
    kList,       // A vector or an array. Its part is the element.
    kMap,        // Its parts are the key and what that maps to.
    kOptional,   // Its part is what it may hold.
    kVariant,    // Its parts are the alternatives.
    kStandIn,    // Travels as its part, as a duration does as its count.
    kReference,  // A tagbus::Reference.
  };

  const TypeDescription& Part(std::size_t index = 0) const {
    return parts[index]();
  }
  bool IsDuration() const { return unit.numerator != 0; }

  // Each is null if there is no such thing.
  TAGBUS_API const FieldDescription* FindField(std::string_view name) const;
  TAGBUS_API const Enumerator* FindEnumerator(std::string_view name) const;
  TAGBUS_API const Enumerator* FindEnumerator(std::int64_t value) const;

  TypeId type;
  Kind kind = Kind::kOpaque;
  Scalar scalar = Scalar::kNone;
  std::span<const Enumerator> enumerators;
  std::span<const DescriptionGetter> parts;
  internal::PartOps ops;

  // The seconds in one count of a duration.
  struct {
    std::int64_t numerator = 0;
    std::int64_t denominator = 1;
  } unit;

  // With what it inherits from declared bases.
  std::span<const FieldDescription> fields;
  std::span<const FunctionDescription> functions;

  // Why a copy that is made from the parts would not be whole, or empty.
  std::string_view flaw;

  // Both null unless the type can be default-constructed and moved, and is
  // reflected, a scalar or has a stand-in.
  void (*construct)(void* memory) = nullptr;
  const internal::ValueOps* value_ops = nullptr;
};

// Null unless the type is reflected, arithmetic or std::string.
TAGBUS_API const TypeDescription* Describe(TypeId type);

// Names a field, at any depth, that would be lost if a value were walked and
// filled in again, and says why. Empty if none would, but for those that are
// left out on purpose.
TAGBUS_API std::string FindLoss(const TypeDescription& type);

}  // namespace tagbus

#endif  // TAGBUS_REFLECT_DESCRIPTION_H_
