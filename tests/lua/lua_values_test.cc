// Values go to Lua and come back unchanged.

#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/core/weak_ptr.h"
#include "tagbus/lua/lua_table.h"
#include "tagbus/tags/tag_container.h"
#include "tagbus/trace/text.h"
#include "tests/lua/lua_fixture.h"

namespace tagbus::test {
namespace {

// Another library's, which cannot be edited.
class Vec2 {
 public:
  Vec2() = default;
  Vec2(float x, float y) : x_(x), y_(y) {}
  std::array<float, 2> Parts() const { return {x_, y_}; }
  bool operator==(const Vec2&) const = default;

 private:
  float x_ = 1;
  float y_ = 2;
};
TAGBUS_REFLECT_AS(
    Vec2, "math.Vec2", [](const Vec2& v) { return v.Parts(); },
    [](std::array<float, 2> parts, std::string& problem) {
      if (std::isnan(parts[0])) problem = "x is not a number";
      return Vec2(parts[0], parts[1]);
    });

enum class Suit : std::uint64_t { kHearts, kSpades = ~0ULL };
TAGBUS_REFLECT(Suit, "test.Suit", Suit::kHearts, Suit::kSpades);

struct Door {
  Lifetime lifetime;
};

// Its defaults are not empty, so that one which creeps back in is seen.
struct Sample {
  bool operator==(const Sample&) const = default;

  bool flag = true;
  std::int8_t tiny = 1;
  std::uint32_t count = 1;
  std::int64_t wide = 1;
  std::uint64_t hash = 1;
  double real = 1;
  std::string text = "a";
  Suit suit = Suit::kSpades;
  Tag tag = kFire;
  TagContainer tags = {kIce};
  std::optional<int> maybe = 1;
  std::optional<std::optional<Tag>> nested = Tag(kIce);
  std::vector<std::optional<std::uint16_t>> holes = {1};
  std::array<Vec2, 2> corners;
  std::map<Tag, std::optional<std::string>> by_tag = {{kIce, "a"}};
  std::unordered_map<std::uint64_t, Suit> by_hash = {{1, {}}};
  std::variant<int, std::monostate, Tag, std::vector<double>> either = 1;
  std::chrono::nanoseconds time{1};
  Target target = 1;
  WeakPtr<Bar> bar;
  std::vector<WeakPtr<const Door>> doors;
  std::vector<Sample> children;
};
TAGBUS_REFLECT(Sample, "test.Sample", &Sample::flag, &Sample::tiny,
               &Sample::count, &Sample::wide, &Sample::hash, &Sample::real,
               &Sample::text, &Sample::suit, &Sample::tag, &Sample::tags,
               &Sample::maybe, &Sample::nested, &Sample::holes,
               &Sample::corners, &Sample::by_tag, &Sample::by_hash,
               &Sample::either, &Sample::time, &Sample::target, &Sample::bar,
               &Sample::doors, &Sample::children);

// Makes samples without reflection, which is under test.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) { bars_[1].Expire(); }

