// What `tagbus-tags check` finds.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "src/support/hash_containers.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/tag_files/tag_files.h"
#include "tagbus/tags/internal/redirect_table.h"
#include "tagbus/tags/tag_name.h"

namespace tagbus {
namespace {

using internal::Concat;
using internal::Quoted;

template <class Value>
using ByName = internal::HashMap<std::string, Value, internal::HashIgnoringCase,
                                 internal::EqualIgnoringCase>;

class Checker {
 public:
  std::vector<TagNote> Run(const TagList& list) && {
    for (const TagNote& warning : list.warnings) {
      if (warning.is_finding) findings_.push_back(warning);
    }
    for (const TagDefinition& tag : list.tags) CheckSpelling(tag);
    for (const TagDefinition& tag : list.tags) CheckRestriction(tag);
    CheckRedirects(list.redirects);
    return std::move(findings_);
  }

 private:
  struct Known {
    SourceLocation first_spelled;
    const TagDefinition* row = nullptr;  // Null for an implied parent.
    const TagDefinition* restricted_row = nullptr;
  };

  template <class... Pieces>
  void Find(SourceLocation where, const Pieces&... pieces) {
    findings_.push_back({where, Concat(pieces...), true});
  }

  void CheckSpelling(const TagDefinition& tag) {
    bool conflict = false;
    std::vector<std::string> names = ParentTagNames(tag.name);
    names.insert(names.begin(), tag.name);
    for (const std::string& name : names) {
      const auto& [spelling, known] =
          *known_.try_emplace(name, Known{tag.where}).first;
      if (spelling == name || conflict) continue;
      conflict = true;
      Find(tag.where, "case conflict: ", Quoted(name), " is spelled ",
           Quoted(spelling), " at ", known.first_spelled);
    }
    Known& known = known_[tag.name];
    if (known.row == nullptr) {
      known.row = &tag;
    } else if (known.row->name == tag.name) {
      Find(tag.where, "duplicate: ", Quoted(tag.name), " is also at ",
           known.row->where);
    }
    if (tag.restriction != Restriction::kNone &&
        known.restricted_row == nullptr) {
      known.restricted_row = &tag;
    }
  }

  // The nearest restricted tag above it decides.
  void CheckRestriction(const TagDefinition& tag) {
    if (known_[tag.name].restricted_row != nullptr) return;
    for (const std::string& name : ParentTagNames(tag.name)) {
      const TagDefinition* parent = known_[name].restricted_row;
      if (parent == nullptr) continue;
      if (parent->restriction == Restriction::kRestrictedChildrenOnly) {
        Find(tag.where, "restricted parent: ", Quoted(tag.name),
             " is an ordinary tag under ", Quoted(parent->name),
             ", which allows none at ", parent->where);
      }
      return;
    }
  }

  void CheckRedirects(const std::vector<TagRedirect>& redirects) {
    internal::RedirectTable table;
    const internal::RedirectPlan plan = table.Plan(redirects);
    table.Apply(plan);
    for (const internal::RedirectCycle& cycle : plan.cycles)
      Find(cycle.where, cycle.warning);
    ByName<const TagRedirect*> first_for_name;
    for (const TagRedirect& redirect : redirects) {
      if (internal::EqualsIgnoreCase(redirect.old_name, redirect.new_name))
        continue;
      const TagRedirect* first =
          first_for_name.try_emplace(redirect.old_name, &redirect)
              .first->second;
      const std::string target(table.Follow(redirect.old_name));
      if (first != &redirect) {
        Find(redirect.where, "duplicate: ", Quoted(redirect.old_name),
             " is already redirected at ", first->where, ", which wins");
      } else if (!target.empty() && target != redirect.old_name &&
                 !known_.contains(target)) {
        Find(redirect.where, "dangling redirect: ", Quoted(redirect.old_name),
             " leads to ", Quoted(target),
             ", which none of these files defines");
      }
    }
  }

  ByName<Known> known_;
  std::vector<TagNote> findings_;
};

}  // namespace

std::vector<TagNote> CheckTags(const TagList& list) {
  return Checker().Run(list);
}

}  // namespace tagbus
