#ifndef TAGBUS_TESTS_MODEL_SCRIPT_H_
#define TAGBUS_TESTS_MODEL_SCRIPT_H_

#include <cstdint>
#include <span>
#include <string>

namespace tagbus::test {

// Reads the bytes as operations, which listeners, coroutines and destructors go
// on reading from inside. Plays them on the real bus and delegates, once plain
// and once watched, and on the reference. Returns how the runs first differ, or
// nothing. Any bytes will do.
std::string CompareWithReference(std::span<const std::uint8_t> script);

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_MODEL_SCRIPT_H_
