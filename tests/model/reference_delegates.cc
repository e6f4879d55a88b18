// The rules of multicast delegates, sparse or not.

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "tests/model/model.h"
#include "tests/model/reference_parts.h"

namespace tagbus::test {
namespace {

class ReferenceDelegates final : public ModelDelegates {
 public:
  ReferenceDelegates(Audience& audience, const Lives& lives)
      : audience_(audience), lives_(lives) {}

  void Add(std::size_t delegate, Style style, std::size_t owner) override {
    handles_.push_back(Make({handles_.size(), style, lives_.Owner(owner)}));
    lists_[delegate].push_back(handles_.back());
  }

  void Remove(std::size_t delegate, std::size_t binding) override {
    if (std::ranges::count(lists_[delegate], handles_[binding]) > 0)
      Unregister(binding);
  }
  void Unregister(std::size_t binding) override { Drop({handles_[binding]}); }
  bool IsRegistered(std::size_t binding) override {
    return IsLive(*handles_[binding]);
  }

  std::size_t RemoveAll(std::size_t delegate, std::size_t owner) override {
    List owned = lists_[delegate];
    std::erase_if(owned, [&](const Binding* binding) {
      return !binding->registered || binding->owner != lives_.Owner(owner);
    });
    Drop(owned);
    return owned.size();
  }

  bool IsBound(std::size_t delegate) override {
    return std::ranges::any_of(lists_[delegate], [&](const Binding* binding) {
      return IsLive(*binding);
    });
  }

  void Broadcast(std::size_t delegate, std::size_t value) override {
    for (Binding* binding : List(lists_[delegate])) {
      if (!IsLive(*binding)) {
        Drop({binding});
        continue;
      }
      const Hold running = binding->callable;
      if (binding->style != Style::kTrivial) ++binding->calls;
      audience_.HearDelegate(binding->number, value, binding->calls);
    }
  }

  void Clear(std::size_t delegate) override { Assign(delegate, {}); }

  void CopyFromTwin(std::size_t delegate) override {
    List copies;
    for (const Binding* binding : lists_[TwinOf(delegate)]) {
      if (IsLive(*binding)) copies.push_back(Make(*binding));
    }
    Assign(delegate, std::move(copies));
  }

  void MoveFromTwin(std::size_t delegate) override {
    Assign(delegate, std::exchange(lists_[TwinOf(delegate)], {}));
  }

  void Destroy(std::size_t delegate) override { Clear(delegate); }

 private:
  struct Binding {
    std::size_t number;
    Style style;
    Life owner;
    int calls = 0;
    bool registered = true;
    Hold callable = nullptr;
  };
  using List = std::vector<Binding*>;

  Binding* Make(const Binding& like) {
    Binding& binding = bindings_.emplace_back(like);
    if (binding.style == Style::kNoting) {
      binding.callable = MakeHold([this, number = binding.number] {
        audience_.OnEnd(Ending::kBinding, number);
      });
    }
    return &binding;
  }

  bool IsLive(const Binding& binding) const {
    return binding.registered && !lives_.IsDead(binding.owner);
  }

  void Assign(std::size_t delegate, List list) {
    Drop(std::exchange(lists_[delegate], std::move(list)));
  }

  // Removes them all, then destroys them in the order of binding.
  static void Drop(const List& list) {
    std::vector<Hold> removed;
    for (Binding* binding : list) {
      binding->registered = false;
      removed.push_back(std::move(binding->callable));
    }
    ReleaseInOrder(std::move(removed));
  }

  Audience& audience_;
  const Lives& lives_;
  std::deque<Binding> bindings_;
  List handles_;
  std::array<List, kDelegates> lists_;
};

}  // namespace

std::unique_ptr<ModelDelegates> MakeReferenceDelegates(Audience& audience,
                                                       const Lives& lives) {
  return std::make_unique<ReferenceDelegates>(audience, lives);
}

}  // namespace tagbus::test
