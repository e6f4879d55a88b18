#include "src/bus/router.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "src/bus/order.h"

namespace tagbus::internal {
namespace {

constexpr std::uint32_t kEmpty = Row().key;
constexpr std::uint32_t kStale = 1U << 31U;

constinit const Row kNoRow;

}  // namespace

Router::Router(ListenerStore& store, Rows& copy) : store_(store), copy_(&copy) {
  HideRows(false);
}

// Topics

Router::Topic& Router::NearestTopic(Tag tag) {
  for (; tag.IsValid(); tag = tag.Parent()) {
    if (Topic* topic = FindTopic(tag)) return *topic;
  }
  return root_;
}

Router::Topic& Router::MakeTopic(Tag tag) {
  if (!tag.IsValid()) return root_;
  if (Topic* known = FindTopic(tag)) return *known;
  Topic& parent = MakeTopic(tag.Parent());
  InvalidateSharedRows(parent);  // Some may now belong to the new topic.
  const auto [topic, number] = topics_.Make();
  topic->tag = tag;
  topic->number = number;
  topic->parent = &parent;
  topics_by_tag_.Insert(topic);
  return *topic;
}

// Every change to a list goes through here.
ListenerList& Router::ListToModify(Topic& topic, const Listener& listener) {
  if (IsResponder(listener)) return topic.responders;
  const bool partial = IsPartial(listener);
  if (topic.has_subtree_route)
    partial ? InvalidateSubtree(topic) : InvalidateOwnRow(topic);
  return partial ? topic.partial : topic.exact;
}

ListenerList& Router::ListFor(Listener& listener) {
  const Tag tag = TagOf(listener);
  Topic* topic = FindTopic(tag);
  if (topic == nullptr) topic = &MakeTopic(tag);
  listener.list = topic->number;
  return ListToModify(*topic, listener);
}

void Router::Remove(Listener& listener, Garbage& garbage) {
  store_.Remove(ListToModify(topics_[listener.list], listener), listener,
                garbage);
}

void Router::Clear(Garbage& garbage) {
  store_.CopyRoutesInUse();
  InvalidateSubtree(root_);
  for (Topic* topic : topics_by_tag_.All()) {
    store_.RemoveAll(topic->exact, garbage);
    store_.RemoveAll(topic->partial, garbage);
    store_.RemoveAll(topic->responders, garbage);
    topics_by_tag_.Erase(topic);
  }
  topics_.Clear();
  Vector<Row>().swap(rows_);
  row_count_ = 0;
  HideRows(hidden_);
}

// Routes

Route Router::RouteOf(Tag tag) {
  const std::uint32_t index = TagAccess::Index(tag);
  Row* row = rows_.empty() ? nullptr : &Probe(index);
  if (row == nullptr || row->key == kEmpty) row = &AddRow(index);
  if (row->key == index) return row->route;

  Topic& topic = NearestTopic(tag);
  if (topic.tag == tag) {
    row->route = Combine(topic.exact, SubtreeRoute(topic), topic.own_memory);
    topic.has_row = true;
  } else {
    row->route = SubtreeRoute(topic);
    topic.tags_sharing_route.push_back(tag);
  }
  row->key = index;
  return row->route;
}

Route Router::SubtreeRoute(Topic& topic) {
  if (std::exchange(topic.has_subtree_route, true) || topic.parent == nullptr)
    return topic.subtree_route;
  if (!std::exchange(topic.is_cached_child, true))
    topic.parent->cached_children.push_back(&topic);
  return topic.subtree_route = Combine(
             topic.partial, SubtreeRoute(*topic.parent), topic.subtree_memory);
}

Route Router::Combine(ListenerList& list, const Route& above, Merged& memory) {
  if (list.IsUntidy()) store_.Tidy(list);
  if (list.IsEmpty()) return above;
  if (above.IsEmpty()) return list.Whole();
  store_.CopyRoutesInUse();
  const Route merged = Merge(list.Whole(), above, memory.pieces);

  // Short pieces run faster from one array, and take no more room there.
  constexpr std::size_t kShort = 32;
  std::size_t size = 0;
  for (const Route& piece : memory.pieces)
    size += static_cast<std::size_t>(piece.end - piece.begin);
  if (size > kShort + (3 * memory.pieces.size())) return merged;
  memory.flat.resize(size);
  Listener** out = memory.flat.data();
  for (const Route& piece : memory.pieces) {
    if (out != memory.flat.data()) JoinRun(*out[-1], **piece.begin);
    for (Listener* const* at = piece.begin; at != piece.end; ++at) *out++ = *at;
  }
  return {memory.flat.data(), out};
}

void Router::InvalidateOwnRow(Topic& topic) {
  if (std::exchange(topic.has_row, false))
    Probe(TagAccess::Index(topic.tag)).key |= kStale;
}

void Router::InvalidateSharedRows(Topic& topic) {
  for (const Tag tag : topic.tags_sharing_route)
    Probe(TagAccess::Index(tag)).key |= kStale;
  topic.tags_sharing_route.clear();
}

void Router::InvalidateSubtree(Topic& topic) {
  topic.has_subtree_route = false;
  InvalidateOwnRow(topic);
  InvalidateSharedRows(topic);
  for (Topic* child : topic.cached_children) {
    child->is_cached_child = false;
    InvalidateSubtree(*child);
  }
  topic.cached_children.clear();
}

// Rows

void Router::HideRows(bool hidden) {
  hidden_ = hidden;
  shown_ = {&kNoRow, 0};
  if (!hidden_ && !rows_.empty())
    shown_ = {rows_.data(), static_cast<std::uint32_t>(rows_.size() - 1)};
  *copy_ = shown_;
}

void Router::HideRowsForGood() {
  HideRows(true);
  copy_ = &shown_;
}

// The tag's row, or the empty one where it would go. Tags come in dense ranges,
// so the first probe needs no hash, and later ones must jump out of the range.
Row& Router::Probe(std::uint32_t index) {
  const std::uint32_t step = (index * 0x9e3779b9U >> 12U) | 1U;
  for (std::uint32_t place = index;; place += step) {
    Row& row = rows_[place & (rows_.size() - 1)];
    if ((row.key & ~kStale) == index || row.key == kEmpty) return row;
  }
}

Row& Router::AddRow(std::uint32_t index) {
  // A table this small grows to give a tag its first probe.
  constexpr std::size_t kSmallTable = 1024;
  // Rows are only a cache, so past this they start again.
  constexpr std::size_t kManyRows = 32768;
  if (row_count_ >= kManyRows + (2 * topics_.Capacity())) {
    InvalidateSubtree(root_);
    std::ranges::fill(rows_, Row());
    row_count_ = 0;
  }
  while (2 * row_count_ >= rows_.size() ||
         (rows_.size() < kSmallTable &&
          rows_[index & (rows_.size() - 1)].key != kEmpty)) {
    ResizeRows(std::max<std::size_t>(2 * rows_.size(), 8));
  }
  ++row_count_;
  Row& row = Probe(index);
  row.key = index | kStale;
  return row;
}

void Router::ResizeRows(std::size_t capacity) {
  for (const Row& row : std::exchange(rows_, Vector<Row>(capacity))) {
    if (row.key != kEmpty) Probe(row.key & ~kStale) = row;
  }
  HideRows(hidden_);
}

}  // namespace tagbus::internal
