// Records who sent each message, who heard it, and who was skipped and why.
//
//   tagbus::Tracer tracer(bus);
//   ...
//   absl::Status written = tagbus::WriteChromeTrace(tracer, "trace.json");
//
// It keeps the newest messages in a ring, and the newest removals of listeners
// for Explain. A record owns all its text, so it outlives the payload and the
// plug-in that it came from. A tracer is used on its bus's thread, and may
// outlive the bus. While it is off, the bus pays nothing.

#ifndef TAGBUS_TRACE_TRACER_H_
#define TAGBUS_TRACE_TRACER_H_

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "tagbus/bus/message_bus.h"
#include "tagbus/bus/observer.h"
#include "tagbus/core/source_location.h"
#include "tagbus/tags/tag.h"
#include "tagbus/tags/tag_container.h"

namespace tagbus {

struct TraceOptions {
  std::size_t capacity = 4096;           // Messages in the ring.
  std::size_t turns_per_message = 1024;  // Any more are only counted.
  bool payload_text = true;
  bool log = false;  // Writes each message to the logger as it ends.
  bool enabled = true;
  std::size_t removals = 1024;  // Removed listeners that it remembers.
};

struct TraceTurn {
  SourceLocation registered_at;
  Turn turn;
  std::chrono::nanoseconds duration;  // With the messages that it sent.
};

// The payload as a listener that takes a `T&` left it.
struct TraceEdit {
  std::size_t turn = 0;  // An index into the record's turns.
  std::string payload;
};

struct TraceRecord {
  std::uint64_t sequence = 0;  // From 1.
  // The message during which it was sent, or 0. For a reply or a timeout, the
  // request.
  std::uint64_t cause = 0;
  Origin origin = Origin::kBroadcast;
  BroadcastResult result;
  bool heard = false;
  Tag tag;
  Target target;
  std::string_view type;
  SourceLocation sender;
  std::chrono::nanoseconds start{};  // Since the tracer was made.
  std::chrono::nanoseconds duration{};
  std::string payload;  // Before any edit.
  std::vector<TraceTurn> turns;
  std::size_t turns_omitted = 0;
  std::vector<TraceEdit> edits;
  // Empty unless it is a request whose responder returned a value.
  std::string_view answer_type;
  std::string answer;
  std::chrono::nanoseconds game_time{};  // The bus's Now() at its delivery.
};

struct RemovedListener {
  Tag tag;
  Match match = Match::kExact;
  Target target;          // Of an id, only the number.
  std::string_view type;  // Empty if it heard every type.
  SourceLocation registered_at;
  bool responder = false;
  Removal removal;
};

struct TagTraffic {
  Tag tag;
  std::uint64_t sent = 0;
  std::uint64_t unheard = 0;
  SourceLocation last_unheard_sender;
};

class Tracer final : private BusObserver {
 public:
  explicit Tracer(MessageBus& bus, const TraceOptions& options = {});
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer() override;

  void SetEnabled(bool enabled);
  bool IsEnabled() const;

  // Traces what is on or below `only`, or everything if that is empty, unless
  // it is on or below `except`. What a message that is left out causes is put
  // down to its own cause.
  void SetFilter(TagContainer only, TagContainer except = {});

  // The ring, oldest first.
  std::size_t Size() const;
  const TraceRecord& At(std::size_t index) const;
  // Null once it has left the ring.
  const TraceRecord* Find(std::uint64_t sequence) const;

  // Of all that was traced, not only the ring. In no useful order. Replies and
  // timeouts are left out, so a request counts once.
  const std::vector<TagTraffic>& Traffic() const { return traffic_; }
  // The tags that were sent while nobody heard them, in name order.
  std::vector<TagTraffic> Unheard() const;

  // The newest, oldest first, whatever the filter; and how many came before.
  const std::deque<RemovedListener>& Removals() const { return removals_; }
  std::uint64_t RemovalsOmitted() const { return removals_omitted_; }

  // Forgets the records, the traffic and the removals.
  void Clear();

  // Null once the bus is gone.
  MessageBus* Bus() const { return bus_life_.IsAlive() ? bus_ : nullptr; }

 private:
  // A message that has begun and not ended. It may have left the ring.
  struct Open {
    std::uint64_t sequence;
    std::size_t slot;
    Tag tag;
    SourceLocation sender;
    bool heard;
    bool is_traffic;
  };

  std::uint64_t OnMessage(const MessageView& message, Origin origin,
                          std::uint64_t cause) override;
  void OnTurn(std::uint64_t message, SourceLocation registered_at,
              Turn turn) override;
  void OnMessageEnd(std::uint64_t message, BroadcastResult result) override;
  void OnEdit(std::uint64_t message, const MessageView& edited) override;
  void OnAnswer(std::uint64_t message, const MessageView& answer) override;
  void OnRemoval(const ListenerInfo& listener, const Removal& removal) override;

  bool Wants(Tag tag) const;
  std::vector<Open>::iterator FindOpen(std::uint64_t sequence);
  TraceRecord* RecordOf(const Open& open);
  TagTraffic& TrafficOf(Tag tag);
  std::string_view Keep(std::string_view text);
  SourceLocation Keep(SourceLocation where);
  std::string_view& CopyOf(const char* text);
  std::chrono::nanoseconds Now() const {
    return std::chrono::steady_clock::now() - epoch_;
  }

  MessageBus* bus_;
  WeakRef bus_life_;
  TraceOptions options_;
  bool enabled_ = false;
  TagContainer only_;
  TagContainer except_;
  std::chrono::steady_clock::time_point epoch_ =
      std::chrono::steady_clock::now();

  std::vector<TraceRecord> ring_;
  std::size_t next_slot_ = 0;
  std::uint64_t last_sequence_ = 0;
  std::vector<Open> open_;
  std::vector<TagTraffic> traffic_;
  // By tag; one more than the index.
  std::vector<std::uint32_t> traffic_places_;
  std::deque<RemovedListener> removals_;
  std::uint64_t removals_omitted_ = 0;
  // Interned text that was used lately.
  std::array<std::string_view, 251> kept_;
};

}  // namespace tagbus

#endif  // TAGBUS_TRACE_TRACER_H_
