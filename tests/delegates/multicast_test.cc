#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "tagbus/delegates/dynamic_delegate.h"
#include "tagbus/delegates/event.h"
#include "tagbus/delegates/multicast_delegate.h"
#include "tagbus/delegates/sparse_delegate.h"
#include "tagbus/reflect/reflect.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/helpers.h"
#include "tests/support/log_capture.h"

namespace tagbus::test {
namespace {

void Write(std::string& out, char mark) { out += mark; }

struct Padding {
  int unused = 0;
};
struct Writer : Padding, Object {
  void Put(std::string& out, char mark) const { out += mark; }
};
TAGBUS_REFLECT(Writer, "test.Writer", &Writer::Put);

using Signature = void(std::string&);

template <class Kind>
class Multicast : public ::testing::Test {
 protected:
  static std::string Heard(const Kind& delegate) {
    std::string out;
    delegate.Broadcast(out);
    return out;
  }

  LogCapture log;
  Kind delegate{};
  Writer writer;
};

using Kinds =
    ::testing::Types<MulticastDelegate<Signature>, SparseDelegate<Signature>,
                     DynamicMulticastDelegate<Signature>>;
TYPED_TEST_SUITE(Multicast, Kinds, );

TYPED_TEST(Multicast, EveryFamilyRunsInTheOrderOfBinding) {
  auto shared = std::make_shared<Writer>();
  TypeParam& on = this->delegate;
  on.AddStatic(&Write, 'a');
  on.AddLambda([](std::string& out) { out += 'b'; });
  on.AddRaw(&this->writer, &Writer::Put, 'c');
  on.AddShared(shared, &Writer::Put, 'd');
  on.template AddObject<&Writer::Put>(shared.get(), 'e');
  on.AddWeakLambda(shared, &Write, 'f');
  on.AddFunction(shared.get(), "Put", 'g');
  on.Add(Delegate<Signature>::CreateShared(shared, &Writer::Put, 'h'));
  EXPECT_EQ(this->Heard(on), "abcdefgh");
  shared.reset();
  EXPECT_EQ(this->Heard(on), "abc");
}

TYPED_TEST(Multicast, RemovesByHandleByOwnerOrAll) {
  TypeParam& on = this->delegate;
  const DelegateHandle first = on.AddStatic(&Write, 'a');
  on.AddObject(&this->writer, &Writer::Put, 'b');
  on.Add(Delegate<Signature>::CreateObject(&this->writer, &Writer::Put, 'c'));
  on.AddStatic(&Write, 'd');
  EXPECT_FALSE(TypeParam().Remove(first));
  EXPECT_TRUE(on.Remove(first));
  EXPECT_FALSE(on.Remove(first));
  EXPECT_TRUE(on.IsBoundTo(&this->writer));
  EXPECT_EQ(on.RemoveAll(static_cast<Object*>(&this->writer)), 2U);
  EXPECT_FALSE(on.IsBoundTo(&this->writer));
  {
    const ScopedDelegateHandle scoped = on.AddStatic(&Write, 'e');
    EXPECT_EQ(this->Heard(on), "de");
  }
  EXPECT_EQ(this->Heard(on), "d");
  on.Clear();
  EXPECT_FALSE(on.IsBound());
}

TYPED_TEST(Multicast, HandlesFollowAMoveAndCopiesAreIndependent) {
  TypeParam& on = this->delegate;
  const DelegateHandle handle =
      on.AddLambda([mark = 'a'](std::string& out) mutable { out += mark++; });
  EXPECT_EQ(this->Heard(on), "a");
  const TypeParam copy = on;
  TypeParam moved = std::move(on);
  EXPECT_EQ(this->Heard(moved), "b");
  EXPECT_EQ(this->Heard(moved), "c");
  EXPECT_EQ(this->Heard(copy), "b");
  this->delegate.AddStatic(&Write, 'x');
  EXPECT_EQ(this->Heard(this->delegate), "x");
  EXPECT_TRUE(moved.Remove(handle));
  EXPECT_EQ(this->Heard(moved) + this->Heard(copy), "c");
}

TYPED_TEST(Multicast, ChangesDuringABroadcastFollowItsCopy) {
  TypeParam& on = this->delegate;
  DelegateHandle doomed;
  DelegateHandle self;
  self = on.AddLambda([&](std::string& out) {
    for (int i = 0; i < 100; ++i) on.AddStatic(&Write, '+');
    doomed.Unregister();
    self.Unregister();
    out += 'a';
  });
  doomed = on.AddStatic(&Write, 'b');
  on.AddStatic(&Write, 'c');
  EXPECT_EQ(this->Heard(on), "ac");
  EXPECT_EQ(this->Heard(on), "c" + std::string(100, '+'));
}

TYPED_TEST(Multicast, AListenerMayDestroyIt) {
  auto on = std::make_unique<TypeParam>();
  bool armed = false;
  const DelegateHandle handle =
      on->AddLambda([&, text = std::string(50, 'a')](std::string& out) {
        if (armed) on.reset();
        out += text[0];
      });
  on->AddStatic(&Write, 'b');
  EXPECT_EQ(this->Heard(*on), "ab");
  armed = true;
  EXPECT_EQ(this->Heard(*on), "a");
  EXPECT_FALSE(handle.IsValid() || handle.Unregister());
}

TYPED_TEST(Multicast, EndlessRecursionIsCutAndReported) {
  TypeParam& on = this->delegate;
  on.AddWeakLambda(&this->writer, [&on](std::string& out) {
    out += 'x';
    on.Broadcast(out);
    on.Broadcast(out);
  });
  EXPECT_EQ(this->Heard(on).size(), 256U);
  EXPECT_TRUE(IsOneLine(this->log.Take(), "nested 256 deep"));
}

TYPED_TEST(Multicast, RebindingDoesNotEscapeTheNestingLimit) {
  struct Rebind {
    void operator()(std::string& out) const {
      out += 'x';
      on->Clear();
      static_cast<void>(on->AddLambda(*this));
      on->Broadcast(out);
    }
    TypeParam* on;
  };
  static_cast<void>(this->delegate.AddLambda(Rebind{&this->delegate}));
  EXPECT_EQ(this->Heard(this->delegate).size(), 256U);
  EXPECT_TRUE(IsOneLine(this->log.Take(), "nested 256 deep"));
}

TYPED_TEST(Multicast, GivesAllItsMemoryBack) {
  const AllocationCounter counter;
  {
    TypeParam on;
    for (int i = 0; i < 200; ++i)
      on.AddShared(std::make_shared<Writer>(), &Writer::Put, 'a');
    EXPECT_FALSE(on.IsBound());
  }
  EXPECT_EQ(counter.BytesInUse(), 0);
}

TEST(MulticastDelegate, EachListenerGetsAValueWholeEvenIfItsSourceDies) {
  MulticastDelegate<void(std::string, int)> on;
  auto source = std::make_unique<std::string>(100, 'x');
  std::vector<std::string> taken;
  Object owner;
  for (int i = 0; i < 2; ++i) {
    on.AddWeakLambda(&owner, [&](std::string text, int /*number*/) {
      taken.push_back(std::move(text));
      source.reset();
    });
  }
  on.Broadcast(*source, 1);
  EXPECT_EQ(taken, std::vector(2, std::string(100, 'x')));
}

TEST(MulticastDelegate, IsBoundStaysRightAsItGrowsPastOneListener) {
  MulticastDelegate<void()> delegate;
  delegate.AddLambda([] {}).Unregister();
  Object brief;
  delegate.AddWeakLambda(&brief, [] {});
  brief.Expire();
  EXPECT_FALSE(delegate.IsBound());
  delegate.AddLambda([] {});
  delegate.Broadcast();
  delegate.Broadcast();
  EXPECT_TRUE(delegate.IsBound());
}

TEST(Event, ItsOwnerBroadcastsClearsAndMovesIt) {
  struct Door {
    void Open(std::string& out) const { on_opened.Broadcast(out); }
    void Reset() { on_opened.Clear(); }
    Event<Door, Signature> on_opened;
  } door;
  door.on_opened.AddStatic(&Write, 'a');
  Door moved = std::move(door);
  std::string out;
  moved.Open(out);
  moved.Reset();
  moved.Open(out);
  EXPECT_EQ(out, "a");
}

static_assert(sizeof(SparseDelegate<Signature>) == 1);

TEST(SparseDelegate, LeavesTheSideTableHoweverItIsUnbound) {
  const auto table_size = &internal::SparseSlot::TableSize;
  SparseDelegate<Signature> on;
  const DelegateHandle handle = on.AddStatic(&Write, 'a');
  EXPECT_EQ(table_size(), 1U);
  handle.Unregister();
  EXPECT_EQ(table_size(), 0U);

  on.AddStatic(&Write, 'a');
  on.Clear();
  EXPECT_EQ(table_size(), 0U);

  on.AddObject(std::make_unique<Writer>().get(), &Writer::Put, 'a');
  std::string out;
  on.Broadcast(out);
  EXPECT_EQ(table_size(), 0U);

  SparseDelegate<Signature>().AddStatic(&Write, 'a');
  EXPECT_EQ(table_size(), 0U);
}

}  // namespace
}  // namespace tagbus::test
