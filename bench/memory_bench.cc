// Bytes and allocations, counted at the allocation hook.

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
