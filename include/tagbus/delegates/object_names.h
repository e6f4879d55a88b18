// The game's names for its objects, which let bindings be saved and loaded.
//
//   tagbus::ObjectNames names;
//   names.Add("front door", &door);
//   std::string text = on_pressed.Save(names).value();
//   tagbus::LoadReport report = on_pressed.Load(text, names).value();

#ifndef TAGBUS_DELEGATES_OBJECT_NAMES_H_
#define TAGBUS_DELEGATES_OBJECT_NAMES_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tagbus/core/api.h"
#include "tagbus/core/lifetime.h"
#include "tagbus/core/owner.h"
#include "tagbus/reflect/function.h"

namespace tagbus {

// A weak reference to an object of a reflected class. Its functions are those
// of the pointer's static type.
class ObjectRef {
 public:
  ObjectRef() = default;

  template <class T>
  ObjectRef(T* object) : type_(&internal::DescribeFunctionsOf<T>()) {
    static_assert(internal::Tracked<T>,
                  "tagbus: a dynamic delegate's object derives from "
                  "tagbus::Object or has a public tagbus::Lifetime lifetime");
    if constexpr (internal::Tracked<T>)
      owner_ = {object, internal::Track(object)};
  }

  // For a script host, which builds descriptions at run time.
  ObjectRef(void* object, WeakRef life, const TypeDescription& type)
      : owner_{object, life}, type_(&type) {}

  bool IsAlive() const { return owner_.life.IsAlive(); }
  const internal::TrackedOwner<void>& Owner() const { return owner_; }
  // Only while it is alive.
  const TypeDescription& Type() const { return *type_; }

 private:
  internal::TrackedOwner<void> owner_{};
  const TypeDescription* type_ = nullptr;
};

class TAGBUS_API ObjectNames {
 public:
  // False if the object is dead, or if a living object has the name. An object
  // may have several names, and is saved under its first. The names of dead
  // objects are dropped as others are added.
  bool Add(std::string_view name, ObjectRef object);

  // Not alive if there is none.
  ObjectRef Find(std::string_view name) const;
  // Null if it has none.
  const std::string* NameOf(WeakRef object) const;

 private:
  std::map<std::string, ObjectRef, std::less<>> objects_;
  std::map<std::pair<const internal::LifeCell*, std::uint32_t>, std::string>
      names_;
  std::size_t adds_until_pruning_ = 0;
};

struct LoadReport {
  std::size_t restored = 0;
  // For each binding that was not, its line and why.
  std::vector<std::string> failures;
};

}  // namespace tagbus

#endif  // TAGBUS_DELEGATES_OBJECT_NAMES_H_
