// Writes what TAGBUS_DECLARE_TYPE and its relatives say into a type's record,
// as the module that holds the macro is loaded.
//
// A record usually lies in that same module. But where symbols are visible, the
// dynamic linker gives a plug-in its host's record, and the record then points
// into the plug-in. So each record lists its declarations, and one that is
// unloaded gives way to the next of its kind, or to none.

#ifndef TAGBUS_CORE_INTERNAL_TYPE_DECLARATION_H_
#define TAGBUS_CORE_INTERNAL_TYPE_DECLARATION_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/type_info.h"

// `text` tells two declarations of one kind apart. The last argument sets the
// member of TypeFacts that goes with `kind`.
#define TAGBUS_INTERNAL_DECLARE(Type, kind, text, ...)        \
  [[maybe_unused]] static const ::tagbus::internal::Declarer< \
      Type, ::tagbus::internal::DeclarationKind::kind,        \
      ::tagbus::internal::Fnv1a(text)>                        \
  TAGBUS_INTERNAL_JOIN(tagbus_declared_, __COUNTER__)         \
      TAGBUS_INIT_FIRST(::tagbus::internal::TypeFacts{__VA_ARGS__})

#define TAGBUS_INTERNAL_JOIN(a, b) TAGBUS_INTERNAL_JOIN_EXPANDED(a, b)
#define TAGBUS_INTERNAL_JOIN_EXPANDED(a, b) a##b

namespace tagbus::internal {

enum class DeclarationKind : std::uint8_t {
  kName,
  kBases,
  kFormatter,
  kMembers
};

// One member for each kind of declaration.
struct TypeFacts {
  std::string_view name = {};
  const BaseInfo* bases = nullptr;
  std::string (*format)(const void* value) = nullptr;
  const TypeDescription& (*describe)() = nullptr;
};

// Made and destroyed only as modules are loaded and unloaded, which the system
// does one at a time.
class TypeDeclaration {
 public:
  // Reports it if the type already has a different declaration of this kind.
  TAGBUS_API TypeDeclaration(TypeRecord& type, const void* module,
                             DeclarationKind kind, std::uint64_t text_hash,
                             const TypeFacts& facts);
  TypeDeclaration(const TypeDeclaration&) = delete;
  TypeDeclaration& operator=(const TypeDeclaration&) = delete;
  TAGBUS_API ~TypeDeclaration();

 private:
  const TypeDeclaration* OldestOfItsKind() const;
  TypeDeclaration*& LinkTo(const TypeDeclaration* declaration) const;

  TypeRecord& type_;
  const void* module_;
  DeclarationKind kind_;
  std::uint64_t text_hash_;
  TypeFacts facts_;
  TypeDeclaration* next_ = nullptr;
};

// Each source file that sees a macro has one of these. Those of one module
// share one TypeDeclaration.
template <class T, DeclarationKind kKind, std::uint64_t kTextHash>
struct Declarer {
  TAGBUS_PER_MODULE explicit Declarer(const TypeFacts& facts) {
    static TypeDeclaration declaration(type_info_of<T>, &module_marker, kKind,
                                       kTextHash, facts);
  }
};

template <class T, class Base>
const void* Upcast(const void* derived) {
  if constexpr (kDerivesFromAll<T, Base>) {
    return static_cast<const Base*>(static_cast<const T*>(derived));
  } else {
    return nullptr;  // The macro's static_assert is then the only error.
  }
}

template <class T, class... Bases>
struct BaseTable {
  static constexpr BaseInfo kBases[] = {
      {&type_info_of<Bases>, &Upcast<T, Bases>}..., {nullptr, nullptr}};
};

template <class T>
std::string FormatDeclared(const void* value) {
  return TagbusFormat(About<T>(), *static_cast<const T*>(value));
}

}  // namespace tagbus::internal

#endif  // TAGBUS_CORE_INTERNAL_TYPE_DECLARATION_H_
