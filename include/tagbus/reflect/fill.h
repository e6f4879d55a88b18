// The walk of walk.h in the other direction: sets a reflected value from a
// source, such as a Lua table or a form. The source says what it has for each
// part. Fill checks that this fits, and names the place where it does not:
//
//   if (!tagbus::Fill(type, value, source))
//     Print(type.type.Name(), source.Problem());  // game.Hit.at[2]: ...
//
// A source derives from tagbus::Source and has these methods. Each returns
// false once it has called Fail, or once a callback has returned false. What it
// is handed holds the present value, which it may leave.
//
//   bool Bool(bool&);
//   bool Signed(std::int64_t&);     // Every integer but an unsigned 64-bit
//   one. bool Unsigned(std::uint64_t&); bool Double(double&); bool
//   String(std::string&); bool Refer(Reference&);         // Its `type` says
//   what is wanted.
//   // An empty name means that it has a number instead, which is asked next.
//   bool Enum(const TypeDescription&, std::string_view& name);
//
//   // Calls fill(field) for those that it has, in any order.
//   bool Struct(const TypeDescription&, auto fill);
//   // Calls reset(new_size), then fill(index) for each element.
//   bool List(const TypeDescription&, std::size_t size, auto reset, auto fill);
//   // Calls clear(), then add(between) for each entry. That asks for the key,
//   // calls between(), and asks for what the key maps to.
//   bool Map(const TypeDescription&, auto clear, auto add);
//   // Each calls fill(choice): 1 or 0 for whether an optional has a value, or
//   // the index of a variant's alternative.
//   bool Optional(const TypeDescription&, std::size_t present, auto fill);
//   bool Variant(const TypeDescription&, std::size_t index, auto fill);

#ifndef TAGBUS_REFLECT_FILL_H_
#define TAGBUS_REFLECT_FILL_H_

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "tagbus/core/api.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/stand_in.h"
#include "tagbus/reflect/description.h"
#include "tagbus/reflect/internal/scalar.h"

namespace tagbus {

class TAGBUS_API Source {
 public:
  // Hide this to set some types yourself, and return whether that went well.
  // Scalar fields are not offered.
  std::optional<bool> Takes(const TypeDescription& /*type*/, void* /*value*/) {
    return std::nullopt;
  }
  // What a problem calls the first element of a list.
  static constexpr std::size_t kFirstIndex = 0;

  // The path within the value and the cause, as in ".at[2]: expected a number".
  const std::string& Problem() const { return problem_; }

  // Each returns false.
  bool Fail(std::string_view cause);
  // Puts a step, such as ".at", in front of the problem's path.
  bool FailWithin(std::string_view step);
  bool FailToFit(std::int64_t number, TypeId type);
  bool FailToFit(double number, TypeId type);
  // `name` is none of the type's fields or enumerators.
  bool FailToFind(std::string_view name, const TypeDescription& type);

 private:
  std::string problem_;
};

namespace internal {

template <class S>
class Filler {
 public:
  explicit Filler(S& source) : source_(source) {}

  bool Fill(const TypeDescription& type, void* value, int depth) const {
    using Kind = TypeDescription::Kind;
    if (const std::optional<bool> done = source_.Takes(type, value))
      return *done;
    switch (type.kind) {
      case Kind::kScalar:
        return FillScalar(type.scalar, value, [&] { return type.type; });
      case Kind::kEnum:
        return FillEnum(type, value);
      case Kind::kStruct:
        return MayEnter(depth) && FillStruct(type, value, depth + 1);
      case Kind::kList:
        return MayEnter(depth) && FillList(type, value, depth + 1);
      case Kind::kMap:
        return MayEnter(depth) && FillMap(type, value, depth + 1);
      case Kind::kOptional:
      case Kind::kVariant:
        return FillChoice(type, value, depth);
      case Kind::kStandIn:
        return Store(type, value, [&](void* stand_in, void* /*mapped*/) {
          return Fill(type.Part(), stand_in, depth);
        });
      case Kind::kReference:
        return source_.Refer(*static_cast<Reference*>(value));
      case Kind::kOpaque:
        break;
    }
    return CannotSet(type);
  }

 private:
  bool MayEnter(int depth) const {
    return depth < kMaxValueDepth ||
           source_.Fail(
               Concat("nested more than ", kMaxValueDepth, " levels deep"));
  }

  bool CannotSet(const TypeDescription& type) const {
    return source_.Fail(Concat("cannot set a ", type.type.Name()));
  }

  // `type()` is needed only for an error.
  template <class GetType>
  TAGBUS_ALWAYS_INLINE bool FillScalar(Scalar scalar, void* value,
                                       GetType type) const {
    return WithScalarType(scalar, [&](auto identity) TAGBUS_INLINE_LAMBDA {
      using T = typename decltype(identity)::type;
      if constexpr (std::is_same_v<T, std::string>) {
        return source_.String(*static_cast<T*>(value));
      } else {
        T number = LoadNumber<T>(value);
        if (!FillNumber(number, type)) return false;
        std::memcpy(value, &number, sizeof(T));
        return true;
      }
    });
  }

