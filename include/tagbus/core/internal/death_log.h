// Tells a bus which of the lifetimes that it watches have ended, so that it
// need not ask each of them. The process has one short log of such deaths, and
// each DeathLog is a place in it.

#ifndef TAGBUS_CORE_INTERNAL_DEATH_LOG_H_
#define TAGBUS_CORE_INTERNAL_DEATH_LOG_H_

#include <atomic>
#include <cstddef>
#include <optional>

#include "tagbus/core/internal/vector.h"
#include "tagbus/core/lifetime.h"

namespace tagbus::internal {

class DeathLog {
 public:
  // `life` must be alive.
  void Watch(WeakRef life) {
    life.Cell()->watched.store(true, std::memory_order_relaxed);
    watching_ = true;
  }

  bool HasNews() const {
    return watching_ && read_ != written.load(std::memory_order_relaxed);
  }

  // The deaths since the last call, those that others watch among them. No
  // value if there were more than the log holds: then ask each lifetime.
  std::optional<Vector<WeakRef>> TakeNews();

  static void Write(WeakRef ended);

 private:
  static constinit std::atomic<std::size_t> written;

  std::size_t read_ = written.load(std::memory_order_relaxed);
  bool watching_ = false;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_CORE_INTERNAL_DEATH_LOG_H_
