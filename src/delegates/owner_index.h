// Finds an owner's listeners without reading everyone's. A store builds one the
// first time that it is asked about an owner, so others pay nothing for it.

#ifndef TAGBUS_SRC_DELEGATES_OWNER_INDEX_H_
#define TAGBUS_SRC_DELEGATES_OWNER_INDEX_H_

#include <cstddef>
#include <cstdint>

#include "src/support/hash_containers.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/core/owner.h"
#include "tagbus/delegates/handle.h"

namespace tagbus::internal {

class OwnerIndex {
 public:
  enum class Verdict : std::uint8_t { kKeep, kForget, kStop };

  void Add(const OwnerKey& owner, ListenerId listener) {
    ++additions_;
    ForEachKey(owner, [&](std::uint64_t key) {
      std::size_t& head = heads_[key];
      links_.push_back({listener, head});
      head = links_.size();
    });
  }

  // Calls `judge` for every listener of `owner`, and maybe for others or twice.
  template <class Judge>
  void ForEachCandidate(const OwnerKey& owner, Judge judge) {
    Verdict verdict = Verdict::kKeep;
    ForEachKey(owner, [&](std::uint64_t key) {
      const auto head = heads_.find(key);
      if (head == heads_.end()) return;
      for (std::size_t* next = &head->second;
           verdict != Verdict::kStop && *next != 0;) {
        Link& link = links_[*next - 1];
        verdict = judge(link.listener);
        if (verdict == Verdict::kForget) {
          *next = link.next;
        } else {
          next = &link.next;
        }
      }
    });
  }

  // Removals are not recorded: the store drops an index that has grown stale.
  std::size_t Additions() const { return additions_; }

 private:
  struct Link {
    ListenerId listener;
    std::size_t next;  // One more than its index, or 0.
  };

  // An owner is known by its address or id, and by its lifetime if it has one.
  template <class Use>
  static void ForEachKey(const OwnerKey& owner, Use use) {
    if (!owner.IsNone()) use(owner.id);
    if (owner.life.Cell() != nullptr) {
      use(reinterpret_cast<std::uintptr_t>(owner.life.Cell()) ^
          (std::uint64_t{owner.life.Generation()} << 32U));
    }
  }

  HashMap<std::uint64_t, std::size_t> heads_;
  Vector<Link> links_;
  std::size_t additions_ = 0;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_DELEGATES_OWNER_INDEX_H_
