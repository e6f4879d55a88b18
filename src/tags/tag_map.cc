#include "tagbus/tags/internal/tag_map.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace tagbus::internal {

std::int32_t TagMap::Add(Tag tag, std::int32_t change) {
  constexpr std::size_t kSlotsPerTag = 4;
  constexpr std::size_t kFewestSlots = 16;
  if ((std::size_t{used_} + 1) * kSlotsPerTag > slots_.size()) {
    Vector<Slot> held;
    held.swap(slots_);
    std::erase_if(held, [](const Slot& slot) { return slot.value == 0; });
    used_ = static_cast<std::uint32_t>(held.size());
    slots_.resize(std::bit_ceil(
        std::max(held.size() * kSlotsPerTag * 3 / 2, kFewestSlots)));
    shift_ = static_cast<std::uint32_t>(32 - std::countr_zero(slots_.size()));
    for (const Slot& slot : held) slots_[Probe(slot.tag)] = slot;
  }
  Slot& slot = slots_[Probe(tag)];
  if (!slot.tag.IsValid()) ++used_;
  slot.tag = tag;
  return slot.value += change;
}

}  // namespace tagbus::internal
