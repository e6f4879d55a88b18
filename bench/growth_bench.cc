// Calls that should not read a whole list, queue or table, each timed among n
// things and among 10n. One that does costs about ten times as much.

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "bench/costs.h"
#include "bench/report.h"
#include "bench/world.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/delegates/dynamic_delegate.h"
#include "tagbus/delegates/multicast_delegate.h"
#include "tagbus/tags/tag_constant.h"

namespace tagbus::bench {
namespace {

using benchmark::DoNotOptimize;
using benchmark::State;

TAGBUS_DEFINE_TAG(kParent, "Growth");
TAGBUS_DEFINE_TAG(kLeaf, "Growth.Leaf");
TAGBUS_DEFINE_TAG(kElsewhere, "Elsewhere");

constexpr auto kOnDamage = &Enemy<0>::OnDamage;
constexpr double kAtMost = 2;  // Leaves room for cache misses.
constexpr std::size_t kMany = 1000;
constexpr std::size_t kManyTags = 200;  // The world has ten times as many.
constexpr std::size_t kOwnId = 7;
constexpr std::size_t kUnusedId = 1'000'000;

struct Unheard {};

// A bus, with n residents for a Fill to use, and one visitor.
struct Stage {
  explicit Stage(std::size_t size) : n(size), residents(size), handles(size) {}

