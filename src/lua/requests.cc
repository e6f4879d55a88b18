#include "src/lua/requests.h"

#include <coroutine>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "src/lua/ownership.h"
#include "src/lua/sending.h"
#include "src/lua/values.h"
#include "src/lua/wait.h"
#include "src/support/text.h"
#include "tagbus/bus/request.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/lua/lua_table.h"

namespace tagbus::internal {

// One script's answer to another, which may be any plain value. It is at index
// 1 of the table.
struct PlainAnswer {
  LuaTable table;
};
TAGBUS_REFLECT(PlainAnswer, "tagbus::PlainAnswer", &PlainAnswer::table);

namespace {

// Asking

// An answer, or why there is none, in a form that is safe to hold while
// raising.
struct Outcome {
  const AnyAnswer* answer;
  std::string_view message;
  std::string_view code;
};

// Calls `use(outcome)`.
template <class Use>
void WithOutcome(const absl::StatusOr<AnyAnswer>& result, Use use) {
  absl::Status status = result.status();
  if (result.ok() && !CanPush(result->Type())) {
    status = absl::InvalidArgumentError(
        Concat("the answer is a ", result->Type().Name(),
               ", which a script cannot read: give it TAGBUS_REFLECT"));
  }
  const std::string code = absl::StatusCodeToString(status.code());
  use(Outcome{status.ok() ? &*result : nullptr, ToStd(status.message()), code});
}

// Pushes the answer, or nil, the message and the code. May raise.
int PushOutcome(lua_State* lua, const Outcome& outcome) {
  const AnyAnswer* answer = outcome.answer;
  if (answer == nullptr) {
    lua_pushnil(lua);
    PushText(lua, outcome.message);
    PushText(lua, outcome.code);
    return 3;
  }
  PushPayload(lua, answer->Type(), answer->Data());
  if (answer->Type() == TypeId::Of<PlainAnswer>()) {
    lua_getfield(lua, -1, "table");
    lua_rawgeti(lua, -1, 1);
    lua_replace(lua, -3);
    lua_pop(lua, 1);
  }
  return 1;
}

// A coroutine that frees itself, as the bus does if it gives it up.
struct Errand {
  struct promise_type {
    Errand get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

// These use their first parameter only until they are suspended.
Errand EndWaitAfter(Answer<AnyAnswer>& answer, LuaCallback waiter) {
  const absl::StatusOr<AnyAnswer> result = co_await answer;
  WithOutcome(result, [&waiter](const Outcome& outcome) {
    waiter.Run([&](lua_State* lua) {
      EndWait(lua, waiter.Scripts(), PushOutcome(lua, outcome));
    });
  });
}
Errand EndWaitAfter(Delayed& delay, LuaCallback waiter) {
  co_await delay;
  waiter.Run([&](lua_State* lua) { EndWait(lua, waiter.Scripts(), 0); });
}

// The wait's listener owns what is awaited. Removing it gives the errand up,
// which destroys the callback and so closes the Lua coroutine.
template <class Awaitable>
void WaitUntil(LuaHost& host, LuaWait& wait, Awaitable awaitable,
               LuaCallback waiter) {
  const auto held = std::make_shared<Awaitable>(std::move(awaitable));
  wait.listener = host.awaited.AddLambda([held] {}).Id();
  EndWaitAfter(*held, std::move(waiter));
  host.Keep(wait.script, wait.listener);
}

// Responding

constexpr const char* kReplyClass = "tagbus.reply";
using AnyReply = Reply<AnyAnswer>;

// The second argument is the error that ended the responder, if one did.
int DropReply(lua_State* lua) {
  const AnyReply reply = std::exchange(Self<AnyReply>(lua, kReplyClass), {});
  if (const std::string_view error = StringAt(lua, 2); !error.empty())
    reply.Send(absl::UnknownError(ToAbsl(error)));
  return 0;
}

// Returns what is wrong with the answer at `index`, or nothing.
std::string SendAnswer(lua_State* lua, int index, const AnyReply& reply,
                       TypeId wanted) {
  const TypeDescription* type = DescribeForScripts(wanted);
  if (type == nullptr || type->construct == nullptr) {
    return Concat("a script cannot make the answer, a ", wanted.Name(),
                  ": that needs TAGBUS_REFLECT and a default constructor");
  }
  // A published type has been checked.
  const bool is_known = wanted == TypeId::Of<PlainAnswer>() ||
                        FindScriptType(wanted.Name()) != nullptr;
  std::string problem = is_known ? "" : FindLoss(*type);
  if (!problem.empty()) return problem;
  const Value value(*type);
  problem = ReadValue(lua, index, *type, value.Data(), "the answer");
  if (problem.empty()) reply.Send(AnyAnswer(*type->value_ops, value.Data()));
  return problem;
}

// The stack has the reply and the responder's two results.
int FinishResponding(lua_State* lua, int /*status*/, lua_KContext /*context*/) {
  const AnyReply& reply = Self<AnyReply>(lua, kReplyClass);
  if (lua_isnil(lua, 2) && lua_type(lua, 3) == LUA_TSTRING) {
    Check(lua,
          [&] { reply.Send(absl::UnknownError(ToAbsl(StringAt(lua, 3)))); });
    return 0;
  }
  TypeId wanted = reply.WantedType();
  if (wanted == TypeId::Of<AnyAnswer>()) {
    wanted = TypeId::Of<PlainAnswer>();
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushvalue(lua, 2);
    lua_rawseti(lua, -2, 1);
    lua_setfield(lua, -2, "table");
    lua_replace(lua, 2);
  }
  Check(lua, [&] { return SendAnswer(lua, 2, reply, wanted); });
  return 0;
}

// The coroutine's body, given the reply, the function and its arguments.
int CallResponder(lua_State* lua) {
  lua_toclose(lua, 1);
  lua_callk(lua, lua_gettop(lua) - 2, 2, 0, &FinishResponding);
  return FinishResponding(lua, LUA_OK, 0);
}

// The function is on top of the stack. May raise.
void StartResponding(lua_State* lua, const LuaCallback& callback,
                     const MessageView& question, const AnyReply& reply) {
  const int function = lua_gettop(lua);
  lua_State* thread = lua_newthread(lua);
  lua_pushvalue(lua, -1);
  SetOwner(lua, callback.Scripts(), callback.Script());
  lua_pushcfunction(lua, &CallResponder);
  AnyReply& kept = PushNew<AnyReply>(lua, kReplyClass);
  lua_pushvalue(lua, function);
  const int arguments = 2 + PushMessage(lua, question);
  kept = reply;
  lua_xmove(lua, thread, 1 + arguments);
  Resume(lua, callback.Scripts(), thread, arguments);
}

}  // namespace

void DefineReplyClass(lua_State* lua) {
  DefineClass(lua, kReplyClass,
              {{"__close", &DropReply}, {"__gc", &DropReply}});
}

int LuaRequest(lua_State* lua) {
  const Outgoing outgoing = CheckOutgoing(lua, {"target"});
  bool pushed = false;
  const auto push = [&](const Outcome& outcome) {
    pushed = Try(lua, 0, 3, [&] {
      PushOutcome(lua, outcome);
      lua_settop(lua, 3);
    });
  };
  const auto send = [&](MessageBus& bus, const Parcel& parcel) {
    const MessageView& question = parcel.message;
    WithOutcome(bus.Request<AnyAnswer>(question.Channel(), question, {},
                                       question.SentFrom()),
                push);
  };
  Check(lua, [&] { return WithParcel(lua, outgoing, send); });
  if (!pushed) return lua_error(lua);
  if (!lua_isnil(lua, -1)) return 3;
  lua_pop(lua, 2);
  return 1;
}

int LuaAsk(lua_State* lua) {
  const Outgoing outgoing = CheckOutgoing(lua, {"target", "scope", "timeout"});
  const LuaCallback::Parts parts = BeginWait(lua, outgoing.host, "ask");
  Check(lua, [&] {
    LuaCallback waiter(outgoing.host, parts);
    return WithParcel(
        lua, outgoing, [&](MessageBus& bus, const Parcel& parcel) {
          const MessageView& question = parcel.message;
          const AskOptions options{.scope = outgoing.options.scope,
                                   .timeout = outgoing.options.timeout};
          WaitUntil(outgoing.host, *parts.wait,
                    bus.Ask<AnyAnswer>(question.Channel(), question, options,
                                       question.SentFrom()),
                    std::move(waiter));
        });
  });
  return Await(lua);
}

int LuaSleep(lua_State* lua) {
  LuaHost& host = CheckHost(lua);
  const GameTime length = CheckSeconds(lua, 1, "sleep");
  const ScriptOptions options = CheckOptions(lua, 2, {"scope"});
  const LuaCallback::Parts parts = BeginWait(lua, host, "sleep");
  Check(lua, [&]() -> std::string_view {
    LuaCallback waiter(host, parts);
    if (host.Bus() == nullptr) return kBusIsGone;
    WaitUntil(host, *parts.wait,
              host.Bus()->Delay(length, options.scope, CallerLocation(lua)),
              std::move(waiter));
    return {};
  });
  return Await(lua);
}

ListenerHandle RegisterLuaResponder(MessageBus& bus, Tag tag,
                                    LuaCallback callback,
                                    const ScriptOptions& options,
                                    SourceLocation where) {
  // By name, since the type's plug-in may come and go.
  std::string takes(options.type != nullptr ? options.type->type.Name() : "");
  auto respond = [callback = std::move(callback), takes = std::move(takes)](
                     const MessageView& question, const AnyReply& reply) {
    if (!takes.empty()) {
      const TypeDescription* type = FindScriptType(takes);
      if (type == nullptr || !question.Type().IsA(type->type)) {
        reply.Send(absl::InvalidArgumentError(Concat(
            "the request on ", Quoted(question.Channel().Name()), " gives ",
            question.Type().Name(), ", but its responder takes ", takes)));
        return;
      }
    }
    callback.Run([&](lua_State* lua) {
      StartResponding(lua, callback, question, reply);
    });
  };
  // The script removes it, and the bus outlives it.
  return bus.RegisterResponder(tag, Unmanaged(&bus), std::move(respond),
                               options, where);
}

}  // namespace tagbus::internal
