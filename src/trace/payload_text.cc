#include <charconv>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "tagbus/core/diagnostics.h"
#include "tagbus/reflect/description.h"
#include "tagbus/trace/text.h"

namespace tagbus {
namespace {

using Kind = TypeDescription::Kind;

class Writer {
 public:
  // Falls back on the type's declared bases. False if nothing describes it.
  bool Write(TypeId type, const void* value,
             const TypeDescription* description) {
    if (const auto format = type.Info()->format) {
      text_ += format(value);
    } else if (type == TypeId::Of<Tag>()) {
      text_ += static_cast<const Tag*>(value)->Name();
    } else if (description != nullptr && description->kind != Kind::kOpaque) {
      Write(*description, value);
    } else {
      for (const auto* base = type.Info()->bases; base->type != nullptr;
           ++base) {
        const TypeId id(base->type);
        if (Write(id, base->upcast(value), Describe(id))) return true;
      }
      return false;
    }
    return true;
  }

  std::string Finish() && {
    if (IsFull()) text_.replace(kMaxPayloadText, std::string::npos, "...");
    return std::move(text_);
  }

 private:
  bool IsFull() const { return text_.size() > kMaxPayloadText; }

  void WritePart(const TypeDescription& type, const void* value) {
    if (!Write(type.type, value, &type))
      text_ += internal::Concat("<", type.type.Name(), ">");
  }

  void Write(const TypeDescription& type, const void* value) {
    switch (type.kind) {
      case Kind::kBool:
        text_ += *static_cast<const bool*>(value) ? "true" : "false";
        break;
      case Kind::kFloat:
        WriteFloat(type, type.get_float(value));
        break;
      case Kind::kString:
        text_ += internal::Concat(
            "\"",
            std::string_view(*static_cast<const std::string*>(value))
                .substr(0, kMaxPayloadText),
            "\"");
        break;
      case Kind::kVector:
        text_ += '[';
        for (std::size_t i = 0; i < type.size(value) && !IsFull(); ++i) {
          text_ += i > 0 ? ", " : "";
          WritePart(type.element(), type.at(const_cast<void*>(value), i));
        }
        text_ += ']';
        break;
      case Kind::kStruct:
        text_ += '{';
        for (const FieldDescription& field : type.fields) {
          text_ += internal::Concat(&field != type.fields.data() ? ", " : "",
                                    field.name, ": ");
          WritePart(field.type(), field.In(value));
        }
        text_ += '}';
        break;
      default:
        WriteInteger(type, type.get_integer(value));
    }
  }

  // The fewest digits that tell it from any other.
  void WriteFloat(const TypeDescription& type, double number) {
    char digits[32];
    const auto written = type.type == TypeId::Of<float>()
                             ? std::to_chars(digits, std::end(digits),
                                             static_cast<float>(number))
                             : std::to_chars(digits, std::end(digits), number);
    text_.append(digits, written.ptr);
  }

  void WriteInteger(const TypeDescription& type, std::int64_t integer) {
    if (const Enumerator* enumerator = type.FindEnumerator(integer)) {
      text_ += enumerator->name;
    } else {
      text_ += type.is_signed
                   ? std::to_string(integer)
                   : std::to_string(static_cast<std::uint64_t>(integer));
    }
  }

  std::string text_;
};

}  // namespace

std::string PayloadText(const MessageView& message) {
  Writer writer;
  if (message.HasPayload())
    writer.Write(message.Type(), message.Data(), Describe(message.Type()));
  return std::move(writer).Finish();
}

}  // namespace tagbus