  std::size_t n;
  std::vector<Enemy<0>> residents;
  std::vector<ListenerHandle> handles;
  Enemy<0> visitor;
  MessageBus bus;
  DynamicMulticastDelegate<void(const Damage&)> by_name;
  MulticastDelegate<void(const Damage&)> multicast;
  std::size_t turn = 0;
};

// Each of these adds the i-th of the n things.
using Fill = void (*)(Stage&, std::size_t i);

void Listen(Stage& s, std::size_t i, Tag tag, const ListenerOptions& options) {
  s.handles[i] =
      s.bus.RegisterListener<kOnDamage>(tag, &s.residents[i], options);
}
void Listeners(Stage& s, std::size_t i) { Listen(s, i, kLeaf, {}); }
void SubtreeListeners(Stage& s, std::size_t i) {
  Listen(s, i, kParent, {.match = Match::kPartial});
}
void Priorities(Stage& s, std::size_t i) {
  Listen(s, i, kLeaf, {.priority = static_cast<int>(i % 8)});
}
void Targets(Stage& s, std::size_t i) { Listen(s, i, kLeaf, {.target = i}); }
void ObjectTargets(Stage& s, std::size_t i) {
  Listen(s, i, kLeaf, {.target = &s.residents[i]});
}
void ListenersAndOneTarget(Stage& s, std::size_t i) {
  i == kOwnId ? Targets(s, i) : Listeners(s, i);
}
void TagsOfOneTarget(Stage& s, std::size_t i) {
  Listen(s, i, Leaves()[i]->tag, {.target = kOwnId});
}
// They die together at the end, or registering would sweep them away.
void DeadOwners(Stage& s, std::size_t i) {
  Listeners(s, i);
  if (i + 1 == s.n) s.residents.clear();
}
void NamedBindings(Stage& s, std::size_t i) {
  s.by_name.AddUnique(&s.residents[i], "OnDamage").value();
}
void Bindings(Stage& s, std::size_t i) {
  s.multicast.AddObject<kOnDamage>(&s.residents[i]);
}
void Queued(Stage& s, std::size_t i) {
  s.bus.QueueMessage(kLeaf, kHit, {.target = i});
}
void RetainedTargets(Stage& s, std::size_t i) {
  s.bus.BroadcastRetained(kLeaf, kHit, {.target = i});
}
// These two also retain one message on kLeaf, for a replay to find.
void RetainedOnOtherTags(Stage& s, std::size_t i) {
  s.bus.BroadcastRetained(i == 0 ? Tag(kLeaf) : Leaves()[i]->tag, kHit);
}
void RetainedElsewhere(Stage& s, std::size_t i) {
  s.bus.BroadcastRetained(i == 0 ? kLeaf : kElsewhere, kHit, {.target = i});
}

// The calls that are timed. Each leaves the stage as large as it was.

void HasAny(Stage& s) { DoNotOptimize(s.bus.HasListeners(kLeaf)); }
template <class T>
void HasTyped(Stage& s) {
  DoNotOptimize(s.bus.HasListeners<T>(kLeaf));
}
void HasAnyAbout(Stage& s) { DoNotOptimize(s.bus.HasListeners(kLeaf, kOwnId)); }
template <class T>
void HasTypedAbout(Stage& s) {
  DoNotOptimize(s.bus.HasListeners<T>(kLeaf, kOwnId));
}

void Visit(Stage& s, Tag tag, const ListenerOptions& options) {
  s.bus.Unregister(s.bus.RegisterListener<kOnDamage>(tag, &s.visitor, options));
}
void VisitWithPriority(Stage& s) {
  Visit(s, kLeaf, {.priority = static_cast<int>(++s.turn % 8)});
}
void VisitAbout(Stage& s) { Visit(s, kLeaf, {.target = kOwnId}); }
void ReplayExact(Stage& s) { Visit(s, kLeaf, {.replay = true}); }
void ReplaySubtree(Stage& s) {
  Visit(s, kParent, {.match = Match::kPartial, .replay = true});
}
void ReplayAbout(Stage& s) {
  Visit(s, kLeaf, {.replay = true, .target = kOwnId});
}
void ReplaySubtreeAbout(Stage& s) {
  Visit(s, kParent,
        {.match = Match::kPartial, .replay = true, .target = kOwnId});
}

// A prime stride visits every index, out of order.
std::size_t NextIndex(Stage& s) { return s.turn = (s.turn + 7919) % s.n; }

void Reregister(Stage& s) {
  const std::size_t i = NextIndex(s);
  s.bus.Unregister(s.handles[i]);
  Listeners(s, i);
}
void BroadcastOnEachTag(Stage& s) {
  s.bus.BroadcastMessage(Leaves()[NextIndex(s)]->tag, kHit, {.target = kOwnId});
}
void ListenAndForget(Stage& s) {
  s.bus.RegisterListener<kOnDamage>(kLeaf, &s.visitor, {.target = kUnusedId});
  s.bus.Forget(kUnusedId);
}
void RetainAndForget(Stage& s) {
  RetainedTargets(s, kUnusedId);
  s.bus.Forget(kUnusedId);
}

void AddUniqueBriefly(Stage& s) {
  Enemy<0> brief;
  s.by_name.AddUnique(&brief, "OnDamage").value();
}
void ContainsBriefly(Stage& s) {
  Enemy<0> brief;
  s.by_name.AddDynamic(&brief, "OnDamage").value();
  DoNotOptimize(s.by_name.Contains(&brief, "OnDamage"));
}
// In these two, every other owner tidies up, and the rest just die. Each takes
// the place in memory of the last.
void UnregisterAllBriefly(Stage& s) {
  Enemy<0> brief;
  s.bus.RegisterListener<kOnDamage>(kLeaf, &brief);
  if (++s.turn % 2 == 0) s.bus.UnregisterAll(&brief);
}
void RemoveAllBriefly(Stage& s) {
  Enemy<0> brief;
  s.multicast.AddObject<kOnDamage>(&brief);
  if (++s.turn % 2 == 0) s.multicast.RemoveAll(&brief);
}

void ReadRetained(Stage& s) {
  DoNotOptimize(s.bus.Retained<Damage>(kLeaf, NextIndex(s)));
}
void ClearAndRetain(Stage& s) {
  const std::size_t i = NextIndex(s);
  s.bus.ClearRetained(kLeaf, i);
  RetainedTargets(s, i);
}

void ListenAndClose(Stage& s) {
  Scope scope(s.bus);
  s.bus.RegisterListener<kOnDamage>(kLeaf, &s.visitor, {.scope = scope});
}
void QueueAndClose(Stage& s) {
  Scope scope(s.bus);
  s.bus.QueueMessage(kLeaf, kHit, {.scope = scope});
}
void QueueAndForget(Stage& s) {
  Queued(s, kUnusedId);
  s.bus.Forget(kUnusedId);
}
void CountPending(Stage& s) { DoNotOptimize(s.bus.PendingCount()); }
void Flush(Stage& s) { s.bus.Flush(); }

using Call = void (*)(Stage&);

Cost Among(std::string work, Call call, Fill fill, std::size_t n = kMany) {
  const auto at = [call, fill](std::size_t size) {
    return [call, fill, size](State& state) {
      Stage stage(size);
      for (std::size_t i = 0; i < size; ++i) fill(stage, i);
      call(stage);  // The first call may build an index.
      Repeat(state, [&] { call(stage); });
    };
  };
  return {std::move(work), at(n), at(10 * n), kAtMost};
}

// For a call that leaves a dropped message in the queue, which would grow
// without a flush. Its cost includes queuing and flushing ten messages.
Cost WhileQueuing(std::string work, Call call) {
  const auto at = [call](std::size_t size) {
    return [call, size](State& state) {
      Stage stage(size);
      const std::size_t calls = size / 10;
      for (auto _ : state) {
        for (std::size_t i = 0; i < size; ++i) Queued(stage, i);
        for (std::size_t i = 0; i < calls; ++i) call(stage);
        stage.bus.Flush();
      }
      PerIteration(state, static_cast<double>(calls));
    };
  };
  return {std::move(work), at(kMany), at(10 * kMany), kAtMost};
}

const Suite kSuite([] {
  AddCosts(
      {-1, "At ten times the size", "Growth: ", "At n", "At 10n"},
      {Among("HasListeners, 1,000 listeners", HasAny, Listeners),
       Among("HasListeners, 1,000 subtree listeners", HasAny, SubtreeListeners),
       Among("HasListeners, 1,000 dead owners", HasAny, DeadOwners),
       Among("HasListeners by type, 1,000 of it", HasTyped<Damage>, Listeners),
       Among("HasListeners by type, 1,000 of another", HasTyped<Unheard>,
             Listeners),
       Among("HasListeners by target, 1,000 targets", HasAnyAbout, Targets),
       Among("HasListeners by target, 1,000 untargeted", HasAnyAbout,
             ListenersAndOneTarget),
       Among("HasListeners by both, 1,000 untargeted", HasTypedAbout<Damage>,
             ListenersAndOneTarget),
       Among("HasListeners by both, 1,000 of another type",
             HasTypedAbout<Unheard>, ListenersAndOneTarget),
       Among("Unregister and register, 1,000 listeners", Reregister, Listeners),
       Among("Register with a priority, 1,000 listeners", VisitWithPriority,
             Priorities),
       Among("Register, a target with 200 tags", VisitAbout, TagsOfOneTarget,
             kManyTags),
       Among("Broadcast, a target with 200 tags", BroadcastOnEachTag,
             TagsOfOneTarget, kManyTags),
       Among("UnregisterAll as owners die, 1,000 listeners",
             UnregisterAllBriefly, Listeners),
       Among("RemoveAll as owners die, 1,000 bindings", RemoveAllBriefly,
             Bindings),
       Among("AddUnique as owners die, 1,000 bindings", AddUniqueBriefly,
             NamedBindings),
       Among("Contains as owners die, 1,000 bindings", ContainsBriefly,
             NamedBindings),
       Among("Forget, 1,000 targets", ListenAndForget, Targets),
       Among("Forget, 1,000 untargeted listeners", ListenAndForget, Listeners),
       Among("Forget, 1,000 retained", RetainAndForget, RetainedTargets),
       Among("Forget with nothing queued, 1,000 queued", ListenAndForget,
             Queued),
       WhileQueuing("Forget with one queued, 1,000 queued", QueueAndForget),
       Among("Close a Scope with nothing queued, 1,000 queued", ListenAndClose,
             Queued),
       WhileQueuing("Close a Scope with one queued, 1,000 queued",
                    QueueAndClose),
       Among("Replay, 200 other tags", ReplayExact, RetainedOnOtherTags,
             kManyTags),
       Among("Replay, 1,000 targets elsewhere", ReplayExact, RetainedElsewhere),
       Among("Replay a subtree, 200 other tags", ReplaySubtree,
             RetainedOnOtherTags, kManyTags),
       Among("Replay a subtree, 1,000 targets elsewhere", ReplaySubtree,
             RetainedElsewhere),
       Among("Replay a target, 1,000 targets", ReplayAbout, RetainedTargets),
       Among("Replay a target's subtree, 1,000 targets", ReplaySubtreeAbout,
             RetainedTargets),
       Among("Retained, 1,000 targets", ReadRetained, RetainedTargets),
       Among("ClearRetained and retain, 1,000 targets", ClearAndRetain,
             RetainedTargets),
       Among("PendingCount, 1,000 queued", CountPending, Queued),
       Among("Empty Flush, 1,000 listeners", Flush, Listeners),
       Among("Empty Flush, 1,000 targets", Flush, Targets),
       Among("Empty Flush, 1,000 objects as targets", Flush, ObjectTargets)});
});

}  // namespace
}  // namespace tagbus::bench
