// Delegates that are bound to a weak object and a function's name, and so can
// be saved, loaded and bound from data or from a script.
//
//   TAGBUS_REFLECT(Door, "game.Door", &Door::Open);
//
//   tagbus::DynamicMulticastDelegate<void(int)> on_pressed;
//   absl::Status status = on_pressed.AddDynamic(&door, "Open").status();
//   on_pressed.Broadcast(3);
//
// The name is looked up, and the signature checked, when it is bound. A
// parameter may be a value on one side and a const reference on the other.

#ifndef TAGBUS_DELEGATES_DYNAMIC_DELEGATE_H_
#define TAGBUS_DELEGATES_DYNAMIC_DELEGATE_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tagbus/delegates/delegate.h"
#include "tagbus/delegates/internal/multicast.h"
#include "tagbus/delegates/internal/named_bindings.h"
#include "tagbus/delegates/object_names.h"

namespace tagbus {

template <class Function>
class DynamicDelegate;

template <class R, class... Args>
class DynamicDelegate<R(Args...)> : private Delegate<R(Args...)> {
  using Plain = Delegate<R(Args...)>;

 public:
  using Plain::Execute;
  using Plain::ExecuteIfBound;
  using Plain::IsBound;
  using Plain::IsBoundTo;
  using Plain::Unbind;

  // An error lists the functions that exist, and leaves the delegate as it was.
  absl::Status BindDynamic(const ObjectRef& object, std::string_view function) {
    const auto binding =
        internal::ResolveBinding(object, function, kSignatureOf<R(Args...)>);
    if (binding.ok()) BindResolved(*binding);
    return binding.status();
  }

  // Empty if unbound.
  std::string_view FunctionName() const {
    return IsBound() ? named_.function->name : "";
  }

  // It is an error if the object has no name.
  absl::StatusOr<std::string> Save(const ObjectNames& names) const {
    return internal::SaveBindings(std::span(&named_, IsBound() ? 1U : 0U),
                                  names);
  }

  // Replaces the binding. Text that is no save of ours changes nothing.
  absl::StatusOr<LoadReport> Load(std::string_view text,
                                  const ObjectNames& names) {
    std::vector<internal::NamedBinding> bindings;
    auto report = internal::ParseBindings(text, names, kSignatureOf<R(Args...)>,
                                          1, bindings);
    if (report.ok())
      BindResolved(bindings.empty() ? internal::NamedBinding() : bindings[0]);
    return report;
  }

 private:
  void BindResolved(const internal::NamedBinding& binding) {
    named_ = binding;
    Plain::BindObject(binding.object, internal::ByName<R>{binding.function});
  }

  internal::NamedBinding named_;
};

// A MulticastDelegate with AddDynamic, AddUnique, Contains, RemoveDynamic, Save
// and Load, which are in internal/named_bindings.h.
template <class Function>
class DynamicMulticastDelegate
    : public internal::WithNamedBindings<Function,
                                         internal::Multicast<Function>> {
 public:
  using internal::Multicast<Function>::Broadcast;
  using internal::Multicast<Function>::Clear;
};

}  // namespace tagbus

#endif  // TAGBUS_DELEGATES_DYNAMIC_DELEGATE_H_
