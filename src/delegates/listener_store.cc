// Finding a store's listeners: by handle, by owner, and those that are dead.

#include "tagbus/delegates/internal/listener_store.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>

#include "src/delegates/anchors.h"
#include "src/delegates/owner_index.h"
#include "src/delegates/store_extra.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {

ListenerStore::ListenerStore(ListenerHost& host, std::uint8_t usual_depth)
    : unchecked_depth_(usual_depth), host_(host), usual_depth_(usual_depth) {
  const AnchorLease lease = AcquireAnchor(this);
  anchor_ = lease.index;
  next_serial_ = lease.next_serial;
}

ListenerStore::~ListenerStore() {
  ReleaseAnchor({anchor_, next_serial_});
  if (extra_ != nullptr) Delete(extra_);
}

Listener* ListenerStore::Find(ListenerId id) {
  if (id.anchor != anchor_) return nullptr;
  Listener* listener = first_is_taken_ ? &first_ : nullptr;
  if (id.slot != 0)
    listener = extra_ != nullptr ? extra_->pool.Find(id.slot - 1) : nullptr;
  const bool registered = listener != nullptr &&
                          listener->serial == id.serial &&
                          !listener->IsRemoved();
  return registered ? listener : nullptr;
}

bool ListenerStore::Unregister(ListenerId id, SourceLocation where) {
  Listener* listener = Find(id);
  if (listener == nullptr) return false;
  const KeepAlive keep(*this);
  Garbage garbage;
  if (reports_removals_) host_.OnUnregistering(where);
  host_.Remove(*listener, garbage);
  return true;
}

bool ListenerStore::SetPaused(ListenerId id, bool paused) {
  Listener* listener = Find(id);
  if (listener == nullptr || !IsLive(*listener)) return false;
  if (paused == listener->IsPaused()) return true;
  const ListenerKind& kind = listener->Kind();
  auto& flags = listener->flags;
  if (paused) {
    flags.was_in_run = listener->ops == &kind.in_run;
    listener->ops = &kind.paused;
    return true;
  }
  listener->ops = flags.was_in_run != 0 ? &kind.in_run : &kind.alone;
  if (flags.once != 0 || flags.target_can_die != 0)
    listener->ops = &kind.guarded;
  if (extra_ != nullptr) ++extra_->resumptions;
  return true;
}

std::uint32_t ListenerStore::Resumptions() const {
  return extra_ != nullptr ? extra_->resumptions : 0;
}

Vector<Listener*> ListenerStore::All() {
  Vector<Listener*> all;
  all.reserve(count_);
  ForEach([&](Listener& listener) { all.push_back(&listener); });
  return all;
}

// `visit` returns false if it has seen enough. It may see a listener twice.
template <class Visit>
void ListenerStore::ForEachOwnedBy(const OwnerKey& owner, Visit visit) {
  // Up to this many, reading them all beats keeping an index.
  constexpr std::uint32_t kFewListeners = 30;
  const auto is_theirs = [&](const Listener& listener) {
    return listener.Owner().IsSameOwner(owner);
  };
  if (extra_ == nullptr ||
      extra_->pool.Capacity() <=
          kFewListeners + (owner.Size() / OwnerIndex::kLine)) {
    return ForEach([&](Listener& listener) {
      if (is_theirs(listener)) visit(listener);
    });
  }
  auto& index = extra_->owner_index;
  if (index == nullptr) {
    index.reset(New<OwnerIndex>());
    ForEach([&](const Listener& listener) {
      index->Add(listener.Owner(), IdOf(listener));
    });
  }
  for (const ListenerId id : index->unfiled) {
    if (const Listener* listener = Find(id)) index->Add(listener->Owner(), id);
  }
  index->unfiled.clear();
  index->ForEachCandidate(owner, [&](ListenerId id) {
    using enum OwnerIndex::Verdict;
    Listener* listener = Find(id);
    if (listener == nullptr) return kForget;
    if (is_theirs(*listener)) return visit(*listener) ? kKeep : kStop;
    // Owners that died at this address must not slow down the next one there.
    return listener->IsOwnerAlive() ? kKeep : kForget;
  });
}

bool ListenerStore::HasOwner(const OwnerKey& owner) {
  bool found = false;
  ForEachOwnedBy(owner, [&](const Listener& listener) {
    found = found || IsLive(listener);
    return !found;
  });
  return found;
}

Vector<Listener*> ListenerStore::OwnedBy(const OwnerKey& owner) {
  Vector<Listener*> owned;
  ForEachOwnedBy(owner, [&](Listener& listener) {
    owned.push_back(&listener);
    return true;
  });
  std::ranges::sort(owned);
  owned.erase(std::ranges::unique(owned).begin(), owned.end());
  return owned;
}

std::size_t ListenerStore::Unregister(Vector<Listener*> listeners,
                                      SourceLocation where) {
  const KeepAlive keep(*this);
  Garbage garbage;
  if (reports_removals_) host_.OnUnregistering(where);
  RemoveInOrder(listeners, garbage);
  return listeners.size();
}

void ListenerStore::Sweep(Garbage& garbage) {
  Vector<Listener*> dead;
  ForEach([&](Listener& listener) {
    if (!IsLive(listener)) dead.push_back(&listener);
  });
  if (!dead.empty()) RemoveInOrder(dead, garbage);
  if (extra_ == nullptr) return;
  extra_->until_sweep =
      static_cast<std::int32_t>(count_ + (extra_->pool.Capacity() / 64));
  if (extra_->owner_index != nullptr &&
      extra_->owner_index->Links() > (6 * std::size_t{count_}) + 192) {
    extra_->owner_index = nullptr;
  }
}

void ListenerStore::SweepSoon(std::int32_t credit, Garbage& garbage) {
  if (extra_ != nullptr) extra_->until_sweep -= credit;
  if (extra_ == nullptr || extra_->until_sweep <= 0) Sweep(garbage);
}

// The order decides when lists are compacted, and so what later samples see.
void ListenerStore::RemoveInOrder(Vector<Listener*>& listeners,
                                  Garbage& garbage) {
  std::ranges::sort(listeners, {}, &Listener::serial);
  for (Listener* listener : listeners) host_.Remove(*listener, garbage);
}

// Reading the whole list pays for itself if a quarter of it can be removed.
void ListenerStore::SweepIfMuchIsDead(const ListenerList& list,
                                      Garbage& garbage) {
  constexpr std::uint32_t kSamples = 16;
  const auto is_dead = [this](const Listener* listener) {
    return !listener->IsRemoved() && !IsLive(*listener);
  };
  std::uint32_t found = 0;
  for (std::uint32_t i = 0; i < kSamples; ++i) {
    if (i == kSamples / 4 && found == 0) return;
    // Steps of the golden ratio spread evenly, and fit no pattern in the list.
    const std::uint32_t fraction = ((2 * list.size_) + i) * 0x9e3779b9U;
    const std::uint64_t place = (std::uint64_t{fraction} * list.size_) >> 32U;
    found += is_dead(list.begin()[place]) ? 1U : 0U;
  }
  if (found < kSamples / 4) return;
  Vector<Listener*> dead;
  std::ranges::copy_if(list, std::back_inserter(dead), is_dead);
  RemoveInOrder(dead, garbage);
}

}  // namespace tagbus::internal
