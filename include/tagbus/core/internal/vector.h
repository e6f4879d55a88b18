#ifndef TAGBUS_CORE_INTERNAL_VECTOR_H_
#define TAGBUS_CORE_INTERNAL_VECTOR_H_

#include <vector>

#include "tagbus/core/memory.h"

namespace tagbus::internal {

template <class T>
using Vector = std::vector<T, HookAllocator<T>>;

}  // namespace tagbus::internal

#endif  // TAGBUS_CORE_INTERNAL_VECTOR_H_
