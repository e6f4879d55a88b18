#include "tagbus/trace/tracer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

#include "tagbus/core/diagnostics.h"
#include "tagbus/trace/text.h"

namespace tagbus {
namespace {

// An id's enum type may belong to a plug-in, so only its number is kept.
Target WithoutType(const Target& target) {
  const auto id = target.Id();
  return id.has_value() ? Target(*id) : target;
}

}  // namespace

Tracer::Tracer(MessageBus& bus, const TraceOptions& options)
    : bus_(&bus), bus_life_(bus.Weak()), options_(options) {
  options_.capacity = std::max<std::size_t>(options.capacity, 1);
  SetEnabled(options.enabled);
}

Tracer::~Tracer() { SetEnabled(false); }

void Tracer::SetEnabled(bool enabled) {
  if (Bus() == nullptr || enabled == std::exchange(enabled_, enabled)) return;
  open_.clear();
  enabled ? bus_->AddObserver(this) : bus_->RemoveObserver(this);
}

bool Tracer::IsEnabled() const { return Bus() != nullptr && enabled_; }

void Tracer::SetFilter(TagContainer only, TagContainer except) {
  only_ = std::move(only);
  except_ = std::move(except);
}

std::size_t Tracer::Size() const { return ring_.size(); }

const TraceRecord& Tracer::At(std::size_t index) const {
  return ring_[(next_slot_ + index) % ring_.size()];
}

const TraceRecord* Tracer::Find(std::uint64_t sequence) const {
  const std::uint64_t age = last_sequence_ - sequence;
  return age < Size() ? &At(Size() - 1 - static_cast<std::size_t>(age))
                      : nullptr;
}

std::vector<TagTraffic> Tracer::Unheard() const {
  std::vector<TagTraffic> unheard;
  std::ranges::copy_if(
      traffic_, std::back_inserter(unheard),
      [](const TagTraffic& traffic) { return traffic.unheard > 0; });
  std::ranges::sort(unheard, {}, &TagTraffic::tag);
  return unheard;
}

void Tracer::Clear() {
  ring_.clear();
  next_slot_ = 0;
  traffic_.clear();
  traffic_places_.clear();
  removals_.clear();
  removals_omitted_ = 0;
}

bool Tracer::Wants(Tag tag) const {
  bool wanted = only_.empty();
  if (wanted && except_.empty()) return true;
  for (; tag.IsValid(); tag = tag.Parent()) {
    if (except_.HasTagExact(tag)) return false;
    wanted = wanted || only_.HasTagExact(tag);
  }
  return wanted;
}

TagTraffic& Tracer::TrafficOf(Tag tag) {
  const std::size_t index = internal::TagAccess::Index(tag);
  if (index >= traffic_places_.size()) traffic_places_.resize(index + 1);
  if (traffic_places_[index] == 0) {
    traffic_.emplace_back().tag = tag;
    traffic_places_[index] = static_cast<std::uint32_t>(traffic_.size());
  }
  return traffic_[traffic_places_[index] - 1];
}

// The address only finds the copy: a reloaded plug-in may have other text
// there.
std::string_view& Tracer::CopyOf(const char* text) {
  return kept_[reinterpret_cast<std::uintptr_t>(text) % kept_.size()];
}

std::string_view Tracer::Keep(std::string_view text) {
  std::string_view& copy = CopyOf(text.data());
  if (copy != text) copy = internal::Intern(text);
  return copy;
}

SourceLocation Tracer::Keep(SourceLocation where) {
  const char* file = where.File();
  std::string_view& copy = CopyOf(file);
  if (copy.data() == nullptr || std::strcmp(copy.data(), file) != 0)
    copy = internal::Intern(file);
  return SourceLocation::Current(copy.data(), where.Line());
}

std::uint64_t Tracer::OnMessage(const MessageView& message, Origin origin,
                                std::uint64_t cause) {
  if (!Wants(message.Channel())) return 0;
  const std::size_t slot = next_slot_;
  if (slot == ring_.size()) ring_.emplace_back();
  next_slot_ = slot + 1 == options_.capacity ? 0 : slot + 1;

  // Field by field, so that the slot's string and vector keep their memory.
  TraceRecord& record = ring_[slot];
  record.sequence = ++last_sequence_;
  record.cause = cause;
  record.origin = origin;
  record.result = {};
  record.heard = false;
  record.tag = message.Channel();
  record.target = WithoutType(message.GetTarget());
  record.type = Keep(message.Type().Name());
  const SourceLocation sender = Keep(message.SentFrom());
  record.sender = sender;
  record.duration = {};
  record.payload.clear();
  record.turns.clear();
  record.turns_omitted = 0;
  record.edits.clear();
  record.answer_type = {};
  record.answer.clear();
  record.game_time = bus_->Now();
  if (options_.payload_text) record.payload = PayloadText(message);
  const bool is_traffic =
      origin != Origin::kReply && origin != Origin::kTimeout;
  if (is_traffic) ++TrafficOf(record.tag).sent;
  open_.emplace_back() = {last_sequence_, slot,  message.Channel(),
                          sender,         false, is_traffic};
  record.start = Now();
  return record.sequence;
}

TraceRecord* Tracer::RecordOf(const Open& open) {
  const bool kept =
      open.slot < ring_.size() && ring_[open.slot].sequence == open.sequence;
  return kept ? &ring_[open.slot] : nullptr;
}

// The last, unless fibers have made messages overlap.
std::vector<Tracer::Open>::iterator Tracer::FindOpen(std::uint64_t sequence) {
  auto open = open_.end() - 1;
  while (open->sequence != sequence) --open;
  return open;
}

void Tracer::OnTurn(std::uint64_t message, SourceLocation registered_at,
                    Turn turn) {
  Open& open = *FindOpen(message);
  open.heard = open.heard || DidRun(turn);
  TraceRecord* record = RecordOf(open);
  if (record == nullptr) return;
  record->heard = open.heard;
  // One reading of the clock ends this turn and begins the next.
  const auto before = record->duration;
  if (DidRun(turn)) record->duration = Now() - record->start;
  if (record->turns.size() < options_.turns_per_message) {
    TraceTurn& kept = record->turns.emplace_back();
    kept.registered_at = Keep(registered_at);
    kept.turn = turn;
    kept.duration = record->duration - before;
  } else {
    ++record->turns_omitted;
  }
}

void Tracer::OnEdit(std::uint64_t message, const MessageView& edited) {
  TraceRecord* record = RecordOf(*FindOpen(message));
  if (record == nullptr || record->turns.size() >= options_.turns_per_message)
    return;
  record->edits.push_back({record->turns.size(), options_.payload_text
                                                     ? PayloadText(edited)
                                                     : std::string()});
}

void Tracer::OnAnswer(std::uint64_t message, const MessageView& answer) {
  TraceRecord* record = RecordOf(*FindOpen(message));
  if (record == nullptr) return;
  record->answer_type = Keep(answer.Type().Name());
  if (options_.payload_text) record->answer = PayloadText(answer);
}

void Tracer::OnRemoval(const ListenerInfo& listener, const Removal& removal) {
  removals_.push_back({.tag = listener.tag,
                       .match = listener.match,
                       .target = WithoutType(listener.target),
                       .type = listener.payload.IsVoid()
                                   ? std::string_view()
                                   : Keep(listener.payload.Name()),
                       .registered_at = Keep(listener.registered_at),
                       .responder = listener.responder,
                       .removal = {removal.cause, Keep(removal.where)}});
  if (removals_.size() > options_.removals) {
    removals_.pop_front();
    ++removals_omitted_;
  }
}

void Tracer::OnMessageEnd(std::uint64_t message, BroadcastResult result) {
  const auto place = FindOpen(message);
  const Open& open = *place;
  if (open.is_traffic && !open.heard && !result.refused) {
    TagTraffic& traffic = TrafficOf(open.tag);
    ++traffic.unheard;
    traffic.last_unheard_sender = open.sender;
  }
  TraceRecord* record = RecordOf(open);
  open_.erase(place);
  if (record == nullptr) return;
  record->result = result;
  if (options_.log) internal::Log(internal::Severity::kInfo, ToString(*record));
}

}  // namespace tagbus
