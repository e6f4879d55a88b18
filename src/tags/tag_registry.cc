#include "tagbus/tags/tag_registry.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "src/support/hash_containers.h"
#include "src/support/text.h"
#include "src/tags/nearest_name.h"
#include "src/tags/tag_store.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/memory.h"
#include "tagbus/tags/internal/redirect_table.h"
#include "tagbus/tags/tag.h"
#include "tagbus/tags/tag_name.h"

namespace tagbus {
namespace {

using internal::Concat;
using internal::Prefix;
using internal::Quoted;
using internal::TagAccess;

absl::Status CheckName(std::string_view name, SourceLocation where = {}) {
  const std::string_view problem = TagNameProblem(name);
  if (problem.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      Concat(Prefix(where), "the tag name ", Quoted(name), " ", problem));
}

absl::Status TooMany(std::string_view name, SourceLocation where = {}) {
  return absl::ResourceExhaustedError(Concat(
      Prefix(where), Quoted(name), " would pass the limit of 1,000,000 tags"));
}

std::string Retired(std::string_view name) {
  return Concat("the tag ", Quoted(name),
                " is retired: it is redirected to an empty name");
}

// These two need the registry's lock.
bool IsInUse(Tag tag) {
  return tag.IsValid() && internal::NodeAt(TagAccess::Index(tag)).in_use;
}

Tag PutInUse(Tag tag) {
  if (tag.IsValid()) internal::NodeAt(TagAccess::Index(tag)).in_use = true;
  return tag;
}

}  // namespace

struct TagRegistry::State {
  Tag Insert(std::string_view name, std::string_view comment) {
    const Tag tag = store.Insert(name);
    if (!comment.empty() && !comments.contains(tag))
      comments.emplace(tag, store.Keep(comment));
    return tag;
  }

  absl::Status CheckRoom(std::span<const TagDefinition> tags) const {
    const std::size_t room = kMaxTags - internal::TagCount();
    std::size_t most = 0;
    for (const TagDefinition& tag : tags) {
      most += 1 + static_cast<std::size_t>(std::ranges::count(tag.name, '.'));
    }
    if (most <= room) return absl::OkStatus();
    internal::HashSet<std::string, internal::HashIgnoringCase,
                      internal::EqualIgnoringCase>
        fresh;
    const auto count = [&](const std::string& name) {
      if (!store.Find(name).IsValid()) fresh.insert(name);
    };
    for (const TagDefinition& tag : tags) {
      count(tag.name);
      std::ranges::for_each(ParentTagNames(tag.name), count);
      if (fresh.size() > room) return TooMany(tag.name, tag.where);
    }
    return absl::OkStatus();
  }

  absl::Status CheckNotInUse(const TagRedirect& redirect) const {
    const Tag old = store.Find(redirect.old_name);
    if (!IsInUse(old)) return absl::OkStatus();
    return absl::FailedPreconditionError(Concat(
        Prefix(redirect.where), "cannot redirect ", Quoted(old.Name()), " to ",
        Quoted(redirect.new_name),
        ": the program has defined that tag or is using it, so its channel "
        "would be split; if code defines it, change it there, and otherwise "
        "load the redirect before the tag is first used"));
  }

