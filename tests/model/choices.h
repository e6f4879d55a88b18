// Reads a script's bytes as choices of numbers, messages and listeners.

#ifndef TAGBUS_TESTS_MODEL_CHOICES_H_
#define TAGBUS_TESTS_MODEL_CHOICES_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "tests/model/model.h"

namespace tagbus::test {

class Choices {
 public:
  explicit Choices(std::span<const std::uint8_t> script);

  // Every number is 0 from then on.
  bool IsUsedUp() const { return script_.empty(); }

  std::size_t Pick(std::size_t choices);
  // Mostly 0.
  std::size_t Rarely(std::size_t highest);
  // Among the latest `few` of `count`, which is not 0.
  std::size_t PickRecent(std::size_t count, std::size_t few = 128);

  Tag PickTag();
  Kind PickKind();
  FlushPlan PickFlush();

  Message PickMessage(std::size_t value);
  // More often one with a destructor.
  Message PickKeptMessage(std::size_t value);
  Message PickQueuedMessage(std::size_t value);
  Message PickQuestion(std::size_t value);

  Subscription PickSubscription();
  Subscription PickResponder();
  // Perhaps with another tag, method or option.
  Subscription Vary(Subscription subscription);

  // On one of four tags in a line, exact or partial.
  void PickPlace(Subscription& subscription);

 private:
  // One of a few, so that requests and twins meet.
  Tag PickBusyTag();

  std::span<const std::uint8_t> script_;
  std::size_t plainness_ = 1;
};

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_MODEL_CHOICES_H_