  template <class T, class GetType>
  TAGBUS_ALWAYS_INLINE bool FillNumber(T& number,
                                       [[maybe_unused]] GetType type) const {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_same_v<T, bool>) {
      return source_.Bool(number);
    } else if constexpr (std::is_same_v<T, std::uint64_t>) {
      return source_.Unsigned(number);
    } else if constexpr (std::is_integral_v<T>) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number.
      std::int64_t wide = number;
      if (!source_.Signed(wide)) return false;
      if (wide < (Limits::min)() || wide > (Limits::max)())
        return source_.FailToFit(wide, type());
      number = static_cast<T>(wide);
      return true;
    } else {
      auto wide = static_cast<double>(number);
      if (!source_.Double(wide)) return false;
      if (std::abs(wide) > (Limits::max)() && std::isfinite(wide))
        return source_.FailToFit(wide, type());
      number = static_cast<T>(wide);
      return true;
    }
  }

  bool FillEnum(const TypeDescription& type, void* value) const {
    const Enumerator* named = type.FindEnumerator(LoadBits(type.scalar, value));
    std::string_view name = named != nullptr ? named->name : "";
    if (!source_.Enum(type, name)) return false;
    if (name.empty())
      return FillScalar(type.scalar, value, [&] { return type.type; });
    named = type.FindEnumerator(name);
    if (named == nullptr) return source_.FailToFind(name, type);
    StoreBits(type.scalar, value, named->value);
    return true;
  }

  bool FillStruct(const TypeDescription& type, void* value, int depth) const {
    return source_.Struct(type, [&](const FieldDescription& field) {
      const bool filled = field.scalar != Scalar::kNone
                              ? FillScalar(field.scalar, field.In(value),
                                           [&] { return field.type().type; })
                              : Fill(field.type(), field.In(value), depth);
      return filled || source_.FailWithin(Concat(".", field.name));
    });
  }

  bool FillList(const TypeDescription& type, void* value, int depth) const {
    if (!type.flaw.empty()) return CannotSet(type);
    const TypeDescription& element = type.Part();
    const std::size_t old_size = type.ops.measure(value);
    const auto reset = [&](std::size_t size) {
      if (type.ops.reset != nullptr) type.ops.reset(value, size);
      return type.ops.reset != nullptr || size == old_size ||
             source_.Fail(
                 Concat("expected ", old_size, " elements, got ", size));
    };
    return source_.List(type, old_size, reset, [&](std::size_t index) {
      return Fill(element, type.ops.at(value, index), depth) ||
             source_.FailWithin(Concat("[", index + S::kFirstIndex, "]"));
    });
  }

  bool FillMap(const TypeDescription& type, void* value, int depth) const {
    if (!type.flaw.empty()) return CannotSet(type);
    const auto clear = [&] { type.ops.reset(value, 0); };
    return source_.Map(type, clear, [&](auto between) {
      return Store(type, value, [&](void* key, void* mapped) {
        if (!Fill(type.Part(0), key, depth)) return false;
        between();
        return Fill(type.Part(1), mapped, depth);
      });
    });
  }

  // What is there already stays if it is chosen again, with its defaults.
  bool FillChoice(const TypeDescription& type, void* value, int depth) const {
    if (!type.flaw.empty()) return CannotSet(type);
    const bool optional = type.kind == TypeDescription::Kind::kOptional;
    const std::size_t old_choice = type.ops.measure(value);
    const auto fill = [&](std::size_t choice) {
      if (!optional && choice >= type.parts.size()) {
        return source_.Fail(Concat("there is no alternative ",
                                   choice + S::kFirstIndex, " among its ",
                                   type.parts.size()));
      }
      if (choice != old_choice) type.ops.reset(value, choice);
      if (optional && choice == 0) return true;
      const std::size_t part = optional ? 0 : choice;
      return Fill(type.Part(part), type.ops.at(value, part), depth);
    };
    return optional ? source_.Optional(type, old_choice, fill)
                    : source_.Variant(type, old_choice, fill);
  }

  template <class FillPart>
  bool Store(const TypeDescription& type, void* value, FillPart fill) const {
    std::string problem;
    return type.ops.store(value, PartCallback(&fill), problem) ||
           (!problem.empty() && source_.Fail(problem));
  }

  S& source_;
};

}  // namespace internal

// If it returns false, the value is valid but only partly set.
template <class S>
bool Fill(const TypeDescription& type, void* value, S& source) {
  return internal::Filler<S>(source).Fill(type, value, 0);
}

}  // namespace tagbus

#endif  // TAGBUS_REFLECT_FILL_H_
