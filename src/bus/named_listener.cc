// Listeners that are bound by a reflected method's name.

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "tagbus/bus/internal/bus_adapter.h"
#include "tagbus/reflect/function.h"

namespace tagbus::internal {
namespace {

// What follows the optional Tag.
std::span<const Parameter> AfterTag(const Signature& signature) {
  const auto all = signature.parameters;
  return !all.empty() && all[0].type == TypeId::Of<Tag>() ? all.subspan(1)
                                                          : all;
}

bool IsListener(const Signature& signature) {
  return (signature.result.IsVoid() ||
          signature.result == TypeId::Of<Flow>()) &&
         AfterTag(signature).size() <= 1 &&
         std::ranges::all_of(
             signature.parameters, [](const Parameter& parameter) {
               return parameter.direction == Parameter::Direction::kIn;
             });
}

}  // namespace

NamedListener FindListener(const TypeDescription& type, std::string_view name) {
  const FunctionDescription* function = FindFunction(
      type, {.name = name,
             .fits = &IsListener,
             .wanted = "a listener, void([Tag,] [const Payload&])"});
  if (function == nullptr) return {};
  const auto rest = AfterTag(function->signature);
  const bool hears_all =
      rest.empty() || rest[0].type == TypeId::Of<MessageView>();
  return {function, hears_all ? TypeId() : rest[0].type};
}

void CallListener(const NamedListener& named, void* object, Frame& frame,
                  const void* payload, TypeId type) {
  const MessageView& message = static_cast<MessageFrame&>(frame).Message();
  const FunctionDescription& function = *named.function;
  Tag tag = message.Channel();
  MessageView view = message.WithPayload(type, payload);
  const std::array<void*, 2> arguments = {
      &tag, named.payload.IsVoid() ? &view : const_cast<void*>(payload)};
  const bool takes_tag = AfterTag(function.signature).size() !=
                         function.signature.parameters.size();
  Flow flow = Flow::kContinue;
  function.invoke(object, arguments.data() + (takes_tag ? 0 : 1), &flow);
  if (flow == Flow::kStop) frame.End(Turn::kAfterStop);
}

}  // namespace tagbus::internal
