#include "tagbus/bus/game_instance.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/cleanup/cleanup.h"

namespace tagbus {

bool GameInstance::Adopt(Slot slot) {
  Subsystem* subsystem = slot.subsystem.get();
  subsystem->instance_ = this;
  if (!subsystem->ShouldCreate(*this)) return false;
  // Listed first, so that subsystems which need each other find each other.
  slots_.push_back(std::move(slot));
  const auto take_out = [&] {
    const auto place = std::ranges::find(
        slots_, subsystem,
        [](const Slot& listed) { return listed.subsystem.get(); });
    Slot taken = std::move(*place);
    slots_.erase(place);
    return taken;
  };
  absl::Cleanup if_it_throws = [&] { take_out(); };
  subsystem->Initialize(*this);
  std::move(if_it_throws).Cancel();
  slots_.push_back(take_out());
  return true;
}

void* GameInstance::Find(TypeId type) const {
  for (const Slot& slot : slots_) {
    if (const void* found = slot.type.Cast(slot.object, type))
      return const_cast<void*>(found);
  }
  return nullptr;
}

void GameInstance::Shutdown() {
  if (std::exchange(shut_down_, true)) return;
  for (std::size_t i = slots_.size(); i-- > 0;) {
    slots_[i].subsystem->Deinitialize();
    slots_[i].subsystem->Expire();
  }
  while (!slots_.empty()) {
    const Slot last = std::move(slots_.back());
    slots_.pop_back();
    if (last.object == messages_) messages_ = nullptr;
  }
}

}  // namespace tagbus
