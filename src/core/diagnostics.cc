#include "tagbus/core/diagnostics.h"

#if !defined(__cpp_exceptions) && !defined(SPDLOG_NO_EXCEPTIONS)
#define SPDLOG_NO_EXCEPTIONS
#endif

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "spdlog/logger.h"
#include "spdlog/sinks/stdout_sinks.h"
#include "spdlog/spdlog.h"
#include "src/core/copies.h"
#include "tagbus/core/memory.h"
#include "tagbus/core/source_location.h"

namespace tagbus {
namespace {

constexpr const char* kLoggerName = "tagbus";

struct Loggers {
  std::mutex mutex;
  std::shared_ptr<spdlog::logger> chosen;
};

constinit bool spdlog_registry_is_gone = false;

std::shared_ptr<spdlog::logger> RegisteredLogger() {
  if (spdlog_registry_is_gone) return nullptr;
  auto logger = spdlog::get(kLoggerName);
  // Built after spdlog's registry, so destroyed before it: a static destructor
  // that runs later can still report.
  static const struct ExitWatch {
    ~ExitWatch() { spdlog_registry_is_gone = true; }
  } watch;
  return logger;
}

// Here because every program that uses tagbus links this file.
[[maybe_unused]] const bool kStarted = [] {
  RegisteredLogger();
  if (internal::IsSecondCopy()) {
    internal::Report(
        "this process has loaded two copies of tagbus, whose tags and handles "
        "mean nothing to each other: build tagbus as a shared library, and "
        "link "
        "every module to that");
  }
  return true;
}();

std::shared_ptr<spdlog::logger> CurrentLogger() {
  auto& loggers = internal::Immortal<Loggers>();
  if (const std::lock_guard lock(loggers.mutex); loggers.chosen != nullptr) {
    return loggers.chosen;
  }
  auto registered = RegisteredLogger();
  if (registered != nullptr) return registered;
  // Not registered, so that the name stays free for the host. Not kept, since
  // on Windows a sink would go on writing to where standard error used to be.
  return std::make_shared<spdlog::logger>(
      kLoggerName, std::make_shared<spdlog::sinks::stderr_sink_mt>());
}

}  // namespace

void SetLogger(std::shared_ptr<spdlog::logger> logger) {
  auto& loggers = internal::Immortal<Loggers>();
  const std::lock_guard lock(loggers.mutex);
  loggers.chosen.swap(logger);
}

namespace internal {

std::string Printable(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (absl::ascii_iscntrl(static_cast<unsigned char>(c))) {
      out += absl::CHexEscape({&c, 1});
    } else {
      out += c;
    }
  }
  return out;
}

std::string Quoted(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  return Concat("\"", Printable(text.substr(0, kLongest)),
                text.size() > kLongest ? "...\"" : "\"");
}

std::string Prefix(SourceLocation where) {
  return *where.File() == '\0' ? std::string() : Concat(where, ": ");
}

void AppendTo(std::string& out, SourceLocation location) {
  out += location.File();
  if (location.Line() != 0) out += Concat(":", location.Line());
}

void Log(Severity severity, std::string_view text) {
  constexpr spdlog::level::level_enum kLevels[] = {
      spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  const std::string line = Printable(text);
  CurrentLogger()->log(kLevels[static_cast<std::size_t>(severity)],
                       spdlog::string_view_t(line));
}

void Fatal(std::string_view text) {
  const auto logger = CurrentLogger();
  logger->log(spdlog::level::critical, spdlog::string_view_t(Printable(text)));
  logger->flush();
  std::abort();
}

}  // namespace internal
}  // namespace tagbus
