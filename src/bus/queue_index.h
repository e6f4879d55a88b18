// Finds the queued messages of a target or a scope. The queue fills it only
// when it is asked about one, and then only with the records that are new
// since.

#ifndef TAGBUS_SRC_BUS_QUEUE_INDEX_H_
#define TAGBUS_SRC_BUS_QUEUE_INDEX_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "src/bus/labels.h"
#include "src/support/hash_containers.h"
#include "tagbus/bus/target.h"
#include "tagbus/core/internal/vector.h"

namespace tagbus::internal {

class QueueIndex {
 public:
  // Where it has been filled up to. A segment goes by its place in the queue.
  struct Place {
    std::size_t segment = 0;
    std::byte* record = nullptr;
  };

  bool IsInUse() const { return !heads_.empty() || !flushed.empty(); }
  // Whether it should be reset for a queue of this length.
  bool NeedsResize(std::size_t messages) const {
    return messages > 2 * heads_.size() || heads_.empty() ||
           links_.size() > 8 * messages;
  }
  void Reset(std::size_t messages) {
    heads_.assign(std::bit_ceil(messages), 0);
    shift_ = 64 - std::countr_zero(heads_.size());
    links_.clear();
    links_.reserve(messages);
  }
  void Drop() {
    // Keeps what a usual frame needs.
    constexpr std::size_t kKept = 2048;
    if (std::max(heads_.capacity(), links_.capacity()) > kKept) *this = {};
    heads_.clear();
    flushed.clear();
  }

  void Add(QueuedMessage& record, std::size_t segment) {
    ForEachKey(record.message, ScopesOf(record), [&](const Target& key) {
      std::uint32_t& head = HeadOf(key);
      links_.push_back({&record, static_cast<std::uint32_t>(segment), head});
      head = static_cast<std::uint32_t>(links_.size());
    });
  }

  // Calls `take(record)` for each waiting record that may have the key, newest
  // first, and forgets those for which it returns true. Segments before
  // `first_segment` are gone, and their records must not be read.
  template <class Take>
  void ForEachCandidate(const Target& key, std::size_t first_segment,
                        Take take) {
    for (std::uint32_t* next = &HeadOf(key); *next != 0;) {
      Link& link = links_[*next - 1];
      if (link.segment < first_segment) {
        *next = 0;
      } else if (!link.record->is_waiting || take(*link.record)) {
        *next = link.next;
      } else {
        next = &link.next;
      }
    }
  }

  Place filled;
  // How far each subtree has been flushed on its own.
  HashMap<Tag, Place> flushed;

 private:
  struct Link {
    QueuedMessage* record;
    std::uint32_t segment;
    std::uint32_t next;  // One more than its index, or 0.
  };

  std::uint32_t& HeadOf(const Target& key) {
    return heads_[static_cast<std::size_t>(
        (key.Number() * 0x9e3779b97f4a7c15) >> shift_)];
  }

  Vector<std::uint32_t> heads_;
  Vector<Link> links_;
  int shift_ = 0;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_BUS_QUEUE_INDEX_H_
