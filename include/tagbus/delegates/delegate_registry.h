// Delegates by name, for code that should not include each other's headers.
//
//   using OnHit = tagbus::MulticastDelegate<void(int)>;
//   registry.FindOrAdd<OnHit>("OnHit").value()->AddObject(&audio,
//   &Audio::Play); registry.Broadcast<void(int)>("OnHit", 3);
//
// A name keeps the kind and signature that it was added with; asking for
// another is an error that gives both. Keep a found pointer to skip the
// look-up: it sees Replace, and is unbound after Remove. One thread uses a
// registry at a time.

#ifndef TAGBUS_DELEGATES_DELEGATE_REGISTRY_H_
#define TAGBUS_DELEGATES_DELEGATE_REGISTRY_H_

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tagbus/core/api.h"
#include "tagbus/core/memory.h"
#include "tagbus/core/type_id.h"
#include "tagbus/delegates/delegate.h"
#include "tagbus/delegates/multicast_delegate.h"

namespace tagbus {
namespace internal {

// Compares equal across modules when the types in it are declared.
struct DelegateShape {
  struct Part {
    TypeId type;
    std::string_view qualifiers;
    friend bool operator==(const Part&, const Part&) = default;
  };

  template <class T>
  static constexpr Part PartOf() {
    constexpr bool kConst = std::is_const_v<std::remove_reference_t<T>>;
    if (std::is_lvalue_reference_v<T>)
      return {TypeId::Of<T>(), kConst ? " const&" : "&"};
    return {TypeId::Of<T>(), std::is_rvalue_reference_v<T> ? "&&" : ""};
  }

  template <class... Types>
  static constexpr Part kParts[] = {PartOf<Types>()...};

  template <class R, class... Args>
  static constexpr DelegateShape Of(const Delegate<R(Args...)>* /*unused*/) {
    return {"Delegate", kParts<R, Args...>};
  }
  template <class... Args>
  static constexpr DelegateShape Of(
      const MulticastDelegate<void(Args...)>* /*unused*/) {
    return {"MulticastDelegate", kParts<void, Args...>};
  }

  std::string_view kind;
  std::span<const Part> parts;  // The result, then the parameters.
};

}  // namespace internal

// In each method, D is a Delegate or a MulticastDelegate.
class TAGBUS_API DelegateRegistry {
 public:
  DelegateRegistry() = default;
  DelegateRegistry(const DelegateRegistry&) = delete;
  DelegateRegistry& operator=(const DelegateRegistry&) = delete;
  ~DelegateRegistry();

  // An error if the name is taken.
  template <class D>
  absl::StatusOr<std::shared_ptr<D>> Add(std::string_view name,
                                         D delegate = {}) {
    auto added = std::allocate_shared<D>(internal::HookAllocator<D>(),
                                         std::move(delegate));
    const auto unbind = [](void* erased) { *static_cast<D*>(erased) = D(); };
    absl::Status status = Insert(name, {ShapeOf<D>(), added, unbind});
    if (!status.ok()) return status;
    return added;
  }

  template <class D>
  absl::StatusOr<std::shared_ptr<D>> Find(std::string_view name) const {
    const auto found = Look(name, ShapeOf<D>());
    if (!found.ok()) return found.status();
    return std::static_pointer_cast<D>(**found);
  }

  // For two sides that may come in either order.
  template <class D>
  absl::StatusOr<std::shared_ptr<D>> FindOrAdd(std::string_view name) {
    return Contains(name) ? Find<D>(name) : Add<D>(name);
  }

  // Adds the name if it is new.
  template <class D>
  absl::Status Replace(std::string_view name, D delegate) {
    const auto found = FindOrAdd<D>(name);
    if (found.ok()) **found = std::move(delegate);
    return found.status();
  }

  template <class Function, class... Args>
  absl::Status Broadcast(std::string_view name, Args&&... args) const {
    const auto found = Find<MulticastDelegate<Function>>(name);
    if (found.ok()) (*found)->Broadcast(std::forward<Args>(args)...);
    return found.status();
  }

  bool Contains(std::string_view name) const { return slots_.contains(name); }
  bool Remove(std::string_view name);

  // In byte order.
  std::vector<std::string> Names() const;

 private:
  struct Slot {
    internal::DelegateShape shape;
    std::shared_ptr<void> delegate;
    void (*unbind)(void* delegate);
  };

  template <class D>
  static constexpr internal::DelegateShape ShapeOf() {
    return internal::DelegateShape::Of(static_cast<const D*>(nullptr));
  }

  absl::Status Insert(std::string_view name, Slot&& slot);
  absl::StatusOr<const std::shared_ptr<void>*> Look(
      std::string_view name, const internal::DelegateShape& shape) const;

  std::map<std::string, Slot, std::less<>,
           internal::HookAllocator<std::pair<const std::string, Slot>>>
      slots_;
};

}  // namespace tagbus

#endif  // TAGBUS_DELEGATES_DELEGATE_REGISTRY_H_
