// The part of a bus that a broadcast needs inline. BusState, in src/, is the
// rest.

#ifndef TAGBUS_BUS_INTERNAL_BUS_CORE_H_
#define TAGBUS_BUS_INTERNAL_BUS_CORE_H_

#include <cstdint>

#include "tagbus/bus/options.h"
#include "tagbus/bus/target.h"
#include "tagbus/core/api.h"
#include "tagbus/core/source_location.h"
#include "tagbus/core/type_id.h"
#include "tagbus/delegates/internal/listener_list.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

struct MessageFrame : Frame {
  Tag tag;
  SourceLocation where;
  const Target* target;
};

class BusCore : public ListenerStore {
 public:
  // The common case runs here: an outermost broadcast, without a target, on a
  // tag whose listeners have not changed since its last.
  TAGBUS_ALWAYS_INLINE BroadcastResult Broadcast(Tag tag, const void* payload,
                                                 TypeId type,
                                                 SourceLocation where) {
    TAGBUS_INTERNAL_CHECK_THREAD(*this);
    const std::uint32_t index = TagAccess::Index(tag);
    if (index < row_count_) [[likely]] {
      const ReadySpan& row = rows_[index];
      if (row.IsEmpty()) return {};
      if (row.CanRun() && !IsDelivering()) [[likely]] {
        return RunRow(row, tag, payload, type, where);
      }
    }
    return BroadcastUnready(tag, payload, type, where);
  }

 protected:
  BusCore() = default;
  ~BusCore() override = default;

  const MessageFrame& ReadyFrame() const { return ready_frame_; }

  // Indexed by tag. With a count of 0, every broadcast goes out of line.
  void PublishRows(const ReadySpan* rows, std::uint32_t count) {
    rows_ = rows;
    row_count_ = count;
  }

 private:
  TAGBUS_ALWAYS_INLINE BroadcastResult RunRow(ReadySpan row, Tag tag,
                                              const void* payload, TypeId type,
                                              SourceLocation where) {
    ready_frame_.tag = tag;
    ready_frame_.where = where;
    return {.stopped = !RunReady(row, ready_frame_, payload, type)};
  }

  TAGBUS_API BroadcastResult BroadcastUnready(Tag tag, const void* payload,
                                              TypeId type,
                                              SourceLocation where);

  const ReadySpan* rows_ = nullptr;
  std::uint32_t row_count_ = 0;
  MessageFrame ready_frame_{{this}, {}, {}, &no_target_};
  const Target no_target_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_BUS_INTERNAL_BUS_CORE_H_
