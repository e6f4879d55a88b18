// The long runs and the stated limits. `load NAME` runs one; each needs a
// process of its own.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "tagbus/tagbus.h"
#include "tests/support/producers.h"

namespace {

TAGBUS_DEFINE_TAG(kCombat, "Combat");
TAGBUS_DEFINE_TAG(kHit, "Combat.Hit");
TAGBUS_DEFINE_TAG(kRare, "Combat.Rare");
TAGBUS_DEFINE_TAG(kState, "State");

long ResidentPages() {
  long size = 0;
  long resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident;
}

// Entities die with no clean-up of their own, and ids are never used again.
bool Soak() {
  constexpr std::size_t kEntities = 100'000;
  constexpr std::uint64_t kMessages = 100'000'000;
  struct Entity : tagbus::Object {
    tagbus::Target target;
  };
  tagbus::MessageBus bus;
  std::mt19937 random(1);
  std::uint64_t heard = 0;
  std::uint64_t next_id = 0;
  const auto spawn = [&] {
    auto entity = std::make_unique<Entity>();
    entity->target = ++next_id % 2 == 0 ? tagbus::Target(next_id)
                                        : tagbus::Target(entity.get());
    bus.RegisterListener(kHit, entity.get(),
                         [&heard](int /*amount*/) { ++heard; },
                         {.target = entity->target});
    bus.RegisterListener(kRare, entity.get(), [name = std::string(40, 'n')] {});
    bus.BroadcastRetained(kState, 1, {.target = entity.get()});
    return entity;
  };
  std::vector<std::unique_ptr<Entity>> entities(kEntities);
  for (auto& entity : entities) entity = spawn();

  long settled = 0;
  long highest = 0;
  for (std::uint64_t sent = 0; sent < kMessages;) {
    for (int i = 0; i < 20; ++i) entities[random() % kEntities] = spawn();
    for (int i = 0; i < 1000; ++i, ++sent) {
      const tagbus::SendOptions options{
          .target = entities[random() % kEntities]->target};
      i % 2 == 0 ? void(bus.BroadcastMessage(kHit, i, options))
                 : void(bus.QueueMessage(kHit, i, options));
    }
    bus.Flush();
    long& peak = sent <= kMessages / 4 ? settled : highest;
    if (sent % 100'000 == 0) peak = std::max(peak, ResidentPages());
  }
  std::printf(
      "%llu entities, %llu messages heard; peak memory %ld pages in the first "
      "quarter, %ld after\n",
      static_cast<unsigned long long>(next_id),
      static_cast<unsigned long long>(heard), settled, highest);
  return heard == kMessages && highest <= settled + (settled / 20);
}

bool Producers() {
  return tagbus::test::CountMisdelivered(kHit, 2'500'000) == 0;
}

bool TagLimit() {
  tagbus::TagRegistry& registry = tagbus::TagRegistry::Global();
  std::vector<tagbus::TagDefinition> batch(tagbus::kMaxTags);
  for (std::size_t i = 0; i < batch.size(); ++i)
    batch[i].name = "Many." + std::to_string(i);
  const std::size_t before = registry.Size();
  if (!absl::IsResourceExhausted(registry.AddAll(batch)) ||
      registry.Size() != before)
    return false;
  batch.resize(tagbus::kMaxTags - before - 1);
  return registry.AddAll(batch).ok() && registry.Size() == tagbus::kMaxTags &&
         registry.Add("Many.7").ok() &&
         absl::IsResourceExhausted(registry.Add("OneMore").status());
}

bool QueueLimit() {
  tagbus::MessageBus bus;
  std::size_t accepted = 0;
  while (bus.QueueMessage(kHit, 1)) ++accepted;
  return accepted == 4'000'000 && !bus.MakeSender().QueueMessage(kHit, 1) &&
         bus.Flush() == accepted;
}

bool OtherLimits() {
  const std::string huge(8'000'000, '(');
  tagbus::MessageBus bus;
  int depth = 0;
  const tagbus::ScopedListener cycle =
      bus.RegisterListener(kCombat,
                           [&] {
                             ++depth;
                             for (int i = 0; i < 100; ++i)
                               bus.BroadcastMessage(kHit);
                           },
                           {.match = tagbus::Match::kPartial});
  bus.BroadcastMessage(kHit);
  return depth == 256 && !tagbus::TagRegistry::Global().Add(huge).ok() &&
         !tagbus::TagQuery::Parse(huge).ok();
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, bool (*)()> runs = {
      {"soak", &Soak},
      {"producers", &Producers},
      {"tag-limit", &TagLimit},
      {"queue-limit", &QueueLimit},
      {"other-limits", &OtherLimits}};
  const auto run = runs.find(argc == 2 ? argv[1] : "");
  const bool passed = run != runs.end() && run->second();
  std::printf("%s: %s\n", argc == 2 ? argv[1] : "load",
              passed ? "passed" : "FAILED");
  return passed ? 0 : 1;
}
