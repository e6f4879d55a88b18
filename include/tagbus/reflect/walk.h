// The one walk over a reflected value. It tells a visitor of each part, in
// order; fill.h goes the other way.
//
//   struct Adder : tagbus::Visitor {
//     void Signed(std::int64_t number) { sum += number; }
//     std::int64_t sum = 0;
//   } adder;
//   tagbus::Walk(tagbus::Describe<Damage>(), &damage, adder);
//
// The visitor's methods are inlined. A field that is a number or a string costs
// one switch, and nothing allocates but the making of a stand-in.

#ifndef TAGBUS_REFLECT_WALK_H_
#define TAGBUS_REFLECT_WALK_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "tagbus/core/api.h"
#include "tagbus/core/stand_in.h"
#include "tagbus/reflect/description.h"
#include "tagbus/reflect/internal/scalar.h"

namespace tagbus {

// Derive from this, and hide the methods that you have a use for.
struct Visitor {
  // Returns true to deal with a value itself, so that the walk does not enter
  // it. Scalar fields are offered only with kTakesScalars.
  bool Takes(const TypeDescription& /*type*/, const void* /*value*/) {
    return false;
  }
  static constexpr bool kTakesScalars = false;

  // Asked before each element or entry. True ends the walk.
  bool HasEnough() const { return false; }

  void Bool(bool /*value*/) {}
  void Signed(std::int64_t /*value*/) {}
  void Unsigned(std::uint64_t /*value*/) {}
  void Float(float /*value*/) {}
  void Double(double /*value*/) {}
  void String(std::string_view /*value*/) {}
  // A value that has no name comes as a number.
  void Enum(const TypeDescription& /*type*/, const Enumerator& /*value*/) {}
  void Refer(const Reference& /*value*/) {}
  void Opaque(const TypeDescription& /*type*/, const void* /*value*/) {}

  // An optional is Absent, or Present and then its value.
  void Absent() {}
  void Present() {}

  void BeginStruct(const TypeDescription& /*type*/) {}
  void BeginField(const FieldDescription& /*field*/) {}
  void EndField(const FieldDescription& /*field*/) {}
  void EndStruct() {}

  void BeginList(std::size_t /*size*/) {}
  void BeginElement(std::size_t /*index*/) {}
  void EndElement(std::size_t /*index*/) {}
  void EndList() {}

  // Entries come in the map's own order.
  void BeginMap(std::size_t /*size*/) {}
  void BeginKey() {}
  void BeginMapped() {}
  void EndEntry() {}
  void EndMap() {}

  void BeginVariant(const TypeDescription& /*type*/, std::size_t /*index*/) {}
  void EndVariant() {}

  // Calls `walk()`, which walks the stand-in of a `type`, and returns that.
  template <class WalkIt>
  bool StandIn(const TypeDescription& /*type*/, WalkIt walk) {
    return walk();
  }
};

namespace internal {

// Holds nothing that has a destructor, so a visitor may leave by longjmp from
// anywhere but within a stand-in.
template <class V>
class Walker {
 public:
  explicit Walker(V& visitor) : visitor_(visitor) {}

  bool Walk(const TypeDescription& type, const void* value, int depth) const {
    using Kind = TypeDescription::Kind;
    if (visitor_.Takes(type, value)) return true;
    switch (type.kind) {
      case Kind::kStruct:
        return depth < kMaxValueDepth && WalkStruct(type, value, depth + 1);
      case Kind::kList:
        return depth < kMaxValueDepth && WalkList(type, value, depth + 1);
      case Kind::kMap:
        return depth < kMaxValueDepth && WalkMap(type, value, depth + 1);
      case Kind::kOptional:
        return WalkOptional(type, value, depth);
      case Kind::kVariant:
        return WalkVariant(type, value, depth);
      case Kind::kStandIn:
        return WalkStandIn(type, value, depth);
      case Kind::kEnum:
        if (const Enumerator* named =
                type.FindEnumerator(LoadBits(type.scalar, value))) {
          visitor_.Enum(type, *named);
          break;
        }
        [[fallthrough]];
      case Kind::kScalar:
        WalkScalar(type.scalar, value);
        break;
      case Kind::kReference:
        visitor_.Refer(*static_cast<const Reference*>(value));
        break;
      case Kind::kOpaque:
        visitor_.Opaque(type, value);
        break;
    }
    return true;
  }

