// One running game and the subsystems that live as long as it does. A process
// may hold several, such as an editor's play sessions; they share nothing.
//
//   tagbus::GameInstance game;
//   game.AddSubsystem<Achievements>();
//   tagbus::MessageSubsystem::Get(&game)->BroadcastMessage(kStarted);
//
// An instance may be shut down or destroyed from inside any call that it makes.
// A subsystem outlives the instance's call to it.
//
// A bare MessageBus needs none of this.

#ifndef TAGBUS_BUS_GAME_INSTANCE_H_
#define TAGBUS_BUS_GAME_INSTANCE_H_

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "tagbus/bus/message_bus.h"
#include "tagbus/core/api.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/core/lifetime.h"
#include "tagbus/core/memory.h"
#include "tagbus/core/type_id.h"

namespace tagbus {

class GameInstance;

// It is an Object, so it can own listeners. They end after Deinitialize.
class Subsystem : public Object {
 public:
  virtual bool ShouldCreate(const GameInstance& /*instance*/) const {
    return true;
  }
  // May add the subsystems that it needs; they are then deinitialized after it.
  virtual void Initialize(GameInstance& /*instance*/) {}
  virtual void Deinitialize() {}

  // Null in the constructor, and once the instance has been destroyed.
  GameInstance* GetGameInstance() const {
    return instance_exists_.IsAlive() ? instance_ : nullptr;
  }

 private:
  friend class GameInstance;

  GameInstance* instance_ = nullptr;
  WeakRef instance_exists_;
};

// Every instance has one, the first to be initialized and the last to go.
class MessageSubsystem final : public Subsystem, public MessageBus {
 public:
  // `context` points to a GameInstance, or to anything that has
  // `GetGameInstance()`. Null if it is null or has no instance.
  template <class Context>
  static MessageSubsystem* Get(const Context& context);

  void Deinitialize() override { Clear(); }
};

TAGBUS_DECLARE_TYPE(MessageSubsystem, "tagbus::MessageSubsystem");

class GameInstance : public Object {
 public:
  GameInstance() : messages_(AddSubsystem<MessageSubsystem>()) {}
  // Ends the listeners that the instance owns, since a derived class is gone by
  // now, and then shuts down.
  ~GameInstance() override {
    Expire();
    TearDown();
  }

  // Makes and initializes the instance's T, or returns the one that it has.
  // Null if ShouldCreate declines or the instance is shut down, even meanwhile.
  template <class T, class... Args>
  T* AddSubsystem(Args&&... args) {
    static_assert(
        std::is_convertible_v<T*, Subsystem*>,
        "tagbus: a subsystem derives publicly from tagbus::Subsystem");
    if (T* known = GetSubsystem<T>()) return known;
    if (shut_down_) return nullptr;
    const WeakRef exists = exists_.Weak();
    auto made = std::allocate_shared<T>(internal::HookAllocator<T>(),
                                        std::forward<Args>(args)...);
    T* object = made.get();
    const bool adopted =
        exists.IsAlive() && Adopt({TypeId::Of<T>(), object, std::move(made)});
    return adopted ? object : nullptr;
  }

  // Also finds a subsystem by a declared base. Null if there is none.
  template <class T>
  T* GetSubsystem() const {
    return static_cast<T*>(Find(TypeId::Of<T>()));
  }

  // Deinitializes the subsystems in reverse order, then destroys them likewise.
  // A derived class whose members they use calls this in its own destructor.
  // From inside ShouldCreate or Initialize, it takes effect as the outermost
  // AddSubsystem returns.
  TAGBUS_API void Shutdown();

 private:
  friend class MessageSubsystem;

  struct Slot {
    TypeId type;
    void* object;
    // Shared with any call to it that is under way.
    std::shared_ptr<Subsystem> subsystem;
    bool needs_deinitialize = false;
  };
  class Busy;

  TAGBUS_API bool Adopt(Slot slot);
  bool Start(const Slot& slot);
  TAGBUS_API void TearDown();
  TAGBUS_API void* Find(TypeId type) const;

  // Unlike the Object's lifetime, this lasts through the destructor. After each
  // call to user code, it says whether the members may still be touched.
  Lifetime exists_;
  internal::Vector<Slot> slots_;
  int busy_ = 0;  // How many calls of Start and TearDown are under way.
  bool shut_down_ = false;
  MessageSubsystem* messages_ = nullptr;
};

template <class Context>
MessageSubsystem* MessageSubsystem::Get(const Context& context) {
  if constexpr (std::is_convertible_v<Context, const GameInstance*>) {
    const GameInstance* instance = context;
    return instance != nullptr ? instance->messages_ : nullptr;
  } else if constexpr (requires { context->GetGameInstance(); }) {
    return context ? Get(context->GetGameInstance()) : nullptr;
  } else if constexpr (requires { context.get(); }) {
    return Get(context.get());
  } else {
    static_assert(
        std::is_base_of_v<GameInstance, Context> || requires {
          context.GetGameInstance();
        }, "tagbus: a context is a GameInstance, or has GetGameInstance()");
    return Get(std::addressof(context));
  }
}

}  // namespace tagbus

#endif  // TAGBUS_BUS_GAME_INSTANCE_H_
