// What the real bus and the real delegates share.

#ifndef TAGBUS_TESTS_MODEL_REAL_PARTS_H_
#define TAGBUS_TESTS_MODEL_REAL_PARTS_H_

#include <array>
#include <cstddef>
#include <memory>
#include <utility>

#include "tagbus/core/lifetime.h"
#include "tests/model/model.h"

namespace tagbus::test {

using Owners = std::array<std::shared_ptr<Object>, kOwners + 1>;

// Tells of its own destruction. The duty follows a move, and only a delegate's
// callable passes it on to its copies.
class Farewell {
 public:
  Farewell() = default;
  Farewell(Audience& audience, Ending ending, std::size_t number)
      : audience_(&audience), ending_(ending), number_(number) {}
  Farewell(const Farewell& other)
      : audience_(other.ending_ == Ending::kBinding ? other.audience_
                                                    : nullptr),
        ending_(other.ending_),
        number_(other.number_) {}
  Farewell(Farewell&& other) noexcept
      : audience_(std::exchange(other.audience_, nullptr)),
        ending_(other.ending_),
        number_(other.number_) {}
  ~Farewell() {
    if (audience_ != nullptr) audience_->OnEnd(ending_, number_);
  }

  void Cancel() { audience_ = nullptr; }

 private:
  Audience* audience_ = nullptr;
  Ending ending_ = Ending::kCallable;
  std::size_t number_ = 0;
};

std::unique_ptr<ModelDelegates> MakeRealDelegates(Audience& audience,
                                                  const Owners& owners);

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_MODEL_REAL_PARTS_H_
