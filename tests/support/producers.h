#ifndef TAGBUS_TESTS_SUPPORT_PRODUCERS_H_
#define TAGBUS_TESTS_SUPPORT_PRODUCERS_H_

#include <array>
#include <cstddef>
#include <string>
#include <thread>
#include <vector>

#include "tagbus/bus/message_bus.h"

namespace tagbus::test {

// Four threads each send `each` numbered messages while this one flushes.
// Returns how many were lost, repeated or out of order.
inline std::size_t CountMisdelivered(Tag tag, std::size_t each) {
  struct Numbered {
    std::size_t producer;
    std::size_t number;
  };
  // Its constructor is user code, which takes the other path through a Sender.
  struct Labelled {
    Numbered numbered;
    std::string label;
  };
  MessageBus bus;
  bus.SetQueueLimit(4 * each);
  std::array<std::size_t, 4> expected{};
  std::size_t wrong = 0;
  const ScopedListener listener =
      bus.RegisterListener(tag, [&](MessageView message) {
        const Numbered* plain = message.As<Numbered>();
        const auto [producer, number] =
            plain != nullptr ? *plain : message.As<Labelled>()->numbered;
        if (number != expected[producer]++) ++wrong;
      });

  std::thread supervisor([&expected, tag, each, sender = bus.MakeSender()] {
    std::vector<std::thread> producers;
    producers.reserve(expected.size());
    for (std::size_t producer = 0; producer < expected.size(); ++producer) {
      producers.emplace_back([=, &sender] {
        for (std::size_t number = 0; number < each; ++number) {
          number % 3 == 0
              ? sender.QueueMessage(tag, Labelled{{producer, number}, "label"})
              : sender.QueueMessage(tag, Numbered{producer, number});
        }
      });
    }
    for (std::thread& producer : producers) producer.join();
    sender.StopWaiting();
  });
  while (bus.WaitForMessages()) bus.Flush();
  supervisor.join();
  for (const std::size_t count : expected)
    wrong += count > each ? count - each : each - count;
  return wrong;
}

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_SUPPORT_PRODUCERS_H_
