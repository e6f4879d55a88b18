#ifndef TAGBUS_SRC_SUPPORT_PATH_TEXT_H_
#define TAGBUS_SRC_SUPPORT_PATH_TEXT_H_

#include <filesystem>
#include <string>

namespace tagbus::internal {

// UTF-8 with forward slashes, on every platform.
inline std::string PathText(const std::filesystem::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_SUPPORT_PATH_TEXT_H_
