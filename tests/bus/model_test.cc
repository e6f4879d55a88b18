#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/model/script.h"
#include "tests/support/log_capture.h"

namespace tagbus::test {
namespace {

TEST(Model, RandomScriptsGiveWhatTheReferenceGives) {
  LogCapture log;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::uint8_t> script(3000);
    for (std::uint8_t& byte : script)
      byte = static_cast<std::uint8_t>(random());
    const std::string difference = CompareWithReference(script);
    log.Take();  // Wrong types and limits are part of the script.
    ASSERT_EQ(difference, "") << "seed " << seed;
  }
}

}  // namespace
}  // namespace tagbus::test
