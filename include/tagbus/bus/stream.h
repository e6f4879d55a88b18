// Messages for a coroutine to await, in a tagbus::Task or a type of your own.
//
//   tagbus::Task Quest(tagbus::MessageBus& bus, Player* player) {
//     auto kills = bus.Listen<Kill>(kKilled, player);
//     while (std::optional<Kill> kill = co_await kills.Next()) { ... }
//   }
//
// `Listen(tag, owner)`, with no type, gives a Stream<void>. That hears every
// message, also one without a payload, and gives its tag and target.
//
// A stream is registered from Listen until it is destroyed, and keeps a copy of
// each message until it is awaited. Once the bus is gone or the listener
// removed, Next gives what is left and then no value.
//
// A coroutine is never resumed after the owner has died. If its promise's
// final_suspend is std::suspend_never, nobody else will free it, so the stream
// does; any other is left to whatever holds it.

#ifndef TAGBUS_BUS_STREAM_H_
#define TAGBUS_BUS_STREAM_H_

#include <coroutine>
#include <deque>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "tagbus/bus/internal/stream_link.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/bus/task.h"
#include "tagbus/core/memory.h"

namespace tagbus {

// The tag that a message was sent on, and who it was about.
struct Envelope {
  Tag tag;
  Target target;
};

template <class T>
class [[nodiscard]] Stream {
  // What Next gives.
  using Item = std::conditional_t<std::is_void_v<T>, Envelope, T>;
  static_assert(std::is_copy_constructible_v<Item> && !internal::kBorrows<Item>,
                "tagbus: a Stream keeps copies of its messages, so their type "
                "must be copyable and not a view");

  struct State : internal::StreamLink {
    using StreamLink::StreamLink;
    using Entry = std::pair<Envelope, Item>;
    std::deque<Entry, internal::HookAllocator<Entry>> buffer;
    Envelope last;
  };

 public:
  class [[nodiscard]] Awaiter {
   public:
    static constexpr bool kTaskMayAwait = true;

    explicit Awaiter(std::shared_ptr<State> state) : state_(std::move(state)) {}
    Awaiter(Awaiter&&) noexcept = default;
    ~Awaiter() {
      if (state_ != nullptr && parked_) state_->Unpark(parked_);
    }

    // Even a ready message goes through await_suspend, which sees the promise.
    bool await_ready() const noexcept { return state_ == nullptr; }

    template <class Promise>
    bool await_suspend(std::coroutine_handle<Promise> coroutine) {
      static_assert(
          !std::is_same_v<Promise, Task::promise_type> ||
              alignof(Item) <= Task::kFrameAlignment,
          "tagbus: this message is too strictly aligned for a Task's frame");
      const internal::Waiter waiter = internal::Waiter::Of(coroutine);
      if (waiter.DestroyIfCancelled()) return true;
      const bool has_answer = !state_->buffer.empty() || !state_->IsOpen();
      if (has_answer && state_->IsOwnerAlive() && state_->MayGoOn(waiter))
        return false;
      parked_ = coroutine;
      state_->Park(waiter);
      return true;
    }

    std::optional<Item> await_resume() {
      parked_ = {};
      if (state_ == nullptr || state_->buffer.empty()) return std::nullopt;
      state_->last = state_->buffer.front().first;
      std::optional<Item> message(std::move(state_->buffer.front().second));
      state_->buffer.pop_front();
      return message;
    }

   private:
    std::shared_ptr<State> state_;
    std::coroutine_handle<> parked_;
  };

  // A stream that has ended.
  Stream() = default;
  Stream(Stream&&) noexcept = default;
  Stream& operator=(Stream other) noexcept {
    std::swap(state_, other.state_);
    std::swap(listener_, other.listener_);
    return *this;
  }
  // A coroutine that awaits it is given up, as if the owner had died: this may
  // be a member of an owner that is half destroyed.
  ~Stream() {
    if (state_ != nullptr) state_->Abandon();
  }

  // `co_await` it for a std::optional<T>, from one coroutine at a time.
  Awaiter Next() { return Awaiter(state_); }

  // Of the message that Next gave last.
  Envelope Last() const {
    return state_ != nullptr ? state_->last : Envelope();
  }

  // Stops listening. What is buffered can still be awaited.
  void Close() { listener_.Unregister(); }

 private:
  friend class MessageBus;

  // The listener. Whatever removes it ends the stream.
  class Feeder {
   public:
    Feeder(std::shared_ptr<State> state, bool once, SourceLocation where)
        : state_(std::move(state)), once_(once), where_(where) {}
    Feeder(Feeder&&) noexcept = default;
    ~Feeder() {
      if (state_ != nullptr) state_->Close();
    }

    void Feed(Tag tag, const Item* message) const {
      if (message != nullptr && !internal::CopiesWhole(*message, tag, where_))
        return;
      if (!state_->Accepts(state_->buffer.size(), tag)) return;
      const Envelope envelope{tag, state_->CurrentTarget()};
      if constexpr (std::is_void_v<T>) {
        state_->buffer.emplace_back(envelope, envelope);
      } else {
        state_->buffer.emplace_back(envelope, *message);
      }
      if (once_) state_->MarkEnded();
      state_->Wake();
    }

   private:
    std::shared_ptr<State> state_;
    bool once_;
    SourceLocation where_;
  };

  std::shared_ptr<State> state_;
  ScopedListener listener_;
};

template <class T, internal::TagArgument TagType, internal::OwnerArgument Owner>
Stream<T> MessageBus::Listen(const TagType& tag, Owner&& owner,
                             const ListenerOptions& options,
                             SourceLocation where) {
  using Shared = typename Stream<T>::State;
  Stream<T> stream;
  stream.state_ = std::allocate_shared<Shared>(
      internal::HookAllocator<Shared>(), *this, owner);
  typename Stream<T>::Feeder feeder(stream.state_, options.once, where);
  if constexpr (std::is_void_v<T>) {
    stream.listener_ = RegisterListener(
        tag, owner,
        [feeder = std::move(feeder)](Tag sent) { feeder.Feed(sent, nullptr); },
        options, where);
  } else {
    stream.listener_ = RegisterListener(
        tag, owner,
        [feeder = std::move(feeder)](Tag sent, const T& message) {
          feeder.Feed(sent, std::addressof(message));
        },
        options, where);
  }
  return stream;
}

}  // namespace tagbus

#endif  // TAGBUS_BUS_STREAM_H_
