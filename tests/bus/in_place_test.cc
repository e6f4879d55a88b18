// A callable runs where it is kept, and any of our objects may end inside its
// own callbacks.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/tagbus.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

using InPlace = BusTest;

struct Tally {
  void operator()() const { *out += std::to_string(++calls); }
  std::string* out;
  mutable int calls = 0;
};

TEST_F(InPlace, AMutableMemberKeepsItsStateOnEveryKind) {
  Delegate<void()> single;
  single.BindLambda(Tally{&heard});
  Delegate<void()> bound;
  bound.BindStatic([](const Tally& tally) { tally(); }, Tally{&heard});
  MulticastDelegate<void()> multicast;
  multicast.AddWeakLambda(&owner, Tally{&heard});
  multicast.Add(single);
  SparseDelegate<void()> sparse;
  sparse.AddWeakLambda(&owner, Tally{&heard});
  bus.RegisterListener(kFire, &owner, Tally{&heard});
  for (const char* expected : {"111111", "222222"}) {
    single.Execute();
    bound.ExecuteIfBound();
    multicast.Broadcast();
    sparse.Broadcast();
    EXPECT_EQ(Send(kFire), expected);
  }
}

Task Reward(Stream<Damage>* hits, std::string* out, const int& reward) {
  co_await hits->Next();
  *out += std::to_string(reward);
}

TEST_F(InPlace, ACoroutineKeepsItsCapturesAndBoundArgumentsAcrossAnAwait) {
  auto fire = bus.Listen<Damage>(kFire, &owner);
  auto ice = bus.Listen<Damage>(kIce, &owner);
  Delegate<Task()> lambda;
  lambda.BindLambda([this, hits = &fire, reward = 12]() -> Task {
    co_await hits->Next();
    heard += std::to_string(reward);
  });
  Delegate<Task()> function;
  function.BindStatic(&Reward, &ice, &heard, 34);
  const Task first = lambda.Execute();
  const Task second = function.Execute();
  const Delegate<Task()> moved = std::move(lambda);
  EXPECT_EQ(Send(kFire), "12");
  EXPECT_EQ(Send(kIce), "34");
}

TEST_F(InPlace, AScopeMayBeDestroyedByItsListenerOrByItsCleanUp) {
  auto scope = std::make_unique<Scope>(bus);
  bus.RegisterListener(kFire, &owner, [&] { scope.reset(); },
                       {.scope = *scope});
  Mark(kFire, 'a', {.scope = *scope});
  EXPECT_EQ(Send(kFire), "");

  scope = std::make_unique<Scope>(bus);
  bus.RegisterListener(kFire, &owner,
                       [held = OnDestroy([&] { scope.reset(); })] {},
                       {.scope = *scope});
  scope->Close();
  EXPECT_EQ(scope, nullptr);
}

TEST_F(InPlace, ARegistryMayBeDestroyedByADelegateOrByItsCleanUp) {
  using Signal = MulticastDelegate<void()>;
  auto registry = std::make_unique<DelegateRegistry>();
  Signal signal;
  signal.AddWeakLambda(&owner, [&] { registry.reset(); });
  signal.AddWeakLambda(&owner, [this] { heard += 'a'; });
  ASSERT_TRUE(registry->Add("Ends", std::move(signal)).ok());
  EXPECT_TRUE(IsOk(registry->Broadcast<void()>("Ends")));
  EXPECT_EQ(Heard(), "");

  for (const bool replace : {false, true}) {
    registry = std::make_unique<DelegateRegistry>();
    registry->FindOrAdd<Signal>("Ends").value()->AddWeakLambda(
        &owner, [held = OnDestroy([&] { registry.reset(); })] {});
    EXPECT_TRUE(replace ? registry->Replace("Ends", Signal()).ok()
                        : registry->Remove("Ends"));
    EXPECT_EQ(registry, nullptr);
  }
}

TEST_F(InPlace, ADelegateMayBeDestroyedByTheCleanUpOfWhatItUnbinds) {
  auto single = std::make_unique<Delegate<void()>>();
  single->BindLambda([held = OnDestroy([&] { single.reset(); })] {});
  EXPECT_TRUE(single->BindLambda([] {}));
  EXPECT_EQ(single, nullptr);

  auto sparse = std::make_unique<SparseDelegate<void()>>();
  sparse->AddWeakLambda(&owner, [held = OnDestroy([&] { sparse.reset(); })] {});
  EXPECT_EQ(sparse->RemoveAll(&owner), 1U);
  EXPECT_EQ(sparse, nullptr);
}

struct Door : Object {
  void Open() {}
};
TAGBUS_REFLECT(Door, "test.Door", &Door::Open);

TEST(ObjectNames, DropsTheNamesOfDeadObjects) {
  ObjectNames names;
  Door kept;
  names.Add("kept", &kept);
  std::vector<WeakRef> dead;
  for (int i = 0; i < 1000; ++i) {
    Door door;
    names.Add("door " + std::to_string(i), &door);
    dead.push_back(WeakRefOf(door));
  }
  std::erase_if(dead,
                [&](WeakRef one) { return names.NameOf(one) == nullptr; });
  EXPECT_LE(dead.size(), 3U);
  EXPECT_TRUE(names.Find("kept").IsAlive());
}

}  // namespace
}  // namespace tagbus::test
