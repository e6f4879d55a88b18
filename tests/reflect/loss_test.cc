// A type that would lose a field on its way is not published.

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/core/weak_ptr.h"
#include "tagbus/reflect/type_catalog.h"
#include "tagbus/tags/tag_container.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

template <class T>
std::string LossOf() {
  return FindLoss(Describe<T>());
}

struct Whole {
  std::optional<int> a;
  std::array<float, 3> b;
  std::int16_t c[2][3];
  std::unordered_map<std::string, int> d;
  std::variant<std::monostate, int, std::string> e;
  std::chrono::seconds f;
  Tag g;
  TagContainer h;
  Target i;
  WeakPtr<Bar> j;
  std::vector<Whole> k;
  std::deque<Damage> l;
};
TAGBUS_REFLECT(Whole, "test.Whole", &Whole::a, &Whole::b, &Whole::c, &Whole::d,
               &Whole::e, &Whole::f, &Whole::g, &Whole::h, &Whole::i, &Whole::j,
               &Whole::k, &Whole::l);

TEST(Loss, ThereIsNoneInTheKindsThatTheWalkKnows) {
  EXPECT_EQ(LossOf<Whole>(), "");
}

struct Pointing {
  int* pointer = nullptr;
};
TAGBUS_REFLECT(Pointing, "test.Pointing", &Pointing::pointer);
struct Outer {
  std::map<int, std::optional<Pointing>> inner;
};
TAGBUS_REFLECT(Outer, "test.Outer", &Outer::inner);

TEST(Loss, PublishingNamesAFieldThatCannotTravel) {
  LogCapture log;
  EXPECT_FALSE(PublishType<Outer>().IsPublished());
  EXPECT_TRUE(IsOneLine(log.Take(), "cannot publish \"test.Outer\"",
                        "test.Outer.inner.pointer holds a int", "LeaveOut"));
}

// Its middle field is left off.
template <class Middle>
struct Gap {
  std::int64_t first;
  Middle middle;
  std::int64_t last;
};
#define REFLECT_GAP(Name, ...)   \
  using Name = Gap<__VA_ARGS__>; \
  TAGBUS_REFLECT(Name, #Name, &Name::last, &Name::first)
REFLECT_GAP(GapOfChar, char);
REFLECT_GAP(GapOfString, std::string);
REFLECT_GAP(GapOfOptional, std::optional<int>);
REFLECT_GAP(GapOfVariant, std::variant<int, float>);
REFLECT_GAP(GapOfArray, float[3]);
REFLECT_GAP(GapOfStruct, Damage);
REFLECT_GAP(GapOfTarget, Target);
REFLECT_GAP(GapOfWeakPtr, WeakPtr<Bar>);
REFLECT_GAP(GapOfOwner, std::unique_ptr<int>);
REFLECT_GAP(GapOfFunction, std::function<void()>);
REFLECT_GAP(GapOfDuration, std::chrono::seconds);
REFLECT_GAP(GapOfTags, TagContainer);

TEST(Loss, AFieldOfAnyTypeThatIsLeftOffTheListIsPointedOut) {
  for (const std::string& loss :
       {LossOf<GapOfChar>(), LossOf<GapOfString>(), LossOf<GapOfOptional>(),
        LossOf<GapOfVariant>(), LossOf<GapOfArray>(), LossOf<GapOfStruct>(),
        LossOf<GapOfTarget>(), LossOf<GapOfWeakPtr>(), LossOf<GapOfOwner>(),
        LossOf<GapOfFunction>(), LossOf<GapOfDuration>(),
        LossOf<GapOfTags>()}) {
    EXPECT_TRUE(Holds(loss, "GapOf", "does not list, the one after \"first\""));
  }
}

struct Padded {
  int count;
  bool listed;
  bool forgotten;
};
TAGBUS_REFLECT(Padded, "test.Padded", &Padded::count, &Padded::listed);

TEST(Loss, AFieldThatHidesInPaddingIsNoticed) {
  EXPECT_TRUE(Holds(LossOf<Padded>(), "one besides \"count\", \"listed\""));
}

struct Empty {};
struct WithBases : Empty, Damage {
  int extra = 0;
};
TAGBUS_DECLARE_BASE(WithBases, Damage);
TAGBUS_REFLECT(WithBases, "test.WithBases", &WithBases::extra);
struct ListsItsBase : Heal {};
TAGBUS_REFLECT(ListsItsBase, "test.ListsItsBase", &ListsItsBase::amount);
struct ForgetsItsBase : Empty, Heal {
  int extra = 0;
};
TAGBUS_REFLECT(ForgetsItsBase, "test.ForgetsItsBase", &ForgetsItsBase::extra);
struct Text : std::string {
  int size_in_points = 0;
};
TAGBUS_REFLECT(Text, "test.Text", &Text::size_in_points);
struct Hiding : Damage {
  int amount = 0;
};
TAGBUS_DECLARE_BASE(Hiding, Damage);
TAGBUS_REFLECT(Hiding, "test.Hiding", &Hiding::amount);

TEST(Loss, TheFieldsOfBasesCount) {
  EXPECT_EQ(LossOf<WithBases>(), "");
  EXPECT_EQ(LossOf<ListsItsBase>(), "");
  EXPECT_TRUE(Holds(LossOf<ForgetsItsBase>(), "one before \"extra\""));
  EXPECT_TRUE(Holds(LossOf<Text>(), "one before \"size_in_points\""));
  EXPECT_TRUE(Holds(LossOf<Hiding>(), "two fields called \"amount\""));
}

struct Cached {
  int amount = 0;
  void* cache = nullptr;
  const int fixed = 0;
};
TAGBUS_REFLECT(Cached, "test.Cached", LeaveOut(&Cached::cache), &Cached::amount,
               LeaveOut(&Cached::fixed));
struct Bits {
  int amount;
  unsigned flag : 1;
};
TAGBUS_REFLECT(Bits, "test.Bits", &Bits::amount, LeaveOutTheRest());
struct MoreThanBits : Bits {
  int forgotten;
};
TAGBUS_DECLARE_BASE(MoreThanBits, Bits);
TAGBUS_REFLECT(MoreThanBits, "test.MoreThanBits");

TEST(Loss, FieldsMayBeLeftOutOnPurpose) {
  EXPECT_TRUE(PublishType<Cached>().IsPublished());
  ASSERT_EQ(Describe<Cached>().fields.size(), 1U);
  EXPECT_EQ(Describe<Cached>().fields[0].name, "amount");
  EXPECT_EQ(LossOf<Bits>(), "");
  EXPECT_TRUE(Holds(LossOf<MoreThanBits>(), "does not list"));
}

struct NoDefault {
  explicit NoDefault(int /*unused*/) {}
};
TAGBUS_REFLECT(NoDefault, "test.NoDefault");

TEST(Loss, AContainerMustBeAbleToMakeItsParts) {
  EXPECT_TRUE(Holds(LossOf<std::vector<NoDefault>>(), "default-constructed"));
  EXPECT_TRUE(Holds(LossOf<std::optional<NoDefault>>(), "default-constructed"));
  EXPECT_TRUE(Holds(LossOf<std::vector<bool>>(), "cannot travel"));
}

}  // namespace
}  // namespace tagbus::test
