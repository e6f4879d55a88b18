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
TAGBUS_REFLECT(Impostor, "odd, name::with>signs");

// Bindings by name point into one, and may be called from a static destructor.
static_assert(std::is_trivially_destructible_v<TypeDescription>);

TEST(Reflect, ListsInheritedMembersAndLetsOwnOnesHideThem) {
  const TypeDescription& type = Describe<Mixed>();
  std::string names;
  for (const FieldDescription& field : type.fields)
    names += std::string(field.name) + " ";
  EXPECT_EQ(names, "first second children ");
  Mixed mixed;
  EXPECT_EQ(type.FindField("second")->In(&mixed), &mixed.second);
  EXPECT_EQ(type.FindField("first")->In(&mixed), &mixed.first);
  EXPECT_EQ(&type.FindField("children")->type().Part(), &type);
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

TEST(Reflect, KnowsEnumerators) {
  EXPECT_EQ(Describe<Element>().FindEnumerator("kIce")->value, 4);
}

TEST(Reflect, NamesIntegersByTheirWidth) {
  EXPECT_EQ(TypeId::Of<std::int8_t>().Name(), "int8");
  EXPECT_EQ(TypeId::Of<std::uint16_t>().Name(), "uint16");
  EXPECT_EQ(TypeId::Of<std::int32_t>().Name(), "int");
  EXPECT_EQ(TypeId::Of<std::uint32_t>().Name(), "uint");
  EXPECT_EQ(TypeId::Of<std::int64_t>().Name(), "int64");
  EXPECT_EQ(TypeId::Of<long long>().Name(), "int64");
  EXPECT_EQ(TypeId::Of<std::uint64_t>().Name(), "uint64");
  EXPECT_EQ(TypeId::Of<char>().Name(), "char");
}

TEST(Reflect, TellsApartIntegerTypesOfOneName) {
  using Twin = std::conditional_t<sizeof(long) == sizeof(int), int, long long>;
  EXPECT_NE(TypeId::Of<long>(), TypeId::Of<Twin>());
  EXPECT_TRUE(
      Holds(internal::ExplainNearMiss(TypeId::Of<long>(), TypeId::Of<Twin>()),
            "different integer types"));
}

TEST(TypeCatalog, ListsATypeUntilItsLastPublisherWithdrawsIt) {
  PublishedType first = PublishType<Numbers>();
  PublishedType second = PublishType<Numbers>();
  EXPECT_EQ(PublishedTypes().size(), 1U);
  first.Withdraw();
  const Value value(*FindPublishedType("odd, name::with>signs"));
  EXPECT_EQ(static_cast<Numbers*>(value.Data())->second, 2);
  second = {};
  EXPECT_EQ(FindPublishedType("odd, name::with>signs"), nullptr);
}

TEST(TypeCatalog, RefusesAnotherTypeOfTheSameName) {
  LogCapture log;
  const PublishedType real = PublishType<Numbers>();
  EXPECT_FALSE(PublishType<Impostor>().IsPublished());
  EXPECT_TRUE(IsOneLine(log.Take(), "with>signs", "has that name"));
}

}  // namespace
}  // namespace tagbus::test
