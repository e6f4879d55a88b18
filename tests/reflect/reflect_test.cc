#include "tagbus/reflect/reflect.h"

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/reflect/type_catalog.h"
#include "tests/support/helpers.h"
#include "tests/support/log_capture.h"

namespace tagbus::test {
namespace {

enum class Element : std::uint8_t { kFire = 3, kIce };
TAGBUS_REFLECT(Element, "test.Element", Element::kFire, Element::kIce);

template <class A, class B>
struct Pair {
  A first = 1;
  B second = 2;
  int Sum(int extra) const { return first + second + extra; }
};
using Numbers = Pair<int, short>;
TAGBUS_REFLECT(Numbers, "odd, name::with>signs", &Pair<int, short>::first,
               &Pair<int, short>::second, &Numbers::Sum);

struct Front {
  std::string text;
};
struct Mixed : Front, Numbers {
  int first = 10;
  std::vector<Mixed> children;
};
TAGBUS_DECLARE_BASE(Mixed, Front, Numbers);
TAGBUS_REFLECT(Mixed, "test.Mixed", &Mixed::first, &Mixed::children);

struct Impostor {};
TAGBUS_REFLECT(Impostor, "test.Mixed");

// Bindings by name point into one, and may be called from a static destructor.
static_assert(std::is_trivially_destructible_v<TypeDescription>);

TEST(Reflect, ListsInheritedMembersAndLetsOwnOnesHideThem) {
  const TypeDescription& type = Describe<Mixed>();
  std::string names;
  for (const FieldDescription& field : type.fields)
    names += std::string(field.name) + " ";
  EXPECT_EQ(names, "first second children ");
  Mixed mixed;
  EXPECT_EQ(type.FindField("second")->locate(&mixed), &mixed.second);
  EXPECT_EQ(type.FindField("first")->locate(&mixed), &mixed.first);
  EXPECT_EQ(&type.FindField("children")->type().element(), &type);
  EXPECT_EQ(Describe(TypeId::Of<Mixed>()), &type);
  EXPECT_EQ(Describe(TypeId::Of<Front>()), nullptr);
}

TEST(Reflect, CallsAnInheritedFunctionOnTheRightSubobject) {
  const FunctionDescription& sum = Describe<Mixed>().functions[0];
  EXPECT_EQ(sum.name, "Sum");
  EXPECT_EQ(sum.signature, kSignatureOf<int(const int&)>);
  EXPECT_NE(sum.signature, kSignatureOf<int(int&)>);
  Mixed mixed;
  int extra = 4;
  EXPECT_EQ(internal::CallDescribed<int>(sum, &mixed, extra), 7);
}

TEST(Reflect, KnowsEnumeratorsAndTheRangeOfIntegers) {
  EXPECT_EQ(Describe<Element>().FindEnumerator("kIce")->value, 4);
  EXPECT_TRUE(Describe<Element>().CanHold(255));
  EXPECT_FALSE(Describe<Element>().CanHold(256) ||
               Describe<std::uint64_t>().CanHold(-1));
  EXPECT_TRUE(Describe<short>().CanHold(-32768));
  EXPECT_FALSE(Describe<short>().CanHold(32768));
}

TEST(TypeCatalog, ListsATypeUntilItsLastPublisherWithdrawsIt) {
  PublishedType first = PublishType<Mixed>();
  PublishedType second = PublishType<Mixed>();
  EXPECT_EQ(PublishedTypes().size(), 1U);
  first.Withdraw();
  const Value value(*FindPublishedType("test.Mixed"));
  EXPECT_EQ(static_cast<Mixed*>(value.Data())->first, 10);
  second = {};
  EXPECT_EQ(FindPublishedType("test.Mixed"), nullptr);
}

TEST(TypeCatalog, RefusesAnotherTypeOfTheSameName) {
  LogCapture log;
  const PublishedType real = PublishType<Mixed>();
  EXPECT_FALSE(PublishType<Impostor>().IsPublished());
  EXPECT_TRUE(IsOneLine(log.Take(), "test.Mixed"));
}

}  // namespace
}  // namespace tagbus::test
