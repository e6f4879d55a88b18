// Handles to registered listeners.
//
// A handle is a 16-byte value that does nothing by itself. A stale, default or
// foreign one is harmless, also after its bus or delegate is gone. A scoped
// handle unregisters when it is destroyed or assigned to. Both are used on the
// thread that uses their bus or delegate.

#ifndef TAGBUS_DELEGATES_HANDLE_H_
#define TAGBUS_DELEGATES_HANDLE_H_

#include <cstdint>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/source_location.h"

namespace tagbus {
namespace internal {

struct ListenerId {
  std::uint32_t anchor = 0;  // Finds the store.
  std::uint32_t slot = 0;    // Finds the record in it.
  std::uint64_t serial = 0;  // Never used twice under one anchor; 0 is null.

  friend bool operator==(ListenerId, ListenerId) = default;
};

TAGBUS_API bool IsRegistered(ListenerId id);
TAGBUS_API bool Unregister(ListenerId id, SourceLocation where = {});
TAGBUS_API bool SetPaused(ListenerId id, bool paused);
TAGBUS_API bool IsPaused(ListenerId id);

template <class Kind>
class Handle {
 public:
  Handle() = default;
  explicit Handle(ListenerId id) : id_(id) {}

  // Whether the listener is still registered and its owner alive.
  bool IsValid() const { return IsRegistered(id_); }

  // Returns whether there was a listener to remove.
  bool Unregister(SourceLocation where = SourceLocation::Current()) const {
    return internal::Unregister(id_, where);
  }

  // A paused listener hears nothing, and keeps its place. The first two return
  // whether the handle is valid.
  bool Pause() const { return SetPaused(id_, true); }
  bool Resume() const { return SetPaused(id_, false); }
  bool IsPaused() const { return internal::IsPaused(id_); }

  ListenerId Id() const { return id_; }

  friend bool operator==(Handle, Handle) = default;

 private:
  ListenerId id_;
};

template <class Kind>
class [[nodiscard]] ScopedHandle {
 public:
  ScopedHandle() = default;
  ScopedHandle(Handle<Kind> handle) : handle_(handle) {}
  ScopedHandle(ScopedHandle&& other) noexcept : handle_(other.Release()) {}
  ScopedHandle& operator=(ScopedHandle&& other) noexcept {
    const Handle<Kind> next = other.Release();
    const Handle<Kind> previous = std::exchange(handle_, next);
    if (previous != next) previous.Unregister({});
    return *this;
  }
  ~ScopedHandle() { Unregister({}); }

  bool IsValid() const { return handle_.IsValid(); }
  bool Unregister(SourceLocation where = SourceLocation::Current()) {
    return Release().Unregister(where);
  }
  bool Pause() const { return handle_.Pause(); }
  bool Resume() const { return handle_.Resume(); }
  bool IsPaused() const { return handle_.IsPaused(); }
  Handle<Kind> Get() const { return handle_; }

  // Leaves the listener registered.
  Handle<Kind> Release() { return std::exchange(handle_, {}); }

 private:
  Handle<Kind> handle_;
};

struct OnDelegate;

}  // namespace internal

using DelegateHandle = internal::Handle<internal::OnDelegate>;
using ScopedDelegateHandle = internal::ScopedHandle<internal::OnDelegate>;

}  // namespace tagbus

#endif  // TAGBUS_DELEGATES_HANDLE_H_
