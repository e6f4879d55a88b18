// Queues messages for a bus from any thread. They are delivered by its Flush.
//
//   tagbus::Sender sender = bus.MakeSender();
//   std::jthread loader([sender] { sender.QueueMessage(kLoaded, Asset{7}); });
//
// If one QueueMessage happens before another, through any sender or the bus
// itself, it is delivered first. A sender is copyable, may be shared between
// threads, and may outlive its bus.

#ifndef TAGBUS_BUS_SENDER_H_
#define TAGBUS_BUS_SENDER_H_

#include <initializer_list>
#include <memory>
#include <utility>

#include "tagbus/bus/internal/payload.h"
#include "tagbus/bus/options.h"
#include "tagbus/bus/scope.h"
#include "tagbus/core/api.h"
#include "tagbus/core/source_location.h"

namespace tagbus {
namespace internal {
class Inbox;
}  // namespace internal

class Sender {
 public:
  // A sender that refuses everything.
  Sender() = default;

  // False if the bus is gone, the scope closed, the queue full or the tag
  // invalid.
  template <internal::TagArgument TagType,
            internal::PayloadArgument T = internal::InBraces<TagType>>
  bool QueueMessage(const TagType& tag, T&& message,
                    const SendOptions& options = {},
                    SourceLocation where = SourceLocation::Current()) const {
    return internal::CopiesWhole(message, tag, where) &&
           Queue(internal::MakeParcel(tag, std::forward<T>(message),
                                      options.target, where),
                 ScopeRef(options.scope), internal::TimingOf(options));
  }
  template <internal::BareTagArgument TagType>
  bool QueueMessage(const TagType& tag, const SendOptions& options = {},
                    SourceLocation where = SourceLocation::Current()) const {
    return Queue(internal::MakeParcel(tag, options.target, where),
                 ScopeRef(options.scope), internal::TimingOf(options));
  }
  template <internal::ByTypeArgument T>
  bool QueueMessage(T&& message, const SendOptions& options = {},
                    SourceLocation where = SourceLocation::Current()) const {
    return QueueMessage(internal::ChannelOfSent<T>(), std::forward<T>(message),
                        options, where);
  }
  template <internal::BareTagArgument TagType, class T>
  bool QueueMessage(const TagType& /*tag*/,
                    std::initializer_list<T> /*braces*/) const {
    return internal::RefuseBraces<T>();
  }
  // For a type that is known at run time.
  TAGBUS_API bool Queue(const Parcel& parcel, const ScopeRef& scope = {},
                        Timing timing = {}) const;

  // False once the bus is gone or the scope closed.
  TAGBUS_API bool IsOpen() const;

  // Makes the bus's WaitForMessages return false, after a last true if messages
  // are waiting.
  TAGBUS_API void StopWaiting() const;

 private:
  friend class MessageBus;

  Sender(std::shared_ptr<internal::Inbox> inbox, ScopeRef scope)
      : inbox_(std::move(inbox)), scope_(scope) {}

  std::shared_ptr<internal::Inbox> inbox_;
  ScopeRef scope_;
};

}  // namespace tagbus

#endif  // TAGBUS_BUS_SENDER_H_
