// The library's delegates behind the model's interface.

#include <array>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "tagbus/delegates/multicast_delegate.h"
#include "tagbus/delegates/sparse_delegate.h"
#include "tests/model/model.h"
#include "tests/model/real_parts.h"

namespace tagbus::test {
namespace {

template <class Delegate>
struct Twins {
  Delegate& operator[](std::size_t delegate) { return *both[delegate % 2]; }
  void Replace(std::size_t delegate) {
    both[delegate % 2] = std::make_unique<Delegate>();
  }

  std::array<std::unique_ptr<Delegate>, 2> both = {
      std::make_unique<Delegate>(), std::make_unique<Delegate>()};
};

class RealDelegates final : public ModelDelegates {
  template <class Use>
  auto With(std::size_t delegate, Use use) {
    return delegate < 2 ? use(multicast_) : use(sparse_);
  }

 public:
  RealDelegates(Audience& audience, const Owners& owners)
      : audience_(audience), owners_(owners) {}

  void Add(std::size_t delegate, Style style, std::size_t owner) override {
    const std::size_t number = handles_.size();
    if (style == Style::kTrivial) {
      Bind(delegate, owner, [this, number](std::size_t value) {
        audience_.HearDelegate(number, value, 0);
      });
    } else if (style == Style::kCounting) {
      Bind(delegate, owner,
           [this, number, calls = 0](std::size_t value) mutable {
             audience_.HearDelegate(number, value, ++calls);
           });
    } else {
      Bind(delegate, owner,
           [this, number, calls = 0,
            farewell = Farewell(audience_, Ending::kBinding, number)](
               std::size_t value) mutable {
             audience_.HearDelegate(number, value, ++calls);
           });
    }
  }

  void Remove(std::size_t delegate, std::size_t binding) override {
    With(delegate, [&](auto& all) { all[delegate].Remove(handles_[binding]); });
  }
  void Unregister(std::size_t binding) override {
    DelegateHandle(handles_[binding]).Unregister();
  }
  bool IsRegistered(std::size_t binding) override {
    return handles_[binding].IsValid();
  }
  std::size_t RemoveAll(std::size_t delegate, std::size_t owner) override {
    return With(delegate, [&](auto& all) {
      return all[delegate].RemoveAll(owners_[owner]);
    });
  }
  bool IsBound(std::size_t delegate) override {
    return With(delegate, [&](auto& all) { return all[delegate].IsBound(); });
  }
  void Broadcast(std::size_t delegate, std::size_t value) override {
    With(delegate, [&](auto& all) { all[delegate].Broadcast(value); });
  }
  void Clear(std::size_t delegate) override {
    With(delegate, [&](auto& all) { all[delegate].Clear(); });
  }
  void CopyFromTwin(std::size_t delegate) override {
    With(delegate, [&](auto& all) { all[delegate] = all[TwinOf(delegate)]; });
  }
  void MoveFromTwin(std::size_t delegate) override {
    With(delegate,
         [&](auto& all) { all[delegate] = std::move(all[TwinOf(delegate)]); });
  }
  void Destroy(std::size_t delegate) override {
    With(delegate, [&](auto& all) { all.Replace(delegate); });
  }

 private:
  template <class Fn>
  void Bind(std::size_t delegate, std::size_t owner, Fn fn) {
    handles_.push_back(With(delegate, [&](auto& all) {
      if (owner == 0) return all[delegate].AddLambda(std::move(fn));
      if (owner <= kPlainOwners)
        return all[delegate].AddWeakLambda(owners_[owner].get(), std::move(fn));
      return all[delegate].AddWeakLambda(owners_[owner], std::move(fn));
    }));
  }

  Audience& audience_;
  const Owners& owners_;
  std::vector<DelegateHandle> handles_;
  Twins<MulticastDelegate<void(std::size_t)>> multicast_;
  Twins<SparseDelegate<void(std::size_t)>> sparse_;
};

}  // namespace

std::unique_ptr<ModelDelegates> MakeRealDelegates(Audience& audience,
                                                  const Owners& owners) {
  return std::make_unique<RealDelegates>(audience, owners);
}

}  // namespace tagbus::test
