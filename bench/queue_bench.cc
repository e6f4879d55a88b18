// The queue and Sender with three payloads, and targeted broadcasts.

#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "bench/report.h"
#include "bench/world.h"
#include "entt/signal/dispatcher.hpp"
#include "tagbus/bus/message_bus.h"

namespace tagbus::bench {
namespace {

using benchmark::State;
using Bulk = std::array<char, 1024>;

struct Counter : Object {
  template <class Payload>
  void Hear(const Payload& /*payload*/) {
    ++heard;
  }
  std::size_t heard = 0;
};

template <class Payload>
struct OurMailbox {
  OurMailbox() { bus.RegisterListener<&Counter::Hear<Payload>>(tag, &counter); }
  void Queue(const Payload& payload) { bus.QueueMessage(tag, payload); }
  void Post(const Payload& payload) const { sender.QueueMessage(tag, payload); }
  void Flush() { bus.Flush(); }

  Tag tag = Leaves()[0]->tag;
  MessageBus bus;
  Sender sender = bus.MakeSender();
  alignas(64) Counter counter;
};

template <class Payload>
struct EnttMailbox {
  EnttMailbox() {
    dispatcher.sink<Payload>(1).template connect<&Counter::Hear<Payload>>(
        counter);
  }
  void Queue(const Payload& payload) { dispatcher.enqueue_hint(1, payload); }
  void Flush() { dispatcher.update(); }

  entt::dispatcher dispatcher;
  Counter counter;
};

// The consumer takes the whole deque at once, so it holds the lock briefly.
template <class Payload>
struct LockedDeque {
  void Post(const Payload& payload) {
    std::function<void()> call = [this, payload] { counter.Hear(payload); };
    const std::lock_guard lock(mutex);
    calls.push_back(std::move(call));
  }
  void Flush() {
    std::unique_lock lock(mutex);
    taken.swap(calls);
    lock.unlock();
    for (const auto& call : taken) call();
    taken.clear();
  }

  std::mutex mutex;
  std::deque<std::function<void()>> calls;
  alignas(64) std::deque<std::function<void()>> taken;
  Counter counter;
};

template <class Mailbox, class Payload>
void OnOneThread(State& state, const Payload& payload) {
  constexpr int kMessages = 1000;
  Mailbox mailbox;
  for (auto _ : state) {
    for (int i = 0; i < kMessages; ++i) mailbox.Queue(payload);
    mailbox.Flush();
  }
  PerIteration(state, kMessages);
}

// From the first message posted to the last delivered.
template <class Mailbox, class Payload>
void AcrossThreads(State& state, const Payload& payload,
                   std::size_t producers) {
  constexpr std::size_t kMessages = 40'000;
  Mailbox mailbox;
  for (auto _ : state) {
    mailbox.counter.heard = 0;
    std::vector<std::thread> threads(producers);
    for (std::thread& thread : threads) {
      thread = std::thread([&mailbox, &payload, producers] {
        for (std::size_t i = 0; i < kMessages / producers; ++i)
          mailbox.Post(payload);
      });
    }
    while (mailbox.counter.heard < kMessages) {
      mailbox.Flush();
      std::this_thread::yield();
    }
    for (std::thread& thread : threads) thread.join();
  }
  PerIteration(state, kMessages);
}

template <class Payload>
void TimePayload(std::vector<Comparison>& rows, const std::string& name,
                 const Payload& payload) {
  const std::string queue = "Queue and flush on one tag, " + name;
  Time(queue, "QueueMessage",
       [=](State& s) { OnOneThread<OurMailbox<Payload>>(s, payload); });
  Time(queue, "EnTT",
       [=](State& s) { OnOneThread<EnttMailbox<Payload>>(s, payload); });
  rows.push_back({queue, "QueueMessage", "EnTT"});
  for (const std::size_t producers : {1U, 4U}) {
    const std::string work =
        (producers == 1 ? "1 producer, " : "4 producers, ") + name;
    Time(work, "Sender", [=](State& s) {
      AcrossThreads<OurMailbox<Payload>>(s, payload, producers);
    });
    Time(work, "mutex and deque", [=](State& s) {
      AcrossThreads<LockedDeque<Payload>>(s, payload, producers);
    });
    rows.push_back({work, "Sender", "mutex and deque", 2});
  }
}

void AmongTargets(State& state, std::size_t targets) {
  MessageBus bus;
  const Tag tag = Leaves()[0]->tag;
  std::vector<Enemy<0>> enemies(targets);
  for (std::size_t id = 0; id < targets; ++id) {
    bus.RegisterListener<&Enemy<0>::OnDamage>(tag, &enemies[id],
                                              {.target = id});
  }
  std::size_t next = 0;
  Repeat(state,
         [&] { bus.BroadcastMessage(tag, kHit, {.target = ++next % 8 * 11}); });
}

const Suite kSuite([] {
  std::vector<Comparison> rows;
  TimePayload(rows, "16 bytes", kHit);
  TimePayload(rows, "1 KiB", Bulk{});
  TimePayload(rows, "a 40-byte string", std::string(40, 's'));
  Time("Among 100 targets", "targeted broadcast",
       [](State& s) { AmongTargets(s, 100); });
  Time("Among 100,000 targets", "targeted broadcast",
       [](State& s) { AmongTargets(s, 100'000); });
  rows.push_back({"Among 100,000 targets", "targeted broadcast",
                  "targeted broadcast", 0.5, "Among 100 targets"});
  AddComparisons(2, "Queue, threads and targets", rows);
});

}  // namespace
}  // namespace tagbus::bench
