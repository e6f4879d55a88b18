#include "tagbus/tags/tag.h"

#include <cstddef>
#include <sstream>
#include <string>
#include <vector>

#include "absl/hash/hash.h"
#include "gtest/gtest.h"
#include "tagbus/tags/format.h"
#include "tagbus/tags/tag_constant.h"
#include "tagbus/tags/tag_registry.h"
#include "tests/support/helpers.h"
#include "tests/support/log_capture.h"

namespace tagbus::test {
namespace {

Tag UseLaterConstant();
const Tag kEarly = UseLaterConstant();
TAGBUS_DEFINE_TAG(kLater, "Static.Later", "A comment");
TAGBUS_DEFINE_TAG(kNeverUsed, "Static.NeverUsed");
Tag UseLaterConstant() { return kLater; }

TagRegistry& Registry() { return TagRegistry::Global(); }

absl::Status Redirect(const std::vector<TagRedirect>& redirects,
                      const std::vector<TagDefinition>& tags = {}) {
  return Registry().AddAll(tags, redirects);
}

static_assert(sizeof(Tag) == 4);

TEST(Tag, IgnoresAsciiCaseAndKeepsItsFirstSpelling) {
  const Tag tag = AddTag("Case.Mixed");
  EXPECT_EQ(AddTag("CASE.mixed"), tag);
  EXPECT_EQ(Tag::Find("case.mixed").Name(), "Case.Mixed");
  EXPECT_NE(AddTag("\xC3\x89"), AddTag("\xC3\xA9"));
}

TEST(Tag, MatchesItselfAndItsImpliedParentsOnly) {
  const Tag ab = AddTag("A.B");
  const Tag a = Tag::Find("A");
  EXPECT_EQ(ab.Parent(), a);
  EXPECT_FALSE(a.Parent().IsValid());
  EXPECT_TRUE(ab.Matches(ab));
  EXPECT_TRUE(ab.Matches(a));
  EXPECT_FALSE(a.Matches(ab));
  EXPECT_FALSE(AddTag("A.BC").Matches(ab));
  EXPECT_EQ(AddTag("A..C").Parent(), a);
  EXPECT_EQ(AddTag("A.B.C").MatchDepth(AddTag("A.B.D.E")), 2);
  EXPECT_EQ(ab.MatchDepth(kLater), 0);
}

TEST(Tag, AnInvalidOneMatchesNothingAndHasNoName) {
  const Tag invalid = Tag::Find("Nowhere");
  EXPECT_FALSE(invalid.IsValid() || invalid.Matches(invalid) ||
               invalid.MatchesExact(invalid));
  EXPECT_FALSE(invalid.Matches(kLater) || kLater.Matches(invalid) ||
               invalid.Parent().IsValid());
  EXPECT_EQ(invalid.Name(), "");
  EXPECT_FALSE(Tag::Find(std::string(5000, 'x')).IsValid());
}

TEST(Tag, OrdersByNameAndHashesAndPrints) {
  const Tag z = AddTag("Order.Z");
  const Tag a = AddTag("Order.a");
  EXPECT_LT(a, z);
  EXPECT_EQ(Registry().Children(a.Parent()), (std::vector{a, z}));
  EXPECT_NE(std::hash<Tag>()(a), std::hash<Tag>()(z));
  EXPECT_EQ(absl::Hash<Tag>()(a), absl::Hash<Tag>()(Tag::Find("order.A")));
  EXPECT_EQ((std::ostringstream() << a).str(), "Order.a");
  EXPECT_EQ(fmt::format("{:>8}|{}|{}|{}", a, kLater, TagContainer{z, a},
                        TagQuery::None({a})),
            " Order.a|Static.Later|{Order.a, Order.Z}|!Order.a");
}

TEST(TagConstant, WorksBeforeItsOwnInitialiserAndIsKnownWithoutBeingUsed) {
  EXPECT_EQ(kEarly.Name(), "Static.Later");
  EXPECT_EQ(Registry().Comment(kLater), "A comment");
  EXPECT_TRUE(Tag::Find("Static.NeverUsed").IsValid());
}

TEST(TagRegistry, RefusesMalformedNamesAndSaysWhy) {
  EXPECT_TRUE(IsError(Registry().Add("").status(), "is empty"));
  EXPECT_TRUE(IsError(Registry().Add(".A").status(), "a dot"));
  EXPECT_TRUE(IsError(Registry().Add("A ").status(), "a space"));
  EXPECT_TRUE(IsError(Registry().Add("A\nB").status(), "control character"));
}

TEST(TagRegistry, TakesNamesUpToItsLimitsAndNoFurther) {
  EXPECT_EQ(AddTag(std::string(1023, 'n')).Name().size(), 1023U);
  EXPECT_TRUE(
      IsError(Registry().Add(std::string(1024, 'n')).status(), "1,023 bytes"));
  std::string deep = "Deep";
  for (int level = 1; level < 64; ++level) deep += ".d";
  EXPECT_TRUE(AddTag(deep).Matches(Tag::Find("Deep")));
  EXPECT_TRUE(IsError(Registry().Add(deep + ".d").status(), "64 levels"));
}

TEST(TagRegistry, KeepsTheFirstCommentThatIsNotEmpty) {
  ASSERT_TRUE(
      IsOk(Redirect({}, {{"Note"}, {"note", "first"}, {"Note", "second"}})));
  EXPECT_EQ(Registry().Comment(Tag::Find("Note")), "first");
}

TEST(TagRegistry, AddsAllOrNothing) {
  const std::size_t before = Registry().Size();
  EXPECT_TRUE(IsError(
      Redirect(
          {{"Half.Old", "Half.New"}},
          {{"Half.New"}, {"Bad.", "", SourceLocation::Current("f.ini", 7)}}),
      "f.ini:7: "));
  EXPECT_EQ(Registry().Size(), before);
  EXPECT_FALSE(Registry().IsRedirected("Half.Old"));
}

TEST(TagRegistry, SuggestsTheNearestName) {
  AddTag("Spelling.Burning");
  EXPECT_TRUE(IsError(Registry().Resolve("speling.Burnign").status(),
                      "did you mean \"Spelling.Burning\""));
  EXPECT_EQ(Registry().Resolve("Qqqqqqqqqqqq").status().message(),
            "unknown tag \"Qqqqqqqqqqqq\"");
  LogCapture log;
  EXPECT_FALSE(Tag::Require("Spelling.Burnin").IsValid());
  EXPECT_TRUE(IsOneLine(log.Take(), "tag_test.cc", "Spelling.Burning"));
}

TEST(Redirects, FollowChainsAndApplyToTheExactNameAlone) {
  ASSERT_TRUE(IsOk(Redirect(
      {{"R.A", "R.B"}, {"r.b", "R.C"}, {"R.A", "R.Loser"}, {"R.C", "r.c"}},
      {{"R.C"}, {"R.A.Child"}})));
  EXPECT_EQ(Tag::Find("r.a").Name(), "R.C");
  EXPECT_EQ(Tag::Find("R.A.Child").Name(), "R.A.Child");
  EXPECT_EQ(AddTag("R.B").Name(), "R.C");
}

TEST(Redirects, MayLeadToATagOrRedirectThatComesLater) {
  ASSERT_TRUE(IsOk(Redirect({{"Late.Old", "Late.Middle"}})));
  EXPECT_TRUE(IsError(Registry().Resolve("Late.Old").status(),
                      "redirected to \"Late.Middle\""));
  ASSERT_TRUE(IsOk(Redirect({{"Late.Middle", "Late.New"}}, {{"Late.New"}})));
  EXPECT_EQ(Tag::Find("Late.Old").Name(), "Late.New");
}

TEST(Redirects, ACycleIsAnErrorThatListsItAndChangesNothing) {
  ASSERT_TRUE(IsOk(Redirect({{"C.1", "C.2"}, {"C.2", "C.3"}}, {{"C.3"}})));
  EXPECT_EQ(Tag::Find("C.1").Name(), "C.3");
  EXPECT_TRUE(IsError(Redirect({{"C.3", "C.1"}}, {{"C.Extra"}}),
                      "C.3 -> C.1 -> C.2 -> C.3"));
  EXPECT_EQ(Tag::Find("C.1").Name(), "C.3");
  EXPECT_FALSE(Tag::Find("C.Extra").IsValid());
}

TEST(Redirects, MayNotLeadAwayFromANameThatCodeDefines) {
  EXPECT_TRUE(IsError(Redirect({{"static.later", "Elsewhere"}}), "Static.Later",
                      "code defines"));
  EXPECT_EQ(Tag::Find("Static.Later"), kLater);
}

}  // namespace
}  // namespace tagbus::test
