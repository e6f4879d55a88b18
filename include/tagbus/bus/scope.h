// Groups a bus's listeners, queued and retained messages and Senders, so that a
// level or a plug-in can take them all away at once.
//
//   tagbus::Scope level(bus);
//   bus.RegisterListener(kDoor, &door, &Door::Open, {.scope = level});
//   tagbus::Sender loader = bus.MakeSender(level);
//   level.Close();  // or let it go out of scope
//
// A scope may outlive its bus. It is closed on the bus's thread.

#ifndef TAGBUS_BUS_SCOPE_H_
#define TAGBUS_BUS_SCOPE_H_

#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/lifetime.h"
#include "tagbus/core/source_location.h"

namespace tagbus {

class MessageBus;
class Scope;

namespace internal {
class BusState;
}  // namespace internal

// Names a scope, or none, in options. Safe to keep after the scope is gone.
class ScopeRef {
 public:
  constexpr ScopeRef() = default;
  ScopeRef(const Scope& scope);
  ScopeRef(const Scope* scope);

  TAGBUS_ALWAYS_INLINE constexpr bool IsNone() const { return !named_; }
  bool IsClosed() const { return named_ && !life_.IsAlive(); }

  // See Scope::Close.
  TAGBUS_API void Close(SourceLocation where = SourceLocation::Current()) const;

 private:
  friend class Scope;
  friend class internal::BusState;

  WeakRef life_;
  internal::BusState* bus_ = nullptr;  // Valid until the scope is closed.
  bool named_ = false;
};

class Scope {
 public:
  // A scope without a bus. Whatever names it is refused and reported.
  Scope() { ref_.named_ = true; }
  TAGBUS_API explicit Scope(MessageBus& bus);
  Scope(Scope&& other) noexcept : Scope() { std::swap(ref_, other.ref_); }
  // Closes the scope that this was.
  Scope& operator=(Scope other) noexcept {
    std::swap(ref_, other.ref_);
    return *this;
  }
  ~Scope() { Close({}); }

  // Removes all that is in the scope. Whatever names it afterwards is refused.
  void Close(SourceLocation where = SourceLocation::Current()) {
    ref_.Close(where);
  }

  bool IsOpen() const { return !ref_.IsClosed(); }

 private:
  friend class ScopeRef;

  ScopeRef ref_;
};

inline ScopeRef::ScopeRef(const Scope& scope) : ScopeRef(scope.ref_) {}
inline ScopeRef::ScopeRef(const Scope* scope)
    : ScopeRef(scope != nullptr ? scope->ref_ : ScopeRef()) {}

}  // namespace tagbus

#endif  // TAGBUS_BUS_SCOPE_H_
