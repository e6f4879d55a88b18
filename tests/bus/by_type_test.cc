// Messages by type, typed channels, editing, and the options of a listener.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/fwd.h"
#include "tagbus/tagbus.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

using ByType = BusTest;
using Channels = BusTest;
using Editing = BusTest;
using Listeners = BusTest;

struct Critical : Damage {};
TAGBUS_DECLARE_BASE(Critical, Damage);
struct Paused {};
template <class T>
struct Changed {
  T value;
};

TAGBUS_DEFINE_CHANNEL(kTyped, Damage, "Typed");
TAGBUS_DEFINE_CHANNEL(kPaused, Paused, "Paused");
TAGBUS_DEFINE_TAG(kPlain, "From.A.File");
TAGBUS_DEFINE_CHANNEL(kFromPlain, Damage, kPlain);

int free_calls = 0;
void Count(const Damage& /*damage*/) { ++free_calls; }

TEST_F(ByType, EveryFormOfListenerHearsEveryFormOfSend) {
  Bar bar;
  int lambda_calls = 0;
  free_calls = 0;
  bus.RegisterListener<&Bar::OnDamage>(&bar);
  bus.RegisterListener<&Bar::OnDamage>(bar);
  bus.RegisterListener(bar, &Bar::OnDamage);
  bus.RegisterListener<&Count>();
  bus.RegisterListener(&Count);
  const ScopedListener lambda =
      bus.RegisterListener([&](const Damage& /*damage*/) { ++lambda_calls; });
  EXPECT_TRUE(bus.HasListeners<Damage>());
  EXPECT_FALSE(bus.HasListeners<Heal>());

  const Damage damage{1};
  bus.BroadcastMessage(damage);
  bus.BroadcastMessage(Critical{{1}}, {.target = 7});
  bus.BroadcastMessage(ChannelOf<Damage>(), {1});
  bus.BroadcastRetained(damage);
  bus.QueueMessage(damage, {.target = 7});
  bus.MakeSender().QueueMessage(Critical{{1}});
  bus.BroadcastMessage(Heal{1});
  bus.Flush();
  EXPECT_EQ(bar.taken, 18);
  EXPECT_EQ(free_calls, 12);
  EXPECT_EQ(lambda_calls, 6);
  EXPECT_EQ(bus.Retained<Damage>()->amount, 1);
}

TEST_F(ByType, ATargetedListenerHearsItsTypeAndDerivedOnesInOrder) {
  const auto mark = [this](char c) {
    return [this, c](const Damage& /*damage*/) { heard += c; };
  };
  bus.RegisterListener(owner, mark('a'), {.target = 1});
  bus.RegisterListener(owner, mark('b'));
  bus.RegisterListener(owner, [this](const Critical& /*hit*/) { heard += 'c'; },
                       {.target = 1});
  for (int warm = 0; warm < 2; ++warm) {
    bus.BroadcastMessage(Damage{}, {.target = 1});
    bus.BroadcastMessage(Critical{}, {.target = 1});
    bus.BroadcastMessage(Critical{}, {.target = 2});
    EXPECT_EQ(Heard(), "abcabb");
  }
}

Tag LocalChannel() {
  struct Heal {};
  return ChannelOf<Heal>();
}

TEST(ChannelOf, IsNamedForPeopleAndNeverShared) {
  EXPECT_EQ(ChannelOf<Damage>().Name(), "Type.test::Damage");
  EXPECT_EQ(ChannelOf<Critical>().Parent(), ChannelOf<Damage>());
  EXPECT_EQ(ChannelOf(TypeId::Of<Critical>()), ChannelOf<Critical>());
  struct Heal {};
  struct HEAL {};
  TagContainer all;
  for (const Tag tag :
       std::vector<Tag>{LocalChannel(), ChannelOf<Heal>(), ChannelOf<HEAL>(),
                        ChannelOf<test::Heal>(), ChannelOf<Changed<int>>(),
                        ChannelOf<Changed<float>>(), ChannelOf<int>(),
                        ChannelOf<Changed<std::vector<std::string>>>()}) {
    EXPECT_EQ(tag.Parent().Name(), "Type");
    all.Add(tag);
  }
  EXPECT_EQ(all.size(), 8U);
}

