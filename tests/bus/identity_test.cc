// Which targets and owners are the same, and which copies are whole.

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/bus/stream.h"
#include "tagbus/delegates/multicast_delegate.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

using Identity = BusTest;

enum class Team : std::uint8_t { kRed, kBlue };
enum class Entity : std::uint32_t {};

TEST_F(Identity, IdsOfTwoEnumsNeverMeetAndAPlainIntegerNamesBoth) {
  Mark(kFire, 't', {.target = Team::kBlue});
  Mark(kFire, 'e', {.target = Entity{1}});
  Mark(kFire, 'i', {.target = 1});
  EXPECT_EQ(Send(kFire, {.target = Team::kBlue}), "ti");
  EXPECT_EQ(Send(kFire, {.target = Entity{1}}), "ei");
  EXPECT_EQ(Send(kFire, {.target = 1}), "tei");

  bus.BroadcastRetained(kIce, Damage{1}, {.target = Team::kBlue});
  bus.BroadcastRetained(kIce, Damage{2}, {.target = Entity{1}});
  bus.QueueMessage(kFire, {.target = Team::kBlue});
  bus.QueueMessage(kFire, {.target = Entity{1}});
  bus.Forget(Entity{1});
  EXPECT_EQ(Flush(), "t");
  EXPECT_EQ(bus.Retained<Damage>(kIce, Team::kBlue)->amount, 1);
  EXPECT_EQ(bus.Retained<Damage>(kIce, Entity{1}), nullptr);
}

struct Drawn {
  virtual ~Drawn() = default;
  std::array<char, 200> pixels{};
};
struct Audible {
  Audible() = default;
  explicit Audible(MessageBus& bus) {
    bus.RegisterListener(kFire, Unmanaged(this), [] {});
  }
  virtual ~Audible() = default;
  void Play() {}
};
struct Counter {
  int count = 0;
};
struct Prop : Drawn, Audible, Counter {
  using Audible::Audible;
  Audible member;
  Counter plain_member;
};
TAGBUS_DECLARE_BASE(Prop, Counter);
struct Actor : Drawn, Audible, Object {};

// A store with many listeners finds owners through an index.
class OwnerIdentity : public BusTest,
                      public ::testing::WithParamInterface<int> {
 protected:
  OwnerIdentity() {
    for (int i = 0; i < GetParam(); ++i) Mark(kOther, 'x');
    bus.UnregisterAll(&log);
  }
  template <class Owner>
  void Add(const Owner& one) {
    bus.RegisterListener(kFire, one, [] {});
  }
};
INSTANTIATE_TEST_SUITE_P(FewAndMany, OwnerIdentity, ::testing::Values(0, 200));

TEST_P(OwnerIdentity, UnregisterAllFindsEveryBaseAndNoMember) {
  Prop prop(bus);
  Add(Unmanaged<Audible>(&prop));
  Add(Unmanaged<Counter>(&prop));
  Add(Unmanaged(&prop.member));
  Add(Unmanaged(&prop.plain_member));
  EXPECT_EQ(bus.UnregisterAll(&prop), 3U);
  EXPECT_EQ(bus.UnregisterAll(&prop.member), 1U);
  EXPECT_EQ(bus.UnregisterAll(&prop.plain_member), 1U);
}

TEST_P(OwnerIdentity, OneBaseFindsWhatAnotherRegistered) {
  const auto actor = std::make_shared<Actor>();
  Add(actor.get());
  Add(static_cast<Object*>(actor.get()));
  Add(std::shared_ptr<Audible>(actor));
  Add(Unmanaged<Audible>(actor.get()));
  EXPECT_EQ(bus.UnregisterAll(static_cast<Drawn*>(actor.get())), 4U);
}

