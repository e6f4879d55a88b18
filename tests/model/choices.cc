#include "tests/model/choices.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tagbus/tags/tag_constant.h"
#include "tests/model/model.h"

namespace tagbus::test {
namespace {

constinit const std::array<TagConstant, 7> kTags = {
    TagConstant("Model.A.B.C"), TagConstant("Model.A.B"),
    TagConstant("Model.A"),     TagConstant("Model"),
    TagConstant("Model.A.B.D"), TagConstant("Model.E"),
    TagConstant("Apart")};

// A type's channel carries that type.
Message Fit(Message message) {
  if (IsByType(message.tag)) message.kind = KindOn(message.tag);
  return message;
}

// Only what can be written in C++, and only the forms that RealBus compiles.
Subscription Fit(Subscription s) {
  if (IsByType(s.tag)) {
    s.kind = KindOn(s.tag);
    s.partial = true;
  }
  if (s.style == Style::kStream) {
    s.kind = Kind::kBase;
    s.edits = false;
    if (IsByType(s.tag)) s.tag = TagOf(Kind::kBase);
  }
  if (s.role != Role::kListener) s.partial = s.replay = false;
  if (s.kind != Kind::kBase && s.kind != Kind::kUnrelated) s.edits = false;
  return s;
}

}  // namespace

Choices::Choices(std::span<const std::uint8_t> script) : script_(script) {
  // Some scripts keep to plain calls, so that the cached paths get their share.
  plainness_ += 8 * Pick(4);
}

std::size_t Choices::Pick(std::size_t choices) {
  if (script_.empty()) return 0;
  const std::size_t byte = script_.front();
  script_ = script_.subspan(1);
  return byte % choices;
}

std::size_t Choices::Rarely(std::size_t highest) {
  const std::size_t pick = Pick((2 * highest) + plainness_);
  return pick <= highest ? pick : 0;
}

std::size_t Choices::PickRecent(std::size_t count, std::size_t few) {
  return count - 1 - (Pick(few) % count);
}

Tag Choices::PickTag() {
  const std::size_t pick = Pick((2 * kTags.size()) + 3);
  if (pick < 2 * kTags.size()) return kTags[pick / 2];
  return TagOf(static_cast<Kind>(1 + pick - (2 * kTags.size())));
}

Tag Choices::PickBusyTag() { return Pick(3) == 1 ? PickTag() : Tag(kTags[1]); }

Kind Choices::PickKind() { return static_cast<Kind>((1 + Rarely(3)) % 4); }

FlushPlan Choices::PickFlush() {
  FlushPlan plan{Pick(20)};
  if (plan.messages >= 16) plan.messages = SIZE_MAX;
  if (Pick(2) == 1) plan.rounds = static_cast<int>(Pick(5));
  if (Pick(4) == 1) plan.only = PickTag();
  return plan;
}

Message Choices::PickMessage(std::size_t value) {
  return Fit(Message{PickTag(), PickKind(), value, Rarely(kTargets),
                     Rarely(kScopes), static_cast<Passing>(Pick(3))});
}

Message Choices::PickKeptMessage(std::size_t value) {
  Message message = PickMessage(value);
  if (Pick(2) == 1) message.kind = Kind::kDerived;
  return Fit(message);
}

Message Choices::PickQueuedMessage(std::size_t value) {
  Message message = PickKeptMessage(value);
  if (Pick(3) == 1) message.after = Pick(6);
  message.coalesce = Pick(3) == 1;
  if (message.coalesce) message.tag = PickBusyTag();
  return Fit(message);
}

Message Choices::PickQuestion(std::size_t value) {
  Message message = PickMessage(value);
  message.tag = PickBusyTag();
  // A responder knows a question by its value.
  if (message.kind == Kind::kAny) message.kind = Kind::kBase;
  return Fit(message);
}

Subscription Choices::PickSubscription() {
  constexpr std::array kStyles = {
      Style::kTrivial, Style::kCounting, Style::kNoting, Style::kNoting,
      Style::kNoting,  Style::kMethod,   Style::kMethod, Style::kStream};
  constexpr std::array kPriorities = {0, 1, -1, 2, -2};
  return Fit(Subscription{PickTag(), PickKind(), kStyles[Pick(kStyles.size())],
                          Pick(2) == 1, kPriorities[Rarely(4)], Rarely(1) == 1,
                          Rarely(1) == 1, Pick(kOwners + 1), Rarely(kTargets),
                          Rarely(kScopes), Rarely(2) != 0, Rarely(1) == 1});
}

Subscription Choices::PickResponder() {
  Subscription s = PickSubscription();
  s.tag = PickBusyTag();
  s.style = Style::kNoting;
  s.role = Pick(3) == 1 ? Role::kAnswers : Role::kReplies;
  return Fit(s);
}

Subscription Choices::Vary(Subscription subscription) {
  subscription.unique = Pick(4) != 1;
  switch (Pick(12)) {
    case 1:
      subscription.tag = PickTag();
      break;
    case 2:
      subscription.kind = static_cast<Kind>(Pick(4));
      break;
    case 3:
      subscription.edits = !subscription.edits;
      break;
    case 4:
      subscription.partial = !subscription.partial;
      break;
    case 5:
      subscription.target = Pick(kTargets + 1);
      break;
    case 6:
      ++subscription.priority;
      break;
    case 7:
      subscription.scope = Pick(kScopes + 1);
      break;
    default:
      break;
  }
  return Fit(subscription);
}

void Choices::PickPlace(Subscription& subscription) {
  const std::size_t pick = Pick(8);
  subscription.tag = kTags[pick / 2];
  subscription.partial = pick % 2 == 1;
}

}  // namespace tagbus::test