TEST_F(Channels, TakeBracesAndNeedNothingForAnEmptyStruct) {
  Note(kTyped);
  Note(kPlain);
  bus.RegisterListener(kPaused, &owner,
                       [this](const Paused& /*paused*/) { heard += 'p'; });
  bus.BroadcastMessage(kTyped, {1});
  bus.BroadcastMessage(kTyped, {.amount = 2}, {.target = 9});
  bus.BroadcastRetained(kFromPlain, {3});
  bus.BroadcastMessage(kPaused);
  bus.BroadcastMessage(kPaused, {.target = 9});
  bus.QueueMessage(kTyped, {4});
  bus.MakeSender().QueueMessage(kTyped, {5});
  bus.QueueMessage(kPaused);
  EXPECT_EQ(Flush(), "123pp45p");
}

TEST_F(Channels, AListenerForADerivedTypePicksThoseOutInSilence) {
  bus.RegisterListener(kTyped, &owner,
                       [this](const Critical& /*hit*/) { heard += 'c'; });
  bus.BroadcastMessage(kTyped, {1});
  bus.BroadcastMessage(kTyped, Critical{});
  EXPECT_EQ(Heard(), "c");
  EXPECT_TRUE(log.Take().empty());
}

TEST_F(Channels, KnowTheirTypeAtRunTimeAndReportASecond) {
  const ChannelType carried =
      ChannelType::Find(kPlain).value_or(ChannelType({}));
  EXPECT_EQ(carried.Name(), "test.Damage");
  EXPECT_TRUE(carried.Accepts(TypeId::Of<Critical>()));
  EXPECT_FALSE(carried.Accepts(TypeId::Of<Heal>()));
  EXPECT_FALSE(carried.Accepts({}));
  EXPECT_FALSE(ChannelType::Find(kFire).has_value());

  EXPECT_EQ(Channel<Damage>("typed"), Tag(kTyped));
  EXPECT_TRUE(log.Take().empty());
  EXPECT_EQ(Channel<Heal>("typed"), Tag(kTyped));
  EXPECT_TRUE(IsOneLine(log.Take(), "\"Typed\"", "test.Damage and", "Heal"));
}

TEST_F(Editing, LaterListenersAndTheSenderSeeTheChange) {
  Note(kFire);
  for (int i = 0; i < 2; ++i) {
    bus.RegisterListener(kFire, &owner,
                         [](Damage& damage) { damage.amount /= 2; },
                         {.priority = 1});
  }
  Critical damage{{20}};
  bus.BroadcastMessage(kFire, Editable(damage));
  EXPECT_EQ(damage.amount, 5);
  bus.BroadcastMessage(kFire, Editable(damage), {.target = 1});
  bus.BroadcastMessage(kFire, Damage{8});
  const Damage kept{12};
  bus.QueueMessage(kFire, kept);
  bus.MakeSender().QueueMessage(kFire, kept, {.coalesce = true});
  EXPECT_EQ(Flush(), "51233");
  EXPECT_EQ(kept.amount, 12);
}

TEST_F(Editing, AVariableOrARetainedMessageIsLeftAloneAndThatIsReportedOnce) {
  const ListenerHandle editor = bus.RegisterListener(
      kDamage, &owner, [](Damage& damage) { damage.amount = 0; },
      {.match = Match::kPartial, .once = true});
  Damage damage{3};
  bus.BroadcastMessage(kFire, damage);
  bus.BroadcastRetained(kFire, Damage{4});
  EXPECT_TRUE(
      IsOneLine(log.Take(), "takes test.Damage&", "Editable(variable)"));
  EXPECT_EQ(damage.amount, 3);
  EXPECT_EQ(bus.Retained<Damage>(kFire)->amount, 4);
  EXPECT_TRUE(editor.IsValid());
}

TEST_F(Editing, AListenerMayTakeWhatCannotBeCopied) {
  struct Loot {
    std::unique_ptr<int> item;
  };
  std::vector<std::unique_ptr<int>> bag;
  bus.RegisterListener(
      owner, [&](Loot& loot) { bag.push_back(std::move(loot.item)); });
  bus.BroadcastMessage(Loot{std::make_unique<int>(1)});
  bus.QueueMessage(Loot{std::make_unique<int>(2)});
  bus.Flush();
  ASSERT_EQ(bag.size(), 2U);
  EXPECT_EQ(*bag[0] + *bag[1], 3);
}

struct Panel : Object {
  void Show(const Damage& /*damage*/) { ++shown; }
  void Flash(const Damage& /*damage*/) { ++flashed; }
  int shown = 0;
  int flashed = 0;
};

