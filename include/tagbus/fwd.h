// Declares the types that a game's own headers name, and includes nothing.

#ifndef TAGBUS_FWD_H_
#define TAGBUS_FWD_H_

namespace tagbus {

class GameInstance;
class Lifetime;
class MessageBus;
class MessageSubsystem;
class MessageView;
class Object;
class Scope;
class ScopeRef;
class Sender;
class Subsystem;
class Tag;
class TagConstant;
class TagContainer;
class TagCountContainer;
class TagQuery;
class Target;
class Task;
class Tracer;
class TypeId;

struct BroadcastResult;
struct ListenerOptions;
struct SendOptions;

template <class A>
class Answer;
template <class Payload>
class Channel;
template <class Function>
class Delegate;
template <class Owner, class Function>
class Event;
template <class Function>
class MulticastDelegate;
template <class A>
class Reply;
template <class T>
class Stream;
template <class T>
class WeakPtr;

namespace internal {
template <class Kind>
class Handle;
template <class Kind>
class ScopedHandle;
struct OnBus;
struct OnDelegate;
}  // namespace internal

using ListenerHandle = internal::Handle<internal::OnBus>;
using ScopedListener = internal::ScopedHandle<internal::OnBus>;
using DelegateHandle = internal::Handle<internal::OnDelegate>;
using ScopedDelegateHandle = internal::ScopedHandle<internal::OnDelegate>;

}  // namespace tagbus

#endif  // TAGBUS_FWD_H_
