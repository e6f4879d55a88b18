// A tracer's ring in Chrome's trace format, which Perfetto opens.
//
// Each message is an event of category "message", named after its tag, whose
// args hold `sender` ("file:line") and `cause` (a `sequence`, or 0). Each
// listener that ran is an event of category "listener" inside it. A flow of
// category "cause" leads to a message from its cause, if that is in the ring.

#ifndef TAGBUS_TRACE_CHROME_TRACE_H_
#define TAGBUS_TRACE_CHROME_TRACE_H_

#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "tagbus/trace/tracer.h"

namespace tagbus {

std::string ChromeTrace(const Tracer& tracer);

absl::Status WriteChromeTrace(const Tracer& tracer,
                              const std::filesystem::path& path);

}  // namespace tagbus

#endif  // TAGBUS_TRACE_CHROME_TRACE_H_
