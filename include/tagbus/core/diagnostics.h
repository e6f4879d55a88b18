// Reports of misuse go to the spdlog logger "tagbus", which writes to standard
// error. To take them over, register a logger of that name or pass one here:
//
//   tagbus::SetLogger(spdlog::basic_logger_mt("game", "game.log"));

#ifndef TAGBUS_CORE_DIAGNOSTICS_H_
#define TAGBUS_CORE_DIAGNOSTICS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "tagbus/core/api.h"
#include "tagbus/core/source_location.h"

namespace spdlog {
class logger;
}  // namespace spdlog

namespace tagbus {

// Null restores the default.
TAGBUS_API void SetLogger(std::shared_ptr<spdlog::logger> logger);

namespace internal {

enum class Severity : std::uint8_t { kInfo, kWarning, kError };

// Logs `text` as one line: it is no format string, and control characters in it
// are escaped.
TAGBUS_API void Log(Severity severity, std::string_view text);

// Logs `text` and aborts.
[[noreturn]] TAGBUS_API void Fatal(std::string_view text);

// `text` with control characters written as C escapes.
TAGBUS_API std::string Printable(std::string_view text);

// For an error's text: printable, in quotes, and cut short if it is very long.
TAGBUS_API std::string Quoted(std::string_view text);

// "file:line: ", or nothing if there is no file.
TAGBUS_API std::string Prefix(SourceLocation where);

inline void AppendTo(std::string& out, std::string_view text) { out += text; }
template <class Number>
  requires std::is_integral_v<Number>
void AppendTo(std::string& out, Number number) {
  static_assert(!std::is_same_v<Number, char>, "pass a string, not a char");
  out += std::to_string(number);
}
TAGBUS_API void AppendTo(std::string& out, SourceLocation location);

// Joins strings, integers and locations. Some supported versions of
// absl::StrCat refuse a std::string_view.
template <class... Pieces>
std::string Concat(const Pieces&... pieces) {
  std::string out;
  (AppendTo(out, pieces), ...);
  return out;
}

template <class... Pieces>
TAGBUS_NOINLINE void Report(const Pieces&... pieces) {
  Log(Severity::kError, Concat(pieces...));
}

}  // namespace internal
}  // namespace tagbus

#endif  // TAGBUS_CORE_DIAGNOSTICS_H_
