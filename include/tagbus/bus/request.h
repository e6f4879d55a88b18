// Requests: one responder answers a question that is sent on a tag.
//
//   bus.RegisterResponder(kPrice, &shop, [](const Item& item) { return 25; });
//   absl::StatusOr<int> price = bus.Request<int>(kPrice, Item{7});
//
//   bus.RegisterResponder(kPath, &nav, [](const Trip& trip, tagbus::Reply<Path>
//   reply) {
//     workers.Run([trip, reply] { reply.Send(FindPath(trip)); });
//   });
//   absl::StatusOr<Path> path = co_await bus.Ask<Path>(kPath, trip, {.timeout =
//   2s});
//
// Every request ends exactly once: with the answer, or with a status.
//
//   kNotFound            there is no responder, or it is paused
//   kInvalidArgument     it takes or gives another type, or the tag is invalid
//   kFailedPrecondition  for Request: it kept its Reply for later
//   kAborted             it dropped its Reply, or a script's error cut it short
//   kDeadlineExceeded    the timeout passed
//   kCancelled           the bus is gone or was cleared, or the scope closed
//   kResourceExhausted   the nesting limit was reached
//
// A responder may also answer with a status of its own.

#ifndef TAGBUS_BUS_REQUEST_H_
#define TAGBUS_BUS_REQUEST_H_

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tagbus/bus/internal/wait.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/bus/task.h"
#include "tagbus/core/memory.h"

namespace tagbus {

// The means to answer later, from any thread. It may be copied, and may outlive
// the bus. If the last copy goes unsent, the request ends with kAborted.
template <class A>
class Reply {
 public:
  Reply() = default;
  explicit Reply(std::shared_ptr<internal::Wait> wait)
      : shared_(std::allocate_shared<Shared>(internal::HookAllocator<Shared>(),
                                             std::move(wait))) {}

  // The answer arrives in a flush, unless the request has ended by then. False
  // if one has been sent already.
  bool Send(absl::StatusOr<A> answer,
            SourceLocation where = SourceLocation::Current()) const {
    if (shared_ == nullptr || !shared_->wait->Claim()) return false;
    internal::Wait& wait = *shared_->wait;
    if (!answer.ok()) {
      wait.send(wait, answer.status(), internal::kNoValue, nullptr, where);
    } else if constexpr (std::is_same_v<A, AnyAnswer>) {
      wait.send(wait, {}, answer->Ops(), answer->Data(), where);
    } else {
      wait.send(wait, {}, internal::kValueOps<A>, std::addressof(*answer),
                where);
    }
    return true;
  }

  // What the request was made for, which may be AnyAnswer.
  TypeId WantedType() const {
    return shared_ != nullptr ? shared_->wait->answer_type : TypeId();
  }

 private:
  struct Shared {
    explicit Shared(std::shared_ptr<internal::Wait> its_wait)
        : wait(std::move(its_wait)) {}
    ~Shared() {
      if (!wait->Claim()) return;
      wait->send(*wait,
                 wait->Failure(absl::StatusCode::kAborted,
                               "ended when its responder dropped the Reply"),
                 internal::kNoValue, nullptr, {});
    }
    std::shared_ptr<internal::Wait> wait;
  };

  std::shared_ptr<Shared> shared_;
};

// What Ask gives: await it, or poll it. Destroying it ends the request.
template <class A>
class [[nodiscard]] Answer : private internal::Awaited {
 public:
  using Awaited::Awaited;
  using Awaited::kTaskMayAwait;

  bool IsReady() const {
    return GetWait() != nullptr && GetWait()->outcome.has_value();
  }
  // Moves the answer out. It is kUnavailable until `IsReady()`.
  absl::StatusOr<A> Take() {
    if (!IsReady())
      return absl::UnavailableError("the request has not ended yet");
    return static_cast<internal::WaitFor<A>&>(*GetWait()).Take();
  }

  // Gives an absl::StatusOr<A>, to one coroutine.
  auto operator co_await() {
    struct Taker : Awaiter {
      using Awaiter::Awaiter;
      absl::StatusOr<A> await_resume() const {
        return static_cast<internal::WaitFor<A>&>(this->GetWait()).Take();
      }
    };
    return Taker(GetWait());
  }
};

// What MessageBus::Delay gives, to be awaited.
class [[nodiscard]] Delayed : private internal::Awaited {
 public:
  using Awaited::Awaited;
  using Awaited::kTaskMayAwait;

  Awaiter operator co_await() const { return Awaiter(GetWait()); }
};

namespace internal {

// The frame of a request points to this.
template <class A>
struct QuestionFor : Question {
  explicit QuestionFor(const MessageView& message)
      : Question{message, TypeId::Of<A>(),
                 [](Question& self) -> std::shared_ptr<Wait> {
                   return static_cast<QuestionFor&>(self).GetWait();
                 },
                 std::is_same_v<A, AnyAnswer>} {
    static_assert(std::is_object_v<A> && std::is_same_v<A, std::remove_cv_t<A>>,
                  "tagbus: an answer is a plain value: for none, use bool or "
                  "an empty struct");
  }

