#include "tagbus/bus/tag_count_container.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/core/memory.h"
#include "tagbus/tags/internal/tag_map.h"

namespace tagbus {

// Counted, so that events can finish after the container is gone.
struct TagCountContainer::State : internal::BoxHeader {
  struct Events {
    CountEvent changed;
    CountEvent added_or_removed;
  };
  struct Notice {
    Tag tag;
    int count;
    bool crossed_zero;
    int generation;  // How many listeners' changes led to it.
  };

  State()
      : BoxHeader([](BoxHeader* box) {
          internal::Delete(static_cast<State*>(box));
        }) {}

  Events& EventsOf(Tag tag) { return by_tag[internal::TagAccess::Index(tag)]; }

  void Fire(const Events& events, const Notice& notice) const {
    if (notice.crossed_zero && !orphaned)
      events.added_or_removed.Broadcast(notice.tag, notice.count);
    if (!orphaned) events.changed.Broadcast(notice.tag, notice.count);
  }

  void FireNotices() {
    if (generation > 0) return;
    const internal::BoxPin pin(this);
    std::size_t fired = 0;
    const absl::Cleanup done = [&] {
      generation = 0;
      runaway = false;
      notices.erase(notices.begin(),
                    notices.begin() + static_cast<std::ptrdiff_t>(fired));
    };
    while (fired < notices.size()) {
      const Notice notice = notices[fired++];
      generation = notice.generation + 1;
      const auto events = by_tag.find(internal::TagAccess::Index(notice.tag));
      if (events != by_tag.end()) Fire(events->second, notice);
      Fire(for_any, notice);
    }
  }

  // Ends listeners that keep answering each other, with a limit on the length
  // of the exchange for when it branches.
  bool IsRunaway(Tag tag) {
    constexpr std::size_t kMostNotices = 1'000'000;
    if (!runaway && (generation >= internal::kDefaultMaxNesting ||
                     notices.size() >= kMostNotices)) {
      runaway = true;
      internal::Report(
          "a TagCountContainer's listeners keep changing it; the change to \"",
          tag.Name(), "\" and any more are refused until the first returns");
    }
    return runaway;
  }

  internal::TagMap totals;
  internal::TagMap own;
  TagContainer tags;
  // Its elements stay put, as callers and running events refer to them.
  std::map<std::uint32_t, Events, std::less<>,
           internal::HookAllocator<std::pair<const std::uint32_t, Events>>>
      by_tag;
  Events for_any;
  internal::Vector<Notice> notices;
  int generation = 0;  // 0 unless events are firing.
  bool runaway = false;
  bool orphaned = false;
};

TagCountContainer::~TagCountContainer() {
  if (state_ == nullptr) return;
  state_->orphaned = true;
  // Ends the event that is running, if one is.
  for (auto& [index, events] : state_->by_tag) events = {};
  state_->for_any = {};
  internal::Release(state_);
}

TagCountContainer::State& TagCountContainer::MakeState() {
  if (state_ == nullptr) state_ = internal::New<State>();
  return *state_;
}

bool TagCountContainer::Add(Tag tag, int count) {
  Tag root = tag;
  while (root.Depth() > 1) root = root.Parent();
  if (!tag.IsValid() || count < 0 ||
      count > std::numeric_limits<int>::max() - Count(root)) {
    internal::Report(
        "cannot add ", count, " of the tag \"", tag.Name(), "\": ",
        tag.IsValid() ? "a count is from 0 to INT_MAX" : "it is invalid");
    return false;
  }
  return Change(tag, count);
}

bool TagCountContainer::Remove(Tag tag, int count) {
  if (count >= 0) return Change(tag, -std::min(count, CountExact(tag)));
  internal::Report("cannot remove ", count, " of the tag \"", tag.Name(),
                   "\": it is negative");
  return false;
}

bool TagCountContainer::Change(Tag tag, int change) {
  if (change == 0) return false;
  State& state = MakeState();
  if (state.IsRunaway(tag)) return false;
  if (state.own.Add(tag, change) > 0) {
    state.tags.Add(tag);
  } else {
    state.tags.Remove(tag);
  }
  for (; tag.IsValid(); tag = tag.Parent()) {
    const int count = state.totals.Add(tag, change);
    state.notices.push_back(
        {tag, count, count == 0 || count == change, state.generation});
  }
  state.FireNotices();
  return true;
}

int TagCountContainer::Count(Tag tag) const {
  return state_ != nullptr ? state_->totals.Get(tag) : 0;
}

int TagCountContainer::CountExact(Tag tag) const {
  return state_ != nullptr ? state_->own.Get(tag) : 0;
}

const TagContainer& TagCountContainer::Tags() const {
  return state_ != nullptr ? state_->tags
                           : internal::Immortal<const TagContainer>();
}

TagCountContainer::CountEvent& TagCountContainer::OnChanged(Tag tag) {
  return MakeState().EventsOf(tag).changed;
}

TagCountContainer::CountEvent& TagCountContainer::OnAddedOrRemoved(Tag tag) {
  return MakeState().EventsOf(tag).added_or_removed;
}

TagCountContainer::CountEvent& TagCountContainer::OnAnyChanged() {
  return MakeState().for_any.changed;
}

TagCountContainer::CountEvent& TagCountContainer::OnAnyAddedOrRemoved() {
  return MakeState().for_any.added_or_removed;
}

}  // namespace tagbus
