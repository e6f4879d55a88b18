#include "tagbus/tags/tag_query.h"
#include "tests/fuzz/fuzz.h"

namespace {
TAGBUS_DEFINE_TAG(kLeaf, "A.B");
TAGBUS_DEFINE_TAG(kOdd, "C.\" \\");
TAGBUS_DEFINE_TAG(kKeyword, "true");
}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {
  using tagbus::TagQuery;
  using tagbus::fuzz::Expect;
  const auto query = TagQuery::Parse(tagbus::fuzz::AsText(data, size));
  if (!query.ok()) {
    Expect(query.status().message().substr(0, 7) == "column ",
           "an error without a column");
    return 0;
  }
  const auto again = TagQuery::Parse(query->ToString());
  Expect(again.ok() && *again == *query, "printing changed the query");
  const tagbus::TagContainer tags = {kLeaf, kOdd};
  Expect(again->Matches(tags) == query->Matches(tags),
         "equal queries disagree");
  return 0;
}
