// The one path from a message to its listeners, whether it was broadcast,
// queued, retained or replayed. BusCore::Broadcast is its common case, inlined.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "src/bus/bus_state.h"
#include "tagbus/core/diagnostics.h"

namespace tagbus::internal {

// Tells the observer of one message, for as long as it is the same observer,
// and makes that message the cause of what this thread sends meanwhile.
class BusState::Observation {
 public:
  Observation(BusState& bus, const MessageView& message, Origin origin,
              std::uint64_t cause)
      : bus_(bus), changes_(bus.observer_changes_), outer_(innermost) {
    if (origin != Origin::kQueue) cause = CurrentCause(&bus);
    number_ = bus.observer_->OnMessage(message, origin, cause);
    cause_of_nested_ = number_ != 0 ? number_ : cause;
    innermost = this;
  }
  Observation(const Observation&) = delete;
  Observation& operator=(const Observation&) = delete;
  ~Observation() {
    innermost = outer_;
    if (IsWanted()) bus_.observer_->OnMessageEnd(number_, result_);
  }

  static std::uint64_t Cause(const BusState* bus) {
    for (const Observation* o = innermost; o != nullptr; o = o->outer_) {
      if (&o->bus_ == bus)
        return o->changes_ == bus->observer_changes_ ? o->cause_of_nested_ : 0;
    }
    return 0;
  }

  bool IsWanted() const {
    return number_ != 0 && changes_ == bus_.observer_changes_;
  }
  void Tell(SourceLocation registered_at, Turn turn) const {
    if (IsWanted()) bus_.observer_->OnTurn(number_, registered_at, turn);
  }
  BroadcastResult End(BroadcastResult result) { return result_ = result; }

 private:
  static constinit thread_local inline const Observation* innermost = nullptr;

