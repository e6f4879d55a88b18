// Gives tag constants their tags, and remembers the types of channels.

#include "tagbus/tags/channel_type.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "src/support/hash_containers.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/memory.h"
#include "tagbus/core/source_location.h"
#include "tagbus/tags/tag_constant.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus {
namespace {

using internal::Report;

// The first type that a tag was given.
struct Claim {
  explicit Claim(TypeId id) : type(id) {
    if (id.IsVoid()) return;
    address = reinterpret_cast<std::uintptr_t>(id.Info());
    module = reinterpret_cast<std::uintptr_t>(id.Info()->module);
    spelling_hash = id.Info()->spelling_hash;
    declared = id.Info()->declared;
  }

  ChannelType type;
  std::uintptr_t address = 0;
  std::uintptr_t module = 0;
  std::uint64_t spelling_hash = 0;
  bool declared = true;
};

struct Claims {
  std::mutex mutex;
  internal::HashMap<Tag, Claim> by_tag;
};

Claim FirstClaim(Tag tag, const Claim& claim) {
  Claims& claims = internal::Immortal<Claims>();
  const std::lock_guard lock(claims.mutex);
  return claims.by_tag.try_emplace(tag, claim).first->second;
}

Tag AddOrReport(std::string_view name, std::string_view comment = {}) {
  const absl::StatusOr<Tag> tag = TagRegistry::Global().Add(name, comment);
  if (!tag.ok()) Report(internal::ToStd(tag.status().message()));
  return tag.value_or(Tag());
}

// One level of a tag's name, which leaves room for those of derived types.
std::string LevelFor(TypeId type, std::size_t parent_bytes) {
  std::string level = absl::StrReplaceAll(
      internal::ToAbsl(type.Name()),
      {{".", "::"}, {"(anonymous namespace)::", ""}, {"{anonymous}::", ""}});
  level.resize(std::min(level.size(), (kMaxTagNameBytes - parent_bytes) / 4));
  absl::StripAsciiWhitespace(&level);
  return level;
}

}  // namespace

ChannelType::ChannelType(TypeId type) : name_(internal::Intern(type.Name())) {
  if (type.IsVoid()) return;
  size_ = type.Info()->size;
  is_empty_ = type.Info()->is_empty;
}

std::optional<ChannelType> ChannelType::Find(Tag tag) {
  Claims& claims = internal::Immortal<Claims>();
  const std::lock_guard lock(claims.mutex);
  const auto found = claims.by_tag.find(tag);
  if (found == claims.by_tag.end()) return std::nullopt;
  return found->second.type;
}

bool ChannelType::Accepts(TypeId type) const {
  if (type.IsVoid()) return IsVoid();
  if (type.Info()->size == size_ && type.Name() == name_) return true;
  for (const auto* base = type.Info()->bases; base->type != nullptr; ++base) {
    if (Accepts(TypeId(base->type))) return true;
  }
  return false;
}

Tag ChannelOf(TypeId type) {
  const internal::BaseInfo* bases = type.Info()->bases;
  const bool has_one_base =
      bases[0].type != nullptr && bases[1].type == nullptr;
  const std::string_view parent =
      has_one_base ? ChannelOf(TypeId(bases[0].type)).Name() : "Type";
  const std::string name =
      internal::Concat(parent, ".", LevelFor(type, parent.size()));
  const Claim own(type);
  // Names are only for people, and two types may have the same.
  for (int number = 1;; ++number) {
    const Tag tag =
        AddOrReport(number == 1 ? name : internal::Concat(name, "#", number));
    if (!tag.IsValid()) return tag;
    const Claim first = FirstClaim(tag, own);
    const bool alike = first.type == own.type;
    if (alike && first.address == own.address) return tag;
    // A plug-in that is loaded again may lie where it did before.
    const bool same_module = first.module == own.module;
    if (alike && first.declared && own.declared &&
        (!same_module || first.spelling_hash == own.spelling_hash))
      return tag;
    if (same_module || first.type.Name() != type.Name()) continue;
    Report(
        "two modules each have a type named ", type.Name(),
        ", and messages by type do not pass between them: if it is one type, "
        "build both against one definition with TAGBUS_DECLARE_TYPE beside it");
  }
}

Tag TagConstant::Define() const {
  Tag tag;
  if (same_as_ != nullptr) {
    tag = *same_as_;
  } else if (name_.empty() && !payload_.value_or(TypeId()).IsVoid()) {
    tag = ChannelOf(payload_.value_or(TypeId()));
  } else {
    tag = AddOrReport(name_, comment_);
  }
  if (tag.IsValid() && payload_.has_value()) {
    const Claim own(*payload_);
    if (const Claim first = FirstClaim(tag, own); first.type != own.type) {
      Report("the channel \"", tag.Name(),
             "\" is defined with two payload types, ", first.type.Name(),
             " and ", own.type.Name());
    }
  }
  index_.store(internal::TagAccess::Index(tag), std::memory_order_release);
  return tag;
}

}  // namespace tagbus