  Sample Roll(int depth = 0) {
    Sample s;
    s.flag = Below(2) == 0;
    s.tiny = static_cast<std::int8_t>(Bits());
    s.count = static_cast<std::uint32_t>(Bits());
    s.wide = static_cast<std::int64_t>(Bits());
    s.hash = Bits();
    s.real = Real<double, std::uint64_t>();
    s.text = Text();
    s.suit = static_cast<Suit>(Bits());
    s.tag = AnyTag();
    s.tags = {AnyTag(), AnyTag()};
    s.maybe = Maybe(static_cast<int>(Bits()));
    s.nested = Maybe(Maybe(AnyTag()));
    s.holes.resize(Below(4));
    for (auto& hole : s.holes) hole = Maybe(static_cast<std::uint16_t>(Bits()));
    for (Vec2& corner : s.corners)
      corner = {Real<float, std::uint32_t>(), Real<float, std::uint32_t>()};
    s.by_tag.clear();
    s.by_hash.clear();
    for (auto i = Below(4); i > 0; --i) {
      s.by_tag[AnyTag()] = Maybe(Text());
      s.by_hash[Bits()] = static_cast<Suit>(Bits());
      s.doors.emplace_back(Below(2) == 0 ? &door_ : nullptr);
    }
    s.either = OneOf<decltype(s.either)>(
        {7, std::monostate(), AnyTag(), std::vector<double>(Below(3), 2.0)});
    s.time = std::chrono::nanoseconds(static_cast<std::int64_t>(Bits()));
    s.target = OneOf<Target>({{}, Bits(), &bars_[0], &bars_[1], &door_});
    s.bar = OneOf<Bar*>({nullptr, &bars_[0], &bars_[1]});
    for (auto i = depth < 3 ? Below(3) : 0; i > 0; --i)
      s.children.push_back(Roll(depth + 1));
    return s;
  }

 private:
  std::size_t Below(std::size_t limit) { return random_() % limit; }
  template <class T>
  T OneOf(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }
  template <class T>
  std::optional<T> Maybe(T value) {
    if (Below(3) == 0) return std::nullopt;
    return std::optional<T>(std::in_place, std::move(value));
  }
  std::uint64_t Bits() {
    return OneOf<std::uint64_t>({0, ~0ULL, 1ULL << 63U, random_(), random_()});
  }
  template <class T, class Unsigned>
  T Real() {
    const T real = std::bit_cast<T>(static_cast<Unsigned>(Bits()));
    return std::isnan(real) ? std::numeric_limits<T>::infinity() : real;
  }
  std::string Text() {
    std::string text(Below(50), '\0');
    for (char& c : text) c = static_cast<char>(Bits());
    return text;
  }
  Tag AnyTag() { return OneOf<Tag>({{}, kFire, kIce, kOther}); }

  std::mt19937_64 random_;
  std::array<Bar, 2> bars_;
  Door door_;
};

class Values : public LuaTest {
 protected:
  void SetUp() override {
    LuaTest::SetUp();
    bus.RegisterListener(kIce, &owner,
                         [this](const Sample& sample) { got = sample; });
  }

  absl::Status TrySending(const std::string& value,
                          const std::string& type = "test.Sample") {
    return Try("tagbus.broadcast('Combat.Damage.Ice', '" + type + "', " +
               value + ")");
  }

  PublishedType sample_type = PublishType<Sample>();
  std::optional<Sample> got;
};

TEST_F(Values, RandomOnesComeBackUnchanged) {
  Run("tagbus.listen('Other', function(m) "
      "tagbus.broadcast('Combat.Damage.Ice', 'test.Sample', m) end)");
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    Dice dice(seed);
    const Sample sent = dice.Roll();
    got.reset();
    bus.BroadcastMessage(kOther, sent);
    ASSERT_TRUE(got == sent) << "seed " << seed;
    EXPECT_EQ(got->bar.Get(), sent.bar.Get());
    EXPECT_EQ(got->target.AsObject(), sent.target.AsObject());
  }
}