TEST_F(Listeners, UniqueGivesTheFirstHandleForTheSameMethodOwnerAndPlace) {
  Panel panel;
  Panel other;
  const ListenerOptions unique{.unique = true};
  const ListenerHandle first =
      bus.RegisterListener(kFire, &panel, &Panel::Show);
  EXPECT_EQ(bus.RegisterListener<&Panel::Show>(kFire, panel, unique), first);
  EXPECT_NE(bus.RegisterListener<&Panel::Flash>(kFire, panel, unique), first);
  EXPECT_NE(bus.RegisterListener<&Panel::Show>(kFire, other, unique), first);
  EXPECT_NE(bus.RegisterListener<&Panel::Show>(kIce, panel, unique), first);
  const ListenerOptions targeted{.target = 1, .unique = true};
  const ListenerHandle second =
      bus.RegisterListener<&Panel::Show>(kFire, panel, targeted);
  EXPECT_NE(second, first);
  EXPECT_EQ(bus.RegisterListener<&Panel::Show>(kFire, panel, targeted), second);
  const ListenerHandle function = bus.RegisterListener<&Count>(unique);
  EXPECT_EQ(bus.RegisterListener(&Count, unique), function);
  Send(kFire, {.target = 1});
  EXPECT_EQ(panel.shown, 2);

  EXPECT_TRUE(Mark(kFire, 'a', unique).IsValid());
  EXPECT_TRUE(IsOneLine(log.Take(), "`unique` does nothing"));
}

TEST_F(Listeners, AreRemovedByMethodOrByTag) {
  Panel panel;
  bus.RegisterListener(kFire, panel, &Panel::Show);
  bus.RegisterListener<&Panel::Show>(kFire, panel, {.target = 1});
  bus.RegisterListener<&Panel::Flash>(kFire, panel);
  bus.RegisterListener<&Panel::Show>(kIce, panel);
  bus.RegisterListener<&Panel::Show>(panel);
  bus.RegisterListener<&Count>();
  bus.RegisterListener(kFire, &Count);
  EXPECT_EQ(bus.Unregister<&Panel::Show>(kFire, &panel), 2U);
  EXPECT_EQ(bus.Unregister<&Panel::Flash>(&panel), 0U);
  EXPECT_EQ(bus.Unregister<&Panel::Show>(panel), 1U);
  EXPECT_EQ(bus.UnregisterAll(kIce, &panel), 1U);
  EXPECT_EQ(bus.Unregister<&Count>(), 1U);
  EXPECT_EQ(bus.Unregister<&Count>(kFire), 1U);
  Send(kFire);
  EXPECT_EQ(panel.flashed, 1);
  EXPECT_EQ(bus.Listeners().size(), 1U);
}

TEST_F(Listeners, APausedOneHearsNothingAndKeepsItsPlace) {
  std::vector<ListenerHandle> handles;
  for (const char mark : std::string("abcdefghijk"))
    handles.push_back(Mark(kFire, mark, {.once = mark == 'c'}));
  for (const ListenerHandle handle : handles) EXPECT_TRUE(handle.Pause());
  EXPECT_FALSE(bus.HasListeners(kFire));
  handles[4].Resume();
  EXPECT_TRUE(bus.HasListeners(kFire));
  EXPECT_EQ(Send(kFire), "e");
  bus.RegisterListener(kFire, &owner,
                       [&] { handles[1].Resume(), handles[2].Resume(); },
                       {.priority = 1});
  EXPECT_EQ(Send(kFire), "bce");
  EXPECT_EQ(Send(kFire), "be");
  EXPECT_TRUE(handles[0].IsPaused());
  EXPECT_FALSE(handles[2].Pause());
}

// Warnings are errors, so this would not compile if it gave one.
TEST_F(Listeners, ALambdaWithAScopeNeedsNoOwner) {
  Scope level(bus);
  bus.RegisterListener(kFire, [this] { heard += 'a'; },
                       {.priority = 1, .scope = level});
  bus.RegisterListener([this](const Heal& /*heal*/) { heard += 'b'; },
                       {.scope = level});
  bus.BroadcastMessage(Heal{});
  EXPECT_EQ(Send(kFire), "ba");
  level.Close();
  EXPECT_TRUE(bus.Listeners().empty());
}

}  // namespace
}  // namespace tagbus::test