 private:
  TAGBUS_ALWAYS_INLINE void WalkScalar(Scalar scalar, const void* value) const {
    WithScalarType(scalar, [&](auto identity) TAGBUS_INLINE_LAMBDA {
      using T = typename decltype(identity)::type;
      if constexpr (std::is_same_v<T, std::string>) {
        visitor_.String(*static_cast<const T*>(value));
      } else if constexpr (std::is_same_v<T, bool>) {
        visitor_.Bool(LoadNumber<T>(value));
      } else if constexpr (std::is_same_v<T, float>) {
        visitor_.Float(LoadNumber<T>(value));
      } else if constexpr (std::is_floating_point_v<T>) {
        visitor_.Double(static_cast<double>(LoadNumber<T>(value)));
      } else if constexpr (std::is_signed_v<T>) {
        visitor_.Signed(LoadNumber<T>(value));
      } else {
        visitor_.Unsigned(LoadNumber<T>(value));
      }
    });
  }

  TAGBUS_ALWAYS_INLINE bool WalkStruct(const TypeDescription& type,
                                       const void* value, int depth) const {
    visitor_.BeginStruct(type);
    for (const FieldDescription& field : type.fields) {
      visitor_.BeginField(field);
      if (!V::kTakesScalars && field.scalar != Scalar::kNone) {
        WalkScalar(field.scalar, field.In(value));
      } else if (!Walk(field.type(), field.In(value), depth)) {
        return false;
      }
      visitor_.EndField(field);
    }
    visitor_.EndStruct();
    return true;
  }

  bool WalkList(const TypeDescription& type, const void* value,
                int depth) const {
    const TypeDescription& element = type.Part();
    const std::size_t size = type.ops.measure(value);
    visitor_.BeginList(size);
    for (std::size_t i = 0; i < size; ++i) {
      if (visitor_.HasEnough()) return false;
      visitor_.BeginElement(i);
      if (!Walk(element, At(type, value, i), depth)) return false;
      visitor_.EndElement(i);
    }
    visitor_.EndList();
    return true;
  }

  bool WalkMap(const TypeDescription& type, const void* value,
               int depth) const {
    const auto entry = [&](const void* key, const void* mapped) {
      if (visitor_.HasEnough()) return false;
      visitor_.BeginKey();
      if (!Walk(type.Part(0), key, depth)) return false;
      visitor_.BeginMapped();
      if (!Walk(type.Part(1), mapped, depth)) return false;
      visitor_.EndEntry();
      return true;
    };
    visitor_.BeginMap(type.ops.measure(value));
    if (!type.ops.show(value, PartCallback(&entry))) return false;
    visitor_.EndMap();
    return true;
  }

  bool WalkOptional(const TypeDescription& type, const void* value,
                    int depth) const {
    if (type.ops.measure(value) == 0) {
      visitor_.Absent();
      return true;
    }
    visitor_.Present();
    return Walk(type.Part(), At(type, value, 0), depth);
  }

  bool WalkVariant(const TypeDescription& type, const void* value,
                   int depth) const {
    const std::size_t index = type.ops.measure(value);
    if (index >= type.parts.size()) {  // An exception left it without a value.
      visitor_.Opaque(type, value);
      return true;
    }
    visitor_.BeginVariant(type, index);
    if (!Walk(type.Part(index), At(type, value, index), depth)) return false;
    visitor_.EndVariant();
    return true;
  }

  bool WalkStandIn(const TypeDescription& type, const void* value,
                   int depth) const {
    const auto part = [&](const void* stand_in, const void* /*mapped*/) {
      return visitor_.StandIn(
          type, [&] { return Walk(type.Part(), stand_in, depth); });
    };
    return type.ops.show(value, PartCallback(&part));
  }

  static const void* At(const TypeDescription& type, const void* value,
                        std::size_t index) {
    return type.ops.at(const_cast<void*>(value), index);
  }

  V& visitor_;
};

}  // namespace internal

// False if it ended early: the visitor had enough, or the value is deeper than
// kMaxValueDepth. What had begun by then is not ended.
template <class V>
bool Walk(const TypeDescription& type, const void* value, V& visitor) {
  return internal::Walker<V>(visitor).Walk(type, value, 0);
}

}  // namespace tagbus

#endif  // TAGBUS_REFLECT_WALK_H_
