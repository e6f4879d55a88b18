// Bindings made of a weak object and a function's name, and their text form:
//
//   tagbus-bindings 1
//   Open "front door"
//
// One line for each, in order. The object's name takes C escapes.

#ifndef TAGBUS_DELEGATES_INTERNAL_NAMED_BINDINGS_H_
#define TAGBUS_DELEGATES_INTERNAL_NAMED_BINDINGS_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tagbus/core/api.h"
#include "tagbus/core/owner.h"
#include "tagbus/delegates/handle.h"
#include "tagbus/delegates/internal/multicast_adapter.h"
#include "tagbus/delegates/internal/multicast_core.h"
#include "tagbus/delegates/object_names.h"
#include "tagbus/reflect/function.h"

namespace tagbus::internal {

struct NamedBinding {
  TrackedOwner<void> object{};
  const FunctionDescription* function = nullptr;
};

TAGBUS_API absl::StatusOr<NamedBinding> ResolveBinding(
    const ObjectRef& object, std::string_view function,
    const Signature& signature);

TAGBUS_API absl::StatusOr<std::string> SaveBindings(
    std::span<const NamedBinding> bindings, const ObjectNames& names);

// Appends at most `most` to `bindings`.
TAGBUS_API absl::StatusOr<LoadReport> ParseBindings(
    std::string_view text, const ObjectNames& names, const Signature& signature,
    std::size_t most, std::vector<NamedBinding>& bindings);

// Each takes a store that may be null.
TAGBUS_API std::vector<NamedBinding> NamedBindingsOf(
    const MulticastStore* store);
TAGBUS_API std::vector<DelegateHandle> NamedHandlesOf(MulticastStore* store);
TAGBUS_API DelegateHandle FindNamed(MulticastStore* store,
                                    const ObjectRef& object,
                                    std::string_view function);

// Adds binding by name, saving and loading to `Base`, which has a Core().
template <class Function, class Base>
class WithNamedBindings : public Base {
 public:
  // An unknown name or a wrong signature is an error that lists what exists.
  absl::StatusOr<DelegateHandle> AddDynamic(const ObjectRef& object,
                                            std::string_view function) {
    const auto binding =
        ResolveBinding(object, function, kSignatureOf<Function>);
    if (!binding.ok()) return binding.status();
    return AddResolved(*binding);
  }

  // Gives the handle of the same binding if it is there already.
  absl::StatusOr<DelegateHandle> AddUnique(const ObjectRef& object,
                                           std::string_view function) {
    const DelegateHandle known =
        FindNamed(this->Core().Store(), object, function);
    if (known.IsValid()) return known;
    return AddDynamic(object, function);
  }

  bool Contains(const ObjectRef& object, std::string_view function) const {
    return FindNamed(this->Core().Store(), object, function).IsValid();
  }

  // Removes the first such binding.
  bool RemoveDynamic(const ObjectRef& object, std::string_view function) {
    return FindNamed(this->Core().Store(), object, function).Unregister();
  }

  // Saves the bindings that are an Object and a function's name, and no more.
  // It is an error if one of the objects has no name.
  absl::StatusOr<std::string> Save(const ObjectNames& names) const {
    return SaveBindings(NamedBindingsOf(this->Core().Store()), names);
  }

  // Replaces those bindings. Text that is no save of ours changes nothing.
  absl::StatusOr<LoadReport> Load(std::string_view text,
                                  const ObjectNames& names) {
    std::vector<NamedBinding> bindings;
    auto report =
        ParseBindings(text, names, kSignatureOf<Function>, SIZE_MAX, bindings);
    if (!report.ok()) return report;
    for (const DelegateHandle old : NamedHandlesOf(this->Core().Store()))
      old.Unregister();
    for (const NamedBinding& binding : bindings) AddResolved(binding);
    return report;
  }

 private:
  DelegateHandle AddResolved(const NamedBinding& binding) {
    using Named =
        Thunks<MulticastAdapter<Function>, TrackedOwner<void>, ByName<void>>;
    return this->Core().Add(Named::Erase({binding.object, {binding.function}}));
  }
};

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_NAMED_BINDINGS_H_
