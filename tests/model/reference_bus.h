// The rules of the bus, written as plainly as possible with no thought for
// speed, and the real bus behind the same interface.

#ifndef TAGBUS_TESTS_MODEL_REFERENCE_BUS_H_
#define TAGBUS_TESTS_MODEL_REFERENCE_BUS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "tagbus/tags/tag.h"

namespace tagbus::test {

// kAny is a listener that hears all, or a message without a payload.
enum class Kind : std::uint8_t { kAny, kBase, kDerived, kUnrelated };

// Owners, object targets and scopes are numbered from 1, and 0 is none. Each
// number stands for a series: when one ends, the next takes its place.
inline constexpr int kOwners = 6;  // The last two are held by shared_ptr.
inline constexpr int kScopes = 2;
// Targets 1 and 2 are those owners; higher ones are ids.
inline constexpr int kObjectTargets = 2;
inline constexpr int kTargets = 4;
inline constexpr int kNestingLimit = 5;
inline constexpr std::size_t kQueueLimit = 12;

struct Message {
  Tag tag;
  Kind kind;
  int value;
  int target;
  int scope;
};

struct Subscription {
  Tag tag;
  Kind kind;
  bool partial;
  int priority;
  bool once;
  bool replay;
  int owner;
  int target;
  int scope;
};

// Takes the tag and the payload's value, and returns true to stop.
using Hear = std::function<bool(Tag, int)>;

// Listeners are numbered from 0 in the order of registration. Results are
// numbers, so that two buses' can be compared.
class ModelBus {
 public:
  virtual ~ModelBus() = default;

  virtual void Register(const Subscription& subscription, Hear hear) = 0;
  virtual void Unregister(std::size_t listener) = 0;
  virtual bool IsRegistered(std::size_t listener) = 0;
  virtual void UnregisterAll(int owner) = 0;
  virtual void KillOwner(int owner) = 0;
  virtual bool HasListeners(Tag tag, int target) = 0;
  // 0, or 1 if stopped, or 2 if refused.
  virtual int Broadcast(const Message& message, bool retain) = 0;
  virtual int RetainedValue(Tag tag, int target) = 0;
  virtual void ClearRetained(Tag tag, int target) = 0;
  virtual bool Queue(const Message& message, bool through_sender) = 0;
  virtual std::size_t Flush(std::size_t budget) = 0;
  virtual std::size_t Pending() = 0;
  virtual std::size_t Discard(Tag subtree) = 0;
  virtual void Forget(int target) = 0;
  virtual void CloseScope(int scope) = 0;
  virtual void Clear() = 0;
  // What must make no difference: tracing and sweeping.
  virtual void Disturb(bool /*observe*/) {}
};

std::unique_ptr<ModelBus> MakeReferenceBus();
std::unique_ptr<ModelBus> MakeRealBus();

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_MODEL_REFERENCE_BUS_H_
