#include <memory>

#include "spdlog/logger.h"
#include "tagbus/core/diagnostics.h"
#include "tests/fuzz/fuzz.h"
#include "tests/model/script.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {
  // Wrong types and limits are part of the script, and this logger has no sink.
  tagbus::SetLogger(std::make_shared<spdlog::logger>("quiet"));
  const std::string difference =
      tagbus::test::CompareWithReference({data, size});
  tagbus::fuzz::Expect(difference.empty(), difference);
  return 0;
}
