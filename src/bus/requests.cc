// Takes a request to its responder. That is a listener in a list that
// broadcasts do not reach, and a request is a message whose route is that one
// listener.

#include <string_view>

#include "absl/status/status.h"
#include "src/bus/bus_state.h"
#include "src/bus/order.h"
#include "tagbus/bus/internal/bus_adapter.h"
#include "tagbus/bus/internal/wait.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {

using Obstacle = Question::Obstacle;

Listener* BusState::FindResponder(Tag tag, const Target& target) {
  Listener* found = nullptr;
  const auto search = [&](const Route& part) {
    for (Route::Place at = part.begin; found == nullptr && at != part.end;
         ++at) {
      if (listeners.IsLive(**at)) found = *at;
    }
  };
  if (target.IsNone()) {
    search(router_.RespondersOf(tag));
  } else {
    targets_.ForEachOn(ListKeyOf(tag, kResponderKey), target, search);
  }
  return found;
}

TAGBUS_ALWAYS_INLINE bool BusState::Pose(Question& question) {
  const Call call(*this);
  const auto fail = [&question](Obstacle obstacle) {
    question.obstacle = obstacle;
    return false;
  };
  const Tag tag = question.Channel();
  if (!Admits(this, tag, {}, "ask", question.SentFrom()))
    return fail(Obstacle::kInvalidTag);
  if (closed_) return fail(Obstacle::kClosed);
  Listener* responder = question.GetTarget().IsNone()
                            ? nullptr
                            : FindResponder(tag, question.GetTarget());
  if (responder == nullptr || responder->IsPaused())
    responder = FindResponder(tag, {});

  Route route;
  if (responder != nullptr && !responder->IsPaused()) {
    const TypeId takes = responder->PayloadType();
    const TypeId gives = TraitsOf(*responder).answer;
    const bool fits =
        (takes.IsVoid() || takes == question.Type() ||
         question.Type().IsA(takes)) &&
        (gives == question.answer_type || question.takes_any_answer ||
         gives == TypeId::Of<AnyAnswer>()) &&
        (responder->flags.edits == 0 || question.IsEditable());
    if (fits) {
      route = {&responder, &responder + 1};
      question.obstacle = Obstacle::kTooDeep;  // Nothing else can stop it now.
    } else {
      question.obstacle = Obstacle::kWrongType;
      question.responder_takes = takes;
      question.responder_gives = gives;
      question.responder_at = responder->Where();
    }
  }
  if (observers_.IsEmpty() && shield_ == nullptr &&
      listeners.CanNestUnchecked()) [[likely]] {
    Deliver(route, question, Origin::kRequest);
  } else {
    DeliverObserved(route, question, Origin::kRequest, nullptr);
  }
  return question.was_heard;
}

bool PoseQuestion(BusCore* bus, Question& question) {
  return StateOf(bus).Pose(question);
}

absl::Status WhyUnheard(const Question& question) {
  const auto request = [&question](const auto&... rest) {
    return Concat("the request on \"", question.Channel().Name(), "\" ",
                  rest...);
  };
  switch (question.obstacle) {
    case Obstacle::kNoResponder:
      return absl::NotFoundError(request("has no responder"));
    case Obstacle::kInvalidTag:
      return absl::InvalidArgumentError("the request's tag is invalid");
    case Obstacle::kClosed:
      return absl::CancelledError(request("ended because its bus is gone"));
    case Obstacle::kTooDeep:
      return absl::ResourceExhaustedError(
          request("was refused at the nesting limit"));
    case Obstacle::kCutShort:
      return absl::AbortedError(
          request("ended with an error in its responder"));
    case Obstacle::kWrongType:
      break;
  }
  const TypeId sent = question.Type();
  const TypeId takes = question.responder_takes;
  std::string_view hint = ExplainNearMiss(sent, takes);
  if (hint.empty())
    hint = ExplainNearMiss(question.answer_type, question.responder_gives);
  if (question.answer_type == question.responder_gives && sent.IsA(takes))
    hint =
        "it edits the question, so send a temporary or "
        "tagbus::Editable(variable)";
  return absl::InvalidArgumentError(request(
      "gives ", sent.Name(), " and wants ", question.answer_type.Name(),
      ", but its responder, registered at ", question.responder_at, ", takes ",
      takes.IsVoid() ? "anything" : takes.Name(), " and gives ",
      question.responder_gives.Name(), hint.empty() ? "" : "; ", hint));
}

}  // namespace tagbus::internal
