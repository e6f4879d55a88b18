// The pieces of work, written once for all the contenders.

#ifndef TAGBUS_BENCH_SCENES_H_
#define TAGBUS_BENCH_SCENES_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <memory_resource>
#include <numeric>
#include <random>
#include <vector>

#include "bench/contenders.h"
#include "bench/report.h"
#include "bench/world.h"
#include "benchmark/benchmark.h"

namespace tagbus::bench {

inline constexpr std::size_t kFrameMessages = 1000;
inline constexpr std::size_t kFrameListeners = 4000;

template <class Bus>
struct Scene {
  using Key = typename Bus::Key;
  // A leaf, then its ancestors.
  using Path = std::array<Key, 4>;

  void Listen(const Place& place, int which_class,
              Match match = Match::kExact) {
    WithNewEnemy(pool, which_class, [&](const auto& enemy) {
      bus.Listen(Bus::KeyOf(place), enemy, match);
      owners.push_back(enemy);
    });
  }

  void ListenAllOver() {
    for (std::size_t i = 0; i < kFrameListeners; ++i) {
      Listen(*Leaves()[random() % Leaves().size()],
             static_cast<int>(random() % kClasses));
    }
  }

  static Path PathOf(const Place* place) {
    Path path;
    for (Key& key : path)
      key = Bus::KeyOf(*std::exchange(place, place->parent));
    return path;
  }

  TAGBUS_ALWAYS_INLINE void SendUp(const Path& path) {
    if constexpr (Bus::kKnowsHierarchy) {
      bus.Send(path[0], kHit);
    } else {
      for (const Key key : path) bus.Send(key, kHit);
    }
  }

  static std::vector<Key> TrafficKeys() {
    std::vector<Key> keys;
    for (const Place* place : Traffic()) keys.push_back(Bus::KeyOf(*place));
    return keys;
  }

  std::mt19937 random{2};
  std::pmr::monotonic_buffer_resource pool;
  std::vector<std::shared_ptr<void>> owners;
  Bus bus;
};

template <class Bus>
void FanOut(benchmark::State& state, int listeners, int classes) {
  Scene<Bus> scene;
  std::vector<int> order(static_cast<std::size_t>(listeners));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, scene.random);
  for (const int i : order) scene.Listen(*Leaves()[7], i % classes);
  scene.Listen(*Leaves()[8], 0);  // No bus is ever wholly empty.
  const auto key = Bus::KeyOf(*Leaves()[7]);
  Repeat(state, [&bus = scene.bus, key]()
                    TAGBUS_INLINE_LAMBDA { bus.Send(key, kHit); });
}

template <class Bus>
void FrameMix(benchmark::State& state) {
  Scene<Bus> scene;
  scene.ListenAllOver();
  const auto keys = scene.TrafficKeys();
  for (auto _ : state) {
    for (const auto key : keys) scene.bus.Send(key, kHit);
  }
  PerIteration(state, static_cast<double>(keys.size()));
}

template <class Bus>
void Subtree(benchmark::State& state) {
  Scene<Bus> scene;
  for (const Place* place = Leaves()[7]; place != nullptr;
       place = place->parent) {
    scene.Listen(*place, 0, Match::kPartial);
  }
  const auto path = scene.PathOf(Leaves()[7]);
  Repeat(state, [&scene, path]() TAGBUS_INLINE_LAMBDA { scene.SendUp(path); });
}

template <class Bus>
void QueueAndFlush(benchmark::State& state) {
  Scene<Bus> scene;
  scene.ListenAllOver();
  const auto keys = scene.TrafficKeys();
  for (auto _ : state) {
    for (std::size_t first = 0; first < keys.size(); first += kFrameMessages) {
      for (std::size_t i = 0; i < kFrameMessages; ++i)
        scene.bus.Queue(keys[first + i], kHit);
      scene.bus.Flush();
    }
  }
  PerIteration(state, static_cast<double>(keys.size()));
}

// Each operation is one registration and one removal, in random order. With
// `drain`, all come and then all go; otherwise the list stays at its size.
template <class Bus>
void Reregister(benchmark::State& state, std::size_t listeners,
                bool drain = false) {
  Scene<Bus> scene;
  const auto key = Bus::KeyOf(*Leaves()[7]);
  std::vector<std::shared_ptr<Enemy<0>>> enemies(listeners);
  for (auto& enemy : enemies) enemy = std::make_shared<Enemy<0>>();
  std::vector<typename Bus::Connection> connections(listeners);
  std::vector<std::uint32_t> order(
      drain ? listeners : std::max<std::size_t>(listeners, 20'000));
  for (std::size_t i = 0; i < order.size(); ++i) {
    order[i] =
        static_cast<std::uint32_t>(drain ? i : scene.random() % listeners);
  }
  std::ranges::shuffle(order, scene.random);
  const auto listen = [&](std::size_t i) {
    connections[i] = scene.bus.Listen(key, enemies[i], Match::kExact);
  };
  for (std::size_t i = 0; !drain && i < listeners; ++i) listen(i);
  for (auto _ : state) {
    for (std::size_t i = 0; drain && i < listeners; ++i) listen(i);
    for (const std::size_t i : order) {
      scene.bus.Unlisten(connections[i]);
      if (!drain) listen(i);
    }
  }
  PerIteration(state, static_cast<double>(order.size()));
}

// Each frame, 5% of the listeners leave and come back, one after every fifth
// broadcast. One in twenty listens to a subtree.
template <class Bus>
void Churn(benchmark::State& state) {
  constexpr std::size_t kBroadcastsBetween =
      kFrameMessages / (kFrameListeners / 20);
  Scene<Bus> scene;
  std::vector<std::function<void()>> rejoin;
  for (std::size_t i = 0; i < kFrameListeners; ++i) {
    const bool subtree = i % 20 == 0;
    const auto& places = subtree ? Branches() : Leaves();
    const auto key = Bus::KeyOf(*places[scene.random() % places.size()]);
    const Match match = subtree ? Match::kPartial : Match::kExact;
    WithNewEnemy(scene.pool, static_cast<int>(scene.random() % kClasses),
                 [&](const auto& enemy) {
                   rejoin.emplace_back([&bus = scene.bus, key, match, enemy,
                                        connection = scene.bus.Listen(
                                            key, enemy, match)]() mutable {
                     bus.Unlisten(connection);
                     connection = bus.Listen(key, enemy, match);
                   });
                 });
  }
  std::ranges::shuffle(rejoin, scene.random);
  std::vector<typename Scene<Bus>::Path> paths;
  for (const Place* place : Traffic()) paths.push_back(scene.PathOf(place));
  std::size_t next = 0;
  for (auto _ : state) {
    for (std::size_t i = 0; i < paths.size(); ++i) {
      scene.SendUp(paths[i]);
      if (i % kBroadcastsBetween == 0) rejoin[next++ % kFrameListeners]();
    }
  }
  PerIteration(state, static_cast<double>(paths.size()));
}

}  // namespace tagbus::bench

#endif  // TAGBUS_BENCH_SCENES_H_
