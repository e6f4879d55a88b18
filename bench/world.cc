#include "bench/world.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "entt/core/hashed_string.hpp"
#include "tagbus/tags/tag_registry.h"

namespace tagbus::bench {
namespace {

constexpr int kFanOut[] = {5, 5, 8, 10};
constexpr int kLevels = 4;

void Grow(std::vector<Place>& places, const Place* parent, int level) {
  for (int i = 0; level < kLevels && i < kFanOut[level]; ++i) {
    const std::string name =
        (parent != nullptr ? std::string(parent->tag.Name()) + "." : "") +
        "Node" + std::to_string(i);
    places.push_back({TagRegistry::Global().Add(name).value(),
                      static_cast<std::uint32_t>(places.size()),
                      entt::hashed_string::value(name.data(), name.size()),
                      parent});
    Grow(places, &places.back(), level + 1);
  }
}

std::vector<const Place*> Select(bool leaves) {
  std::vector<const Place*> selected;
  for (const Place& place : Places()) {
    if ((place.tag.Depth() == kLevels) == leaves) selected.push_back(&place);
  }
  return selected;
}

}  // namespace

const std::vector<Place>& Places() {
  static const auto places = [] {
    std::vector<Place> made;
    made.reserve(4096);  // They point to each other.
    Grow(made, nullptr, 0);
    return made;
  }();
  return places;
}

const std::vector<const Place*>& Leaves() {
  static const auto leaves = Select(true);
  return leaves;
}

const std::vector<const Place*>& Branches() {
  static const auto branches = Select(false);
  return branches;
}

const std::vector<const Place*>& Traffic() {
  static const auto traffic = [] {
    std::mt19937 random(1);
    auto by_rank = Leaves();
    std::ranges::shuffle(by_rank, random);
    std::discrete_distribution<std::size_t> zipf(
        by_rank.size(), 0.5, static_cast<double>(by_rank.size()) + 0.5,
        [](double rank) { return 1 / rank; });
    std::vector<const Place*> drawn(64'000);
    for (const Place*& place : drawn) place = by_rank[zipf(random)];
    return drawn;
  }();
  return traffic;
}

}  // namespace tagbus::bench
