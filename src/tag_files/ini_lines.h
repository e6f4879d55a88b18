// Splits one of Unreal's ini files into lines, and joins those of one value.

#ifndef TAGBUS_SRC_TAG_FILES_INI_LINES_H_
#define TAGBUS_SRC_TAG_FILES_INI_LINES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tagbus::internal {

class IniLines {
 public:
  // `starts_row` recognises lines that a backslash before them must not take
  // in: a value such as "C:\Games\" would otherwise hide the next row.
  IniLines(std::string_view text, bool (*starts_row)(std::string_view line))
      : rest_(text), starts_row_(starts_row) {}

  // The next line that is neither blank nor a comment, trimmed. Empty at the
  // end.
  std::string_view Next();

  // Of the last line that was read.
  std::uint32_t Number() const { return number_; }

  // The whole of the value that starts with `first`, the end of the last line.
  // It goes on after a final backslash and inside braces; both are dropped, and
  // each line break becomes a space. Valid until the next call. Empty if a
  // brace is never closed.
  std::optional<std::string_view> Value(std::string_view first);

 private:
  std::string_view TakeLine();

  std::string_view rest_;
  bool (*starts_row_)(std::string_view line);
  std::uint32_t number_ = 0;
  std::string joined_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_TAG_FILES_INI_LINES_H_
