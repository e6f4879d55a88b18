// Questions about a bus's listeners. Asking sorts and removes nothing, so it
// cannot change what the bus does later.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "src/bus/bus_state.h"
#include "src/bus/order.h"
#include "tagbus/bus/message_bus.h"

namespace tagbus {
namespace internal {

template <class Visit>
void BusState::ForEachPart(Tag tag, const Target& target, Visit visit) {
  if (!tag.IsValid()) return;
  router_.ForEachList(tag, [&visit](const ListenerList& list) {
    if (!list.IsEmpty()) visit(list, list.Whole());
  });
  if (!target.IsNone()) targets_.ForEachPart(tag, target, visit);
}

// A listener that would not hear a type never will unless it is resumed, so a
// long search notes where it got to, and the next one for that type goes on
// from there.
bool BusState::WouldReach(Tag tag, std::optional<TypeId> type,
                          const Target& target) {
  constexpr std::ptrdiff_t kShortSearch = 8;
  constexpr std::size_t kMostSearches = 4096;
  const auto hears = [&](const Listener* listener) {
    if (!listeners.IsLive(*listener) || listener->IsPaused()) return false;
    const TypeId taken = type.has_value() ? listener->PayloadType() : TypeId();
    return taken.IsVoid() || type->IsA(taken);
  };
  bool found = false;
  ForEachPart(tag, target, [&](const ListenerList& list, const Route& part) {
    if (found || part.IsEmpty()) return;
    if (part.end - part.begin <= kShortSearch || hears(*part.begin)) {
      found = std::any_of(part.begin, part.end, hears);
      return;
    }
    if (searches_.size() > kMostSearches) searches_.clear();
    std::ptrdiff_t& passed =
        searches_[{list.Layout(), part.begin - list.begin(),
                   (type.has_value() ? FingerprintOf(*type) : 1) +
                       (std::uint64_t{listeners.Resumptions()} << 32U)}];
    passed = std::find_if(part.begin + passed, part.end, hears) - part.begin;
    found = part.begin + passed != part.end;
  });
  return found;
}

ListenerInfo BusState::Describe(const Listener& listener) const {
  return {.handle = ListenerHandle(listeners.IdOf(listener)),
          .tag = TagOf(listener),
          .match = IsPartial(listener) ? Match::kPartial : Match::kExact,
          .priority = listener.priority,
          .once = listener.flags.once != 0,
          .target = listener.flags.targeted != 0 ? targets_.TargetOf(listener)
                                                 : Target(),
          .payload = listener.PayloadType(),
          .registered_at = listener.Where(),
          .edits = listener.flags.edits != 0,
          .paused = listener.IsPaused(),
          .responder = IsResponder(listener)};
}

}  // namespace internal

namespace {

using internal::BusState;
using internal::Listener;

template <class Less>
std::vector<ListenerInfo> DescribeInOrder(const BusState& bus,
                                          internal::Vector<Listener*> listeners,
                                          Less less) {
  std::erase_if(listeners, [](const Listener* one) { return IsWaiter(*one); });
  std::ranges::sort(listeners, less);
  std::vector<ListenerInfo> described;
  described.reserve(listeners.size());
  for (const Listener* listener : listeners)
    described.push_back(bus.Describe(*listener));
  return described;
}

}  // namespace

bool MessageBus::WouldReach(Tag tag, std::optional<TypeId> type,
                            const Target& target) const {
  const BusState::Call call(StateOf(core_));
  return StateOf(core_).WouldReach(tag, type, target);
}

std::vector<ListenerInfo> MessageBus::Listeners() const {
  return DescribeInOrder(StateOf(core_), core_->listeners.All(),
                         [](const Listener* a, const Listener* b) {
                           return TagOf(*a) != TagOf(*b)
                                      ? TagOf(*a) < TagOf(*b)
                                      : a->serial < b->serial;
                         });
}

std::vector<ListenerInfo> MessageBus::Listeners(Tag tag,
                                                const Target& target) const {
  internal::Vector<Listener*> reached;
  StateOf(core_).ForEachPart(
      tag, target,
      [&](const internal::ListenerList& /*list*/, const internal::Route& part) {
        std::remove_copy_if(part.begin, part.end, std::back_inserter(reached),
                            std::mem_fn(&Listener::IsRemoved));
      });
  return DescribeInOrder(
      StateOf(core_), std::move(reached),
      [](const Listener* a, const Listener* b) { return RunsBefore(a, b); });
}

std::vector<std::pair<Tag, std::size_t>> MessageBus::ListenerCounts() const {
  std::vector<std::pair<Tag, std::size_t>> counts;
  for (const Listener* listener : core_->listeners.All()) {
    if (!core_->listeners.IsLive(*listener) || IsWaiter(*listener)) continue;
    if (counts.empty() || counts.back().first != TagOf(*listener))
      counts.emplace_back(TagOf(*listener), 0);
    ++counts.back().second;
  }
  return counts;
}

}  // namespace tagbus
