#include "tagbus/core/weak_ptr.h"

#include <memory>
#include <optional>
#include <type_traits>

#include "absl/hash/hash.h"
#include "gtest/gtest.h"

namespace tagbus::test {
namespace {

struct NeverDefined;
struct Holder {
  WeakPtr<NeverDefined> pointer;
};
static_assert(std::is_trivially_copyable_v<Holder>);

struct Actor : virtual Object {};
struct Named {
  int name = 7;
};
struct Hero : Named, Actor {};
struct Door {
  Lifetime lifetime;
};

static_assert(!std::is_convertible_v<WeakPtr<Actor>, WeakPtr<Hero>>);
static_assert(!std::is_convertible_v<WeakPtr<const Actor>, WeakPtr<Actor>>);

TEST(WeakPtr, IsNullUnlessMadeFromAnObject) {
  EXPECT_EQ(Holder().pointer.Get(), nullptr);
  EXPECT_EQ(WeakPtr<Actor>(nullptr).Get(), nullptr);
  EXPECT_EQ(WeakPtr<Actor>(static_cast<Actor*>(nullptr)), WeakPtr<Actor>());
}

TEST(WeakPtr, IsNullOnceItsObjectHasDied) {
  auto door = std::make_unique<Door>();
  const WeakPtr<Door> pointer = door.get();
  EXPECT_EQ(pointer.Get(), door.get());
  EXPECT_TRUE(pointer != nullptr);
  door.reset();
  EXPECT_EQ(pointer.Get(), nullptr);
  EXPECT_TRUE(pointer == nullptr);
}

TEST(WeakPtr, IsNullOnceItsObjectHasExpired) {
  Actor actor;
  const WeakPtr<const Actor> pointer = &actor;
  actor.Expire();
  EXPECT_FALSE(pointer);
}

TEST(WeakPtr, ConvertsToABaseAlsoAfterTheDeath) {
  auto hero = std::make_unique<Hero>();
  const WeakPtr<Hero> pointer = hero.get();
  const WeakPtr<Object> before = pointer;
  EXPECT_EQ(before.Get(), static_cast<Object*>(hero.get()));
  EXPECT_EQ(WeakPtr<const Named>(pointer).Get()->name, 7);
  hero.reset();
  const WeakPtr<Object> after = pointer;
  EXPECT_EQ(after.Get(), nullptr);
  EXPECT_EQ(after, before);
  EXPECT_EQ(absl::HashOf(after), absl::HashOf(before));
}

TEST(WeakPtr, DoesNotTakeALaterObjectAtTheSameAddressForItsOwn) {
  std::optional<Door> place(std::in_place);
  const WeakPtr<Door> first = &*place;
  const WeakPtr<Door> second = &place.emplace();
  EXPECT_EQ(first.Get(), nullptr);
  EXPECT_NE(first, second);
}

}  // namespace
}  // namespace tagbus::test
