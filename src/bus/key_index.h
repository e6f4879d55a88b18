// Finds the kept messages that belong to a target or a scope.

#ifndef TAGBUS_SRC_BUS_KEY_INDEX_H_
#define TAGBUS_SRC_BUS_KEY_INDEX_H_

#include <array>
#include <cstdint>

#include "src/support/hash_containers.h"
#include "tagbus/bus/target.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/core/lifetime.h"

namespace tagbus::internal {

// What a kept message has besides its tag and payload, if anything.
struct Labels {
  Target target;
  // Its own and its sender's; each has no cell if there is none.
  std::array<WeakRef, 2> scopes;
  std::uint64_t cause = 0;

  bool IsEmpty() const {
    return target.IsNone() && scopes[0].Cell() == nullptr &&
           scopes[1].Cell() == nullptr && cause == 0;
  }

  bool IsScopeClosed() const {
    const auto closed = [](WeakRef scope) {
      return scope.Cell() != nullptr && !scope.IsAlive();
    };
    return closed(scopes[0]) || closed(scopes[1]);
  }

  // A scope has a lifetime of its own, so as a key it is like an object.
  template <class Use>
  void ForEachKey(Use use) const {
    if (!target.IsNone()) use(target);
    for (const WeakRef scope : scopes) {
      if (scope.Cell() != nullptr) use(Target(scope));
    }
  }
};

template <class Message>
class KeyIndex {
 public:
  void Add(Message* message, const Labels& labels) {
    labels.ForEachKey(
        [&](const Target& key) { messages_[key].insert(message); });
  }

  void Remove(Message* message, const Labels& labels) {
    labels.ForEachKey([&](const Target& key) {
      const auto found = messages_.find(key);
      if (found == messages_.end()) return;
      found->second.erase(message);
      if (found->second.empty()) messages_.erase(found);
    });
    ShrinkIfSparse(messages_);
  }

  // In no useful order.
  Vector<Message*> With(const Target& key) const {
    const auto found = messages_.find(key);
    if (found == messages_.end()) return {};
    return {found->second.begin(), found->second.end()};
  }

 private:
  HashMap<Target, HashSet<Message*>> messages_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_KEY_INDEX_H_
