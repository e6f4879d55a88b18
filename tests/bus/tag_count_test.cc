#include <limits>
#include <memory>
#include <string>

#include "gtest/gtest.h"
#include "tagbus/bus/tag_count_container.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

class TagCounts : public BusTest {
 protected:
  void Watch(TagCountContainer::CountEvent& event, char mark) {
    event.AddWeakLambda(&owner, [this, mark](Tag tag, int count) {
      heard += mark + std::to_string(tag.Depth()) + "=" +
               std::to_string(count) + " ";
    });
  }

  TagCountContainer counts;
};

TEST_F(TagCounts, ACountAppliesToTheTagAndThenEachParent) {
  Watch(counts.OnAnyChanged(), 'c');
  Watch(counts.OnAddedOrRemoved(kDamage), 'z');
  counts.Add(kFire, 2);
  EXPECT_EQ(Heard(), "c3=2 z2=2 c2=2 c1=2 ");
  counts.Add(kIce);
  EXPECT_EQ(Heard(), "c3=1 c2=3 c1=3 ");
  EXPECT_EQ(counts.Tags(), (TagContainer{kFire, kIce}));
  counts.Remove(kFire, 99);
  counts.Remove(kIce);
  EXPECT_EQ(Heard(), "c3=0 c2=1 c1=1 c3=0 z2=0 c2=0 c1=0 ");
  EXPECT_TRUE(counts.Tags().empty());
}

TEST_F(TagCounts, RemovingATagThatWasNotAddedItselfDoesNothing) {
  counts.Add(kFire);
  EXPECT_FALSE(counts.Remove(kDamage) || counts.Remove(kIce) ||
               counts.Remove(Tag()));
  EXPECT_EQ(counts.Count(kDamage), 1);
  EXPECT_EQ(counts.CountExact(kDamage), 0);
}

TEST_F(TagCounts, RefusesAnInvalidTagANegativeCountAndAnOverflow) {
  EXPECT_TRUE(counts.Add(kFire, std::numeric_limits<int>::max()));
  EXPECT_FALSE(counts.Add(kIce) || counts.Add(Tag()) ||
               counts.Add(kOther, -1) || counts.Remove(kFire, -1));
  EXPECT_EQ(log.Take().size(), 4U);
}

TEST_F(TagCounts, EveryoneHearsAListenersOwnChangeInOrder) {
  counts.OnChanged(kOther).AddWeakLambda(
      &owner, [this](Tag tag, int /*count*/) { counts.Remove(tag); });
  Watch(counts.OnChanged(kOther), 'c');
  counts.Add(kOther);
  EXPECT_EQ(Heard(), "c1=1 c1=0 ");
}

TEST_F(TagCounts, ListenersThatNeverSettleAreStopped) {
  counts.OnChanged(kOther).AddWeakLambda(
      &owner, [this](Tag tag, int /*count*/) { counts.Add(tag); });
  counts.Add(kOther);
  EXPECT_EQ(counts.Count(kOther), 256);
  EXPECT_TRUE(IsOneLine(log.Take(), "keep changing"));
}

TEST_F(TagCounts, AListenerMayDestroyTheContainer) {
  auto doomed = std::make_unique<TagCountContainer>();
  doomed->OnChanged(kFire).AddWeakLambda(
      &owner, [&](Tag /*tag*/, int /*count*/) { doomed.reset(); });
  Watch(doomed->OnChanged(kFire), 'x');
  Watch(doomed->OnAnyChanged(), 'y');
  doomed->Add(kFire);
  EXPECT_EQ(Heard(), "");
}

}  // namespace
}  // namespace tagbus::test
