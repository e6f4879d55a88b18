#include "tagbus/bus/game_instance.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "absl/cleanup/cleanup.h"

namespace tagbus {

// Held while user code is called, so that a Shutdown from there waits.
class GameInstance::Busy {
 public:
  explicit Busy(GameInstance& instance)
      : instance_(instance), exists_(instance.exists_.Weak()) {
    ++instance_.busy_;
  }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() {
    if (InstanceExists()) --instance_.busy_;
  }

  bool InstanceExists() const { return exists_.IsAlive(); }

 private:
  GameInstance& instance_;
  WeakRef exists_;
};

bool GameInstance::Adopt(Slot slot) {
  const WeakRef exists = exists_.Weak();
  const bool started = !shut_down_ && Start(slot);
  slot.subsystem.reset();  // So that a shutdown destroys it in its turn.
  if (!exists.IsAlive()) return false;
  if (!shut_down_) return started;
  Shutdown();  // One that was asked for meanwhile has waited for this.
  return false;
}

bool GameInstance::Start(const Slot& slot) {
  const Busy busy(*this);
  Subsystem& subsystem = *slot.subsystem;
  subsystem.instance_ = this;
  subsystem.instance_exists_ = exists_.Weak();
  if (!subsystem.ShouldCreate(*this) || !busy.InstanceExists() || shut_down_)
    return false;
  {
    // Listed for now, so that subsystems which need each other find each other.
    slots_.push_back(slot);
    const absl::Cleanup unlist = [&] {
      if (!busy.InstanceExists()) return;
      slots_.erase(std::ranges::find(slots_, slot.subsystem, &Slot::subsystem));
    };
    subsystem.Initialize(*this);
  }
  if (!busy.InstanceExists()) return false;
  // Its lasting place is after those that it has added.
  slots_.emplace_back(slot).needs_deinitialize = true;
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
  shut_down_ = true;
  if (busy_ == 0) TearDown();
}

// Each step is marked as done before it runs user code. If that code destroys
// the instance, the destructor's own call does the rest, and this one returns.
void GameInstance::TearDown() {
  shut_down_ = true;
  const Busy busy(*this);
  for (std::size_t i = slots_.size(); busy.InstanceExists() && i-- > 0;) {
    if (!std::exchange(slots_[i].needs_deinitialize, false)) continue;
    const std::shared_ptr<Subsystem> subsystem = slots_[i].subsystem;
    subsystem->Deinitialize();
    subsystem->Expire();
  }
  while (busy.InstanceExists() && !slots_.empty()) {
    const Slot last = std::move(slots_.back());
    slots_.pop_back();
    if (last.object == messages_) messages_ = nullptr;
  }
}

}  // namespace tagbus
