// What a script can do to a bus and to delegates. It is implemented twice: by
// the library, and by a reference that states the rules with no thought for
// speed.

#ifndef TAGBUS_TESTS_MODEL_MODEL_H_
#define TAGBUS_TESTS_MODEL_MODEL_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "tagbus/tags/tag.h"
#include "tagbus/tags/tag_constant.h"

namespace tagbus::test {

// Owners, object targets and scopes are numbered from 1, and 0 is none. Each
// number stands for a series: when one ends, the next takes its place.
inline constexpr std::size_t kOwners = 6;
inline constexpr std::size_t kPlainOwners = 4;  // The rest are shared_ptrs.
inline constexpr std::size_t kScopes = 2;
// Targets 1 and 2 are those owners; higher ones are ids.
inline constexpr std::size_t kObjectTargets = 2;
inline constexpr std::size_t kTargets = 4;
// Two multicast delegates, then two sparse ones.
inline constexpr std::size_t kDelegates = 4;

// The other delegate of the same type.
constexpr std::size_t TwinOf(std::size_t delegate) { return delegate ^ 1U; }

// One member of a series of owners or targets.
struct Life {
  std::size_t series = 0;
  int generation = 0;

  friend bool operator==(Life, Life) = default;
};

class Lives {
 public:
  Life Owner(std::size_t owner) const { return {owner, generations_[owner]}; }
  Life Target(std::size_t target) const {
    return target <= kObjectTargets ? Owner(target) : Life{kOwners + target};
  }
  bool IsDead(Life life) const {
    return life.generation != generations_[life.series];
  }
  void Kill(std::size_t owner) { ++generations_[owner]; }

 private:
  std::array<int, kOwners + kTargets + 1> generations_{};
};

// kAny is a listener that hears all, or a message without a payload.
enum class Kind : std::uint8_t { kAny, kBase, kDerived, kUnrelated };

// Whether the end of a kept payload is told. kBase is trivially destructible.
constexpr bool HasDestructor(Kind kind) {
  return kind == Kind::kDerived || kind == Kind::kUnrelated;
}

// These stand for ChannelOf each payload, and lie as those must.
inline constinit const std::array<TagConstant, 3> kTypeTags = {
    TagConstant("ByType.Base"), TagConstant("ByType.Base.Derived"),
    TagConstant("ByType.Unrelated")};

// Not for Kind::kAny.
inline Tag TagOf(Kind kind) {
  return kTypeTags[static_cast<std::size_t>(kind) - 1];
}
inline Kind KindOn(Tag tag) {
  for (const Kind kind : {Kind::kBase, Kind::kDerived, Kind::kUnrelated}) {
    if (tag == TagOf(kind)) return kind;
  }
  return Kind::kAny;
}
inline bool IsByType(Tag tag) { return KindOn(tag) != Kind::kAny; }

// What each listener that edits adds to a value.
inline constexpr std::size_t kEdit = 1'000'000;

enum class Passing : std::uint8_t { kReadOnly, kTemporary, kEditable };

enum class Role : std::uint8_t {
  kListener,
  kAnswers,  // A responder that returns the question's value plus its number.
  kReplies,  // One that keeps its Reply for the script.
  kWait,     // An Ask or a Delay.
};

enum class Style : std::uint8_t {
  kTrivial,
  kCounting,  // Mutable, and counts its calls.
  kNoting,    // The same, with a destructor.
  kMethod,    // On the bus only.
  kStream,    // On the bus only, and of Kind::kBase.
};

struct Message {
  Tag tag;
  Kind kind;
  std::size_t value;  // No two messages have the same.
  std::size_t target;
  std::size_t scope;
  Passing passing = Passing::kReadOnly;  // For a broadcast or a question.
  std::size_t after = 0;                 // All times are in milliseconds.
  bool coalesce = false;
};

struct Subscription {
  Tag tag;
  Kind kind;
  Style style;
  bool partial;
  int priority;
  bool once;
  bool replay;
  std::size_t owner;
  std::size_t target;
  std::size_t scope;
  bool edits = false;
  bool unique = false;
  Role role = Role::kListener;
  // The number that it hears under: its own, or for a method that of the first
  // listener on the same object.
  std::size_t object = 0;
};

struct FlushPlan {
  std::size_t messages;
  int rounds = 1;
  std::optional<Tag> only = {};
};

struct Delivery {
  int result;         // 0, or 1 if stopped, or 2 if refused.
  std::size_t value;  // With its edits.
};

struct Outcome {
  absl::StatusCode code;
  std::size_t answer = 0;
};

// Payloads go by their value, and the rest by their listener's number.
enum class Ending : std::uint8_t {
  kCallable,
  kStream,  // Its coroutine was resumed with no value.
  kFrame,
  kBinding,  // A delegate's callable.
  kRetained,
  kQueued,
};

// Is told of all user code that runs, and may act from inside it.
class Audience {
 public:
  virtual ~Audience() = default;

