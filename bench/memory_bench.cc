// Bytes and allocations, counted at the allocation hook.

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "bench/report.h"
#include "bench/tag_list.h"
#include "bench/world.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/delegates/multicast_delegate.h"
#include "tagbus/tag_files/tag_files.h"
#include "tagbus/tags/tag_registry.h"
#include "tests/support/counting_allocator.h"

namespace tagbus::bench {
namespace {

using test::AllocationCounter;

double BytesPerListener(std::size_t listeners) {
  std::vector<Enemy<0>> enemies(listeners);
  MessageBus bus;
  const Tag tag = Leaves()[0]->tag;
  const AllocationCounter counter;
  for (auto& enemy : enemies)
    bus.RegisterListener(tag, &enemy, &Enemy<0>::OnDamage);
  return static_cast<double>(counter.BytesInUse()) /
         static_cast<double>(listeners);
}

double BytesPerTargetedListener(std::size_t listeners) {
  std::vector<Enemy<0>> enemies(listeners);
  MessageBus bus;
  const Tag tag = Leaves()[0]->tag;
  const AllocationCounter counter;
  for (std::size_t id = 0; id < listeners; ++id)
    bus.RegisterListener(tag, &enemies[id], &Enemy<0>::OnDamage,
                         {.target = id});
  // Whatever the first delivery builds counts too.
  for (std::size_t id = 0; id < listeners; ++id)
    bus.BroadcastMessage(tag, kHit, {.target = id});
  return static_cast<double>(counter.BytesInUse()) /
         static_cast<double>(listeners);
}

// Tables grow in steps, so one count alone could be a lucky one.
double WorstBytesPerTargetedListener() {
  double worst = 0;
  for (const std::size_t count :
       {1000U, 1100U, 3000U, 5000U, 33'000U, 100'000U}) {
    worst = std::max(worst, MeasureInNewProcess([count] {
                       return BytesPerTargetedListener(count);
                     }));
  }
  return worst;
}

// An average, so that what delegates share is not charged to the first.
double BytesPerMulticast() {
  constexpr std::size_t kDelegates = 1000;
  std::vector<Enemy<0>> enemies(kDelegates);
  std::vector<MulticastDelegate<void(const Damage&)>> delegates(kDelegates);
  const AllocationCounter counter;
  for (std::size_t i = 0; i < kDelegates; ++i) {
    delegates[i].AddObject(&enemies[i], &Enemy<0>::OnDamage);
    delegates[i].Broadcast(kHit);
  }
  return static_cast<double>(counter.BytesInUse()) / kDelegates;
}

// It listens on the newest tag, the worst for a table that is indexed by tag.
double SparseBusKibibytes() {
  Tag tag;
  for (int i = 0; i < 240'000; ++i)
    tag = TagRegistry::Global().Add("Wide.Tag" + std::to_string(i)).value();
  Enemy<0> enemy;
  const AllocationCounter counter;
  MessageBus bus;
  bus.RegisterListener<&Enemy<0>::OnDamage>(tag, &enemy);
  bus.BroadcastMessage(tag, kHit);
  return static_cast<double>(counter.BytesInUse()) / 1024;
}

double BytesPerTag(std::size_t tags) {
  const TagList list =
      ParseTags(GenerateTagFile(tags), TagFormat::kIni, "generated").value();
  const AllocationCounter counter;
  if (!AddTags(list).ok()) std::abort();
  auto bytes = static_cast<double>(counter.BytesInUse());
  for (const TagDefinition& tag : list.tags)
    bytes -= static_cast<double>(tag.name.size());
  return bytes / static_cast<double>(tags);
}

double SubtreeMebibytes() {
  std::vector<Tag> tags(24'000);
  for (std::size_t i = 0; i < tags.size(); ++i) {
    tags[i] = TagRegistry::Global().Add("Wide.Tag" + std::to_string(i)).value();
  }
  std::vector<Enemy<0>> enemies(1000);
  const AllocationCounter counter;
  MessageBus bus;
  for (auto& enemy : enemies) {
    bus.RegisterListener<&Enemy<0>::OnDamage>(tags[0].Parent(), &enemy,
                                              {.match = Match::kPartial});
  }
  for (const Tag tag : tags) bus.BroadcastMessage(tag, kHit);
  return static_cast<double>(counter.BytesInUse()) / (1024 * 1024);
}

double WarmAllocations(bool queued) {
  MessageBus bus;
  Enemy<0> enemy;
  for (const Place& place : Places()) {
    bus.RegisterListener<&Enemy<0>::OnDamage>(place.tag, &enemy,
                                              {.match = Match::kPartial});
  }
  const auto frame = [&] {
    for (const Place* leaf : Leaves()) {
      queued ? void(bus.QueueMessage(leaf->tag, kHit))
             : void(bus.BroadcastMessage(leaf->tag, kHit));
    }
    bus.Flush();
  };
  for (int i = 0; i < 10; ++i) frame();
  const AllocationCounter counter;
  for (int i = 0; i < 50; ++i) frame();
  return static_cast<double>(counter.Allocations());
}

void Print(const char* what, double most,
           const std::function<double()>& measure) {
  std::fflush(stdout);
  const double value = MeasureInNewProcess(measure);
  std::printf("| %s | %.1f | %.0f%s |\n", what, value, most,
              value <= most ? "" : ", **missed**");
}

const Suite kSuite([] {
  AddTable(-2, [] {
    if (!HasRun("Cliff: ")) return;
    std::printf(
        "\n### No cliffs in memory\n\n| What | Measured | At most "
        "|\n|---|--:|---|\n");
    Print("Bytes per listener with its own target, worst of 1,000 to 100,000",
          160, &WorstBytesPerTargetedListener);
    Print("Bytes of a multicast delegate with one listener", 200,
          &BytesPerMulticast);
    Print("KiB of a bus with one listener, among 240,000 tags", 64,
          &SparseBusKibibytes);
  });
  AddTable(8, [] {
    if (!IsFullRun()) return;
    std::printf(
        "\n### Memory\n\n| What | Measured | At most |\n|---|--:|---|\n");
    Print("Allocations in 100,000 warm broadcasts", 0,
          [] { return WarmAllocations(false); });
    Print("Allocations in 100,000 warm queued messages", 0,
          [] { return WarmAllocations(true); });
    Print("Bytes per method listener, of 1,000", 96,
          [] { return BytesPerListener(1000); });
    Print("Bytes per method listener, of 100,000", 96,
          [] { return BytesPerListener(100'000); });
    Print("Bytes per tag, names apart, of 24,000", 64,
          [] { return BytesPerTag(24'000); });
    Print("Bytes per tag, names apart, of 240,000", 64,
          [] { return BytesPerTag(240'000); });
    Print("MiB of a bus: 24,000 tags under 1,000 subtree listeners", 8,
          &SubtreeMebibytes);
  });
});

}  // namespace
}  // namespace tagbus::bench
