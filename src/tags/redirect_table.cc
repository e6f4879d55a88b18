#include "tagbus/tags/internal/redirect_table.h"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "src/support/hash_containers.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {
namespace {

template <class Value>
using ByName =
    HashMap<std::string_view, Value, HashIgnoringCase, EqualIgnoringCase>;

// A redirect that is not in the table yet.
struct Candidate {
  const TagRedirect* redirect;
  Candidate* next = nullptr;  // The next on its chain, past any in the table.
  const Candidate* reached_from = nullptr;  // Where that search started.
  bool on_cycle = false;
};

}  // namespace

struct RedirectTable::Links {
  struct Link {
    TagRedirect redirect;
    // Further along its chain, so that none is walked twice.
    Link* shortcut = nullptr;
  };

  Link* Find(std::string_view name) {
    const auto found = by_name.find(name);
    return found == by_name.end() ? nullptr : found->second;
  }

  Link* Next(const Link& link) {
    return link.shortcut != nullptr ? link.shortcut
                                    : Find(link.redirect.new_name);
  }

  RedirectCycle MarkCycle(Candidate& start) {
    RedirectCycle cycle{
        {},
        start.redirect->where,
        Concat("these redirects form a cycle, which is left out: ",
               start.redirect->old_name)};
    for (Candidate* step = &start; !step->on_cycle; step = step->next) {
      step->on_cycle = true;
      cycle.members.push_back(step->redirect);
      for (const TagRedirect* shown = step->redirect; shown != nullptr;) {
        cycle.warning += Concat(" -> ", shown->new_name);
        const Link* link = Find(shown->new_name);
        shown = link != nullptr ? &link->redirect : nullptr;
      }
    }
    return cycle;
  }

  std::deque<Link, HookAllocator<Link>> all;
  ByName<Link*> by_name;
};

RedirectTable::RedirectTable() : links_(New<Links>()) {}

RedirectTable::~RedirectTable() = default;

RedirectPlan RedirectTable::Plan(std::span<const TagRedirect> redirects) {
  std::vector<Candidate> candidates;
  ByName<std::size_t> places;
  for (const TagRedirect& redirect : redirects) {
    if (!EqualsIgnoreCase(redirect.old_name, redirect.new_name) &&
        links_->Find(redirect.old_name) == nullptr &&
        places.emplace(redirect.old_name, candidates.size()).second) {
      candidates.push_back({&redirect});
    }
  }
  for (Candidate& candidate : candidates) {
    const auto next = places.find(Follow(candidate.redirect->new_name));
    if (next != places.end()) candidate.next = &candidates[next->second];
  }

  RedirectPlan plan;
  for (Candidate& start : candidates) {
    Candidate* step = &start;
    for (; step != nullptr && step->reached_from == nullptr; step = step->next)
      step->reached_from = &start;
    if (step != nullptr && step->reached_from == &start)
      plan.cycles.push_back(links_->MarkCycle(*step));
    if (!start.on_cycle) plan.added.push_back(start.redirect);
  }
  return plan;
}

void RedirectTable::Apply(const RedirectPlan& plan) {
  auto& [all, by_name] = *links_;
  for (const TagRedirect* redirect : plan.added) {
    all.push_back({*redirect});
    by_name.emplace(all.back().redirect.old_name, &all.back());
  }
}

std::string_view RedirectTable::Follow(std::string_view name) {
  Links::Link* link = links_->all.empty() ? nullptr : links_->Find(name);
  if (link == nullptr) return name;
  Links::Link* last = link;
  while (Links::Link* next = links_->Next(*last)) last = next;
  while (link != last)
    std::exchange(link, links_->Next(*link))->shortcut = last;
  return last->redirect.new_name;
}

std::vector<TagRedirect> RedirectTable::Followed() {
  std::vector<TagRedirect> followed;
  for (const Links::Link& link : links_->all) {
    const TagRedirect& redirect = link.redirect;
    followed.push_back({redirect.old_name,
                        std::string(Follow(redirect.old_name)),
                        redirect.where});
  }
  std::ranges::sort(followed, [](const TagRedirect& a, const TagRedirect& b) {
    return std::is_lt(CompareIgnoringCase(a.old_name, b.old_name));
  });
  return followed;
}

}  // namespace tagbus::internal
