#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/delegates/delegate_registry.h"
#include "tagbus/delegates/dynamic_delegate.h"
#include "tagbus/delegates/sparse_delegate.h"
#include "tagbus/reflect/reflect.h"
#include "tests/support/helpers.h"

namespace tagbus::test {
namespace {

struct Door {
  void Open(int by) { events += "open" + std::to_string(by); }
  void Close(const int& by) { events += "close" + std::to_string(by); }
  std::string Ask(std::string question) const { return question += events; }

  std::string events;
  Lifetime lifetime;
};
TAGBUS_REFLECT(Door, "test.Door", &Door::Open, &Door::Close, &Door::Ask);

template <class Kind>
class ByName : public ::testing::Test {
 protected:
  void SetUp() override { names.Add("front \"door\"\n", &door); }

  Kind delegate{};
  Door door;
  ObjectNames names;
};

using Kinds = ::testing::Types<DynamicMulticastDelegate<void(int)>,
                               SparseDelegate<void(int)>>;
TYPED_TEST_SUITE(ByName, Kinds, );

TYPED_TEST(ByName, AddsUniquelyAndRemovesByObjectAndName) {
  TypeParam& on = this->delegate;
  const DelegateHandle open = on.AddUnique(&this->door, "Open").value();
  EXPECT_EQ(on.AddUnique(&this->door, "Open").value(), open);
  on.AddFunction(&this->door, "Close");
  EXPECT_TRUE(on.Contains(&this->door, "Close"));
  on.Broadcast(1);
  EXPECT_TRUE(on.RemoveDynamic(&this->door, "Open"));
  EXPECT_FALSE(on.Contains(&this->door, "Open") ||
               on.RemoveDynamic(&this->door, "Open"));
  on.Broadcast(2);
  EXPECT_EQ(this->door.events, "open1close1close2");
}

TYPED_TEST(ByName, AnUnknownNameOrWrongSignatureListsWhatExists) {
  EXPECT_TRUE(IsError(this->delegate.AddDynamic(&this->door, "Opne").status(),
                      "test.Door has no function \"Opne\"", "Open as void(int)",
                      "Close as"));
  EXPECT_TRUE(IsError(this->delegate.AddDynamic(&this->door, "Ask").status(),
                      "Ask is not void(int)",
                      "Ask as std::string(std::string)"));
  EXPECT_FALSE(this->delegate.IsBound());
}

TYPED_TEST(ByName, SavesFormatOneAndLoadsItInPlaceOfItsNamedBindings) {
  const std::string saved =
      "tagbus-bindings 1\nClose \"front \\\"door\\\"\\n\"\nOpen \"front "
      "\\\"door\\\"\\n\"\n";
  TypeParam& on = this->delegate;
  on.AddWeakLambda(&this->door,
                   [this](int /*by*/) { this->door.events += "code"; });
  ASSERT_TRUE(IsOk(on.AddDynamic(&this->door, "Open").status()));
  EXPECT_EQ(on.Load(saved, this->names)->restored, 2U);
  on.Broadcast(1);
  EXPECT_EQ(this->door.events, "codeclose1open1");
  EXPECT_EQ(on.Save(this->names).value(), saved);
  EXPECT_TRUE(IsError(on.Save({}).status(), "not in the ObjectNames"));
}

TYPED_TEST(ByName, ALoadReportsEachBindingThatFailsAndRestoresTheRest) {
  this->names.Add("door", &this->door);
  const LoadReport report =
      this->delegate
          .Load(
              "\xEF\xBB\xBFtagbus-bindings 1\r\n\r\nOpen \"gone\"\r\nAsk "
              "\"door\"\r\nOpen \"door\"\r\nClose \"do",
              this->names)
          .value();
  EXPECT_EQ(report.restored, 1U);
  ASSERT_EQ(report.failures.size(), 3U);
  EXPECT_TRUE(Holds(report.failures[0], "line 3", "\"gone\""));
  EXPECT_TRUE(Holds(report.failures[1], "line 4", "Ask is not"));
  EXPECT_TRUE(Holds(report.failures[2], "line 6", "quotes"));

  EXPECT_TRUE(
      IsError(this->delegate.Load("tagbus-bindings 2\n", this->names).status(),
              "format 2"));
  EXPECT_TRUE(IsError(this->delegate.Load("", this->names).status(),
                      "not saved bindings"));
  EXPECT_TRUE(this->delegate.Contains(&this->door, "Open"));
}

TEST(DynamicDelegate, ReturnsAValueSavesAndEndsWithItsObject) {
  auto door = std::make_unique<Door>();
  door->events = "!";
  ObjectNames names;
  names.Add("door", door.get());
  DynamicDelegate<std::string(const std::string&)> ask;
  ASSERT_TRUE(IsOk(ask.BindDynamic(door.get(), "Ask")));
  EXPECT_TRUE(IsError(ask.BindDynamic(door.get(), "Open"), "is not"));
  EXPECT_EQ(ask.FunctionName(), "Ask");

  decltype(ask) loaded;
  EXPECT_EQ(loaded.Load(ask.Save(names).value() + "Ask \"door\"\n", names)
                ->failures.size(),
            1U);
  EXPECT_EQ(loaded.Execute("who"), "who!");
  door.reset();
  EXPECT_EQ(loaded.ExecuteIfBound("who"), std::nullopt);
  EXPECT_EQ(ask.Save(names).value(), "tagbus-bindings 1\n");
}

using OnHit = MulticastDelegate<void(int)>;
using Price = Delegate<int(int)>;

TEST(DelegateRegistry, JoinsTwoSidesThatShareOnlyAName) {
  DelegateRegistry registry;
  Door door;
  registry.FindOrAdd<OnHit>("OnHit").value()->AddObject(&door, &Door::Open);
  EXPECT_TRUE(IsOk(registry.Broadcast<void(int)>("OnHit", 3)));
  EXPECT_EQ(door.events, "open3");
  EXPECT_TRUE(IsError(registry.Broadcast<void(int)>("OnMiss", 3), "OnMiss"));
  EXPECT_TRUE(IsError(registry.Add<OnHit>("OnHit").status(), "already"));
  EXPECT_TRUE(IsError(registry.Broadcast<void(const int&)>("OnHit", 3),
                      "is a MulticastDelegate<void(int)>, not a "
                      "MulticastDelegate<void(int const&)>"));
  EXPECT_TRUE(
      IsError(registry.Replace("OnHit", Price()), "not a Delegate<int(int)>"));
}

TEST(DelegateRegistry, AKeptPointerSeesReplaceAndRemove) {
  DelegateRegistry registry;
  const auto price =
      registry.Add("Price", Price::CreateLambda([](int x) { return x; }))
          .value();
  ASSERT_TRUE(
      IsOk(registry.Replace("Price", Price::CreateLambda([&registry](int x) {
                              registry.Remove("Price");
                              return 2 * x;
                            }))));
  EXPECT_EQ(registry.Names(), std::vector<std::string>{"Price"});
  EXPECT_EQ(price->Execute(4), 8);
  EXPECT_FALSE(price->IsBound() || registry.Contains("Price"));
}

}  // namespace
}  // namespace tagbus::test
