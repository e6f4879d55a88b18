// A message for the bus to keep: a view of it, and the means to copy and
// destroy its payload. QueueMessage and BroadcastRetained make one from a C++
// value; a script host, which knows its types only at run time, makes its own:
//
//   bus.Queue({{type.type, value, tag, target, where}, type.value_ops});

#ifndef TAGBUS_BUS_PARCEL_H_
#define TAGBUS_BUS_PARCEL_H_

#include "tagbus/bus/message_view.h"
#include "tagbus/core/api.h"
#include "tagbus/core/internal/value_ops.h"

namespace tagbus {

struct Parcel {
  // Copies the payload to `memory`, or moves it there if `ops` says so.
  TAGBUS_ALWAYS_INLINE void ConstructAt(void* memory) const {
    ops->construct(memory, const_cast<void*>(message.Data()));
  }

  MessageView message;
  // TypeDescription::value_ops has them. The default is for no payload.
  const internal::ValueOps* ops = &internal::kNoValue;
};

}  // namespace tagbus

#endif  // TAGBUS_BUS_PARCEL_H_
