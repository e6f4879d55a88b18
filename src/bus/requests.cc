// Takes a request to its responder. That is a listener in a list that
// broadcasts do not reach, and a request is a message whose route is that one
// listener.

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "src/bus/bus_state.h"
#include "tagbus/bus/internal/bus_adapter.h"
#include "tagbus/bus/internal/wait.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {
namespace {

template <class... Rest>
std::string Describing(const Question& question, const Rest&... rest) {
  return Concat("the request on \"", question.Channel().Name(), "\" ", rest...);
}

absl::Status CheckFit(const Question& question, const Listener& responder) {
  const TypeId sent = question.Type();
  const TypeId takes = responder.PayloadType();
  const TypeId gives = TraitsOf(responder).answer;
  std::string_view hint;
  const bool answer_fits = gives == question.answer_type ||
                           question.takes_any_answer ||
                           gives == TypeId::Of<AnyAnswer>();
  if ((takes.IsVoid() || sent.IsA(takes)) && answer_fits) {
    if (responder.flags.edits == 0 || question.IsEditable())
      return absl::OkStatus();
    hint =
        "it edits the question, so send a temporary or "
        "tagbus::Editable(variable)";
  }
  if (hint.empty()) hint = ExplainNearMiss(sent, takes);
  if (hint.empty()) hint = ExplainNearMiss(question.answer_type, gives);
  return absl::InvalidArgumentError(Describing(
      question, "gives ", sent.Name(), " and wants ",
      question.answer_type.Name(), ", but its responder, registered at ",
      responder.Where(), ", takes ", takes.IsVoid() ? "anything" : takes.Name(),
      " and gives ", gives.Name(), hint.empty() ? "" : "; ", hint));
}

}  // namespace

TAGBUS_ALWAYS_INLINE absl::Status BusState::Pose(Question& question) {
  Listener* responder = nullptr;
  if (!question.GetTarget().IsNone())
    responder = FindResponder(question.Channel(), question.GetTarget());
  if (responder == nullptr || responder->IsPaused())
    responder = FindResponder(question.Channel(), {});
  if (kChecksThreads || responder == nullptr ||
      responder->ops != &responder->Kind().alone || !observers_.IsEmpty() ||
      shield_ != nullptr || !listeners.CanNestUnchecked() ||
      responder->flags.edits != 0 ||
      TraitsOf(*responder).answer.Info() != question.answer_type.Info() ||
      TraitsOf(*responder).question.Info() != question.Type().Info())
      [[unlikely]] {
    return PoseSlowly(question, responder);
  }
  Listener* const route[] = {responder};
  Deliver({route, route + 1}, question, Origin::kRequest);
  return absl::OkStatus();
}

// Observers see a request that fails too.
TAGBUS_NOINLINE absl::Status BusState::PoseSlowly(Question& question,
                                                  Listener* responder) {
  const Call call(*this);
  if (!Admits(this, question.Channel(), {}, "ask", question.SentFrom()))
    return absl::InvalidArgumentError("the request's tag is invalid");
  if (closed_)
    return absl::CancelledError(
        Describing(question, "ended because its bus is gone"));
  absl::Status status =
      responder == nullptr || responder->IsPaused()
          ? absl::NotFoundError(Describing(question, "has no responder"))
          : CheckFit(question, *responder);
  const Route route(&responder, &responder + (status.ok() ? 1 : 0));
  if (DeliverObserved(route, question, Origin::kRequest, nullptr).refused)
    return absl::ResourceExhaustedError(
        Describing(question, "was refused at the nesting limit"));
  if (question.was_cut_short)
    return absl::AbortedError(
        Describing(question, "ended with an error in its responder"));
  return status;
}

absl::Status PoseQuestion(BusCore* bus, Question& question) {
  return StateOf(bus).Pose(question);
}

}  // namespace tagbus::internal
