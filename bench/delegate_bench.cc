// Every kind of delegate and binding, beside std::function and the signal
// libraries.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bench/report.h"
#include "bench/world.h"
#include "boost/signals2/signal.hpp"
#include "entt/signal/sigh.hpp"
#include "sigc++/sigc++.h"
#include "tagbus/delegates/dynamic_delegate.h"
#include "tagbus/delegates/event.h"
#include "tagbus/delegates/multicast_delegate.h"
#include "tagbus/delegates/sparse_delegate.h"

namespace tagbus::bench {
namespace {

using benchmark::State;
using Signature = void(const Damage&);
using Foe = Enemy<0>;
using Held = std::shared_ptr<Foe>;

std::int64_t total = 0;
void AddToTotal(const Damage& damage) { total += damage.amount; }

auto Small(const Held& foe) {
  return [foe = foe.get()](const Damage& damage) { foe->OnDamage(damage); };
}
auto Large(const Held& foe) {
  return
      [foe = foe.get(), bulk = std::array<int, 16>{1}](const Damage& damage) {
        foe->taken[0] += damage.amount + bulk[0];
      };
}

// The signal is on the heap, so that the compiler cannot see what is bound.
template <class Signal, class Connect, class Emit>
Body Emitting(std::size_t listeners, Connect connect, Emit emit) {
  return [=](State& state) {
    std::vector<Held> foes(listeners);
    const auto signal = std::make_unique<Signal>();
    for (Held& foe : foes) connect(*signal, foe = std::make_shared<Foe>());
    benchmark::DoNotOptimize(signal.get());
    Repeat(state, [emit, &target = *signal] { emit(target); });
  };
}

constexpr auto kCall = [](auto& signal) { signal(kHit); };
constexpr auto kExecute = [](auto& delegate) { delegate.Execute(kHit); };
constexpr auto kBroadcast = [](auto& delegate) { delegate.Broadcast(kHit); };

struct EventOwner {
  static void Fire(EventOwner& owner) { owner.event.Broadcast(kHit); }
  Event<EventOwner, Signature> event;
};

// Each family is timed as a single delegate, beside the std::function that does
// the same, and as eight listeners of a multicast one.
template <class Bind, class Add, class Make>
void TimeFamily(std::vector<Comparison>& rows, const std::string& family,
                Bind bind, Add add, Make make) {
  using Function = std::function<Signature>;
  Time("Execute, " + family, "Delegate",
       Emitting<Delegate<Signature>>(1, bind, kExecute));
  Time("Execute, " + family, "std::function",
       Emitting<Function>(
           1, [make](Function& f, const Held& foe) { f = make(foe); }, kCall));
  rows.push_back({"Execute, " + family, "Delegate", "std::function", 1});
  Time("8 listeners, " + family, "MulticastDelegate",
       Emitting<MulticastDelegate<Signature>>(8, add, kBroadcast));
  rows.push_back({"8 listeners, " + family, "MulticastDelegate", "entt::sigh",
                  0, "Multicast to 8"});
}

#define TAGBUS_BENCH_FAMILY(name, standard, ...)       \
  TimeFamily(                                          \
      rows, name,                                      \
      [](auto& on, [[maybe_unused]] const Held& foe) { \
        on.Bind##__VA_ARGS__;                          \
      },                                               \
      [](auto& on, [[maybe_unused]] const Held& foe) { \
        static_cast<void>(on.Add##__VA_ARGS__);        \
      },                                               \
      []([[maybe_unused]] const Held& foe) { return standard; })

auto Weakly(const Held& foe) {
  return [weak = std::weak_ptr(foe)](const Damage& damage) {
    if (const Held locked = weak.lock()) locked->OnDamage(damage);
  };
}

void TimeFamilies() {
  std::vector<Comparison> rows;
  TAGBUS_BENCH_FAMILY("Static", &AddToTotal, Static(&AddToTotal));
  TAGBUS_BENCH_FAMILY("small Lambda", Small(foe), Lambda(Small(foe)));
  TAGBUS_BENCH_FAMILY("large Lambda", Large(foe), Lambda(Large(foe)));
  TAGBUS_BENCH_FAMILY("Raw", std::bind_front(&Foe::OnDamage, foe.get()),
                      Raw(foe.get(), &Foe::OnDamage));
  TAGBUS_BENCH_FAMILY("Object", std::bind_front(&Foe::OnDamage, foe.get()),
                      Object(foe.get(), &Foe::OnDamage));
  TAGBUS_BENCH_FAMILY("Shared", Weakly(foe), Shared(foe, &Foe::OnDamage));
  TAGBUS_BENCH_FAMILY("small WeakLambda", Small(foe),
                      WeakLambda(foe.get(), Small(foe)));
  TAGBUS_BENCH_FAMILY("large WeakLambda", Large(foe),
                      WeakLambda(foe.get(), Large(foe)));
  TAGBUS_BENCH_FAMILY("Function", std::bind_front(&Foe::OnDamage, foe.get()),
                      Function(foe.get(), "OnDamage"));
  AddComparisons(4, "Binding families", rows);
}

void TimeMulticast(std::vector<Comparison>& rows, std::size_t listeners) {
  const std::string work = "Multicast to " + std::to_string(listeners);
  Time(work, "MulticastDelegate",
       Emitting<MulticastDelegate<Signature>>(
           listeners,
           [](auto& on, const Held& foe) {
             on.template AddObject<&Foe::OnDamage>(foe.get());
           },
           kBroadcast));
  Time(work, "entt::sigh",
       Emitting<entt::sigh<Signature>>(
           listeners,
           [](auto& on, const Held& foe) {
             entt::sink(on).template connect<&Foe::OnDamage>(*foe);
           },
           [](auto& signal) { signal.publish(kHit); }));
  const auto connect = [](auto& on, const Held& foe) {
    on.connect(Small(foe));
  };
  Time(work, "libsigc++ 3",
       Emitting<sigc::signal<Signature>>(listeners, connect, kCall));
  Time(work, "Boost.Signals2",
       Emitting<boost::signals2::signal<Signature>>(listeners, connect, kCall));
  rows.push_back({work, "MulticastDelegate", "entt::sigh", 1});
  rows.push_back({work, "MulticastDelegate", "libsigc++ 3", 2});
  rows.push_back({work, "MulticastDelegate", "Boost.Signals2", 10});
}

const Suite kSuite([] {
  std::vector<Comparison> rows;
  for (const std::size_t listeners : {1U, 8U, 64U})
    TimeMulticast(rows, listeners);

  const auto add = [](auto& on, const Held& foe) {
    on.AddObject(foe.get(), &Foe::OnDamage);
  };
  const std::string eight = "8 listeners, Object";
  const auto add_kind = [&](const char* kind, Body body, double target) {
    Time(eight, kind, std::move(body));
    rows.push_back({eight, kind, "MulticastDelegate", target});
  };
  add_kind(
      "Event",
      Emitting<EventOwner>(
          8,
          [add](EventOwner& owner, const Held& foe) { add(owner.event, foe); },
          [](EventOwner& owner) { EventOwner::Fire(owner); }),
      0);
  add_kind("SparseDelegate",
           Emitting<SparseDelegate<Signature>>(8, add, kBroadcast), 0);
  add_kind("DynamicMulticastDelegate",
           Emitting<DynamicMulticastDelegate<Signature>>(
               8,
               [](auto& on, const Held& foe) {
                 on.AddDynamic(foe.get(), "OnDamage").IgnoreError();
               },
               kBroadcast),
           0.5);
  Time("Execute, Object", "DynamicDelegate",
       Emitting<DynamicDelegate<Signature>>(
           1,
           [](auto& on, const Held& foe) {
             on.BindDynamic(foe.get(), "OnDamage").IgnoreError();
           },
           kExecute));
  rows.push_back({"Execute, Object", "DynamicDelegate", "Delegate", 0.5});
  Time("Nothing bound", "SparseDelegate",
       Emitting<SparseDelegate<Signature>>(0, add, kBroadcast));
  Time("Nothing bound", "MulticastDelegate",
       Emitting<MulticastDelegate<Signature>>(0, add, kBroadcast));
  rows.push_back({"Nothing bound", "SparseDelegate", "MulticastDelegate"});
  AddComparisons(3, "Delegates", rows);
  TimeFamilies();
});

}  // namespace
}  // namespace tagbus::bench