// A leak on the way shows under a sanitizer.
TEST_F(Values, RunningOutOfLuasMemoryAnywhereLeavesAllWhole) {
  struct Budget {
    lua_Alloc allocate = nullptr;
    void* context = nullptr;
    int blocks = -1;
  } budget;
  budget.allocate = lua_getallocf(state.get(), &budget.context);
  const lua_Alloc limited = [](void* context, void* block, std::size_t old_size,
                               std::size_t size) -> void* {
    Budget& left = *static_cast<Budget*>(context);
    if (size > 0 && (block == nullptr || size > old_size)) {
      if (left.blocks == 0) return nullptr;
      if (left.blocks > 0) --left.blocks;
    }
    return left.allocate(left.context, block, old_size, size);
  };
  lua_setallocf(state.get(), limited, &budget);
  Dice dice(3);
  const Sample sent = dice.Roll(2);
  int blocks = 0;
  for (; !got.has_value() && blocks < 2000; ++blocks) {
    budget.blocks = blocks;
    Try("coroutine.wrap(function() tagbus.broadcast('Combat.Damage.Ice', "
        "'test.Sample', (tagbus.wait('Other'))) end)()")
        .IgnoreError();
    bus.BroadcastMessage(kOther, sent);
    budget.blocks = -1;
    lua->Unload("try.lua");
    EXPECT_FALSE(bus.HasListeners(kOther));
    log.Take();
  }
  lua_setallocf(state.get(), budget.allocate, budget.context);
  EXPECT_GT(blocks, 30);
  EXPECT_TRUE(got == sent);
}

TEST_F(Values, AScriptSeesEachKindInItsDocumentedForm) {
  Run(R"(tagbus.listen("Other", function(m)
           say(table.concat({string.format("%x", m.hash), m.maybe, m.corners[2][1], m.suit,
                             m.by_tag["Combat.Damage.Ice"], m.either.index, m.either.value, m.time,
                             m.target, tostring(m.bar), tostring(m.holes[2] == tagbus.NONE)}, " "))
         end))");
  Sample sample;
  sample.hash = ~0ULL;
  sample.holes.emplace_back();
  bus.BroadcastMessage(kOther, sample);
  EXPECT_EQ(Heard(), "ffffffffffffffff 1 1.0 kSpades a 1 1 1 1 nil true");
}

TEST_F(Values, AFieldThatAScriptLeavesOutKeepsItsDefaultAndNoneEmptiesIt) {
  EXPECT_TRUE(IsOk(TrySending("{}")));
  EXPECT_TRUE(got == Sample());
  EXPECT_TRUE(IsOk(TrySending("{maybe = tagbus.NONE, tag = tagbus.NONE}")));
  EXPECT_EQ(got->maybe, std::nullopt);
  EXPECT_FALSE(got->tag.IsValid());
}

TEST_F(Values, MetamethodsAreHonoured) {
  EXPECT_TRUE(IsOk(TrySending(
      R"(setmetatable({tiny = 5}, {__index = setmetatable({tiny = 6, wide = 7}, {
      __index = function(_, key)
        if key == "holes" then return setmetatable({}, {__index = {8, 9}}) end
        if key == "by_hash" then return setmetatable({}, {__pairs = function() return next, {[3] = "kSpades"} end}) end
      end})}), setmetatable({}, {__index = {target = 4}}))")));
  Sample expected;
  expected.tiny = 5;
  expected.wide = 7;
  expected.holes = {8, 9};
  expected.by_hash = {{3, Suit::kSpades}};
  EXPECT_TRUE(got == expected);
  Mark(kOther, 't', {.target = 4});
  Run("tagbus.broadcast('Other', setmetatable({}, {__index = {target = 4}}))");
  EXPECT_EQ(Heard(), "t");
}

TEST_F(Values, AnErrorNamesThePlaceAndTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"{corners = {{1, 2}}}", ".corners: expected 2 elements, got 1"},
      {"{corners = {{1, 2}, {0/0, 2}}}", ".corners[2]: x is not a number"},
      {"{count = -1}", ".count: -1 does not fit uint"},
      {"{tiny = tagbus.NONE}", ".tiny: expected an integer, got tagbus.NONE"},
      {"{either = {index = 5}}", ".either: there is no alternative 5"},
      {"{either = {value = 5}}", ".either: expected a table with an index"},
      {"{by_hash = {[4] = 'kClubs'}}",
       ".by_hash[4]: \"kClubs\" is not a value"},
      {"{by_tag = {other = 'a', OTHER = 'b'}}", "the key is there twice"},
      {"{by_tag = setmetatable({}, {__index = {}})}", "without __pairs"},
      {"{bar = 5}", ".bar: expected an object, got number"},
      {"setmetatable({}, {__index = function() error('no', 0) end})",
       ".flag: no"},
      {"{holes = setmetatable({}, {__index = rawlen})}", "more than 1000000"}};
  for (const auto& [value, error] : cases)
    EXPECT_TRUE(IsError(TrySending(value), "test.Sample", error));
  EXPECT_FALSE(got.has_value());
}

