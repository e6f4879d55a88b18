#include <algorithm>
#include <cstddef>
#include <functional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/hash/hash.h"
#include "gtest/gtest.h"
#include "tagbus/tags/tag_container.h"
#include "tagbus/tags/tag_query.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/helpers.h"
#include "tests/support/log_capture.h"

namespace tagbus::test {
namespace {

TAGBUS_DEFINE_TAG(kBurning, "Status.Burning");
TAGBUS_DEFINE_TAG(kWet, "Status.Wet");
TAGBUS_DEFINE_TAG(kImmune, "Immune");

using Plain = std::set<Tag>;

bool Has(const Plain& held, Tag wanted, bool exact) {
  return std::ranges::any_of(held, [&](Tag tag) {
    return exact ? tag.MatchesExact(wanted) : tag.Matches(wanted);
  });
}

class Random : public ::testing::Test {
 protected:
  // Sometimes invalid, and often in need of quotes.
  Tag AnyTag() {
    const char* const parts[] = {"a",     "B",      "true",        "x y",
                                 "q\"\\", "&|!(=)", "\xE7\x8A\xB6"};
    std::string name;
    for (auto levels = random() % 4; levels > 0; --levels) {
      name += std::string(name.empty() ? "" : ".") +
              parts[random() % std::size(parts)];
    }
    return name.empty() ? Tag() : AddTag(name);
  }

  std::vector<Tag> SomeTags() {
    std::vector<Tag> tags(random() % 12);
    for (Tag& tag : tags) tag = AnyTag();
    return tags;
  }

  struct Condition {
    TagQuery query;
    std::function<bool(const Plain&)> holds;
  };

  Condition AnyCondition(int depth) {
    const auto kind = random() % (depth == 0 ? 2 : 5);
    if (kind < 2) {
      const Tag tag = AnyTag();
      return {kind == 0 ? TagQuery(tag) : TagQuery::Exact(tag),
              [=](const Plain& held) { return Has(held, tag, kind == 1); }};
    }
    std::vector<Condition> parts(random() % 4);
    std::vector<TagQuery> operands;
    operands.reserve(parts.size());
    for (Condition& part : parts)
      operands.push_back((part = AnyCondition(depth - 1)).query);
    return {kind == 2   ? TagQuery::Any(operands)
            : kind == 3 ? TagQuery::All(operands)
                        : TagQuery::None(operands),
            [=](const Plain& held) {
              const auto count = std::ranges::count_if(
                  parts, [&](const Condition& c) { return c.holds(held); });
              return kind == 2 ? count > 0
                               : count == (kind == 3 ? std::ssize(parts) : 0);
            }};
  }

