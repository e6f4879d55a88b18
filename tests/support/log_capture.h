#ifndef TAGBUS_TESTS_SUPPORT_LOG_CAPTURE_H_
#define TAGBUS_TESTS_SUPPORT_LOG_CAPTURE_H_

#include <memory>
#include <string>
#include <vector>

namespace tagbus::test {

// Takes the library's reports for as long as it lives. One that nobody took
// fails the test.
class LogCapture {
 public:
  LogCapture();
  ~LogCapture();

  // Returns the lines since the last call.
  std::vector<std::string> Take();

 private:
  class Sink;

  std::shared_ptr<Sink> sink_;
};

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_SUPPORT_LOG_CAPTURE_H_
