// What messages by type, editing, requests and delays cost.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bench/costs.h"
#include "bench/report.h"
#include "bench/world.h"
#include "tagbus/bus/request.h"

namespace tagbus::bench {
namespace {

using benchmark::DoNotOptimize;
using benchmark::State;
using std::chrono::nanoseconds;

TAGBUS_DEFINE_TAG(kPlain, "Feature.Plain");
TAGBUS_DEFINE_TAG(kInput, "Input");

struct Unit : Object {
  TAGBUS_NOINLINE void Hear(const Damage& damage) { taken += damage.amount; }
  TAGBUS_NOINLINE void Edit(Damage& damage) { taken += damage.amount++ % 2; }
  TAGBUS_NOINLINE int Answer(const Damage& damage) {
    taken += damage.amount;
    return damage.amount;
  }
  std::int64_t taken = 0;
};

struct Stage {
  Unit unit;
  MessageBus bus;
};

template <bool kTargeted>
constexpr Target kTarget = kTargeted ? Target(7) : Target();

template <bool kByType, bool kTargeted>
void Broadcast(State& state) {
  Stage s;
  if constexpr (kByType) {
    s.bus.RegisterListener<&Unit::Hear>(s.unit, {.target = kTarget<kTargeted>});
  } else {
    s.bus.RegisterListener<&Unit::Hear>(kPlain, s.unit,
                                        {.target = kTarget<kTargeted>});
  }
  Repeat(state, [&s]() TAGBUS_INLINE_LAMBDA {
    const auto send = [&s](const auto&... rest) TAGBUS_INLINE_LAMBDA {
      kByType ? s.bus.BroadcastMessage(kHit, rest...)
              : s.bus.BroadcastMessage(kPlain, kHit, rest...);
    };
    kTargeted ? send(SendOptions{.target = 7}) : send();
  });
}

void Edited(State& state) {
  Stage s;
  s.bus.RegisterListener<&Unit::Edit>(kPlain, s.unit);
  Repeat(state, [&s]() TAGBUS_INLINE_LAMBDA {
    Damage damage = kHit;
    s.bus.BroadcastMessage(kPlain, Editable(damage));
  });
}

void Requested(State& state) {
  Stage s;
  s.bus.RegisterResponder<&Unit::Answer>(kPlain, s.unit);
  Repeat(state, [&s]() TAGBUS_INLINE_LAMBDA {
    DoNotOptimize(*s.bus.Request<int>(kPlain, kHit));
  });
}

// What a game writes for itself.
class HeapOfFunctions {
 public:
  void Add(nanoseconds after) {
    heap_.push({now_ + after, next_++, [unit = &unit_, amount = kHit.amount] {
                  unit->Hear({amount, 0, 0, 0});
                }});
  }
  void Advance(nanoseconds elapsed) {
    for (now_ += elapsed; !heap_.empty() && heap_.top().due <= now_;
         heap_.pop())
      heap_.top().run();
  }

 private:
  struct Timer {
    nanoseconds due;
    std::uint64_t number;
    std::function<void()> run;
    bool operator<(const Timer& other) const {
      return std::tie(due, number) > std::tie(other.due, other.number);
    }
  };

  Unit unit_;
  std::priority_queue<Timer> heap_;
  nanoseconds now_{};
  std::uint64_t next_ = 0;
};

struct DelayedOnBus : Stage {
  DelayedOnBus() { bus.RegisterListener<&Unit::Hear>(kPlain, unit); }
  void Add(nanoseconds after) {
    bus.QueueMessage(kPlain, kHit, {.after = after});
  }
  void Advance(nanoseconds elapsed) {
    bus.AdvanceTime(elapsed);
    bus.Flush();
  }
};

// Each frame adds 32 timers and about as many fall due, so `waiting` stay. They
// are kept from run to run, as a million take long to set up.
template <class Timers, std::uint32_t kWaiting>
void Delays(State& state) {
  static constexpr int kPerFrame = 32;
  static Timers timers;
  static std::minstd_rand random;
  const auto frame = [] {
    for (int i = 0; i < kPerFrame; ++i)
      timers.Add(nanoseconds(1 + (random() % (2UL * kWaiting))));
    timers.Advance(nanoseconds(kPerFrame));
  };
  for (static std::uint32_t warm = 0; warm < 2 * kWaiting; warm += kPerFrame)
    frame();
  for (auto _ : state) frame();
  PerIteration(state, kPerFrame);
}

Body Coalesce(std::size_t waiting) {
  return [waiting](State& state) {
    Stage s;
    std::size_t id = 0;
    const auto queue = [&] {
      id = (id + 389) % waiting;
      s.bus.QueueMessage(kPlain, kHit, {.target = id, .coalesce = true});
    };
    for (std::size_t i = 0; i < waiting; ++i) queue();
    Repeat(state, queue);
  };
}

Body FlushOnly(std::size_t others) {
  return [others](State& state) {
    Stage s;
    s.bus.RegisterListener<&Unit::Hear>(kInput, s.unit);
    for (std::size_t i = 0; i < others; ++i) s.bus.QueueMessage(kPlain, kHit);
    Repeat(state, [&s] {
      s.bus.QueueMessage(kInput, kHit);
      s.bus.Flush({.only = kInput});
    });
  };
}

Body UnregisterByMethod(std::size_t listeners) {
  return [listeners](State& state) {
    std::vector<Unit> units(listeners);
    MessageBus bus;
    for (Unit& unit : units) bus.RegisterListener<&Unit::Hear>(unit);
    std::size_t next = 0;
    Repeat(state, [&] {
      Unit& unit = units[next = (next + 389) % listeners];
      bus.Unregister<&Unit::Hear>(unit);
      bus.RegisterListener<&Unit::Hear>(unit, {.unique = true});
    });
  };
}

template <std::uint32_t kWaiting>
Comparison CompareDelays(const std::string& work) {
  Time(work, "QueueMessage", &Delays<DelayedOnBus, kWaiting>);
  Time(work, "priority_queue", &Delays<HeapOfFunctions, kWaiting>);
  return {work, "QueueMessage", "priority_queue", 1};
}

const Suite kSuite([] {
  const Body plain = &Broadcast<false, false>;
  AddCosts({2, "By type, editing and requests", "Feature", "Plain", "This"},
           {{"By type", plain, &Broadcast<true, false>, 1.1},
            {"By type, with a target", &Broadcast<false, true>,
             &Broadcast<true, true>, 1.1},
            {"Editable, to a listener that edits", plain, &Edited, 1.1},
            {"Request", plain, &Requested, 2}});
  AddCosts(
      {2, "Queue and listener options at ten times the size", "Feature", "At n",
       "At 10n"},
      {{"Coalesce, 1,000 waiting", Coalesce(1000), Coalesce(10'000), 2},
       {"Flush with only, 1,000 others", FlushOnly(1000), FlushOnly(10'000), 2},
       {"Unregister by method and register unique, 1,000",
        UnregisterByMethod(1000), UnregisterByMethod(10'000), 2}});
  AddComparisons(2, "Delayed messages",
                 {CompareDelays<100>("Delayed, among 100"),
                  CompareDelays<1'000'000>("Delayed, among 1,000,000")});
});

}  // namespace
}  // namespace tagbus::bench
