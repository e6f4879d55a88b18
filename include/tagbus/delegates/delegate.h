// One binding, with a return value and, if you like, a weak owner.
//
//   tagbus::Delegate<int(int)> scale;
//   scale.BindLambda([](int x, int factor) { return x * factor; }, 2);
//   scale.BindObject(&armour, &Armour::Absorb);  // unbound once armour dies
//   std::optional<int> result = scale.ExecuteIfBound(4);
//
// Copies are independent. A delegate may be rebound or destroyed while it runs.
// A method allocates nothing, and a small trivially copyable lambda comes from
// a pool. internal/families.h lists the Bind... and Create... forms.

#ifndef TAGBUS_DELEGATES_DELEGATE_H_
#define TAGBUS_DELEGATES_DELEGATE_H_

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "tagbus/core/diagnostics.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/owner.h"
#include "tagbus/delegates/internal/binding.h"
#include "tagbus/delegates/internal/families.h"
#include "tagbus/delegates/internal/invoke.h"

namespace tagbus {
namespace internal {

// A delegate is never copied by memcpy, so it can keep a weak_ptr without a
// box.
struct DelegateBinding : Binding<4 * sizeof(void*)> {
  static constexpr bool kStaysPut = false;
  std::weak_ptr<void> shared;
};

template <class T>
struct OwnerCodec<SharedOwner<T>, DelegateBinding> {
  using Rest = Nothing;
  struct Stored {
    const std::weak_ptr<void>& shared;

    std::shared_ptr<T> Lock() const {
      return SharedOwner<T>::UnlessExpired(
          std::static_pointer_cast<T>(shared.lock()));
    }
    OwnerKey Key() const { return KeyOfObject(Lock().get()); }
  };
  static Rest Store(DelegateBinding& binding, const SharedOwner<T>& owner) {
    binding.shared =
        std::const_pointer_cast<std::remove_const_t<T>>(owner.object.lock());
    return {};
  }
  static Stored Load(const DelegateBinding& binding, Rest /*rest*/) {
    return {binding.shared};
  }
};

template <class R>
using MaybeResult = std::conditional_t<
    std::is_void_v<R>, bool,
    std::conditional_t<std::is_reference_v<R>, std::add_pointer_t<R>,
                       std::optional<std::conditional_t<
                           std::is_object_v<R>, std::remove_cv_t<R>, int>>>>;

// Whether nothing could tell a copy of the callable from the one that was
// bound. A result of class type may be a coroutine that refers to a bound
// argument.
template <class Fn, class R>
inline constexpr bool kMayRunAsCopy =
    std::is_empty_v<Fn> || std::is_scalar_v<Fn>;
template <class Result, class R>
inline constexpr bool kMayRunAsCopy<ByName<Result>, R> = true;
template <class Fn, class Last, class R>
inline constexpr bool kMayRunAsCopy<WithArgument<Fn, Last>, R> =
    kMayRunAsCopy<Fn, R> && std::is_scalar_v<Last> &&
    (std::is_void_v<R> || std::is_arithmetic_v<R>);

// Scalars travel in registers.
template <class T>
using Passed = std::conditional_t<std::is_scalar_v<T>, T, T&&>;

template <class Function>
struct DelegateOwner;

}  // namespace internal

template <class Function>
class Delegate;

template <class R, class... Args>
class Delegate<R(Args...)> {
  using Function = R(Args...);
  using Erased = internal::DelegateBinding;

 public:
  // std::optional<R>; for void a bool, and for a reference a pointer.
  using MaybeResult = internal::MaybeResult<R>;

  Delegate() = default;
  Delegate(const Delegate& other)
      : execute_(other.execute_), ops_(other.ops_), binding_(other.binding_) {
    if (IsBoxed()) binding_.Write(ops_->binding.clone_box(binding_));
  }
  Delegate(Delegate&& other) noexcept { Swap(other); }
  Delegate& operator=(Delegate other) noexcept {
    Swap(other);
    return *this;
  }
  ~Delegate() {
    if (IsBoxed()) internal::Release(binding_.Read<internal::BoxHeader*>());
  }

  // Bind... returns false, and leaves the delegate unbound, for a dead owner, a
  // null function or a name that does not fit.
  TAGBUS_INTERNAL_FAMILIES(bool, , Bind, Function, Assign);
  TAGBUS_INTERNAL_FAMILIES(static Delegate, , Create, Function, From);

  void Unbind() { *this = Delegate(); }

  // False once the owner is dead.
  bool IsBound() const {
    return ops_ != nullptr && ops_->binding.is_alive(binding_);
  }

  template <internal::OwnerArgument Owner>
  bool IsBoundTo(const Owner& owner) const {
    return IsBound() &&
           ops_->binding.owner(binding_).IsSameOwner(internal::KeyOf(owner));
  }