  // A Request makes one only for a responder that takes a Reply.
  const std::shared_ptr<WaitFor<A>>& GetWait() {
    if (wait == nullptr) {
      wait = std::allocate_shared<WaitFor<A>>(HookAllocator<WaitFor<A>>());
      wait->request = WithPayload({}, nullptr);
    }
    return wait;
  }

  std::optional<absl::StatusOr<A>> at_once;
  std::shared_ptr<WaitFor<A>> wait;
};

template <class R>
struct Unwrapped {
  using Type = std::remove_cvref_t<R>;
};
template <class A>
struct Unwrapped<absl::StatusOr<A>> : Unwrapped<A> {};

// `Heard` is the adapter of a listener with the parameters before any Reply.
template <class A, bool kLater, class Heard>
struct ResponderAdapter : Heard {
  static constexpr bool kIsResponder = !std::is_void_v<A> && Heard::kIsListener;

  template <class Parts, class Fn>
  static constexpr ListenerTraits kTraits{
      Role::kResponder, Heard::kEdits, &FunctionIn<Parts>,
      TypeId::Of<typename Heard::Taken>(), TypeId::Of<A>()};

  template <class Owner, class Fn>
  static constexpr bool kCallable =
      (kLater && Heard::template kCallable<Owner, Fn, Reply<A>>) ||
      (!kLater && Heard::template kCallable<Owner, Fn>);

  template <class Fn, class Owner>
  TAGBUS_ALWAYS_INLINE static void Call(Fn& fn, Owner& owner, Frame& frame,
                                        const void* payload, TypeId type) {
    auto& question = static_cast<Question&>(
        const_cast<MessageView&>(static_cast<MessageFrame&>(frame).Message()));
    if constexpr (kLater) {
      Heard::Invoke(fn, owner, frame, payload, type,
                    Reply<A>(question.get_wait(question)));
    } else {
      auto given = Heard::Invoke(fn, owner, frame, payload, type);
      if (std::is_same_v<A, AnyAnswer> || question.takes_any_answer)
          [[unlikely]] {
        Reply<A>(question.get_wait(question))
            .Send(std::move(given), question.SentFrom());
        return;
      }
      const auto& answer =
          static_cast<QuestionFor<A>&>(question).at_once.emplace(
              std::move(given));
      if (answer.ok()) question.answer = std::addressof(*answer);
    }
  }
};

template <class T>
struct ReplyOf {
  using Type = void;
};
template <class A>
struct ReplyOf<Reply<A>> {
  using Type = A;
};
template <class T>
using Replied = typename ReplyOf<std::remove_cvref_t<T>>::Type;

template <class Function>
struct ResponderFor {
  static constexpr bool kIsResponder = false;
  static constexpr bool kIsListener = false;
  using Taken = void;
};
template <class R, class... Params>
struct ResponderFor<R(Params...)>
    : ResponderAdapter<typename Unwrapped<R>::Type, false,
                       AdapterFor<void(Params...)>> {};
template <class Last>
struct ResponderFor<void(Last)>
    : ResponderAdapter<Replied<Last>, true, AdapterFor<void()>> {};
template <class First, class Last>
struct ResponderFor<void(First, Last)>
    : ResponderAdapter<Replied<Last>, true, AdapterFor<void(First)>> {};
template <class First, class Second, class Last>
struct ResponderFor<void(First, Second, Last)>
    : ResponderAdapter<Replied<Last>, true, AdapterFor<void(First, Second)>> {};

// MessageBus's templates end here, so that its header need not include
// Abseil's.
template <class A>
struct Requests {
  TAGBUS_ALWAYS_INLINE static absl::StatusOr<A> Request(
      BusCore* bus, const MessageView& message) {
    QuestionFor<A> question(message);
    if (absl::Status status = PoseQuestion(bus, question); !status.ok())
        [[unlikely]] {
      return status;
    }
    if (question.at_once.has_value()) return std::move(*question.at_once);
    question.GetWait()->EndRequest();
    return question.wait->Take();
  }

  static Answer<A> Ask(BusCore* bus, const MessageView& message,
                       const AskOptions& options) {
    QuestionFor<A> question(message);
    WaitFor<A>& wait = *question.GetWait();
    const ListenerHandle listener =
        StartWait(bus, question.wait, options.scope, options.timeout);
    Answer<A> answer(question.wait, listener);
    if (wait.outcome.has_value()) return answer;
    question.waiter = listener.Id().serial;
    if (absl::Status status = PoseQuestion(bus, question); !status.ok())
      question.at_once.emplace(std::move(status));
    if (question.at_once.has_value()) {
      wait.reply = std::move(*question.at_once);
      wait.outcome = absl::OkStatus();
      listener.Unregister({});
    }
    return answer;
  }
};

template <>
struct Requests<void> {
  static Delayed Delay(BusCore* bus, GameTime length, const ScopeRef& scope,
                       SourceLocation where) {
    auto wait = std::allocate_shared<Wait>(HookAllocator<Wait>());
    wait->request = {{}, nullptr, DelayTag(), {}, where};
    wait->is_delay = true;
    const ListenerHandle listener = StartWait(bus, wait, scope, length);
    return {std::move(wait), listener};
  }
};

}  // namespace internal
}  // namespace tagbus

#endif  // TAGBUS_BUS_REQUEST_H_
