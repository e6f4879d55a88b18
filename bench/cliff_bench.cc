// Small changes in how the bus is used, which must not multiply its cost. The
// memory rows are in memory_bench.cc.

#include <cstddef>
#include <vector>

#include "bench/costs.h"
#include "bench/report.h"
#include "bench/world.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/tags/tag_constant.h"

namespace tagbus::bench {
namespace {

using benchmark::State;

TAGBUS_DEFINE_TAG(kParent, "Cliff");
TAGBUS_DEFINE_TAG(kLeaf, "Cliff.Leaf");

constexpr auto kOnDamage = &Enemy<0>::OnDamage;

// The message has a target whether or not anyone listens for it.
Body Crowd(bool with_targeted) {
  return [with_targeted](State& state) {
    std::vector<Enemy<0>> crowd(300);
    Enemy<0> victim;
    MessageBus bus;
    for (auto& enemy : crowd) bus.RegisterListener<kOnDamage>(kLeaf, &enemy);
    if (with_targeted)
      bus.RegisterListener<kOnDamage>(kLeaf, &victim, {.target = 1});
    Repeat(state, [&] { bus.BroadcastMessage(kLeaf, kHit, {.target = 1}); });
  };
}

// One of the subtree listeners has `priority`.
Body Subtree(std::size_t listeners, int priority) {
  return [listeners, priority](State& state) {
    std::vector<Enemy<0>> watchers(listeners);
    Enemy<0> exact;
    MessageBus bus;
    bus.RegisterListener<kOnDamage>(kLeaf, &exact);
    for (std::size_t i = 0; i < listeners; ++i) {
      bus.RegisterListener<kOnDamage>(
          kParent, &watchers[i],
          {.match = Match::kPartial, .priority = i == 0 ? priority : 0});
    }
    Repeat(state, [&] { bus.BroadcastMessage(kLeaf, kHit); });
  };
}

template <bool kRetained>
void AboutAnEntity(State& state) {
  constexpr std::size_t kEntities = 1024;
  std::vector<Enemy<0>> entities(kEntities);
  Enemy<0> watcher;
  MessageBus bus;
  bus.RegisterListener<kOnDamage>(kLeaf, &watcher);
  for (std::size_t id = 0; id < kEntities; ++id)
    bus.RegisterListener<kOnDamage>(kLeaf, &entities[id], {.target = id});
  std::size_t id = 0;
  const auto send = [&] {
    id = (id + 389) % kEntities;  // An odd stride visits them all.
    if constexpr (kRetained) {
      bus.BroadcastRetained(kLeaf, kHit, {.target = id});
    } else {
      bus.BroadcastMessage(kLeaf, kHit, {.target = id});
    }
  };
  for (std::size_t i = 0; i < kEntities; ++i) send();
  Repeat(state, send);
}

// The cost of a message. The calls to Forget are spread evenly among the
// messages, and each drops one.
Body LongQueue(int forgets) {
  return [forgets](State& state) {
    constexpr int kMessages = 100'000;
    constexpr int kGroups = 1000;
    Enemy<0> watcher;
    MessageBus bus;
    bus.RegisterListener<kOnDamage>(kLeaf, &watcher);
    const auto frame = [&] {
      int id = 0;
      for (int group = 1; group <= kGroups; ++group) {
        for (int i = 0; i < kMessages / kGroups; ++i)
          bus.QueueMessage(kLeaf, kHit, {.target = id++});
        if (forgets > 0 && group % (kGroups / forgets) == 0) bus.Forget(id / 2);
      }
      bus.Flush();
    };
    frame();
    for (auto _ : state) frame();
    PerIteration(state, kMessages);
  };
}

const Suite kSuite([] {
  AddCosts({-3, "No cliffs", "Cliff: ", "Without", "With"},
           {{"1 targeted listener beside 300 untargeted", Crowd(false),
             Crowd(true), 1.1},
            {"A 26th subtree listener, beside 1 exact; one has a priority",
             Subtree(25, 1), Subtree(26, 1), 1.2},
            {"A priority on one of 300 subtree listeners, beside 1 exact",
             Subtree(300, 0), Subtree(300, 1), 1.2},
            {"Retaining a message about an entity", &AboutAnEntity<false>,
             &AboutAnEntity<true>, 1.5},
            {"1 Forget among 100,000 queued messages", LongQueue(0),
             LongQueue(1), 1.5},
            {"1,000 Forgets among 100,000 queued messages", LongQueue(0),
             LongQueue(1000), 3}});
});

}  // namespace
}  // namespace tagbus::bench
