// Lets fmt and spdlog print tags, containers and queries. It uses the fmt that
// spdlog does, so link spdlog where you include it.
//
//   spdlog::info("{} has {}", tag, container);

#ifndef TAGBUS_TAGS_FORMAT_H_
#define TAGBUS_TAGS_FORMAT_H_

#include <string_view>

#include "spdlog/fmt/fmt.h"
#include "tagbus/tags/tag.h"
#include "tagbus/tags/tag_constant.h"
#include "tagbus/tags/tag_container.h"
#include "tagbus/tags/tag_query.h"

namespace tagbus::internal {

struct TextFormatter : fmt::formatter<fmt::string_view> {
  template <class T, class Context>
  auto format(const T& value, Context& context) const {
    if constexpr (requires { value.Name(); }) {
      return Write(value.Name(), context);
    } else {
      return Write(value.ToString(), context);
    }
  }

  template <class Context>
  auto Write(std::string_view text, Context& context) const {
    return fmt::formatter<fmt::string_view>::format({text.data(), text.size()},
                                                    context);
  }
};

}  // namespace tagbus::internal

template <>
struct fmt::formatter<tagbus::Tag> : tagbus::internal::TextFormatter {};
template <>
struct fmt::formatter<tagbus::TagConstant> : tagbus::internal::TextFormatter {};
template <class Payload>
struct fmt::formatter<tagbus::Channel<Payload>>
    : tagbus::internal::TextFormatter {};
template <>
struct fmt::formatter<tagbus::TagContainer> : tagbus::internal::TextFormatter {
};
template <>
struct fmt::formatter<tagbus::TagQuery> : tagbus::internal::TextFormatter {};

#endif  // TAGBUS_TAGS_FORMAT_H_
