// A message that owns its payload: one that is retained, delayed or may be
// coalesced. It is counted, so that a delivery can pin it.

#ifndef TAGBUS_SRC_BUS_KEPT_MESSAGE_H_
#define TAGBUS_SRC_BUS_KEPT_MESSAGE_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "src/support/hash_containers.h"
#include "tagbus/bus/message_view.h"
#include "tagbus/bus/parcel.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/internal/vector.h"

namespace tagbus::internal {

// A message's own and its sender's. Each has no cell if there is none.
using Scopes = std::array<WeakRef, 2>;
inline constexpr Scopes kNoScopes{};

// Calls `use` with what a message can be dropped by. A scope has a lifetime of
// its own, so as a key it is like an object.
template <class Use>
TAGBUS_ALWAYS_INLINE void ForEachKey(const MessageView& message,
                                     const Scopes& scopes, Use use) {
  if (!message.GetTarget().IsNone()) use(message.GetTarget());
  for (const WeakRef scope : scopes) {
    if (scope.Cell() != nullptr) use(Target(scope));
  }
}

inline bool HasKey(const MessageView& message, const Scopes& scopes,
                   const Target& key) {
  bool found = false;
  ForEachKey(message, scopes, [&](const Target& own) { found |= own == key; });
  return found;
}

class KeptMessage : public BoxHeader {
 public:
  // Runs the payload's constructor.
  KeptMessage(const Parcel& source, const Scopes& in_scopes, bool editable,
              void (*destroyer)(BoxHeader*) = &Destroy);
  KeptMessage(const KeptMessage&) = delete;
  KeptMessage& operator=(const KeptMessage&) = delete;
  ~KeptMessage();

  // For a PointerTable.
  TAGBUS_ALWAYS_INLINE static std::uint64_t KeyOf(Tag tag,
                                                  const Target& target) {
    return target.Number() + (std::uint64_t{TagAccess::Index(tag)} << 24U);
  }
  std::uint64_t Key() const {
    return KeyOf(message.Channel(), message.GetTarget());
  }

  // Puts a plain payload in the place of one that nobody is reading. False,
  // with nothing changed, in any other case.
  TAGBUS_ALWAYS_INLINE bool Overwrite(const Parcel& parcel, WeakRef scope) {
    const MessageView& sent = parcel.message;
    if (references > 1 || !ops_->IsTrivial() || !parcel.ops->IsTrivial() ||
        scopes[0] != scope || scopes[1].Cell() != nullptr ||
        message.Type().Info() != sent.Type().Info()) {
      return false;
    }
    void* payload = const_cast<void*>(message.Data());
    if (payload != sent.Data()) parcel.ConstructAt(payload);
    ops_ = parcel.ops;
    message = sent.WithPayload(sent.Type(), payload)
                  .WithEditing(message.IsEditable());
    return true;
  }

  std::size_t PayloadBytes() const { return ops_->size; }

  KeptMessage* next_in_table = nullptr;
  MessageView message;
  Scopes scopes;
  std::uint64_t sequence = 0;  // Its store counts up.

 private:
  static void Destroy(BoxHeader* box);
  void FreeLarge(void* payload);

  const ValueOps* ops_;
  alignas(8) std::byte small_payload_[32];
};

// Finds the messages of a target or a scope.
class KeptIndex {
 public:
  void Add(KeptMessage* kept);
  void Remove(KeptMessage* kept);
  // In no useful order.
  Vector<KeptMessage*> WithKey(const Target& key) const;
  std::size_t CountAtMost(const Target& key) const;

 private:
  HashMap<std::uint64_t, HashSet<KeptMessage*>> by_number_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_KEPT_MESSAGE_H_
