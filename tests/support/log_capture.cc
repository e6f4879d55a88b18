#include "tests/support/log_capture.h"

#if !defined(__cpp_exceptions) && !defined(SPDLOG_NO_EXCEPTIONS)
#define SPDLOG_NO_EXCEPTIONS
#endif

#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "spdlog/logger.h"
#include "spdlog/sinks/base_sink.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::test {

class LogCapture::Sink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  std::vector<std::string> Take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(lines_, {});
  }

 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    lines_.emplace_back(message.payload.data(), message.payload.size());
  }
  void flush_() override {}

 private:
  std::vector<std::string> lines_;
};

LogCapture::LogCapture() : sink_(std::make_shared<Sink>()) {
  SetLogger(std::make_shared<spdlog::logger>("test", sink_));
}

LogCapture::~LogCapture() {
  SetLogger(nullptr);
  for (const std::string& line : Take())
    ADD_FAILURE() << "unexpected report: " << line;
}

std::vector<std::string> LogCapture::Take() { return sink_->Take(); }

}  // namespace tagbus::test
