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

void AddEvent(std::string& out, const char* category, std::string_view name,
              nanoseconds start, nanoseconds duration, Json arguments) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  const Json event = {{"name", name},
                      {"cat", category},
                      {"ph", "X"},
                      {"pid", 1},
                      {"tid", 1},
                      {"ts", Microseconds(start).count()},
                      {"dur", Microseconds(duration).count()},
                      {"args", std::move(arguments)}};
  out += out.ends_with('[') ? "\n" : ",\n";
  out += event.dump(-1, ' ', false, Json::error_handler_t::replace);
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
  Json& listeners = arguments["listeners"] = Json::array();
  for (const TraceTurn& turn : record.turns) {
    listeners.push_back({{"registered_at", Concat(turn.registered_at)},
                         {"turn", ToString(turn.turn)}});
  }
  AddEvent(out, "message", record.tag.Name(), record.start, record.duration,
           std::move(arguments));

  nanoseconds start = record.start;
  for (const TraceTurn& turn : record.turns) {
    if (!DidRun(turn.turn)) continue;
    AddEvent(out, "listener", Concat(turn.registered_at), start, turn.duration,
             provenance);
    start += turn.duration;
  }
}

}  // namespace

std::string ChromeTrace(const Tracer& tracer) {
  std::string out = R"({"displayTimeUnit":"ns","traceEvents":[)";
  for (std::size_t i = 0; i < tracer.Size(); ++i) AddRecord(out, tracer.At(i));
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