  // `calls` is 0 unless the callable counts them. Returns true to stop.
  virtual bool Hear(std::size_t listener, Tag tag, std::size_t value,
                    int calls) = 0;
  virtual void HearDelegate(std::size_t binding, std::size_t value,
                            int calls) = 0;
  // After an Ask or a Delay.
  virtual void OnResume(std::size_t wait, Outcome outcome) = 0;
  virtual void OnEnd(Ending ending, std::size_t number) = 0;
  // A broken promise that is not found by comparing.
  virtual void OnFault(const char* what) = 0;
};

// Listeners, responders and waits are numbered from 0 in the order of
// registration. Streams and waits have a Task, and the rest a handle.
class ModelBus {
 public:
  virtual ~ModelBus() = default;

  virtual void Register(const Subscription& subscription) = 0;
  virtual void Unregister(std::size_t listener) = 0;
  virtual bool IsRegistered(std::size_t listener) = 0;
  virtual bool SetPaused(std::size_t listener, bool paused) = 0;
  virtual bool ShareValidHandle(std::size_t first, std::size_t second) = 0;
  virtual void DestroyTask(std::size_t listener) = 0;
  virtual void UnregisterAll(std::size_t owner) = 0;
  virtual std::size_t UnregisterOnTag(Tag tag, std::size_t owner) = 0;
  // That method of that object, on that tag.
  virtual std::size_t UnregisterMethod(const Subscription& like) = 0;
  // For the delegates too.
  virtual void KillOwner(std::size_t owner) = 0;
  virtual void RemoveExpired() = 0;
  // Kind::kAny asks about every type.
  virtual bool HasListeners(Tag tag, Kind kind, std::size_t target) = 0;
  virtual Delivery Broadcast(const Message& message) = 0;
  // As Delivery::result.
  virtual int Retain(const Message& message) = 0;
  // 0 if there is none, or else one more than its value.
  virtual std::size_t Retained(Tag tag, std::size_t target) = 0;
  virtual void ClearRetained(Tag tag, std::size_t target) = 0;
  virtual void ClearAllRetained() = 0;
  virtual void SetLimits(std::size_t queued, int nesting) = 0;
  virtual bool Queue(const Message& message, bool through_sender) = 0;
  virtual std::size_t Flush(const FlushPlan& plan) = 0;
  virtual void AdvanceTime(std::size_t elapsed) = 0;
  virtual std::size_t Pending() = 0;
  virtual std::size_t Delayed() = 0;
  virtual std::size_t Discard(Tag subtree) = 0;
  virtual void Forget(std::size_t target) = 0;
  virtual void CloseScope(std::size_t scope) = 0;
  virtual void Clear() = 0;
  // `mistyped` asks for an answer of a type that no responder gives.
  virtual Outcome Request(const Message& question, bool mistyped) = 0;
  virtual void Ask(const Message& question,
                   std::optional<std::size_t> timeout) = 0;
  virtual void Delay(std::size_t length, std::size_t scope) = 0;
  // By the value of a question that a Role::kReplies has heard.
  virtual bool SendReply(std::size_t question, Outcome outcome) = 0;
  virtual void DropReply(std::size_t question) = 0;
  // Between steps, for what must make no difference.
  virtual void Look() {}
};

// Bindings are numbered from 0 in the order of adding. A copy has the number of
// its original, but not its handle.
class ModelDelegates {
 public:
  virtual ~ModelDelegates() = default;

  virtual void Add(std::size_t delegate, Style style, std::size_t owner) = 0;
  virtual void Remove(std::size_t delegate, std::size_t binding) = 0;
  virtual void Unregister(std::size_t binding) = 0;
  virtual bool IsRegistered(std::size_t binding) = 0;
  virtual std::size_t RemoveAll(std::size_t delegate, std::size_t owner) = 0;
  virtual bool IsBound(std::size_t delegate) = 0;
  virtual void Broadcast(std::size_t delegate, std::size_t value) = 0;
  virtual void Clear(std::size_t delegate) = 0;
  virtual void CopyFromTwin(std::size_t delegate) = 0;
  virtual void MoveFromTwin(std::size_t delegate) = 0;
  // An empty one takes its place first.
  virtual void Destroy(std::size_t delegate) = 0;
};

struct Model {
  std::unique_ptr<ModelBus> bus;
  std::unique_ptr<ModelDelegates> delegates;  // Uses the bus's owners.
};

Model MakeReference(Audience& audience);
// Unless `watch_seed` is 0, it decides how the bus is observed and looked at.
Model MakeReal(Audience& audience, unsigned watch_seed);

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_MODEL_MODEL_H_
