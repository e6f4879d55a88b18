// Lets a type travel as another that reflection knows: a Tag as its name, a
// maths library's vector as an array. Users write TAGBUS_REFLECT_AS, from
// reflect/reflect.h. This part is in `core` so that the library's own types can
// say the same in their headers, at no cost to code that reflects nothing.

#ifndef TAGBUS_CORE_STAND_IN_H_
#define TAGBUS_CORE_STAND_IN_H_

#include <cstdint>
#include <optional>

#include "tagbus/core/lifetime.h"
#include "tagbus/core/type_id.h"

namespace tagbus {

// Stands in for a WeakPtr or a Target: nothing, an id or an object. Only a
// script host or the game knows how to carry an object, so a walk ends here.
struct Reference {
  bool IsNone() const { return !id.has_value() && !life.has_value(); }

  std::optional<std::uint64_t> id = {};
  std::optional<WeakRef> life = {};  // Of an object, which may have died.

  // What a WeakPtr points to, even a null one. Void for a Target.
  TypeId type = {};
  bool is_const = false;

  // The living object as a `type`, and as a mutable Object if it is one.
  const void* pointer = nullptr;
  Object* object = nullptr;
};

namespace internal {

// What `TagbusStandIn(About<T>)` returns. See TAGBUS_REFLECT_AS.
template <class To, class From>
struct StandIn {
  To to;
  From from;
};
template <class To, class From>
StandIn(To, From) -> StandIn<To, From>;

}  // namespace internal
}  // namespace tagbus

#endif  // TAGBUS_CORE_STAND_IN_H_