TEST(DelegateIdentity, RemoveAllAndIsBoundToSeeThroughASecondBase) {
  Prop prop;
  MulticastDelegate<void()> multicast;
  multicast.AddRaw(static_cast<Audible*>(&prop), &Audible::Play);
  EXPECT_FALSE(multicast.IsBoundTo(&prop.member));
  EXPECT_EQ(multicast.RemoveAll(&prop), 1U);
  Delegate<void()> single;
  single.BindRaw(static_cast<Audible*>(&prop), &Audible::Play);
  EXPECT_TRUE(single.IsBoundTo(&prop));
}

struct Update {
  virtual ~Update() = default;
  virtual int Value() const { return 1; }
};
struct Health : Update {
  int Value() const override { return 2; }
};
TAGBUS_DECLARE_BASE(Health, Update);

Task Await(Stream<Update> updates, std::string& heard) {
  while (const std::optional<Update> update = co_await updates.Next())
    heard += "s" + std::to_string(update->Value());
}

TEST_F(Identity, APolymorphicMessageIsKeptWholeOrRefusedWithAReport) {
  bus.RegisterListener(kFire, &owner, [this](const Update& update) {
    heard += std::to_string(update.Value());
  });
  const Health health;
  const Update& base = health;
  EXPECT_FALSE(bus.QueueMessage(kFire, base));
  EXPECT_TRUE(
      IsOneLine(log.Take(), "identity_test.cc", "more than a", "Update"));
  EXPECT_FALSE(bus.MakeSender().QueueMessage(kFire, base));
  EXPECT_TRUE(bus.BroadcastRetained(kFire, base).refused);
  EXPECT_EQ(log.Take().size(), 2U);
  bus.QueueMessage(kFire, health);
  bus.QueueMessage(kFire, Update());
  EXPECT_EQ(Flush(), "21");

  const Task task = Await(bus.Listen<Update>(kIce, &owner), heard);
  bus.BroadcastMessage(kIce, health);
  EXPECT_TRUE(IsOneLine(log.Take(), "more than a"));
  bus.BroadcastMessage(kIce, Update());
  EXPECT_EQ(Heard(), "s1");
}

TEST_F(Identity, AParcelWithoutTheMeansToCopyItsPayloadIsRefused) {
  const Damage damage;
  bus.QueueMessage(kFire);
  EXPECT_FALSE(bus.Queue({{TypeId::Of<Damage>(), &damage, kFire}}));
  EXPECT_TRUE(IsOneLine(log.Take(), "test.Damage", "value_ops"));
  EXPECT_TRUE(bus.Retain({{TypeId::Of<Damage>(), &damage, kFire}}).refused);
  EXPECT_TRUE(IsOneLine(log.Take(), "test.Damage", "value_ops"));
}

static_assert(internal::kBorrows<std::optional<std::string_view>>);
static_assert(internal::kBorrows<std::vector<std::span<int>>>);
static_assert(internal::kBorrows<std::map<std::string_view, int>>);
static_assert(internal::kBorrows<std::tuple<int, const int&>>);
static_assert(internal::kBorrows<std::initializer_list<int>>);
static_assert(!internal::kBorrows<std::map<std::string, std::vector<int>>>);
static_assert(!internal::kBorrows<std::array<int, 2>>);

TEST_F(Identity, AScopeWithoutABusIsReportedAndAClosedOneIsNot) {
  Scope scope;
  EXPECT_FALSE(Mark(kFire, 'a', {.scope = scope}).IsValid());
  EXPECT_TRUE(IsOneLine(log.Take(), "cannot listen", "Scope that has no bus"));
  EXPECT_FALSE(bus.QueueMessage(kFire, {.scope = scope}));
  EXPECT_FALSE(bus.MakeSender(scope).QueueMessage(kFire));
  EXPECT_TRUE(bus.BroadcastMessage(kFire, {.scope = scope}).refused);
  EXPECT_EQ(log.Take().size(), 3U);
  scope = Scope(bus);
  scope.Close();
  EXPECT_FALSE(bus.QueueMessage(kFire, {.scope = scope}));
  EXPECT_TRUE(log.Take().empty());
}

}  // namespace
}  // namespace tagbus::test
