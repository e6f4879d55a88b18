// The tags, listeners and traffic that every contender is given.

#ifndef TAGBUS_BENCH_WORLD_H_
#define TAGBUS_BENCH_WORLD_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <utility>
#include <vector>

#include "tagbus/core/lifetime.h"
#include "tagbus/reflect/reflect.h"
#include "tagbus/tags/tag.h"

namespace tagbus::bench {

struct Damage {
  int amount;
  int source;
  float x, y;
};

// Each class counts in a member of its own, so that no two share their code.
template <int kClass>
struct Enemy : Object {
  void OnDamage(const Damage& damage) { taken[kClass] += damage.amount; }
  std::int64_t taken[std::size_t{kClass} + 1] = {};
};

TAGBUS_REFLECT(Damage, "bench.Damage", &Damage::amount, &Damage::source,
               &Damage::x, &Damage::y);
TAGBUS_REFLECT(Enemy<0>, "bench.Enemy", &Enemy<0>::OnDamage);

inline constexpr Damage kHit{3, 1, 0, 0};
inline constexpr int kClasses = 16;

// Calls `use` with a new Enemy<which>. They come from a pool, as a game's do,
// so that no timing depends on what an earlier one left of the heap.
template <class Use>
void WithNewEnemy(std::pmr::memory_resource& pool, int which, Use use) {
  const std::pmr::polymorphic_allocator<> allocator(&pool);
  [&]<int... kClass>(std::integer_sequence<int, kClass...>) {
    ((which == kClass ? use(std::allocate_shared<Enemy<kClass>>(allocator))
                      : void()),
     ...);
  }(std::make_integer_sequence<int, kClasses>());
}

struct Place {
  Tag tag;
  std::uint32_t index;
  std::uint32_t name_hash;
  const Place* parent;
};

// A tree of 4 levels: 5 x 5 x 8 x 10 = 2,000 leaves, and the tags above them.
const std::vector<Place>& Places();
const std::vector<const Place*>& Leaves();
const std::vector<const Place*>& Branches();

// Leaves drawn by Zipf's law, more than a branch predictor can learn by heart.
const std::vector<const Place*>& Traffic();

}  // namespace tagbus::bench

#endif  // TAGBUS_BENCH_WORLD_H_
