// Small things that many tests need.

#ifndef TAGBUS_TESTS_SUPPORT_HELPERS_H_
#define TAGBUS_TESTS_SUPPORT_HELPERS_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "gtest/gtest.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus::test {

inline Tag AddTag(std::string_view name) {
  return TagRegistry::Global().Add(name).value();
}

// Runs `action` when the last copy is destroyed.
inline std::shared_ptr<void> OnDestroy(std::function<void()> action) {
  return {nullptr,
          [action = std::move(action)](void* /*unused*/) { action(); }};
}

template <class... Parts>
::testing::AssertionResult Holds(std::string_view text, const Parts&... parts) {
  for (const std::string_view part : {std::string_view(parts)...}) {
    if (text.find(part) == std::string_view::npos) {
      return ::testing::AssertionFailure()
             << '"' << text << "\" lacks \"" << part << '"';
    }
  }
  return ::testing::AssertionSuccess() << text;
}

// Whether there is exactly one line, and it holds all the parts.
template <class... Parts>
::testing::AssertionResult IsOneLine(const std::vector<std::string>& lines,
                                     const Parts&... parts) {
  if (lines.size() == 1) return Holds(lines[0], parts...);
  return ::testing::AssertionFailure() << ::testing::PrintToString(lines);
}

template <class... Parts>
::testing::AssertionResult IsError(const absl::Status& status,
                                   const Parts&... parts) {
  if (status.ok()) return ::testing::AssertionFailure() << "it succeeded";
  return Holds(std::string(status.message()), parts...);
}

inline ::testing::AssertionResult IsOk(const absl::Status& status) {
  if (status.ok()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << status;
}

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_SUPPORT_HELPERS_H_
