// Any message, seen without its static type. It borrows the payload, so it is
// good only until the listener that was given it returns.
//
//   bus.RegisterListener(kCombat, &log, [&](tagbus::MessageView message) {
//     if (const Damage* damage = message.As<Damage>()) Print(damage->amount);
//     other_bus.BroadcastMessage(message.Channel(), message);
//   }, {.match = tagbus::Match::kPartial});

#ifndef TAGBUS_BUS_MESSAGE_VIEW_H_
#define TAGBUS_BUS_MESSAGE_VIEW_H_

#include <cstdint>

#include "tagbus/bus/target.h"
#include "tagbus/core/api.h"
#include "tagbus/core/source_location.h"
#include "tagbus/core/type_id.h"
#include "tagbus/tags/tag.h"

namespace tagbus {

class MessageView {
 public:
  MessageView() = default;
  // `data` points to a `type`, or is null for a message without a payload.
  TAGBUS_ALWAYS_INLINE MessageView(TypeId type, const void* data,
                                   Tag channel = {}, const Target& target = {},
                                   SourceLocation sent_from = {},
                                   bool editable = false)
      : type_(type),
        data_(data),
        target_(target.Copy()),
        file_(sent_from.File()),
        line_((sent_from.Line() & ~kEditable) | (editable ? kEditable : 0)),
        channel_(channel) {}

  // The tag that was broadcast.
  TAGBUS_ALWAYS_INLINE Tag Channel() const { return channel_; }
  TAGBUS_ALWAYS_INLINE const Target& GetTarget() const { return target_; }
  TAGBUS_ALWAYS_INLINE SourceLocation SentFrom() const {
    return SourceLocation::Current(file_, line_ & ~kEditable);
  }

  TAGBUS_ALWAYS_INLINE bool HasPayload() const { return !type_.IsVoid(); }
  TAGBUS_ALWAYS_INLINE TypeId Type() const { return type_; }
  TAGBUS_ALWAYS_INLINE const void* Data() const { return data_; }

  // The same message with another payload, such as a copy or a base of its own.
  TAGBUS_ALWAYS_INLINE MessageView WithPayload(TypeId type,
                                               const void* data) const {
    return {type, data, channel_, target_, SentFrom(), IsEditable()};
  }

  // Whether a listener may change the payload, for later listeners to hear. It
  // may for a temporary, a queued message and one that is sent as Editable.
  TAGBUS_ALWAYS_INLINE bool IsEditable() const {
    return (line_ & kEditable) != 0;
  }
  TAGBUS_ALWAYS_INLINE MessageView WithEditing(bool editable) const {
    return {type_, data_, channel_, target_, SentFrom(), editable};
  }

  // Null unless the payload is a T or is declared to derive from one.
  template <class T>
  const T* As() const {
    return static_cast<const T*>(type_.Cast(data_, TypeId::Of<T>()));
  }

  // The same, and null unless it may be changed.
  template <class T>
  T* AsEditable() const {
    return IsEditable() ? const_cast<T*>(As<T>()) : nullptr;
  }

 private:
  static constexpr std::uint32_t kEditable = 1U << 31U;  // In `line_`.

  TypeId type_;
  const void* data_ = nullptr;
  Target target_;
  // Not a SourceLocation, whose padding the tag can then use.
  const char* file_ = "";
  std::uint32_t line_ = 0;
  Tag channel_;
};

TAGBUS_DECLARE_TYPE(MessageView, "tagbus::MessageView");

}  // namespace tagbus

#endif  // TAGBUS_BUS_MESSAGE_VIEW_H_
