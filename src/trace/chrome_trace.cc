#include "tagbus/trace/chrome_trace.h"

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <ios>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "nlohmann/json.hpp"
#include "src/support/path_text.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/trace/text.h"

namespace tagbus {
namespace {

using internal::Concat;
using Json = nlohmann::json;
using std::chrono::nanoseconds;

double Microseconds(nanoseconds time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

// All are on one track, so that nested messages nest.
void AddEvent(std::string& out, Json event) {
  event["pid"] = 1;
  event["tid"] = 1;
  out += out.ends_with('[') ? "\n" : ",\n";
  out += event.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void AddSlice(std::string& out, const char* category, std::string_view name,
              nanoseconds start, nanoseconds duration, Json arguments) {
  AddEvent(out, {{"name", name},
                 {"cat", category},
                 {"ph", "X"},
                 {"ts", Microseconds(start)},
                 {"dur", Microseconds(duration)},
                 {"args", std::move(arguments)}});
}

void AddArrow(std::string& out, const TraceRecord& cause,
              const TraceRecord& effect) {
  Json event = {{"name", ToString(effect.origin)},
                {"cat", "cause"},
                {"id", effect.sequence},
                {"ph", "s"},
                {"ts", Microseconds(cause.start)}};
  AddEvent(out, event);
  event["ph"] = "f";
  event["bp"] = "e";  // It ends at the slice around it, not at the next.
  event["ts"] = Microseconds(effect.start);
  AddEvent(out, std::move(event));
}

void AddName(std::string& out, const char* what, const char* name) {
  AddEvent(out, {{"name", what},
                 {"cat", "__metadata"},
                 {"ph", "M"},
                 {"ts", 0},
                 {"args", {{"name", name}}}});
}

void AddRecord(std::string& out, const TraceRecord& record) {
  const Json provenance = {{"sequence", record.sequence},
                           {"sender", Concat(record.sender)},
                           {"cause", record.cause}};
  Json arguments = provenance;
  arguments["origin"] = ToString(record.origin);
  arguments["type"] = record.type;
  arguments["target"] = ToString(record.target);
  arguments["payload"] = record.payload;
  arguments["stopped"] = record.result.stopped;
  arguments["refused"] = record.result.refused;
  arguments["listeners_omitted"] = record.turns_omitted;
  arguments["game_time_ns"] = record.game_time.count();
  if (!record.answer_type.empty()) {
    arguments["answer_type"] = record.answer_type;
    arguments["answer"] = record.answer;
  }
  Json& listeners = arguments["listeners"] = Json::array();
  for (const TraceTurn& turn : record.turns) {
    listeners.push_back({{"registered_at", Concat(turn.registered_at)},
                         {"turn", ToString(turn.turn)}});
  }
  for (const TraceEdit& edit : record.edits)
    listeners[edit.turn]["edited"] = edit.payload;
  AddSlice(out, "message", record.tag.Name(), record.start, record.duration,
           std::move(arguments));

  nanoseconds start = record.start;
  for (const TraceTurn& turn : record.turns) {
    if (!DidRun(turn.turn)) continue;
    // An arrow binds to the innermost slice at its time, so the message has its
    // first nanosecond to itself.
    const nanoseconds gap(
        start == record.start && turn.duration.count() > 0 ? 1 : 0);
    AddSlice(out, "listener", Concat(turn.registered_at), start + gap,
             turn.duration - gap, provenance);
    start += turn.duration;
  }
}

}  // namespace

std::string ChromeTrace(const Tracer& tracer) {
  std::string out = R"({"displayTimeUnit":"ns","traceEvents":[)";
  for (std::size_t i = 0; i < tracer.Size(); ++i) AddRecord(out, tracer.At(i));
  for (std::size_t i = 0; i < tracer.Size(); ++i) {
    const TraceRecord& effect = tracer.At(i);
    if (const TraceRecord* cause = tracer.Find(effect.cause))
      AddArrow(out, *cause, effect);
  }
  AddName(out, "process_name", "tagbus");
  AddName(out, "thread_name", "Messages");
  out += "\n]}\n";
  return out;
}

absl::Status WriteChromeTrace(const Tracer& tracer,
                              const std::filesystem::path& path) {
  const std::string json = ChromeTrace(tracer);
  errno = EIO;
  if (std::ofstream(path, std::ios::binary) << json << std::flush)
    return absl::OkStatus();
  const std::string cause = std::generic_category().message(errno);
  return absl::UnavailableError(
      Concat(internal::PathText(path), ": cannot write it: ", cause));
}

}  // namespace tagbus
