// What a typed channel carries, for code that knows the channel only as a Tag:
// a script host, a debugging tool or a network link. Any thread may ask.
//
//   const auto carried = tagbus::ChannelType::Find(tag);
//   if (carried.has_value() && !carried->Accepts(type))
//   Refuse(carried->Name());

#ifndef TAGBUS_TAGS_CHANNEL_TYPE_H_
#define TAGBUS_TAGS_CHANNEL_TYPE_H_

#include <cstddef>
#include <optional>
#include <string_view>

#include "tagbus/core/api.h"
#include "tagbus/core/type_id.h"
#include "tagbus/tags/tag.h"

namespace tagbus {

// It holds no pointer into the type's module, which may be unloaded.
class TAGBUS_API ChannelType {
 public:
  explicit ChannelType(TypeId type);

  // Empty unless TAGBUS_DEFINE_CHANNEL or ChannelOf has given the tag a type.
  static std::optional<ChannelType> Find(Tag tag);

  // As TypeId::Name gives it. It lasts until the process ends.
  std::string_view Name() const { return name_; }
  bool IsVoid() const { return size_ == 0; }
  // Whether the payload may be left out: there is none, or it is an empty
  // struct.
  bool IsEmpty() const { return is_empty_; }
  // Whether `type` is this one, or is declared to derive from it.
  bool Accepts(TypeId type) const;

  friend bool operator==(const ChannelType&, const ChannelType&) = default;

 private:
  std::string_view name_;
  std::size_t size_ = 0;
  bool is_empty_ = true;
};

// ChannelOf, for a type that is known at run time and is not void.
TAGBUS_API Tag ChannelOf(TypeId type);

}  // namespace tagbus

#endif  // TAGBUS_TAGS_CHANNEL_TYPE_H_