  BusState& bus_;
  std::uint64_t changes_;
  const Observation* outer_;
  std::uint64_t number_;
  std::uint64_t cause_of_nested_;
  BroadcastResult result_;
};

std::uint64_t BusState::CurrentCause(const BusState* bus) {
  return Observation::Cause(bus);
}

BroadcastResult BusCore::BroadcastUnready(Tag tag, const void* payload,
                                          TypeId type, SourceLocation where) {
  auto& bus = static_cast<BusState&>(*this);
  if (!BusState::Admits(&bus, tag, {}, "broadcast", where))
    return {.refused = true};
  if (!IsDelivering() && !IsClosed() && bus.Observer() == nullptr) {
    const ReadySpan row = bus.GetRouter().Refresh(tag);
    bus.PublishRows();
    if (row.IsEmpty()) return {};
    if (row.CanRun()) return RunRow(row, tag, payload, type, where);
  }
  return bus.Deliver({type, payload, tag, {}, where}, Origin::kBroadcast);
}

BroadcastResult BusState::Deliver(const MessageView& message, Origin origin,
                                  std::uint64_t cause, ListenerId only) {
  if (IsClosed()) return {.refused = true};
  // Declared first: its end may be the state's.
  const Delivery delivery(*this);
  const Entry* alone = origin == Origin::kReplay ? Find(only) : nullptr;
  const Router::Route route =
      alone != nullptr
          ? Router::Route(router_, ChannelOf(*alone), *alone)
          : Router::Route(router_, message.Channel(), message.GetTarget());
  PublishRows();

  NestedFrame frame{
      {{this}, message.Channel(), message.SentFrom(), &message.GetTarget()},
      delivery,
      top_,
      origin,
      false};
  top_ = &frame;
  const absl::Cleanup pop = [&] { top_ = frame.outer; };
  // A message that nobody would hear nests no deeper.
  const auto is_gone = [this](const Entry& entry, const Span& /*span*/) {
    return !Has(IdOf(entry));
  };
  const bool refused =
      delivery.IsTooDeep() && !route.ForEach(is_gone) && !delivery.IsAllowed();

  if (observer_ == nullptr) [[likely]] {
    return {.stopped = !refused && !RunRoute(route, frame, message),
            .refused = refused};
  }
  Observation observation(*this, message, origin, cause);
  return observation.End(
      {.stopped = !refused && !RunObserved(route, frame, message, observation),
       .refused = refused});
}

// Returns false if stopped.
bool BusState::RunRoute(const Router::Route& route, const NestedFrame& frame,
                        const MessageView& message) {
  for (std::size_t i = 0; i < route.Size(); ++i) {
    const Entry* entry = route[i].begin;
    const Entry* end = route[i].end;
    const bool mortal = route[i].targeted && !frame.target->Id().has_value();
    if (!mortal && frame.origin != Origin::kRetained) [[likely]] {
      if (frame.delivery.Run(entry, end, frame, message.Data(), message.Type()))
        continue;
      return false;
    }
    // What can end between two listeners is checked before each.
    for (; entry != end && !frame.superseded &&
           !(mortal && frame.target->IsDead());
         ++entry) {
      if (!RunFrom(entry, entry + 1, frame, message.Data(), message.Type()))
        return false;
    }
  }
  return true;
}

// What its thunk is about to do with `entry`.
Turn BusState::Foresee(const Entry& entry, bool targeted,
                       const NestedFrame& frame, TypeId type) const {
  const Entry* listener = Resolve(entry);
  if (listener == nullptr) return Turn::kUnregistered;
  if (frame.superseded) return Turn::kSuperseded;
  if (targeted && frame.target->IsDead()) return Turn::kTargetDead;
  if (!IsLive(*listener)) return Turn::kOwnerDead;
  return listener->Takes(type) ? Turn::kRan : Turn::kWrongType;
}

bool BusState::RunObserved(const Router::Route& route, const NestedFrame& frame,
                           const MessageView& message,
                           Observation& observation) {
  if (!observation.IsWanted()) return RunRoute(route, frame, message);
  // Noted first, since a listener removed before its turn leaves no record.
  const std::size_t first = awaiting_.size();
  const absl::Cleanup pop = [&] { awaiting_.resize(first); };
  route.ForEach([&](const Entry& entry, const Span& span) {
    Awaiting& next = awaiting_.emplace_back();
    next.entry = &entry;
    next.targeted = span.targeted;
    next.registered_at = RecordOf(entry).Where();
    return true;
  });

  bool stopped = false;
  for (std::size_t i = first; i < awaiting_.size(); ++i) {
    const Awaiting next = awaiting_[i];
    Turn turn =
        stopped ? Turn::kAfterStop
                : Foresee(*next.entry, next.targeted, frame, message.Type());
    const absl::Cleanup tell = [&] {
      observation.Tell(next.registered_at, turn);
    };
    // The thunk also does the reporting and removing that a skip calls for.
    if (turn != Turn::kRan && turn != Turn::kWrongType &&
        turn != Turn::kOwnerDead)
      continue;
    const Turn foreseen = std::exchange(turn, Turn::kThrew);
    stopped = !RunFrom(next.entry, next.entry + 1, frame, message.Data(),
                       message.Type());
    turn = stopped ? Turn::kRanAndStopped : foreseen;
  }
  return !stopped;
}

std::string BusState::DescribeNesting() const {
  Vector<Tag> tags;
  for (const NestedFrame* frame = top_; frame != nullptr;
       frame = frame->outer) {
    tags.push_back(frame->tag);
  }
  if (IsInReadyRun()) tags.push_back(ReadyFrame().tag);
  // The start says how it began and the end shows the cycle.
  constexpr std::size_t kShown = 16;
  std::string chain;
  for (std::size_t i = 0; i < tags.size(); ++i) {
    if (i < kShown || i + kShown >= tags.size()) {
      chain += Concat(i == 0 ? "" : " > ", tags[tags.size() - 1 - i].Name());
    } else if (i == kShown) {
      chain += " > ...";
    }
  }
  return chain;
}

Mismatch BusState::OnTypeMismatch(const Entry& entry, const Frame& frame,
                                  TypeId sent, TypeId taken) {
  const auto& message = static_cast<const MessageFrame&>(frame);
  const std::string_view near_miss = ExplainNearMiss(sent, taken);
  const Tag own_tag = ChannelOf(entry).tag;
  if (own_tag != message.tag && near_miss.empty())
    return Mismatch::kJustAFilter;

  const Record& record = RecordOf(entry);
  Mismatches& reported = mismatches_[entry.binding.slot];
  if (reported.serial != record.serial) reported = {record.serial, {}};
  // Never read through: the type's module may be unloaded.
  const std::uint64_t key = !sent.IsVoid() && sent.Info()->declared
                                ? sent.Info()->name_hash + sent.Info()->size
                                : reinterpret_cast<std::uintptr_t>(sent.Info());
  if (std::ranges::find(reported.types, key) != reported.types.end())
    return Mismatch::kFault;
  reported.types.push_back(key);
  Report("the listener on \"", own_tag.Name(), "\" registered at ",
         record.Where(), " takes ", taken.Name(), ", so it skipped ",
         sent.IsVoid() ? "a message without a payload" : sent.Name(),
         " sent on \"", message.tag.Name(), "\" from ", message.where,
         near_miss.empty() ? "" : "; ", near_miss);
  return Mismatch::kFault;
}

}  // namespace tagbus::internal
