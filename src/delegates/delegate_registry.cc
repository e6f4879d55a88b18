#include "tagbus/delegates/delegate_registry.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus {
namespace {

using internal::Concat;
using internal::DelegateShape;

std::string Spell(const DelegateShape& shape) {
  std::string text = Concat(shape.kind, "<");
  for (std::size_t i = 0; i < shape.parts.size(); ++i) {
    text += Concat(i > 1 ? ", " : "", shape.parts[i].type.Name(),
                   shape.parts[i].qualifiers, i == 0 ? "(" : "");
  }
  return text + ")>";
}

std::string_view NearMiss(const DelegateShape& a, const DelegateShape& b) {
  for (std::size_t i = 0; i < std::min(a.parts.size(), b.parts.size()); ++i) {
    if (a.parts[i].type == b.parts[i].type) continue;
    return internal::ExplainNearMiss(a.parts[i].type, b.parts[i].type);
  }
  return {};
}

}  // namespace

DelegateRegistry::~DelegateRegistry() {
  while (!slots_.empty()) Remove(slots_.begin()->first);
}

absl::Status DelegateRegistry::Insert(std::string_view name, Slot&& slot) {
  const auto [place, added] =
      slots_.try_emplace(std::string(name), std::move(slot));
  if (added) return absl::OkStatus();
  return absl::AlreadyExistsError(
      Concat("\"", name, "\" is already a ", Spell(place->second.shape)));
}

absl::StatusOr<const std::shared_ptr<void>*> DelegateRegistry::Look(
    std::string_view name, const DelegateShape& shape) const {
  const auto found = slots_.find(name);
  if (found == slots_.end()) {
    return absl::NotFoundError(Concat("no delegate is named \"", name, "\""));
  }
  const DelegateShape& actual = found->second.shape;
  if (actual.kind == shape.kind &&
      std::ranges::equal(actual.parts, shape.parts)) {
    return &found->second.delegate;
  }
  const std::string_view hint = NearMiss(actual, shape);
  return absl::InvalidArgumentError(
      Concat("\"", name, "\" is a ", Spell(actual), ", not a ", Spell(shape),
             hint.empty() ? "" : "; ", hint));
}

bool DelegateRegistry::Remove(std::string_view name) {
  const auto found = slots_.find(name);
  if (found == slots_.end()) return false;
  // Out of the map first: unbinding runs destructors, which may come back here.
  const auto node = slots_.extract(found);
  node.mapped().unbind(node.mapped().delegate.get());
  return true;
}

std::vector<std::string> DelegateRegistry::Names() const {
  std::vector<std::string> names;
  names.reserve(slots_.size());
  for (const auto& [name, slot] : slots_) names.push_back(name);
  return names;
}

}  // namespace tagbus
