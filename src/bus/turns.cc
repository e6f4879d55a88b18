// The slow turns of a listener: a derived or wrong payload type, a message that
// it may not edit, `once`, and a
// target that can die.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "src/bus/bus_state.h"
#include "src/bus/order.h"
#include "tagbus/bus/internal/bus_adapter.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/tags/channel_type.h"

namespace tagbus::internal {
namespace {

BusState& BusOf(const Frame& frame) {
  return static_cast<BusState&>(frame.Host());
}

void SkipWrongType(Listener& listener, Frame& frame) {
  if (!listener.IsOwnerAlive()) return frame.SkipDead(listener);
  frame.Skip(Turn::kWrongType);
  if (BusOf(frame).ReportWrongType(
          listener, static_cast<MessageFrame&>(frame).Message()) ||
      listener.ops != &listener.Kind().in_run) {
    return;
  }
  // The rest of its run on that tag filter the type out as well.
  for (Route& rest = frame.Rest(); !rest.IsEmpty(); ++rest.begin) {
    const Listener& next = **rest.begin;
    if (next.ops != listener.ops || next.group != listener.group ||
        !next.IsOwnerAlive()) {
      break;
    }
  }
}

// Skips a listener that edits, unless the message allows that.
bool SkipsNotEditable(Listener& listener, Frame& frame) {
  const MessageView& message = static_cast<MessageFrame&>(frame).Message();
  if (listener.flags.edits == 0 || message.IsEditable()) return false;
  if (listener.IsOwnerAlive()) {
    frame.Skip(Turn::kNotEditable);
    BusOf(frame).ReportNotEditable(listener, message);
  } else {
    frame.SkipDead(listener);
  }
  return true;
}

void NoteCutShort(MessageFrame& frame) {
  frame.Skip(Turn::kThrew);
  if (static_cast<Origin>(frame.Mark()) != Origin::kRequest) return;
  static_cast<Question&>(const_cast<MessageView&>(frame.Message()))
      .was_cut_short = true;
}

}  // namespace

void RunConverted(Listener& listener, const void* payload, Frame& frame,
                  TypeId type) {
  const TypeId taken = listener.PayloadType();
  const void* base = type.Cast(payload, taken);
  if (base == nullptr) return SkipWrongType(listener, frame);
  if (SkipsNotEditable(listener, frame)) return;
  listener.ops->thunk(listener, base, frame, taken);
}

void RunGuarded(Listener& listener, const void* payload, Frame& frame,
                TypeId type) {
  BusState& bus = BusOf(frame);
  if (listener.flags.target_can_die != 0 && bus.IsTargetDead(listener))
    return frame.SkipDead(listener, Turn::kTargetDead);
  const ListenerKind& kind = listener.Kind();
  if (const TypeId taken = listener.PayloadType(); !taken.IsVoid()) {
    payload = type.Cast(payload, taken);
    if (payload == nullptr) return SkipWrongType(listener, frame);
    type = taken;
  }
  if (SkipsNotEditable(listener, frame)) return;
  std::optional<BoxPin> pin;
  if (listener.flags.once != 0) {
    if (kind.binding.boxed) pin.emplace(listener.binding.Read<BoxHeader*>());
    bus.RemoveOnce(listener);
  }
  kind.alone.thunk(listener, payload, frame, type);
}

void BusState::RunTurn(Frame& frame) {
  const auto turn = [](void* context) {
    auto& running = *static_cast<MessageFrame*>(context);
    running.Run(running.Message().Data(), running.Message().Type());
  };
  auto* const context = static_cast<MessageFrame*>(&frame);
  ListenerShield* const shield = BusOf(frame).shield_;
  const Listener& listener = **frame.Rest().begin;
  if (shield == nullptr || listener.IsRemoved()) return turn(context);
  if (!listener.Kind().binding.boxed) {
    if (!shield->Run(turn, context)) NoteCutShort(*context);
    return;
  }
  auto* const box = listener.binding.Read<BoxHeader*>();
  const BoxPin pin(box);
  const std::size_t references = box->references;
  if (shield->Run(turn, context)) return;
  NoteCutShort(*context);
  // The jump has skipped the ends of the turn's own pins.
  box->references = references - (listener.IsRemoved() ? 1 : 0);
}

void ReportSliced(TypeId type, Tag tag, SourceLocation where) {
  Report(where, ": a message on \"", tag.Name(),
         "\" was not kept: it is more than a ", type.Name(),
         ", and a copy would lose the rest; use its own type, or wrap a "
         "shared_ptr to it in a struct");
}

bool BusState::IsFirstReport(const Listener& listener, std::uint64_t fault) {
  auto& [serial, reported] = wrong_types_[listener.binding.slot];
  if (std::exchange(serial, listener.serial) != listener.serial)
    reported.clear();
  if (std::ranges::find(reported, fault) != reported.end()) return false;
  reported.push_back(fault);
  return true;
}

void BusState::ReportNotEditable(const Listener& listener,
                                 const MessageView& message) {
  if (!IsFirstReport(listener, FingerprintOf(message.Type()))) return;
  Report("the listener on \"", TagOf(listener).Name(), "\" registered at ",
         listener.Where(), " takes ", listener.PayloadType().Name(),
         "&, so it skipped a message that may not be edited, sent on \"",
         message.Channel().Name(), "\" from ", message.SentFrom(),
         "; send tagbus::Editable(variable) or a temporary, or take a const "
         "reference");
}

bool BusState::ReportWrongType(const Listener& listener,
                               const MessageView& message) {
  const TypeId sent = message.Type();
  const TypeId taken = listener.PayloadType();
  const std::string_view near_miss = ExplainNearMiss(sent, taken);
  const Tag own_tag = TagOf(listener);
  if (own_tag != message.Channel() && near_miss.empty()) return false;

  if (!IsFirstReport(listener, FingerprintOf(sent))) return true;
  // On a typed channel, one that takes a derived type just picks those out.
  const std::optional<ChannelType> carried =
      ChannelType::Find(message.Channel());
  if (near_miss.empty() && carried.has_value() && carried->Accepts(sent) &&
      carried->Accepts(taken))
    return true;
  Report("the listener on \"", own_tag.Name(), "\" registered at ",
         listener.Where(), " takes ", taken.Name(), ", so it skipped ",
         sent.IsVoid() ? "a message without a payload" : sent.Name(),
         " sent on \"", message.Channel().Name(), "\" from ",
         message.SentFrom(), near_miss.empty() ? "" : "; ", near_miss);
  return true;
}

}  // namespace tagbus::internal
