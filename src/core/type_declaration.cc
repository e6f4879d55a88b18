#include "tagbus/core/internal/type_declaration.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tagbus/core/diagnostics.h"
#include "tagbus/core/internal/type_info.h"

namespace tagbus::internal {
namespace {

constexpr std::array<std::string_view, 4> kWhatIsDeclared = {
    "names", "TAGBUS_DECLARE_BASE lines", "TAGBUS_DECLARE_FORMATTER lines",
    "TAGBUS_REFLECT lines"};

// Empty facts restore what the record started with.
void Write(TypeRecord& type, DeclarationKind kind, const TypeFacts& facts) {
  switch (kind) {
    case DeclarationKind::kName:
      type.declared = !facts.name.empty();
      type.name = type.declared ? facts.name : type.spelling;
      type.name_hash = type.declared ? Fnv1a(facts.name) : type.spelling_hash;
      break;
    case DeclarationKind::kBases:
      type.bases = facts.bases != nullptr ? facts.bases : kEmptyBaseTable;
      break;
    case DeclarationKind::kFormatter:
      type.format = facts.format;
      break;
    case DeclarationKind::kMembers:
      type.describe = facts.describe;
      break;
  }
}

}  // namespace

TypeDeclaration::TypeDeclaration(TypeRecord& type, const void* module,
                                 DeclarationKind kind, std::uint64_t text_hash,
                                 const TypeFacts& facts)
    : type_(type),
      module_(module),
      kind_(kind),
      text_hash_(text_hash),
      facts_(facts) {
  const TypeDeclaration* oldest = OldestOfItsKind();
  LinkTo(nullptr) = this;
  if (oldest == nullptr) {
    Write(type_, kind_, facts_);
  } else if (oldest->text_hash_ != text_hash_) {
    Report(type_.spelling, " has two different ",
           kWhatIsDeclared[static_cast<std::size_t>(kind_)],
           ", and link order picks one: keep one, in the type's header");
  }
}

TypeDeclaration::~TypeDeclaration() {
  const bool was_in_force = OldestOfItsKind() == this;
  LinkTo(this) = next_;
  // A record in this same module goes when the module does. Until then static
  // destructors and other threads may read it, so it stays as it is.
  if (!was_in_force || type_.module == module_) return;
  const TypeDeclaration* successor = OldestOfItsKind();
  Write(type_, kind_, successor != nullptr ? successor->facts_ : TypeFacts());
}

const TypeDeclaration* TypeDeclaration::OldestOfItsKind() const {
  const TypeDeclaration* found = type_.declarations;
  while (found != nullptr && found->kind_ != kind_) found = found->next_;
  return found;
}

TypeDeclaration*& TypeDeclaration::LinkTo(
    const TypeDeclaration* declaration) const {
  TypeDeclaration** link = &type_.declarations;
  while (*link != declaration) link = &(*link)->next_;
  return *link;
}

}  // namespace tagbus::internal
