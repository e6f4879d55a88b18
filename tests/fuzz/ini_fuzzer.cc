#include "tests/fuzz/fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {
  tagbus::fuzz::ParseAs(tagbus::TagFormat::kIni,
                        tagbus::fuzz::AsText(data, size));
  return 0;
}
