// The payloads and channels that a script's kinds and tags stand for.

#ifndef TAGBUS_TESTS_MODEL_REAL_MESSAGES_H_
#define TAGBUS_TESTS_MODEL_REAL_MESSAGES_H_

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include "tagbus/bus/message_bus.h"
#include "tests/model/model.h"
#include "tests/model/real_parts.h"

namespace tagbus::test::payloads {

struct Base {
  std::size_t value;
};
struct Padding {
  std::string text = "long enough to live on the heap";
};
struct Derived : Padding, Base {
  Farewell farewell;
};
TAGBUS_DECLARE_BASE(Derived, Base);
struct Unrelated {
  std::size_t value;
  Farewell farewell;
};

inline std::size_t ValueOf(const Base& message) { return message.value; }
inline std::size_t ValueOf(const Unrelated& message) { return message.value; }
inline std::size_t ValueOf(const MessageView& message) {
  if (const auto* base = message.As<Base>()) return base->value;
  return message.HasPayload() ? message.As<Unrelated>()->value : 0;
}

// What a listener with this parameter hears. If it is a `T&`, it edits first.
template <class Parameter>
std::size_t Receive(std::remove_reference_t<Parameter>& payload) {
  if constexpr (std::is_same_v<Parameter, std::remove_cvref_t<Parameter>&>)
    payload.value += kEdit;
  return ValueOf(payload);
}

// Calls `use<Parameter>()` with the parameter that the listener takes.
template <class Use>
auto WithParameter(const Subscription& s, Use use) {
  if (s.kind == Kind::kAny) return use.template operator()<MessageView>();
  if (s.kind == Kind::kDerived)
    return use.template operator()<const Derived&>();
  if (s.kind == Kind::kBase) {
    return s.edits ? use.template operator()<Base&>()
                   : use.template operator()<const Base&>();
  }
  return s.edits ? use.template operator()<Unrelated&>()
                 : use.template operator()<Unrelated>();
}

inline Tag RealTag(Tag tag) {
  if (tag == TagOf(Kind::kBase)) return ChannelOf<Base>();
  if (tag == TagOf(Kind::kDerived)) return ChannelOf<Derived>();
  if (tag == TagOf(Kind::kUnrelated)) return ChannelOf<Unrelated>();
  return tag;
}

inline Tag ScriptTag(Tag tag) {
  if (tag == Tag(ChannelOf<Base>())) return TagOf(Kind::kBase);
  if (tag == Tag(ChannelOf<Derived>())) return TagOf(Kind::kDerived);
  if (tag == Tag(ChannelOf<Unrelated>())) return TagOf(Kind::kUnrelated);
  return tag;
}

// Gives `call` the tag, unless it goes by type, and the payload, if it has one.
// The farewell is said only by a payload that the bus has taken.
template <class Call>
auto Give(const Message& message, Farewell farewell, Call call) {
  const auto send = [&]<class T>(T&& payload) {
    return IsByType(message.tag) ? call(std::forward<T>(payload))
                                 : call(message.tag, std::forward<T>(payload));
  };
  const auto send_noting = [&](auto payload) {
    Farewell& left_behind = payload.farewell;
    const auto result = send(std::move(payload));
    left_behind.Cancel();
    return result;
  };
  if (message.kind == Kind::kDerived)
    return send_noting(Derived{{}, {message.value}, std::move(farewell)});
  if (message.kind == Kind::kUnrelated)
    return send_noting(Unrelated{message.value, std::move(farewell)});
  farewell.Cancel();
  if (message.kind == Kind::kAny) return call(message.tag);
  return send(Base{message.value});
}

// The same for a call that borrows. `value` is the payload's afterwards.
template <class Call>
auto Lend(const Message& message, std::size_t& value, Call call) {
  const auto send = [&]<class T>(T&& payload) {
    return IsByType(message.tag) ? call(std::forward<T>(payload))
                                 : call(message.tag, std::forward<T>(payload));
  };
  const auto lend = [&](auto payload) {
    const std::size_t& kept = payload.value;
    auto result = message.passing == Passing::kReadOnly ? send(payload)
                  : message.passing == Passing::kEditable
                      ? send(Editable(payload))
                      : send(std::move(payload));
    value = kept;
    return result;
  };
  if (message.kind == Kind::kDerived)
    return lend(Derived{{}, {message.value}, {}});
  if (message.kind == Kind::kUnrelated)
    return lend(Unrelated{message.value, {}});
  if (message.kind == Kind::kAny) return call(message.tag);
  return lend(Base{message.value});
}

}  // namespace tagbus::test::payloads

#endif  // TAGBUS_TESTS_MODEL_REAL_MESSAGES_H_
