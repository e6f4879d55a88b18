// The rules of a stream, with a Task that awaits it in a loop.

#ifndef TAGBUS_TESTS_MODEL_REFERENCE_STREAM_H_
#define TAGBUS_TESTS_MODEL_REFERENCE_STREAM_H_

#include <cstddef>
#include <deque>
#include <utility>

#include "tests/model/model.h"

namespace tagbus::test {

class ReferenceStream {
 public:
  ReferenceStream(ModelBus& bus, Audience& audience, const Lives& lives,
                  std::size_t listener, Life owner)
      : bus_(bus),
        audience_(audience),
        lives_(lives),
        listener_(listener),
        owner_(owner) {}

  // Runs the coroutine until it has to wait, or is over.
  void Run() {
    while (!cancelled_ && !lives_.IsDead(owner_)) {
      if (buffer_.empty()) {
        waiting_ = open_;
        if (waiting_) return;
        audience_.OnEnd(Ending::kStream, listener_);
        break;
      }
      const std::size_t value = buffer_.front();
      buffer_.pop_front();
      audience_.Hear(listener_, {}, value, 0);
    }
    bus_.Unregister(listener_);
    audience_.OnEnd(Ending::kFrame, listener_);
  }

  void Feed(std::size_t value, bool last, std::size_t limit) {
    if (buffer_.size() >= limit) return;
    buffer_.push_back(value);
    if (last) open_ = false;
    Wake();
  }

  // Its listener's callable is destroyed.
  void Close() {
    open_ = false;
    Wake();
  }

  void DestroyTask() {
    cancelled_ = true;
    Wake();
  }

 private:
  void Wake() {
    if (std::exchange(waiting_, false)) Run();
  }

  ModelBus& bus_;
  Audience& audience_;
  const Lives& lives_;
  std::size_t listener_;
  Life owner_;
  std::deque<std::size_t> buffer_;
  bool open_ = true;
  bool waiting_ = false;
  bool cancelled_ = false;
};

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_MODEL_REFERENCE_STREAM_H_
