// Messages, records and listeners as text for people.

#ifndef TAGBUS_TRACE_TEXT_H_
#define TAGBUS_TRACE_TEXT_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "tagbus/bus/message_view.h"
#include "tagbus/bus/observer.h"
#include "tagbus/bus/target.h"
#include "tagbus/trace/tracer.h"

namespace tagbus {

inline constexpr std::size_t kMaxPayloadText = 2048;

// Through the type's formatter or its reflection, such as `{amount: 3}`. Empty
// if it has neither. Past kMaxPayloadText bytes it is cut, and ends in "...".
std::string PayloadText(const MessageView& message);

// One line of valid UTF-8, whatever `text` holds.
std::string DisplayText(std::string_view text);

// Each is one line of DisplayText.
std::string ToString(const TraceRecord& record);
std::string ToString(const ListenerInfo& listener);
std::string ToString(const RemovedListener& removed);
std::string ToString(const Target& target);
std::string_view ToString(Origin origin);
std::string_view ToString(Turn turn);

constexpr bool DidRun(Turn turn) {
  return turn == Turn::kRan || turn == Turn::kRanAndStopped ||
         turn == Turn::kThrew;
}

}  // namespace tagbus

#endif  // TAGBUS_TRACE_TEXT_H_
