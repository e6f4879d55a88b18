// A listener for a type that is known only at run time, as a script's is. The
// bus filters and reports other types as it does for any typed listener.
//
//   bus.RegisterListener(tag, &host, tagbus::TypedViewListener(
//       type, [](const tagbus::MessageView& message) { ... }));
//
// It keeps its own copy of the type's id, which is equal to the original but
// has none of its declarations, so it may outlive the type's plug-in. The view
// has that id.

#ifndef TAGBUS_BUS_TYPED_VIEW_LISTENER_H_
#define TAGBUS_BUS_TYPED_VIEW_LISTENER_H_

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "tagbus/bus/internal/bus_adapter.h"
#include "tagbus/bus/message_view.h"
#include "tagbus/core/type_id.h"

namespace tagbus {

template <class Fn>
class TypedViewListener {
 public:
  // `type` has a declared name.
  TypedViewListener(TypeId type, Fn fn)
      : type_(std::make_unique<CopiedType>(
            CopiedType{std::string(type.Name()), *type.Info()})),
        fn_(std::move(fn)) {
    internal::TypeInfo& info = type_->info;
    info.name = type_->name;
    info.module = &info;
    info.bases = &type_->no_bases;
    info.format = nullptr;
    info.describe = nullptr;
  }

  TypeId Type() const { return TypeId(&type_->info); }
  auto operator()(const MessageView& message) { return fn_(message); }

 private:
  struct CopiedType {
    std::string name;
    internal::TypeInfo info;
    internal::BaseInfo no_bases = {};
  };

  std::unique_ptr<CopiedType> type_;
  Fn fn_;
};

template <class Fn>
struct internal::AdapterOf<TypedViewListener<Fn>>
    : AdapterFor<std::invoke_result_t<Fn&, const MessageView&>(MessageView)> {
  static constexpr bool kTypeIsFixed = false;
  static TypeId PayloadType(const TypedViewListener<Fn>& listener) {
    return listener.Type();
  }
};

}  // namespace tagbus

#endif  // TAGBUS_BUS_TYPED_VIEW_LISTENER_H_
