// Works out which listeners a tag reaches, and in what order.
//
// Each tag has a chain of lists: its own exact one,
// then the partial ones from its own up to the top. A tag without listeners
// shares its parent's chain, so a subtree listener is stored once however many
// tags lie below it. The head of a chain caches what it reaches, and
// the tag's row repeats that where a broadcast finds it in one load.

#ifndef TAGBUS_SRC_BUS_ROUTER_H_
#define TAGBUS_SRC_BUS_ROUTER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "src/bus/channel.h"
#include "src/bus/target_lists.h"
#include "tagbus/bus/target.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/delegates/internal/listener_list.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {

class Router {
 public:
  // The listeners that one message reaches, as they were when it began. Routes
  // nest like the calls that hold them.
  class Route {
   public:
    Route(Router& router, Tag tag, const Target& target)
        : router_(router), first_(router.spans_.size()) {
      router.PushSpans(tag, target);
      size_ = router.spans_.size() - first_;
    }
    // One listener alone.
    Route(Router& router, const ListenerList& list, const Entry& entry)
        : router_(router), first_(router.spans_.size()), size_(1) {
      router.Push(&entry, &entry + 1, static_cast<const ChannelList&>(list));
    }
    Route(const Route&) = delete;
    Route& operator=(const Route&) = delete;
    ~Route() { router_.PopSpans(first_); }

    std::size_t Size() const { return size_; }
    // Valid until a listener runs: a nested route may move the stack.
    const Span& operator[](std::size_t index) const {
      return router_.spans_[first_ + index];
    }

    // Calls `visit(entry, span)` for each listener until it returns false.
    // Unless `with_dead`, it may pass over those whose owners have died.
    template <class Visit>
    bool ForEach(Visit visit, bool with_dead = true) const {
      for (std::size_t i = 0; i < size_; ++i) {
        const Span& span = (*this)[i];
        const Entry* first =
            with_dead ? span.begin
                      : std::clamp(ListenerStore::FirstLive(*span.block),
                                   span.begin, span.end);
        for (const Entry& entry : std::span(first, span.end)) {
          if (!ListenerStore::IsRemoved(entry) && !visit(entry, span))
            return false;
        }
      }
      return true;
    }

   private:
    Router& router_;
    std::size_t first_;
    std::size_t size_;
  };

  explicit Router(ListenerStore& store);

  ChannelList& ListFor(Tag tag, bool partial, const Target& target,
                       Garbage& garbage) {
    return target.IsNone() ? ListFor(tag, partial)
                           : targets_.ListFor(tag, partial, target, garbage);
  }

  // Indexed by tag. Any other call may move it.
  const Vector<ReadySpan>& Rows() const { return rows_; }

  // Brings a valid tag's row up to date, as far as a row can say, and returns
  // it.
  ReadySpan Refresh(Tag tag);

  // Drops what was cached from `list`.
  void Invalidate(ChannelList& list);

  TargetLists& Targets() { return targets_; }
  void Clear(Garbage& garbage);

 private:
  struct Chain {
    ChannelList* head;
    std::uint32_t next_row;  // Filled from the same head.
    bool filled;
  };

  ChannelList* Head(Tag tag) {
    const std::size_t index = TagAccess::Index(tag);
    if (index >= rows_.size()) [[unlikely]] {
      AddRows(index + 1);
    }
    return chains_[index].head;
  }
  void AddRows(std::size_t needed);
  ChannelList* NearestPartial(Tag tag);
  ChannelList& ListFor(Tag tag, bool partial);
  void Relink(Tag tag, ChannelList& partial);

  void PushSpans(Tag tag, const Target& target);
  void Push(const Entry* begin, const Entry* end, Block* block, bool targeted) {
    ++block->pins;
    spans_.emplace_back(begin, end, block, targeted);
  }
  void Push(const Entry* begin, const Entry* end, const ChannelList& list) {
    Push(begin, end, list.block, !list.target.IsNone());
  }
  void PopSpans(std::size_t size) {
    for (; spans_.size() > size; spans_.pop_back())
      spans_.back().block->Unpin();
  }
  bool SortEach(std::span<ChannelList*> lists);
  void PushInterleaved(std::span<ChannelList*> lists);
  void Cache(ChannelList& head);
  void Flatten(ChannelList& head, std::span<ChannelList*> lists,
               std::size_t listeners, bool one_after_another);
  void SetHead(Tag tag, ChannelList& head);
  void DropCache(ChannelList& head);

  ListenerStore& store_;
  Vector<ReadySpan> rows_;
  Vector<Chain> chains_;  // Beside the rows.
  Vector<Span> spans_;
  TargetLists targets_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_ROUTER_H_
