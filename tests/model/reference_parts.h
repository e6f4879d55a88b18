// What the reference bus and the reference delegates share.

#ifndef TAGBUS_TESTS_MODEL_REFERENCE_PARTS_H_
#define TAGBUS_TESTS_MODEL_REFERENCE_PARTS_H_

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "tests/model/model.h"

namespace tagbus::test {

// Stands for a callable or a payload. It is held while it is registered or
// kept, and while it runs or is delivered; the last to let go destroys it.
using Hold = std::shared_ptr<void>;

inline Hold MakeHold(std::function<void()> destructor) {
  return {nullptr, [run = std::move(destructor)](void* /*none*/) { run(); }};
}

inline void ReleaseInOrder(std::vector<Hold> removed) {
  for (Hold& hold : removed) hold.reset();
}

struct Sent : Message {
  Life about;
  Hold payload = nullptr;
  bool editable = false;
  bool superseded = false;
  bool in_round = false;
  std::size_t time = 0;  // When it joins the queue.
};

using Select = std::function<bool(const Sent&)>;

inline void Take(std::deque<Sent>& messages, const Select& select,
                 std::vector<Hold>& removed) {
  for (const Sent& sent : messages) {
    if (select(sent)) removed.push_back(sent.payload);
  }
  std::erase_if(messages, select);
}

std::unique_ptr<ModelDelegates> MakeReferenceDelegates(Audience& audience,
                                                       const Lives& lives);

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_MODEL_REFERENCE_PARTS_H_
