// What the libFuzzer targets share.

#ifndef TAGBUS_TESTS_FUZZ_FUZZ_H_
#define TAGBUS_TESTS_FUZZ_FUZZ_H_

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "tagbus/tag_files/tag_files.h"
#include "tagbus/tags/tag_name.h"

namespace tagbus::fuzz {

inline void Expect(bool holds, std::string_view what) {
  if (holds) return;
  std::fprintf(stderr, "finding: %s\n", std::string(what).c_str());
  std::abort();
}

inline std::string_view AsText(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Any bytes give either legal names or an error that says where.
inline void ParseAs(TagFormat format, std::string_view bytes) {
  const absl::StatusOr<TagList> list = ParseTags(bytes, format, "file");
  if (!list.ok())
    return Expect(list.status().message().substr(0, 5) == "file:",
                  "an error without a place");
  for (const TagDefinition& tag : list->tags) {
    Expect(TagNameProblem(tag.name).empty() && tag.where.Line() > 0, tag.name);
  }
  for (const TagRedirect& redirect : list->redirects) {
    Expect(TagNameProblem(redirect.old_name).empty(), redirect.old_name);
    Expect(
        redirect.new_name.empty() || TagNameProblem(redirect.new_name).empty(),
        redirect.new_name);
  }
  for (const TagNote& finding : CheckTags(*list)) {
    Expect(finding.ToString().starts_with("file:"),
           "a finding without a place");
  }
}

}  // namespace tagbus::fuzz

#endif  // TAGBUS_TESTS_FUZZ_FUZZ_H_
