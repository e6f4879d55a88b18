// Code that must not compile. Each case's comment is part of its one error.

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "absl/strings/string_view.h"
#include "tagbus/bus/request.h"
#include "tagbus/core/weak_ptr.h"
#include "tagbus/delegates/event.h"
#include "tagbus/delegates/multicast_delegate.h"

struct Damage {};
struct Heal {};
struct Plain {
  void OnDamage(const Damage& damage);
};
struct Door : tagbus::Object {
  tagbus::Event<Door, void()> on_opened;
};

TAGBUS_DEFINE_TAG(kAny, "Any");
TAGBUS_DEFINE_CHANNEL(kTyped, Damage, "Typed");

#if CASE == 1  // malformed tag name
TAGBUS_DEFINE_TAG(kBad, "Combat..Fire");
#elif CASE == 2  // malformed tag name
TAGBUS_DEFINE_TAG(kBad, "Combat.");
#elif CASE == 3  // name the type first
TAGBUS_DECLARE_BASE(Heal, Damage);
#endif

void Misuse([[maybe_unused]] tagbus::MessageBus& bus,
            [[maybe_unused]] Plain& plain, [[maybe_unused]] Door& door,
            [[maybe_unused]] tagbus::Delegate<int(int)>& single,
            [[maybe_unused]] tagbus::MulticastDelegate<void(int)>& multi) {
#if CASE == 10  // this owner could dangle
  bus.RegisterListener(kAny, &plain, &Plain::OnDamage);
#elif CASE == 11  // captures and has no owner
  bus.RegisterListener(kAny, [&plain](const Damage& d) { plain.OnDamage(d); });
#elif CASE == 12  // defined with another payload type
  bus.BroadcastMessage(kTyped, Heal());
#elif CASE == 13  // defined with another payload type
  bus.RegisterListener(kTyped, [](const Heal&) {});
#elif CASE == 14  // wrap it in a struct
  bus.BroadcastMessage(kAny, &plain);
#elif CASE == 15  // wrap it in a struct
  bus.QueueMessage(kAny, "an array");
#elif CASE == 16  // wrap it in a struct
  bus.BroadcastMessage(kAny, kAny);
#elif CASE == 17  // a view would dangle
  bus.QueueMessage(kAny, std::string_view());
#elif CASE == 18  // a view would dangle
  bus.BroadcastRetained(kAny, std::span<int>());
#elif CASE == 19  // write a listener as
  bus.RegisterListener(kAny, [](Damage&&) {});
#elif CASE == 20  // write a listener as
  bus.RegisterListener(kAny, [](const auto&) {});
#elif CASE == 21  // write a listener as
  bus.RegisterListener(kAny, [] { return true; });
#elif CASE == 22  // a method needs an owner of its class
  bus.RegisterListener(kAny, &door, &Plain::OnDamage);
#elif CASE == 23  // a target is an id
  bus.BroadcastMessage(kAny, {.target = &plain});
#elif CASE == 24  // could be a payload or a target
  bus.BroadcastMessage(kAny, {10});
#elif CASE == 25  // could be a payload or a target
  bus.MakeSender().QueueMessage(kAny, {&door});
#elif CASE == 26  // a view would dangle
  bus.QueueMessage(kAny, absl::string_view());
#elif CASE == 27  // a view would dangle
  bus.QueueMessage(kAny, std::ref(plain));
#elif CASE == 40  // base is private
  struct Hidden : private tagbus::Object {
  } hidden;
  bus.RegisterListener(kAny, &hidden, [] {});
#elif CASE == 41  // pass a tag first
  bus.RegisterListener(&door, [] {});
#elif CASE == 42  // a string is not a tag
  bus.BroadcastMessage("Any", Damage());
#elif CASE == 43  // this owner could dangle
  bus.RegisterListener<&Plain::OnDamage>(plain);
#elif CASE == 44  // captures and has no owner
  bus.RegisterListener([&plain](const Damage& d) { plain.OnDamage(d); },
                       {.priority = 1});
#elif CASE == 45  // write a responder as
  bus.RegisterResponder(kAny, &door, [](const Damage&) {});
#elif CASE == 46  // defined with another payload type
  bus.QueueMessage(kTyped, Heal());
#elif CASE == 47  // a view would dangle
  Damage damage;
  bus.QueueMessage(kAny, tagbus::Editable(damage));
#elif CASE == 30  // does not fit the delegate
  single.BindLambda([](const char*) { return 0; });
#elif CASE == 31  // does not fit the delegate
  multi.AddLambda([](int, int) {});
#elif CASE == 32  // its callable must be too
  single.BindLambda([only = std::unique_ptr<int>()](int) { return 0; });
#elif CASE == 33  // this owner could dangle
  multi.AddWeakLambda(&plain, [](int) {});
#elif CASE == 34  // nodiscard
  multi.AddLambda([&plain](int) { plain.OnDamage({}); });
#elif CASE == 35  // the Static family takes a function
  multi.AddStatic([&plain](int) { plain.OnDamage({}); });
#elif CASE == 36  // a multicast signature returns void
  [[maybe_unused]] tagbus::MulticastDelegate<int()> with_result;
#elif CASE == 37  // needs TAGBUS_REFLECT
  multi.AddFunction(&door, "Open");
#elif CASE == 38  // Broadcast
  door.on_opened.Broadcast();
#elif CASE == 39  // private
  door.on_opened = {};
#elif CASE == 60  // a WeakPtr needs a class that derives
  [[maybe_unused]] const tagbus::WeakPtr<Plain> pointer = &plain;
#endif
}
