#ifndef TAGBUS_TAGS_INTERNAL_REDIRECT_TABLE_H_
#define TAGBUS_TAGS_INTERNAL_REDIRECT_TABLE_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tagbus/core/api.h"
#include "tagbus/core/memory.h"
#include "tagbus/core/source_location.h"
#include "tagbus/tags/tag_definition.h"

namespace tagbus::internal {

struct RedirectCycle {
  std::vector<const TagRedirect*> members;  // Those not yet in the table.
  SourceLocation where;
  std::string warning;
};

// What adding some redirects to a table would do. It points into them.
struct RedirectPlan {
  // Without those that lead to themselves, lose to an earlier one or lie on a
  // cycle.
  std::vector<const TagRedirect*> added;
  std::vector<RedirectCycle> cycles;
};

// Redirects by name, free of cycles. One thread uses it at a time.
class TAGBUS_API RedirectTable {
 public:
  RedirectTable();
  ~RedirectTable();

  // Two steps, so that the caller can refuse a plan.
  RedirectPlan Plan(std::span<const TagRedirect> redirects);
  void Apply(const RedirectPlan& plan);

  // The end of the chain, which lasts as long as the table and is empty for a
  // retired tag; or else `name`.
  std::string_view Follow(std::string_view name);

  // In name order, each to the end of its chain.
  std::vector<TagRedirect> Followed();

 private:
  struct Links;

  std::unique_ptr<Links, Deleter> links_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_TAGS_INTERNAL_REDIRECT_TABLE_H_
