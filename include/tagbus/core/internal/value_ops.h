#ifndef TAGBUS_CORE_INTERNAL_VALUE_OPS_H_
#define TAGBUS_CORE_INTERNAL_VALUE_OPS_H_

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "tagbus/core/memory.h"
#include "tagbus/core/type_id.h"

namespace tagbus::internal {

// How to take a value of a type known only at run time into our own memory.
struct ValueOps {
  TypeId type;
  std::size_t size;
  std::size_t alignment;
  void (*construct)(void* at, void* source);
  // Null if neither constructing nor destroying runs user code.
  void (*destroy)(void* value);

  bool IsTrivial() const { return destroy == nullptr; }
  void Destroy(void* value) const {
    if (!IsTrivial()) destroy(value);
  }
};

// `Source` is `T` to move from the source, or a reference to copy it.
template <class Source>
constexpr ValueOps MakeValueOps() {
  using T = std::remove_cvref_t<Source>;
  ValueOps ops{TypeId::Of<T>(), sizeof(T), alignof(T), nullptr, nullptr};
  ops.construct = [](void* at, void* source) {
    ::new (at) T(std::forward<Source>(*static_cast<T*>(source)));
  };
  if constexpr (!std::is_trivially_constructible_v<T, Source> ||
                !std::is_trivially_destructible_v<T>) {
    ops.destroy = [](void* value) { static_cast<T*>(value)->~T(); };
  }
  return ops;
}

template <class Source>
inline constexpr ValueOps kValueOps = MakeValueOps<Source>();

inline constexpr ValueOps kNoValue{
    {}, 0, 1, [](void* /*at*/, void* /*source*/) {}, nullptr};

// A value of such a type on the heap.
class ErasedValue {
 public:
  // Calls `construct(memory)`, unless the type is void.
  template <class Construct>
  ErasedValue(const ValueOps& ops, Construct construct) : memory_{ops} {
    if (ops.type.IsVoid()) return;
    memory_.data = Allocate(ops.size, ops.alignment);
    construct(memory_.data);
  }
  ErasedValue(const ErasedValue&) = delete;
  ErasedValue& operator=(const ErasedValue&) = delete;
  ~ErasedValue() { memory_.ops.Destroy(memory_.data); }

  void* Data() const { return memory_.data; }

 private:
  // A member, so that it is freed if the constructor throws.
  struct Memory {
    const ValueOps& ops;
    void* data = nullptr;
    ~Memory() {
      if (data != nullptr) Deallocate(data, ops.size, ops.alignment);
    }
  } memory_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_CORE_INTERNAL_VALUE_OPS_H_