  std::mutex mutex;
  internal::TagStore store;
  internal::RedirectTable redirects;
  internal::HashMap<Tag, std::string_view> comments;
};

TagRegistry& TagRegistry::Global() {
  static TagRegistry registry(internal::Immortal<State>());
  return registry;
}

absl::StatusOr<Tag> TagRegistry::Add(std::string_view name,
                                     std::string_view comment) {
  if (absl::Status status = CheckName(name); !status.ok()) return status;
  const std::lock_guard lock(state_.mutex);
  const std::string_view followed = state_.redirects.Follow(name);
  if (followed.empty()) return absl::FailedPreconditionError(Retired(name));
  if (Size() + kMaxTagDepth > kMaxTags &&
      Size() + state_.store.CountMissing(followed) > kMaxTags) {
    return TooMany(followed);
  }
  return PutInUse(state_.Insert(followed, comment));
}

absl::Status TagRegistry::AddAll(std::span<const TagDefinition> tags,
                                 std::span<const TagRedirect> redirects) {
  absl::Status status;
  for (const TagDefinition& tag : tags)
    status.Update(CheckName(tag.name, tag.where));
  for (const TagRedirect& redirect : redirects) {
    status.Update(CheckName(redirect.old_name, redirect.where));
    if (!redirect.new_name.empty())
      status.Update(CheckName(redirect.new_name, redirect.where));
  }
  if (!status.ok()) return status;

  std::unique_lock lock(state_.mutex);
  const internal::RedirectPlan plan = state_.redirects.Plan(redirects);
  for (const TagRedirect* redirect : plan.added)
    status.Update(state_.CheckNotInUse(*redirect));
  status.Update(state_.CheckRoom(tags));
  if (!status.ok()) return status;
  state_.redirects.Apply(plan);
  state_.store.Reserve(std::min<std::size_t>(tags.size(), kMaxTags - Size()));
  for (const TagDefinition& tag : tags) state_.Insert(tag.name, tag.comment);
  lock.unlock();  // The logger may be the user's.

  for (const internal::RedirectCycle& cycle : plan.cycles) {
    internal::Log(internal::Severity::kWarning,
                  Concat(Prefix(cycle.where), cycle.warning));
  }
  return status;
}

Tag TagRegistry::Find(std::string_view name) const {
  const std::lock_guard lock(state_.mutex);
  return PutInUse(state_.store.Find(state_.redirects.Follow(name)));
}

absl::StatusOr<Tag> TagRegistry::Resolve(std::string_view name) const {
  if (const Tag tag = Find(name); tag.IsValid()) return tag;
  if (IsRetired(name)) return absl::NotFoundError(Retired(name));
  const auto follow = [this](std::string_view from) {
    const std::lock_guard lock(state_.mutex);
    return state_.redirects.Follow(from);
  };
  std::string message = Concat("unknown tag ", Quoted(name));
  const std::string_view followed = follow(name);
  if (followed != name)
    message += Concat(", which is redirected to ", Quoted(followed));
  const std::string_view nearest =
      follow(internal::NearestTag(followed).Name());
  // Not through Find: a suggestion does not put its tag in use.
  const std::lock_guard lock(state_.mutex);
  if (const Tag tag = state_.store.Find(nearest); tag.IsValid())
    message += Concat("; did you mean ", Quoted(tag.Name()), "?");
  return absl::NotFoundError(message);
}

std::vector<TagRedirect> TagRegistry::Redirects() const {
  const std::lock_guard lock(state_.mutex);
  return state_.redirects.Followed();
}

bool TagRegistry::IsRedirected(std::string_view name) const {
  const std::lock_guard lock(state_.mutex);
  return state_.redirects.Follow(name) != name;
}

bool TagRegistry::IsRetired(std::string_view name) const {
  const std::lock_guard lock(state_.mutex);
  return !name.empty() && state_.redirects.Follow(name).empty();
}

std::string_view TagRegistry::Comment(Tag tag) const {
  const std::lock_guard lock(state_.mutex);
  const auto found = state_.comments.find(tag);
  return found == state_.comments.end() ? std::string_view() : found->second;
}

std::size_t TagRegistry::Size() const { return internal::TagCount(); }

std::vector<Tag> TagRegistry::All() const {
  std::vector<Tag> tags(Size());
  std::uint32_t index = 0;
  for (Tag& tag : tags) tag = TagAccess::At(++index);
  std::sort(tags.begin(), tags.end());
  const std::lock_guard lock(state_.mutex);
  std::ranges::for_each(tags, PutInUse);
  return tags;
}

std::vector<Tag> TagRegistry::Children(Tag parent) const {
  std::vector<Tag> tags = PeekChildren(parent);
  const std::lock_guard lock(state_.mutex);
  std::ranges::for_each(tags, PutInUse);
  return tags;
}

std::vector<Tag> TagRegistry::PeekChildren(Tag parent) const {
  std::vector<Tag> tags;
  if (parent.IsValid()) {
    internal::ForEachChild(parent, [&](Tag child) { tags.push_back(child); });
  } else {
    const std::lock_guard lock(state_.mutex);
    tags.assign(state_.store.TopLevel().begin(), state_.store.TopLevel().end());
  }
  std::sort(tags.begin(), tags.end());
  return tags;
}

}  // namespace tagbus
