// Where a listener was registered or a message was sent. Unlike
// std::source_location, a script host can make one for its own files.

#ifndef TAGBUS_CORE_SOURCE_LOCATION_H_
#define TAGBUS_CORE_SOURCE_LOCATION_H_

#include <cstdint>
#include <string_view>

#include "tagbus/core/api.h"

namespace tagbus {

namespace internal {

// The process's one copy of `text`, followed by a zero byte and never freed.
TAGBUS_API std::string_view Intern(std::string_view text);

}  // namespace internal

class SourceLocation {
 public:
  constexpr SourceLocation() = default;

  // As a default argument, this is the caller's location.
  static constexpr SourceLocation Current(
      const char* file = __builtin_FILE(),
      std::uint32_t line = __builtin_LINE()) {
    SourceLocation location;
    location.file_ = file;
    location.line_ = line;
    return location;
  }

  // Keeps one copy of each distinct `file` until the process ends.
  static SourceLocation Intern(std::string_view file, std::uint32_t line) {
    return Current(internal::Intern(file).data(), line);
  }

  constexpr const char* File() const { return file_; }
  constexpr std::uint32_t Line() const { return line_; }

 private:
  const char* file_ = "";
  std::uint32_t line_ = 0;
};

}  // namespace tagbus

#endif  // TAGBUS_CORE_SOURCE_LOCATION_H_
