#ifndef TAGBUS_TAGS_INTERNAL_REDIRECT_TABLE_H_
#define TAGBUS_TAGS_INTERNAL_REDIRECT_TABLE_H_

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "tagbus/core/api.h"
#include "tagbus/core/memory.h"
#include "tagbus/tags/tag_definition.h"

namespace tagbus::internal {

// Redirects by name, free of cycles. One thread uses it at a time.
class TAGBUS_API RedirectTable {
 public:
  RedirectTable();
  ~RedirectTable();

  // All or nothing. A cycle is an error that lists it.
  absl::Status AddAll(std::span<const TagRedirect> redirects);

  // The end of the chain, which lasts as long as the table; or else `name`.
  std::string_view Follow(std::string_view name);

  // In name order, each to the end of its chain.
  std::vector<TagRedirect> Followed();

 private:
  struct Links;

  std::unique_ptr<Links, Deleter> links_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_TAGS_INTERNAL_REDIRECT_TABLE_H_
