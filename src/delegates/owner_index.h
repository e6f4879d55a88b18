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
    const auto file = [&](std::uint64_t key) {
      std::size_t& head = heads_[key];
      links_.push_back({listener, head});
      head = links_.size();
    };
    ForEachKey(owner, file);
    if (owner.life.Cell() != nullptr || owner.Size() == 0) return;
    file(owner.id / kLine);
    has_lines_ = true;
  }

  // Calls `judge` for every listener of `owner`, and maybe for others or twice.
  template <class Judge>
  void ForEachCandidate(const OwnerKey& owner, Judge judge) {
    Verdict verdict = Verdict::kKeep;
    const auto search = [&](std::uint64_t key) {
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
    };
    ForEachKey(owner, search);
    if (!has_lines_) return;
    const std::uint64_t last = (owner.id + owner.Size()) / kLine;
    for (std::uint64_t line = owner.id / kLine; line <= last; ++line)
      search(line);
  }

  // An owner without a lifetime may be a base class in the middle of another.
  // So it is also filed under the line of memory in which it starts.
  static constexpr std::uint64_t kLine = 64;

  // Removals are not recorded: the store drops an index that has grown stale.
  std::size_t Links() const { return links_.size() + unfiled.size(); }

  // They are added at the next question. By then their owners' constructors
  // have usually finished, so that they are known as parts of their wholes.
  Vector<ListenerId> unfiled;

 private:
  struct Link {
    ListenerId listener;
    std::size_t next;  // One more than its index, or 0.
  };

  // An owner is known by its address or id, its whole and its lifetime.
  template <class Use>
  static void ForEachKey(const OwnerKey& owner, Use use) {
    if (!owner.IsNone()) use(owner.id);
    if (owner.whole != 0 && owner.whole != owner.id) use(owner.whole);
    if (owner.life.Cell() != nullptr) {
      use(reinterpret_cast<std::uintptr_t>(owner.life.Cell()) ^
          (std::uint64_t{owner.life.Generation()} << 32U));
    }
  }

  HashMap<std::uint64_t, std::size_t> heads_;
  Vector<Link> links_;
  bool has_lines_ = false;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_DELEGATES_OWNER_INDEX_H_
