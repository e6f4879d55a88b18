#include "src/bus/order.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace tagbus::internal {

Route Merge(Route a, Route b, Vector<Route>& pieces) {
  pieces.clear();
  while (!a.IsEmpty() || !b.IsEmpty()) {
    if (a.IsEmpty() || (!b.IsEmpty() && RunsBefore(*b.begin, *a.begin)))
      std::swap(a, b);
    Listener* const* end = a.end;
    if (!b.IsEmpty() && !RunsBefore(end[-1], *b.begin))
      end = std::lower_bound(a.begin + 1, end - 1, *b.begin, RunsBefore);
    pieces.emplace_back(std::exchange(a.begin, end), end);
    if (a.IsEmpty() && a.next != nullptr) a = *a.next;
  }
  for (std::size_t i = 1; i < pieces.size(); ++i)
    pieces[i - 1].next = &pieces[i];
  return pieces.empty() ? Route() : pieces.front();
}

}  // namespace tagbus::internal
