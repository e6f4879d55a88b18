#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <type_traits>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/lifetime.h"
#include "tagbus/core/memory.h"
#include "tagbus/core/type_id.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/helpers.h"
#include "tests/support/log_capture.h"

namespace elsewhere {
struct Parent {};
struct Child : Parent {};
}  // namespace elsewhere
TAGBUS_DECLARE_BASE(elsewhere::Child, elsewhere::Parent);

namespace tagbus::test {
namespace {

struct Left {
  int left = 1;
};
struct Right {
  int right = 2;
};
struct Both : Left, Right {};
TAGBUS_DECLARE_BASE(Both, Left, Right);
struct Deeper : virtual Both {};
TAGBUS_DECLARE_BASE(Deeper, Both);
struct Undeclared : Both {};

struct Named {};
TAGBUS_DECLARE_TYPE(Named, "test.Named");
struct Namesake {};
TAGBUS_DECLARE_TYPE(Namesake, "test.Named");

TEST(TypeId, CastFindsDeclaredBasesAtAnyDepthAndAdjustsThePointer) {
  const Deeper deeper;
  EXPECT_EQ(TypeId::Of<Deeper>().Cast(&deeper, TypeId::Of<Right>()),
            static_cast<const Right*>(&deeper));
  EXPECT_TRUE(TypeId::Of<Deeper>().IsA(TypeId::Of<Left>()));
  EXPECT_FALSE(TypeId::Of<Left>().IsA(TypeId::Of<Both>()));
}

TEST(TypeId, ADeclarationIsNotInherited) {
  EXPECT_FALSE(TypeId::Of<Undeclared>().IsA(TypeId::Of<Left>()));
}

TEST(TypeId, ADeclarationMayStandInTheGlobalNamespace) {
  EXPECT_TRUE(
      TypeId::Of<elsewhere::Child>().IsA(TypeId::Of<elsewhere::Parent>()));
}

TEST(TypeId, TypesThatAreSpelledOrNamedAlikeStayApart) {
  const auto first = [] {
    struct Local {};
    return TypeId::Of<Local>();
  };
  const auto second = [] {
    struct Local {};
    return TypeId::Of<Local>();
  };
  EXPECT_NE(first(), second());
  EXPECT_NE(TypeId::Of<Named>(), TypeId::Of<Namesake>());
  EXPECT_NE(TypeId::Of<long>(), TypeId::Of<long long>());
}

TEST(TypeId, TwoDeclarationsThatDifferAreReported) {
  LogCapture log;
  // As the macro would do in two more source files.
  using internal::Declarer;
  constexpr auto kName = internal::DeclarationKind::kName;
  const Declarer<Named, kName, internal::Fnv1a("test.Named")> same(
      {.name = "test.Named"});
  EXPECT_TRUE(log.Take().empty());
  const Declarer<Named, kName, internal::Fnv1a("test.Other")> other(
      {.name = "test.Other"});
  EXPECT_TRUE(IsOneLine(log.Take(), "Named has two different names"));
}

TEST(TypeId, IgnoresConstAndReferencesAndHasAName) {
  EXPECT_EQ(TypeId::Of<const Named&>(), TypeId::Of<Named>());
  EXPECT_EQ(TypeId::Of<Named>().Name(), "test.Named");
  EXPECT_EQ(TypeId::Of<std::string>().Name(), "std::string");
  EXPECT_EQ(TypeId::Of<elsewhere::Child>().Name(), "elsewhere::Child");
  EXPECT_TRUE(TypeId::Of<void>().IsVoid());
}

static_assert(!std::is_move_constructible_v<Object> &&
              !std::is_move_assignable_v<Lifetime>);
static_assert(std::is_trivially_copyable_v<WeakRef>);

TEST(Lifetime, AReferenceStaysDeadWhenItsCellIsReused) {
  auto first = std::make_unique<Lifetime>();
  const WeakRef weak = first->Weak();
  EXPECT_TRUE(weak.IsAlive());
  first.reset();
  const Lifetime second;
  EXPECT_EQ(second.Weak().Cell(), weak.Cell());
  EXPECT_FALSE(weak.IsAlive());
  EXPECT_FALSE(WeakRef().IsAlive());
}

TEST(Lifetime, ExpiringTwiceDoesNotEndAnother) {
  Lifetime first;
  first.Expire();
  const Lifetime second;
  first.Expire();
  EXPECT_TRUE(second.IsAlive());
}

TEST(Lifetime, ManyLivingOnesHaveCellsOfTheirOwn) {
  for (int round = 0; round < 3; ++round) {
    const std::vector<Lifetime> lives(5000);
    std::set<const void*> cells;
    for (const Lifetime& life : lives) cells.insert(life.Weak().Cell());
    EXPECT_EQ(cells.size(), lives.size());
  }
}

TEST(Memory, ABlockGoesBackToTheAllocatorThatGaveIt) {
  void* before = internal::Allocate(100, 8);
  const AllocationCounter counter;
  void* aligned = internal::Allocate(100, 256);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(aligned) % 256, 0U);
  internal::Deallocate(before, 100, 8);
  EXPECT_GE(counter.BytesInUse(), 100);
  internal::Deallocate(aligned, 100, 256);
  EXPECT_EQ(counter.BytesInUse(), 0);
  EXPECT_EQ(counter.Allocations(), 1);
}

TEST(Diagnostics, TextIsNoFormatStringAndStaysOnOneLine) {
  LogCapture log;
  internal::Report("{} %s\nnext ", 7);
  EXPECT_TRUE(IsOneLine(log.Take(), "{} %s\\nnext 7"));
}

TEST(Diagnostics, ReportsGoToStandardErrorByDefault) {
  ::testing::internal::CaptureStderr();
  internal::Report("plain");
  EXPECT_TRUE(
      Holds(::testing::internal::GetCapturedStderr(), "[tagbus]", "plain"));
}

}  // namespace
}  // namespace tagbus::test
