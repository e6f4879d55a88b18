#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/bus/game_instance.h"
#include "tests/support/bus_fixture.h"
#include "tests/support/counting_allocator.h"

namespace tagbus::test {
namespace {

struct Component {
  void OnDamage(const Damage& damage) { taken += damage.amount; }
  int taken = 0;
};

struct Entity {
  std::vector<std::optional<Component>>* world;
  std::size_t index;
};

}  // namespace
}  // namespace tagbus::test

template <>
struct tagbus::OwnerTraits<tagbus::test::Entity> {
  static test::Component* Lock(const test::Entity& entity) {
    auto& slot = (*entity.world)[entity.index];
    return slot.has_value() ? &*slot : nullptr;
  }
  static std::uint64_t Id(const test::Entity& entity) { return entity.index; }
};

namespace tagbus::test {
namespace {

using Lifetimes = BusTest;

static_assert(sizeof(ListenerHandle) == 16 &&
              std::is_trivially_copyable_v<ListenerHandle>);

TEST_F(Lifetimes, NoKindOfDeadOwnerIsCalled) {
  struct WithMember {
    Lifetime lifetime;
  };
  auto object = std::make_unique<Object>();
  auto member = std::make_unique<WithMember>();
  auto shared = std::make_shared<int>();
  const auto expired = std::make_shared<Object>();
  const auto mark = [this] { heard += 'x'; };
  const std::array handles = {bus.RegisterListener(kFire, object.get(), mark),
                              bus.RegisterListener(kFire, member.get(), mark),
                              bus.RegisterListener(kFire, shared, mark),
                              bus.RegisterListener(kFire, expired, mark)};
  EXPECT_EQ(Send(kFire), "xxxx");
  object.reset();
  member.reset();
  shared.reset();
  expired->Expire();
  EXPECT_TRUE(std::ranges::none_of(handles, &ListenerHandle::IsValid));
  EXPECT_EQ(Send(kFire), "");
  EXPECT_FALSE(bus.RegisterListener(kFire, expired.get(), mark).IsValid());
}

TEST_F(Lifetimes, AnEngineHandleFollowsAComponentThatMoves) {
  std::vector<std::optional<Component>> world(3, Component());
  for (std::size_t i = 0; i < 3; ++i)
    bus.RegisterListener(kFire, Entity{&world, i}, &Component::OnDamage);
  world.resize(1000);
  world[1].reset();
  EXPECT_EQ(bus.UnregisterAll(Entity{&world, 0}), 1U);
  Send(kFire);
  EXPECT_EQ(world[0]->taken, 0);
  EXPECT_EQ(world[2]->taken, 1);
}

TEST_F(Lifetimes, ASharedOwnerLivesThroughItsCall) {
  auto shared = OnDestroy([this] { heard += "dead"; });
  auto keeper = std::make_shared<std::shared_ptr<void>>(std::move(shared));
  bus.RegisterListener(kFire, keeper, [&] {
    keeper.reset();
    heard += "ran,";
  });
  EXPECT_EQ(Send(kFire), "ran,dead");
}

TEST_F(Lifetimes, AListenerMayDeleteItsOwnOrALaterOwner) {
  std::array<std::unique_ptr<Object>, 2> owners;
  for (auto& one : owners) {
    one = std::make_unique<Object>();
    bus.RegisterListener(kFire, one.get(), [&] {
      owners = {};
      heard += 'a';
    });
  }
  EXPECT_EQ(Send(kFire), "a");
}

TEST_F(Lifetimes, ACallableIsDestroyedByUnregisterButNeverWhileItRuns) {
  ListenerHandle handle;
  handle = bus.RegisterListener(
      kFire, [&, guard = OnDestroy([this] { heard += "destroyed"; })] {
        handle.Unregister();
        heard += "ran,";
      });
  EXPECT_EQ(Send(kFire), "ran,destroyed");

  handle = bus.RegisterListener(kFire, [guard = OnDestroy([this] {
                                          Mark(kFire, 'n');
                                          bus.BroadcastMessage(kFire);
                                        })] {});
  EXPECT_TRUE(bus.Unregister(handle));
  EXPECT_EQ(Heard(), "n");
}

TEST_F(Lifetimes, AListenerMayDestroyTheBusOnAnyPath) {
  const std::function<void(MessageBus&)> paths[] = {
      [](MessageBus& b) { b.BroadcastMessage(kFire); },
      [](MessageBus& b) { b.BroadcastMessage(kIce); },
      [](MessageBus& b) { b.BroadcastMessage(kFire, {.target = 1}); },
      [](MessageBus& b) { b.BroadcastRetained(kFire, std::string(99, 'r')); },
      [](MessageBus& b) {
        for (int i = 0; i < 2; ++i) b.QueueMessage(kFire, std::string(99, 'q'));
        b.Flush();
      }};
  for (const auto& send : paths) {
    auto doomed = std::make_unique<MessageBus>();
    bool armed = false;
    doomed->RegisterListener(kIce, &owner,
                             [&] { doomed->BroadcastMessage(kFire); });
    doomed->RegisterListener(kFire, &owner, [&, text = std::string(50, 'a')] {
      if (armed) doomed.reset();
      heard += text[0];
    });
    doomed->RegisterListener(kCombat, &owner, [this] { heard += 'b'; },
                             {.match = Match::kPartial});
    send(*doomed);
    Heard();
    armed = true;
    send(*doomed);
    EXPECT_EQ(Heard(), "a");
  }
}

TEST_F(Lifetimes, ADestructorMayUseOrDestroyTheBus) {
  bus.RegisterListener(kFire, &owner,
                       [guard = OnDestroy([this] { held_bus.reset(); })] {});
  bus.RegisterListener(kFire, &owner,
                       [guard = OnDestroy([this] { heard += 'd'; })] {});
  bus.QueueMessage(kFire, std::vector{OnDestroy([this] { heard += 'q'; })});
  bus.Clear();
  EXPECT_EQ(Heard(), "dq");

  auto dying = std::make_unique<MessageBus>();
  dying->RegisterListener(
      kFire, &owner,
      [guard = OnDestroy([raw = dying.get()] {
         EXPECT_FALSE(raw->RegisterListener(kFire, [] {}).IsValid());
         EXPECT_FALSE(raw->QueueMessage(kFire));
         EXPECT_TRUE(raw->BroadcastRetained(kFire).refused);
       })] {});
  dying.reset();
}

TEST_F(Lifetimes, StaleDefaultAndForeignHandlesRemoveNothing) {
  const ListenerHandle stale = Mark(kFire, 'x');
  stale.Unregister();
  const ListenerHandle orphan = MessageBus().RegisterListener(kFire, [] {});
  MessageBus other;
  const ListenerHandle foreign = other.RegisterListener(kFire, [] {});
  Mark(kFire, 'a');
  for (const ListenerHandle handle : {stale, orphan, ListenerHandle()}) {
    EXPECT_FALSE(handle.IsValid() || handle.Unregister() ||
                 bus.Unregister(handle));
  }
  EXPECT_FALSE(bus.Unregister(foreign));
  EXPECT_TRUE(foreign.IsValid());
  EXPECT_EQ(Send(kFire), "a");
}

TEST_F(Lifetimes, AScopedListenerEndsWhenAssignedToAndMayOutliveItsBus) {
  ScopedListener scoped = Mark(kFire, 'a');
  scoped = Mark(kFire, 'b');
  scoped = scoped.Get();
  ScopedListener moved = std::move(scoped);
  EXPECT_EQ(Send(kFire), "b");
  held_bus.reset();
  EXPECT_FALSE(moved.IsValid());
}

TEST_F(Lifetimes, UnregisterAllFindsOneOwnerAmongMany) {
  std::vector<Bar> bars(300);
  for (int round = 0; round < 3; ++round) {
    for (Bar& bar : bars) {
      bus.RegisterListener(kFire, &bar, &Bar::OnDamage);
      bus.RegisterListener(kIce, Unmanaged(&bar), &Bar::OnDamage,
                           {.target = round});
    }
    for (std::size_t i = 1; i < bars.size(); ++i)
      ASSERT_EQ(bus.UnregisterAll(&bars[i]), 2U);
  }
  Send(kFire);
  EXPECT_EQ(bars[0].taken, 3);
  EXPECT_EQ(bus.Listeners().size(), 6U);
}

TEST_F(Lifetimes, DeadOwnersOnASilentChannelStayFewerThanTheLivingPlus1024) {
  constexpr std::size_t kLiving = 3000;
  std::vector<Bar> living(kLiving);
  for (Bar& bar : living) bus.RegisterListener(kFire, &bar, &Bar::OnDamage);
  const auto token = std::make_shared<int>();
  const auto grow = [&] {
    for (int i = 0; i < 20'000; ++i) {
      bus.RegisterListener(kFire, std::make_shared<Bar>(), [token] {});
      ASSERT_LT(token.use_count() - 1, static_cast<long>(kLiving + 1024));
    }
  };
  grow();
  bus.RegisterListener(kFire, &owner, grow, {.once = true});
  Send(kFire);

  living.clear();
  for (int i = 0; i < 16; ++i) Mark(kFire, 'a');
  EXPECT_LT(bus.Listeners().size(), 16U + 1024);
}

TEST_F(Lifetimes, AWarmBroadcastAllocatesNothingAndAListenerIsSmall) {
  const AllocationCounter counter;
  std::vector<Bar> bars(1500);
  const std::int64_t before = counter.BytesInUse();
  for (Bar& bar : bars) bus.RegisterListener(kFire, &bar, &Bar::OnDamage);
  EXPECT_LE(counter.BytesInUse() - before, 96 * std::ssize(bars));

  bus.RegisterListener(kCombat, bars.data(), &Bar::OnDamage,
                       {.match = Match::kPartial, .priority = 1});
  bus.RegisterListener(kIce, &owner, [this] {
    bus.BroadcastMessage(kFire, Damage{1}, {.target = 1});
  });
  Send(kIce);
  Send(kFire);
  const std::int64_t warm = counter.Allocations();
  for (int i = 0; i < 20; ++i) Send(i % 2 == 0 ? kIce : kFire);
  EXPECT_EQ(counter.Allocations(), warm);
}

TEST(BusMemory, AllOfItComesBack) {
  const Tag fire = kFire;
  const AllocationCounter counter;
  {
    MessageBus bus;
    const Scope scope(bus);
    const auto bar = std::make_shared<Bar>();
    bus.RegisterListener(kCombat, bar, &Bar::OnDamage,
                         {.match = Match::kPartial, .scope = scope});
    bus.RegisterListener(fire, bar, &Bar::OnDamage, {.target = 1});
    bus.RegisterListener(fire, bar, &Bar::OnDamage);
    bus.BroadcastRetained(fire, Damage{});
    bus.QueueMessage(fire, Damage{});
    bus.MakeSender().QueueMessage(fire, Damage{});
    EXPECT_GT(counter.BytesInUse(), 0);
  }
  EXPECT_EQ(counter.BytesInUse(), 0);
}

template <char kMark>
struct Marking : Subsystem {
  explicit Marking(std::string* events) : out(events) {}
  bool ShouldCreate(const GameInstance& /*game*/) const override {
    return kMark != 'n';
  }
  void Initialize(GameInstance& game) override {
    if constexpr (kMark == 'b') game.AddSubsystem<Marking<'a'>>(out);
    MessageSubsystem::Get(this)->RegisterListener(kFire, this,
                                                  [this] { *out += '!'; });
    *out += kMark;
  }
  void Deinitialize() override {
    *out += kMark;
    MessageSubsystem::Get(this)->BroadcastMessage(kFire);
  }
  std::string* out;
};

TEST(GameInstance, DeinitializesInReverseOrderWhileTheBusStillWorks) {
  std::string events;
  {
    GameInstance game;
    EXPECT_EQ(game.AddSubsystem<Marking<'n'>>(&events), nullptr);
    auto* b = game.AddSubsystem<Marking<'b'>>(&events);
    EXPECT_EQ(game.AddSubsystem<Marking<'b'>>(&events), b);
    EXPECT_NE(game.GetSubsystem<Marking<'a'>>(), nullptr);
    events += '|';
  }
  EXPECT_EQ(events, "ab|b!!a!");
}

TEST(GameInstance, TwoHearNothingOfEachOtherAndANullContextGivesNull) {
  GameInstance first;
  const auto second = std::make_unique<GameInstance>();
  Bar bar;
  MessageSubsystem::Get(&first)->RegisterListener(kFire, &bar, &Bar::OnDamage);
  MessageSubsystem::Get(second)->BroadcastMessage(kFire, Damage{1});
  MessageSubsystem::Get(first)->BroadcastMessage(kFire, Damage{2});
  EXPECT_EQ(bar.taken, 2);
  EXPECT_EQ(MessageSubsystem::Get(nullptr), nullptr);
  EXPECT_EQ(MessageSubsystem::Get(static_cast<Subsystem*>(nullptr)), nullptr);
  first.Shutdown();
  EXPECT_EQ(MessageSubsystem::Get(first), nullptr);
}

}  // namespace
}  // namespace tagbus::test