TEST_F(Values, AnObjectIsOneKeyEvenOfAWeakTable) {
  Run(R"(local seen = setmetatable({}, {__mode = "k"})
         tagbus.listen("Other", function(m, _, target)
           local object = target or m.bar
           seen[object] = (seen[object] or 0) + 1
           say(seen[object])
         end))");
  std::array<Bar, 2> bars;
  Sample sample;
  sample.bar = &bars[0];
  bus.BroadcastMessage(kOther, sample);
  KilobytesInUse();
  for (Bar& bar : bars) bus.BroadcastMessage(kOther, {.target = &bar});
  EXPECT_EQ(Heard(), "121");
}

TEST_F(Values, AnObjectIsNeverTakenForOneOfAnotherClass) {
  Run("tagbus.listen('Other', function(m) door = m.doors[1] end)");
  const Door door;
  Sample sample;
  sample.doors = {&door};
  bus.BroadcastMessage(kOther, sample);
  EXPECT_TRUE(IsError(TrySending("{bar = door}"),
                      ".bar: expected an object that is known to be"));
}

TEST_F(Values, DeadObjectsAreLetGo) {
  Run("tagbus.listen('Other', function(_, _, _) end)");
  const auto kilobytes_after = [this](int objects) {
    for (int i = 0; i < objects; ++i) {
      Object object;
      bus.BroadcastMessage(kOther, {.target = &object});
      if (i % 10 == 0) KilobytesInUse();
    }
    return KilobytesInUse();
  };
  const int before = kilobytes_after(100);
  EXPECT_LT(kilobytes_after(2000), before + 16);
}

TEST_F(Values, ScriptsDefineTagsAndSendEachOtherCopiesOfPlainTables) {
  Run(R"(local done = tagbus.define("Quest.Done", "A quest has ended")
         tagbus.listen(done, function(q) say(q.name .. q.loot[2].count .. q[1.5] .. tostring(q[true])) end,
                       {type = "table"})
         local quest = {name = "rats", loot = {"tail", {count = 3}}, [1.5] = 2.0, [true] = false}
         tagbus.queue(done, "table", quest)
         quest.name = "changed")");
  const Tag done = Tag::Find("Quest.Done");
  EXPECT_EQ(TagRegistry::Global().Comment(done), "A quest has ended");
  bus.RegisterListener(done, &owner, [this](const LuaTable& quest) {
    heard += " " + *quest.Find<std::string>("name");
  });
  EXPECT_EQ(Flush(), "rats32.0false rats");
  EXPECT_TRUE(IsError(Try("tagbus.define('Quest.')"), "Quest."));
}

TEST_F(Values, APlainTableIsSortedAndHoldsOnlyData) {
  bus.RegisterListener(kOther, &owner, [this](MessageView message) {
    heard += PayloadText(message);
  });
  Run("tagbus.broadcast('Other', 'table', {b = 2, a = 1, 'x'})");
  EXPECT_EQ(Heard(),
            R"({entries: [{key: 1, value: "x"}, {key: "a", value: 1}, )"
            R"({key: "b", value: 2}]})");
  EXPECT_TRUE(IsError(TrySending("{a = {print}}", "table"),
                      R"(table["a"][1]: a function cannot be sent)"));
  EXPECT_TRUE(
      IsError(TrySending("(function(t) t.t = t return t end){}", "table"),
              "more than 20 levels"));
}

}  // namespace
}  // namespace tagbus::test
