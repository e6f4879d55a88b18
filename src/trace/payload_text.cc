#include <charconv>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "tagbus/core/diagnostics.h"
#include "tagbus/reflect/description.h"
#include "tagbus/reflect/walk.h"
#include "tagbus/trace/text.h"

namespace tagbus {
namespace {

using internal::Concat;

std::string UnitOf(const TypeDescription& duration) {
  const auto [numerator, denominator] = duration.unit;
  const std::pair<std::int64_t, std::int64_t> unit(numerator, denominator);
  constexpr std::pair<decltype(unit), std::string_view> kNames[] = {
      {{1, 1'000'000'000}, "ns"}, {{1, 1'000'000}, "us"},
      {{1, 1000}, "ms"},          {{1, 1}, "s"},
      {{60, 1}, "min"},           {{3600, 1}, "h"}};
  for (const auto& [known, name] : kNames) {
    if (known == unit) return std::string(name);
  }
  return Concat(" x ", numerator, "/", denominator, "s");
}

class Writer : public Visitor {
 public:
  // As its own type, or else as a declared base. False if nothing describes it.
  bool Write(TypeId type, const void* value) {
    if (const TypeDescription* description = Describe(type)) {
      cut_ = !Walk(*description, value, *this) || cut_;
      return true;
    }
    return Format(type, value) || WriteAsBase(type, value);
  }

  std::string Finish() && {
    if (text_.size() > kMaxPayloadText) {
      text_.resize(kMaxPayloadText);
      cut_ = true;
    }
    return cut_ ? text_ + "..." : std::move(text_);
  }

  static constexpr bool kTakesScalars = true;
  bool Takes(const TypeDescription& type, const void* value) {
    return Format(type.type, value);
  }
  bool HasEnough() const { return text_.size() > kMaxPayloadText; }

  void Bool(bool value) { text_ += value ? "true" : "false"; }
  void Signed(std::int64_t value) { Number(value); }
  void Unsigned(std::uint64_t value) { Number(value); }
  void Float(float value) { Number(value); }
  void Double(double value) { Number(value); }
  void String(std::string_view value) {
    text_ += Concat("\"", value.substr(0, kMaxPayloadText), "\"");
  }
  void Enum(const TypeDescription& /*type*/, const Enumerator& value) {
    text_ += value.name;
  }
  void Refer(const Reference& value) { text_ += ToString(ToTarget(value)); }
  void Opaque(const TypeDescription& type, const void* value) {
    if (!WriteAsBase(type.type, value))
      text_ += Concat("<", type.type.Name(), ">");
  }
  void Absent() { text_ += "none"; }

  void BeginStruct(const TypeDescription& /*type*/) { Open('{'); }
  void BeginField(const FieldDescription& field) {
    Separate();
    text_ += field.name;
    text_ += ": ";
  }
  void EndStruct() { Close('}'); }
  void BeginList(std::size_t /*size*/) { Open('['); }
  void BeginElement(std::size_t /*index*/) { Separate(); }
  void EndList() { Close(']'); }
  void BeginMap(std::size_t /*size*/) { Open('{'); }
  void BeginKey() { Separate(); }
  void BeginMapped() { text_ += ": "; }
  void EndMap() { Close('}'); }

  template <class WalkIt>
  bool StandIn(const TypeDescription& type, WalkIt walk) {
    if (!walk()) return false;
    if (type.IsDuration()) text_ += UnitOf(type);
    return true;
  }

 private:
  bool Format(TypeId type, const void* value) {
    if (const auto format = type.Info()->format) {
      text_ += format(value);
    } else if (type == TypeId::Of<Tag>()) {
      const Tag tag = *static_cast<const Tag*>(value);
      text_ += tag.IsValid() ? tag.Name() : "none";
    } else {
      return false;
    }
    return true;
  }

  // This starts another walk, so a type that holds itself must end here too.
  bool WriteAsBase(TypeId type, const void* value) {
    if (bases_entered_ == kMaxValueDepth) return false;
    ++bases_entered_;
    const auto* base = type.Info()->bases;
    while (base->type != nullptr &&
           !Write(TypeId(base->type), base->upcast(value))) {
      ++base;
    }
    --bases_entered_;
    return base->type != nullptr;
  }

  // For a float, the fewest digits that tell it from any other.
  template <class T>
  void Number(T value) {
    char digits[32];
    text_.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
  }

  void Open(char bracket) {
    text_ += bracket;
    is_first_ = true;
  }
  void Separate() {
    if (!std::exchange(is_first_, false)) text_ += ", ";
  }
  void Close(char bracket) {
    text_ += bracket;
    is_first_ = false;
  }

  std::string text_;
  bool is_first_ = false;
  bool cut_ = false;
  int bases_entered_ = 0;
};

}  // namespace

std::string PayloadText(const MessageView& message) {
  Writer writer;
  if (message.HasPayload()) writer.Write(message.Type(), message.Data());
  return std::move(writer).Finish();
}

}  // namespace tagbus
