#include "tagbus/tags/tag.h"

#include <cstddef>
#include <functional>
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

TEST(Tag, AnEmptyLevelStaysInItsNameButNotInItsParents) {
  const std::size_t before = Registry().Size();
  const Tag tag = AddTag("Gap...Mid..Low.End");
  EXPECT_EQ(tag.Name(), "Gap...Mid..Low.End");
  EXPECT_EQ(tag.Parent().Name(), "Gap.Mid.Low");
  EXPECT_TRUE(tag.Matches(Tag::Find("Gap.Mid")));
  EXPECT_EQ(Registry().Size(), before + 4);
  EXPECT_EQ(ParentTagNames(tag.Name()),
            (std::vector<std::string>{"Gap.Mid.Low", "Gap.Mid", "Gap"}));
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

TEST(Redirects, ACycleIsLeftOutWithAWarningThatListsIt) {
  LogCapture log;
  ASSERT_TRUE(IsOk(Redirect({{"C.1", "C.2"}, {"C.2", "C.3"}}, {{"C.3"}})));
  EXPECT_EQ(Tag::Find("C.1").Name(), "C.3");
  ASSERT_TRUE(IsOk(Redirect({{"C.0", "C.3"}, {"C.3", "C.1"}}, {{"C.Extra"}})));
  EXPECT_TRUE(IsOneLine(log.Take(), "C.3 -> C.1 -> C.2 -> C.3"));
  EXPECT_EQ(Tag::Find("C.0").Name(), "C.3");
  EXPECT_EQ(Tag::Find("C.1").Name(), "C.3");
  EXPECT_TRUE(Tag::Find("C.Extra").IsValid());
}

TEST(Redirects, OneToAnEmptyNameRetiresTheTagButNotItsChildren) {
  ASSERT_TRUE(IsOk(Redirect({{"Cut.Older", "Cut.Old"}, {"Cut.Old", ""}},
                            {{"Cut.Old.Child"}})));
  EXPECT_FALSE(Tag::Find("Cut.Old").IsValid());
  EXPECT_TRUE(IsError(Registry().Resolve("Cut.Older").status(), "retired"));
  EXPECT_TRUE(IsError(Registry().Add("Cut.Old").status(), "retired"));
  const std::vector<std::string> saved = {"Cut.Old", "Cut.Old.Child", "Cut.X"};
  const LoadedTags loaded = TagContainer::Load(saved);
  EXPECT_EQ(loaded.tags.ToString(), "{Cut.Old.Child}");
  EXPECT_EQ(loaded.unknown, std::vector<std::string>{"Cut.X"});
}

TEST(Redirects, MayNotLeadAwayFromANameThatCodeDefines) {
  EXPECT_TRUE(IsError(Redirect({{"static.later", "Elsewhere"}}), "Static.Later",
                      "has defined"));
  EXPECT_EQ(Tag::Find("Static.Later"), kLater);
}

TEST(Redirects, MayNotLeadAwayFromATagThatWasHandedOut) {
  const std::function<void(const std::string&)> uses[] = {
      [](const std::string& name) { Tag::Find(name); },
      [](const std::string& name) { Tag::Require(name); },
      [](const std::string& name) { TagQuery::Parse(name).IgnoreError(); },
      [](const std::string& name) { TagContainer::Load({&name, 1}); },
      [](const std::string&) { Registry().Children(Tag::Find("Used")); },
      [](const std::string&) { Registry().All(); }};
  std::string name = "Used.";
  for (const auto& use : uses) {
    name += 'x';
    ASSERT_TRUE(IsOk(Redirect({}, {{name}})));
    use(name);
    EXPECT_TRUE(
        IsError(Redirect({{name, "Unused"}}, {{"Unused"}}), name, "split"));
    EXPECT_TRUE(IsError(Redirect({{name, ""}}), name, "split"));
    EXPECT_EQ(Tag::Find(name).Name(), name);
  }
  EXPECT_FALSE(Tag::Find("Unused").IsValid());
}

TEST(Redirects, MayNotMoveTheEndOfAChainThatIsInUse) {
  ASSERT_TRUE(IsOk(Redirect({{"Chain.1", "Chain.2"}}, {{"Chain.2"}})));
  const Tag tag = Tag::Find("Chain.1");
  EXPECT_TRUE(IsError(Redirect({{"Chain.2", "Chain.3"}}), "split"));
  EXPECT_EQ(Tag::Find("Chain.1"), tag);
}

TEST(Redirects, MayLeadAwayFromATagThatWasOnlyLoadedShownOrSuggested) {
  ASSERT_TRUE(IsOk(Redirect({}, {{"Idle.Sleeping"}})));
  EXPECT_EQ(Registry().PeekChildren(Tag::Find("Idle")).size(), 1U);
  EXPECT_TRUE(IsError(Registry().Resolve("Idle.Sleping").status(), "Sleeping"));
  EXPECT_TRUE(IsOk(Redirect({{"Idle.Sleeping", "Idle"}})));
}

TEST(Redirects, MayLeadAwayFromTheParentOfATagInUse) {
  const Tag child = AddTag("Former.Child");
  EXPECT_TRUE(IsOk(Redirect({{"Former", "Latter"}})));
  EXPECT_EQ(Tag::Find("Former.Child"), child);
}

TEST(Redirects, MayBeLoadedAgainWhateverIsInUse) {
  for (int load = 0; load < 2; ++load) {
    EXPECT_TRUE(IsOk(Redirect({{"Again.Old", "Again.New"}},
                              {{"Again.Old"}, {"Again.New"}})));
    Registry().All();
  }
}

}  // namespace
}  // namespace tagbus::test
