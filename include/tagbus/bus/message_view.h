// Any message, seen without its static type. It borrows the payload, so it is
// good only until the listener that was given it returns.
//
//   bus.RegisterListener(kCombat, &log, [&](tagbus::MessageView message) {
//     if (const Damage* damage = message.As<Damage>()) Print(damage->amount);
//     other_bus.BroadcastMessage(message.Channel(), message);
//   }, {.match = tagbus::Match::kPartial});

#ifndef TAGBUS_BUS_MESSAGE_VIEW_H_
#define TAGBUS_BUS_MESSAGE_VIEW_H_

#include "tagbus/bus/target.h"
#include "tagbus/core/source_location.h"
#include "tagbus/core/type_id.h"
#include "tagbus/tags/tag.h"

namespace tagbus {

class MessageView {
 public:
  MessageView() = default;
  // `data` points to a `type`, or is null for a message without a payload.
  MessageView(TypeId type, const void* data, Tag channel = {},
              const Target& target = {}, SourceLocation sent_from = {})
      : type_(type),
        data_(data),
        channel_(channel),
        target_(target),
        sent_from_(sent_from) {}

  // The tag that was broadcast.
  Tag Channel() const { return channel_; }
  const Target& GetTarget() const { return target_; }
  SourceLocation SentFrom() const { return sent_from_; }

  bool HasPayload() const { return !type_.IsVoid(); }
  TypeId Type() const { return type_; }
  const void* Data() const { return data_; }

  // Null unless the payload is a T or is declared to derive from one.
  template <class T>
  const T* As() const {
    return static_cast<const T*>(type_.Cast(data_, TypeId::Of<T>()));
  }

 private:
  TypeId type_;
  const void* data_ = nullptr;
  Tag channel_;
  Target target_;
  SourceLocation sent_from_;
};

TAGBUS_DECLARE_TYPE(MessageView, "tagbus::MessageView");

}  // namespace tagbus

#endif  // TAGBUS_BUS_MESSAGE_VIEW_H_
