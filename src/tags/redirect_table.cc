#include "tagbus/tags/internal/redirect_table.h"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "src/support/hash_containers.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {

struct RedirectTable::Links {
  struct Link {
    TagRedirect redirect;
    // Further along its chain, so that none is walked twice.
    Link* shortcut = nullptr;
    std::size_t walk = 0;  // The last search for a cycle that passed here.
  };

  Link* Find(std::string_view name) {
    const auto found = by_name.find(name);
    return found == by_name.end() ? nullptr : found->second;
  }

  Link* Next(const Link& link) {
    return link.shortcut != nullptr ? link.shortcut
                                    : Find(link.redirect.new_name);
  }

  // Looks from the links at `first` and after, since the others have none.
  const Link* FindCycle(std::size_t first) {
    const std::size_t first_walk = walks + 1;
    for (std::size_t i = first; i < all.size(); ++i) {
      Link* link = &all[i];
      for (++walks; link != nullptr && link->walk < first_walk;
           link = Next(*link)) {
        link->walk = walks;
      }
      if (link != nullptr && link->walk == walks) return link;
    }
    return nullptr;
  }

  std::deque<Link, HookAllocator<Link>> all;
  HashMap<std::string_view, Link*, HashIgnoringCase, EqualIgnoringCase> by_name;
  std::size_t walks = 0;
};

RedirectTable::RedirectTable() : links_(New<Links>()) {}

RedirectTable::~RedirectTable() = default;

absl::Status RedirectTable::AddAll(std::span<const TagRedirect> redirects) {
  auto& [all, by_name, walks] = *links_;
  const std::size_t first = all.size();
  for (const TagRedirect& redirect : redirects) {
    if (EqualsIgnoreCase(redirect.old_name, redirect.new_name) ||
        by_name.contains(redirect.old_name)) {
      continue;
    }
    all.push_back({redirect});
    by_name.emplace(all.back().redirect.old_name, &all.back());
  }
  const Links::Link* start = links_->FindCycle(first);
  if (start == nullptr) return absl::OkStatus();

  std::string message =
      Concat(Prefix(start->redirect.where),
             "these redirects form a cycle: ", start->redirect.old_name);
  const Links::Link* link = start;
  do {
    message += Concat(" -> ", link->redirect.new_name);
    link = links_->Find(link->redirect.new_name);
  } while (link != start);
  for (; all.size() > first; all.pop_back())
    by_name.erase(all.back().redirect.old_name);
  return absl::InvalidArgumentError(message);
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