  // Stops the program unless `IsBound()`.
  R Execute(Args... args) const {
    return execute_(binding_, std::forward<Args>(args)...);
  }

  MaybeResult ExecuteIfBound(Args... args) const {
    if (ops_ == nullptr) return {};
    return ops_->execute_if_bound(binding_, std::forward<Args>(args)...);
  }

 private:
  friend struct internal::DelegateOwner<Function>;

  struct Ops {
    MaybeResult (*execute_if_bound)(const Erased&, internal::Passed<Args>...);
    internal::BindingOps<Erased> binding;
  };

  template <class Codec>
  struct Thunks {
    static constexpr auto Calling(internal::Passed<Args>&... args) {
      return [&args...](auto& fn, auto& owner) -> R {
        return static_cast<R>(
            internal::Invoke(fn, owner, std::forward<Args>(args)...));
      };
    }

    static R Execute(const Erased& binding, internal::Passed<Args>... args) {
      return Codec::Open(binding, Calling(args...), []() -> R {
        internal::Fatal(
            "Execute on a Delegate whose owner has died: use ExecuteIfBound");
      });
    }

    static MaybeResult ExecuteIfBound(const Erased& binding,
                                      internal::Passed<Args>... args) {
      const auto call = Calling(args...);
      return Codec::Open(
          binding,
          [&call](auto& fn, auto& owner) -> MaybeResult {
            if constexpr (std::is_void_v<R>) {
              call(fn, owner);
              return true;
            } else if constexpr (std::is_reference_v<R>) {
              auto&& result = call(fn, owner);
              return std::addressof(result);
            } else {
              return MaybeResult(std::in_place, call(fn, owner));
            }
          },
          [] { return MaybeResult(); });
    }

    static constexpr Ops kOps{&ExecuteIfBound,
                              internal::MakeBindingOps<Erased, Codec, true>()};
  };

  static R ExecuteUnbound(const Erased& /*binding*/,
                          internal::Passed<Args>... /*args*/) {
    internal::Fatal(
        "Execute on a Delegate that is not bound: use ExecuteIfBound");
  }

  template <class Owner, class Fn>
  static constexpr bool Fits() {
    if constexpr (!internal::CallableWith<Fn, Owner, Args...>) {
      return false;
    } else {
      using Result = internal::InvokeResult<Fn, Owner, Args...>;
      if constexpr (std::is_reference_v<R>) {  // Never to a temporary.
        return std::is_reference_v<Result> &&
               std::is_convertible_v<std::add_pointer_t<Result>, MaybeResult>;
      } else {
        return std::is_void_v<R> || std::is_convertible_v<Result, R>;
      }
    }
  }

  template <class Owner, class Fn>
  static Delegate From(internal::Recipe<Owner, Fn>&& recipe) {
    static_assert(Fits<Owner, Fn>(),
                  "tagbus: this callable does not fit the delegate: it must "
                  "take the delegate's arguments, then the bound ones, and "
                  "return the delegate's result");
    internal::RequireCopyable<Fn>();
    Delegate delegate;
    if constexpr (Fits<Owner, Fn>() && std::is_copy_constructible_v<Fn>) {
      if (!recipe.IsCallable()) return delegate;
      using Codec =
          internal::Codec<Erased, Owner, Fn, internal::kMayRunAsCopy<Fn, R>>;
      Codec::Store(delegate.binding_, std::move(recipe));
      delegate.execute_ = &Thunks<Codec>::Execute;
      delegate.ops_ = &Thunks<Codec>::kOps;
    }
    return delegate;
  }

  template <class Recipe>
  bool Assign(Recipe recipe) {
    Delegate replacement = From(std::move(recipe));
    Swap(replacement);
    return ops_ != nullptr;
  }

  bool IsBoxed() const { return ops_ != nullptr && ops_->binding.boxed; }

  void Swap(Delegate& other) noexcept {
    std::swap(execute_, other.execute_);
    std::swap(ops_, other.ops_);
    std::swap(binding_, other.binding_);
  }

  R (*execute_)(const Erased&, internal::Passed<Args>...) = &ExecuteUnbound;
  const Ops* ops_ = nullptr;
  Erased binding_{};
};

namespace internal {

// Lets a whole delegate be a listener's owner, alive while it is bound.
template <class Function>
struct DelegateOwner {
  Delegate<Function> delegate;

  const Delegate<Function>* Lock() const {
    return delegate.IsBound() ? &delegate : nullptr;
  }
  OwnerKey Key() const {
    return delegate.ops_->binding.owner(delegate.binding_);
  }
};

}  // namespace internal
}  // namespace tagbus

#endif  // TAGBUS_DELEGATES_DELEGATE_H_
