#include "tagbus/delegates/delegate.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "gtest/gtest.h"
#include "tagbus/reflect/reflect.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/helpers.h"
#include "tests/support/log_capture.h"

namespace tagbus::test {
namespace {

int Digits(int a, int b, int c) { return (a * 100) + (b * 10) + c; }

struct Adder : Object {
  int Add(int x) { return total += x; }
  int Peek(int a, int b, int c) const { return total + Digits(a, b, c); }
  int total = 1000;
};
TAGBUS_REFLECT(Adder, "test.Adder", &Adder::Add, &Adder::Peek);

using IntDelegate = Delegate<int(int)>;

TEST(Delegate, EveryFamilyPassesBoundArgumentsAfterTheCalls) {
  const auto adder = std::make_shared<Adder>();
  const auto lambda = [](int a, int b, int c) {
    return 1000 + Digits(a, b, c);
  };
  for (const IntDelegate& delegate :
       {IntDelegate::CreateLambda(lambda, 2, 3),
        IntDelegate::CreateWeakLambda(adder.get(), lambda, 2, 3),
        IntDelegate::CreateRaw(adder.get(), &Adder::Peek, 2, 3),
        IntDelegate::CreateRaw<&Adder::Peek>(adder.get(), 2, 3),
        IntDelegate::CreateShared(adder, &Adder::Peek, 2, 3),
        IntDelegate::CreateShared<&Adder::Peek>(
            std::weak_ptr<const Adder>(adder), 2, 3),
        IntDelegate::CreateObject(&std::as_const(*adder), &Adder::Peek, 2, 3),
        IntDelegate::CreateObject<&Adder::Peek>(adder.get(), 2, 3),
        IntDelegate::CreateFunction(adder.get(), "Peek", 2, 3),
        IntDelegate::CreateFunction(adder, "Peek", 2, 3)}) {
    EXPECT_EQ(delegate.Execute(1), 1123);
  }
  EXPECT_EQ(IntDelegate::CreateStatic(Digits, 2, 3).Execute(1), 123);
  EXPECT_EQ(IntDelegate::CreateStatic<&Digits>(2, 3).Execute(1), 123);
}

TEST(Delegate, IsUnboundOnceItsOwnerIsDead) {
  auto adder = std::make_shared<Adder>();
  IntDelegate object;
  IntDelegate shared;
  object.BindObject(adder.get(), &Adder::Add);
  shared.BindShared(adder, &Adder::Add);
  EXPECT_EQ(object.ExecuteIfBound(1), 1001);
  EXPECT_TRUE(shared.IsBoundTo(adder.get()) && object.IsBoundTo(adder));
  adder.reset();
  EXPECT_FALSE(object.IsBound() || shared.IsBound());
  EXPECT_EQ(object.ExecuteIfBound(1), std::nullopt);
  EXPECT_EQ(shared.ExecuteIfBound(1), std::nullopt);
}

TEST(DelegateDeathTest, ExecutingAnUnboundOneStopsTheProgram) {
  IntDelegate delegate;
  EXPECT_DEATH(delegate.Execute(1), "not bound: use ExecuteIfBound");
  delegate.BindObject(std::make_unique<Adder>().get(), &Adder::Add);
  EXPECT_DEATH(delegate.Execute(1), "owner has died");
}

TEST(Delegate, ANullFunctionOrOwnerLeavesItUnbound) {
  IntDelegate delegate = IntDelegate::CreateLambda([](int x) { return x; });
  EXPECT_FALSE(delegate.BindStatic(static_cast<int (*)(int)>(nullptr)));
  EXPECT_FALSE(delegate.BindLambda(std::function<int(int)>()));
  EXPECT_FALSE(delegate.BindObject(static_cast<Adder*>(nullptr), &Adder::Add));
  EXPECT_FALSE(delegate.IsBound());
}

TEST(Delegate, AWrongNameIsReportedWithWhatExists) {
  LogCapture log;
  Adder adder;
  IntDelegate delegate;
  EXPECT_FALSE(delegate.BindFunction(&adder, "Peek"));
  EXPECT_TRUE(IsOneLine(log.Take(), "Peek is not int(int)", "Add as int(int)"));
}

TEST(Delegate, CopiesAreIndependentAndKeepTheirState) {
  IntDelegate first =
      IntDelegate::CreateLambda([sum = 0](int x) mutable { return sum += x; });
  first.Execute(1);
  const IntDelegate second = first;
  EXPECT_EQ(first.Execute(10), 11);
  EXPECT_EQ(second.Execute(100), 101);
  const IntDelegate third = std::move(first);
  EXPECT_EQ(third.Execute(1), 12);
  EXPECT_FALSE(first.IsBound());  // NOLINT(bugprone-use-after-move)
}

TEST(Delegate, MayBeReboundOrDestroyedWhileItRuns) {
  auto delegate = std::make_unique<Delegate<std::string()>>();
  delegate->BindLambda([&delegate, text = std::string(100, 'x')] {
    delegate->BindLambda([&delegate, number = 7] {
      delegate.reset();
      return std::to_string(number);
    });
    return text;
  });
  EXPECT_EQ(delegate->Execute(), std::string(100, 'x'));
  EXPECT_EQ(delegate->Execute(), "7");
}

TEST(Delegate, AMethodAllocatesNothingAndALargeCaptureUsesTheHook) {
  const auto adder = std::make_shared<Adder>();
  const AllocationCounter counter;
  IntDelegate delegate;
  delegate.BindObject(adder.get(), &Adder::Peek, 1, 2);
  delegate.BindShared(adder, &Adder::Add);
  delegate.BindFunction(adder.get(), "Add");
  EXPECT_EQ(counter.Allocations(), 0);
  struct alignas(128) Aligned {
    std::array<int, 3> numbers{};
  };
  delegate.BindLambda([aligned = Aligned()](int /*x*/) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(&aligned) % 128);
  });
  EXPECT_EQ(counter.Allocations(), 1);
  EXPECT_EQ(delegate.Execute(0), 0);
  delegate.Unbind();
  EXPECT_EQ(counter.BytesInUse(), 0);
}

TEST(Delegate, MayReturnAReferenceToWhatItCaptured) {
  const auto get = Delegate<const int&()>::CreateLambda(
      [kept = 5]() -> const int& { return kept; });
  EXPECT_EQ(&get.Execute(), get.ExecuteIfBound());
  EXPECT_EQ(get.Execute(), 5);
}

TEST(Delegate, ABoundLiteralConvertsWithoutAWarning) {
  const auto scale = [](float factor, std::size_t times) {
    return factor * static_cast<float>(times);
  };
  EXPECT_EQ(Delegate<float()>::CreateLambda(scale, 2.0, 3).Execute(), 6);
}

TEST(Delegate, TakesMoveOnlyArgumentsAndReturnsReferencesOrNothing) {
  int kept = 0;
  Delegate<int&(std::unique_ptr<int>)> store;
  EXPECT_EQ(store.ExecuteIfBound(nullptr), nullptr);
  store.BindLambda(
      [&kept](std::unique_ptr<int> number) -> int& { return kept = *number; });
  EXPECT_EQ(store.ExecuteIfBound(std::make_unique<int>(5)), &kept);
  EXPECT_EQ(kept, 5);

  Delegate<void(int&)> clear;
  EXPECT_FALSE(clear.ExecuteIfBound(kept));
  clear.BindLambda([](int& number) { return number = 0; });
  EXPECT_TRUE(clear.ExecuteIfBound(kept));
  EXPECT_EQ(kept, 0);
}

}  // namespace
}  // namespace tagbus::test