  std::mt19937 random{7};
};

TEST_F(Random, AContainerChangesAsAPlainSetDoes) {
  TagContainer tags;
  Plain plain;
  for (int step = 0; step < 4000; ++step) {
    const Tag tag = AnyTag();
    const auto choice = random() % 4;
    if (choice == 0) {
      ASSERT_EQ(tags.Add(tag), tag.IsValid() && plain.insert(tag).second);
    } else if (choice == 1) {
      const bool is_leaf = tag.IsValid() && !Has(plain, tag, false);
      if (is_leaf)
        std::erase_if(plain, [tag](Tag held) { return tag.Matches(held); });
      if (is_leaf) plain.insert(tag);
      ASSERT_EQ(tags.AddLeaf(tag), is_leaf);
    } else {
      ASSERT_EQ(tags.Remove(tag), plain.erase(tag) == 1);
    }
    const Tag probe = AnyTag();
    ASSERT_TRUE(std::ranges::equal(tags, plain));
    ASSERT_EQ(tags.HasTag(probe), Has(plain, probe, false));
    ASSERT_EQ(tags.HasTagExact(probe), Has(plain, probe, true));
  }
}

TEST_F(Random, TwoContainersCompareAsPlainSetsDo) {
  for (int round = 0; round < 500; ++round) {
    const TagContainer a(SomeTags());
    const TagContainer b(SomeTags());
    Plain plain(a.begin(), a.end());
    for (const bool exact : {false, true}) {
      const auto held = [&](Tag tag) { return Has(plain, tag, exact); };
      ASSERT_EQ(exact ? a.HasAnyExact(b) : a.HasAny(b),
                std::ranges::any_of(b, held));
      ASSERT_EQ(exact ? a.HasAllExact(b) : a.HasAll(b),
                std::ranges::all_of(b, held));
      ASSERT_EQ(TagQuery::AnyTags(b, exact).Matches(a),
                std::ranges::any_of(b, held));
      ASSERT_EQ(TagQuery::AllTags(b, exact).Matches(a),
                std::ranges::all_of(b, held));
      ASSERT_EQ(TagQuery::NoTags(b, exact).Matches(a),
                std::ranges::none_of(b, held));
      Plain kept = plain;
      std::erase_if(kept, [&](Tag tag) {
        return std::ranges::none_of(
            b, [&](Tag filter) { return Has({tag}, filter, exact); });
      });
      ASSERT_TRUE(
          std::ranges::equal(exact ? a.FilterExact(b) : a.Filter(b), kept));
    }
    plain.insert(b.begin(), b.end());
    ASSERT_TRUE(std::ranges::equal(a.Union(b), plain));
    ASSERT_EQ(TagContainer::Load(a.Save()).tags, a);
  }
}

TEST_F(Random, AQueryMatchesAsItsDefinitionSaysAndSurvivesPrinting) {
  for (int round = 0; round < 1000; ++round) {
    const Condition condition = AnyCondition(4);
    const std::string text = condition.query.ToString();
    const auto parsed = TagQuery::Parse(text);
    ASSERT_TRUE(IsOk(parsed.status())) << text;
    ASSERT_EQ(*parsed, condition.query) << text;
    const TagContainer tags(SomeTags());
    ASSERT_EQ(condition.query.Matches(tags),
              condition.holds({tags.begin(), tags.end()}))
        << text;
    ASSERT_EQ(parsed->Matches(tags), condition.query.Matches(tags)) << text;
  }
}

TEST(TagContainer, LoadingFollowsRedirectsAndHandsBackUnknownNames) {
  const std::vector<TagRedirect> redirects = {
      {"Status.OnFire", "Status.Burning"}};
  ASSERT_TRUE(IsOk(TagRegistry::Global().AddAll({}, redirects)));
  const LoadedTags loaded = TagContainer::Load(
      std::vector<std::string>{"status.wet", "Mod.Tag", "Status.OnFire"});
  EXPECT_EQ(loaded.tags.Save(),
            (std::vector<std::string>{"Status.Burning", "Status.Wet"}));
  EXPECT_EQ(loaded.unknown, std::vector<std::string>{"Mod.Tag"});
}

TEST(TagContainer, EqualOnesHashAlikeAndOthersOrderByName) {
  const TagContainer a = {kWet, kBurning};
  const TagContainer b = {kBurning, kWet, kWet, Tag()};
  EXPECT_EQ(a, b);
  EXPECT_EQ(std::hash<TagContainer>()(a), std::hash<TagContainer>()(b));
  EXPECT_EQ(absl::Hash<TagContainer>()(a), absl::Hash<TagContainer>()(b));
  EXPECT_LT(TagContainer{kImmune}, a);
}

TEST(TagQuery, TextHasTheUsualPrecedenceAndTestsAllocateNothing) {
  const TagQuery query =
      TagQuery::Parse("Status.Burning & !(Status.Wet | Immune)").value();
  EXPECT_EQ(query, TagQuery::All({kBurning, TagQuery::None({kWet, kImmune})}));
  EXPECT_EQ(query.ToString(), "Status.Burning & !(Status.Wet | Immune)");
  EXPECT_EQ(TagQuery::Parse("immune || =Status && !Immune")->ToString(),
            "Immune | (=Status & !Immune)");
  const TagContainer burning = {kBurning};
  const TagContainer steaming = {kBurning, kWet};
  const AllocationCounter counter;
  EXPECT_TRUE(query.Matches(burning) && !query.Matches(steaming) &&
              steaming.HasAll(burning));
  EXPECT_EQ(counter.Allocations(), 0);
}

TEST(TagQuery, TheEmptyOneMatchesNothing) {
  EXPECT_FALSE(TagQuery().Matches({}));
  EXPECT_TRUE(TagQuery::Parse(" ")->IsEmpty());
  EXPECT_TRUE(TagQuery::None({TagQuery()}).Matches({}));
}

TEST(TagQuery, ErrorsPointAtTheColumn) {
  const auto error = [](const char* text) {
    return TagQuery::Parse(text).status();
  };
  AddTag("\xC3\xA9");
  EXPECT_TRUE(IsError(error("Immune & Status.Burnig"),
                      "column 10:", "did you mean \"Status.Burning\""));
  EXPECT_TRUE(IsError(error("Immune &"), "column 9: expected a tag"));
  EXPECT_TRUE(IsError(error("\xC3\xA9 Immune"), "column 3: expected & or |"));
  EXPECT_TRUE(IsError(error("!(Immune"), "column 2: this ( is never closed"));
  EXPECT_TRUE(IsError(error("Immune)"), "column 7:"));
  EXPECT_TRUE(IsError(error(" \"Immune"), "column 2: this quote"));
}

TEST(TagQuery, NestsToItsLimitAndNoFurther) {
  TagQuery query = kImmune;
  for (int level = 0; level < kMaxQueryDepth; ++level)
    query = TagQuery::All({kWet, query});
  EXPECT_EQ(TagQuery::Parse(query.ToString()).value(), query);
  EXPECT_TRUE(IsError(TagQuery::Parse("Immune | " + query.ToString()).status(),
                      "64 levels"));
  EXPECT_TRUE(IsError(TagQuery::Parse(std::string(1'000'000, '(')).status(),
                      "column 65", "64 levels"));
  EXPECT_TRUE(IsError(TagQuery::Parse(std::string(1'000'000, '!')).status(),
                      "64 levels"));

  LogCapture log;
  const TagQuery too_deep = TagQuery::All({kWet, query});
  EXPECT_FALSE(too_deep.IsValid());
  EXPECT_FALSE(TagQuery::None({too_deep}).Matches({}));
  EXPECT_TRUE(IsOneLine(log.Take(), "64 levels"));
}

}  // namespace
}  // namespace tagbus::test
