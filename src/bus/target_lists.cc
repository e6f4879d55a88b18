#include "src/bus/target_lists.h"

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>

namespace tagbus::internal {

TargetLists::Splice::Splice(TargetLists& lists, const MessageView& message,
                            Route& route)
    : lists_(lists) {
  if (message.GetTarget().IsNone() || lists.Join(message, route, second_))
    return;
  auto& spares = lists_.spare_pieces_;
  lists.ForEachPart(message.Channel(), message.GetTarget(),
                    [&](const ListenerList& /*list*/, const Route& part) {
                      if (part.IsEmpty()) return;
                      if (spares.empty()) spares.emplace_back();
                      route = Merge(part, route, spares.back());
                      pieces_.swap(spares.back());
                      if (spares.back().capacity() == 0) spares.pop_back();
                    });
}

TargetLists::Splice::~Splice() {
  if (pieces_.capacity() > 0)
    lists_.spare_pieces_.push_back(std::move(pieces_));
}

TargetLists::Part TargetLists::Search(const List& list, std::uint32_t key) {
  const auto found = std::ranges::equal_range(
      list.listeners, key, {},
      [](const Listener* listener) { return ListKeyOf(*listener); });
  return {found.begin(), found.end()};
}

ListenerList& TargetLists::ListFor(Listener& listener, const Target& target) {
  bool shares_number = false;
  List* list = table_.Find(target.Number(), [&](List& other) {
    if (other.target.IsIdenticalTo(target)) return true;
    if (other.Key() == target.Number())
      other.shares_number = shares_number = true;
    return false;
  });
  if (list != nullptr) {
    listener.list = (*list->listeners.begin())->list;
  } else {
    std::tie(list, listener.list) = pool_.Make(target);
    table_.Insert(list);
  }
  list->shares_number |= shares_number;
  if (IsPartial(listener) && DepthOf(listener) < list->shallowest_partial)
    list->shallowest_partial = static_cast<std::uint8_t>(DepthOf(listener));
  return list->listeners;
}

void TargetLists::Remove(Listener& listener, Garbage& garbage) {
  const std::uint32_t number = listener.list;
  List& list = pool_[number];
  store_.Remove(list.listeners, listener, garbage);
  if (!list.listeners.IsEmpty()) return;
  table_.Erase(&list);
  pool_.Destroy(number);
}

void TargetLists::Destroy(List& list, Garbage& garbage) {
  const std::uint32_t number = (*list.listeners.begin())->list;
  store_.RemoveAll(list.listeners, garbage);
  table_.Erase(&list);
  pool_.Destroy(number);
}

void TargetLists::Forget(const Target& target, Garbage& garbage) {
  for (bool more = true; more;) {
    List* list = table_.Find(target.Number(), [&target](const List& other) {
      return other.target == target;
    });
    if (list == nullptr) return;
    more = list->shares_number;
    Destroy(*list, garbage);
  }
}

void TargetLists::ForgetDead(Garbage& garbage) {
  for (List* list : table_.All()) {
    if (list->target.IsDead()) Destroy(*list, garbage);
  }
}

void TargetLists::Clear(Garbage& garbage) {
  for (List* list : table_.All()) Destroy(*list, garbage);
  pool_.Clear();
}

}  // namespace tagbus::internal
