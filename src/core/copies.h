#ifndef TAGBUS_SRC_CORE_COPIES_H_
#define TAGBUS_SRC_CORE_COPIES_H_

namespace tagbus::internal {

// Whether the process has loaded another copy of the library. Two copies share
// no symbol that could tell them so, and so this asks the operating system. It
// is always false on those that are neither Windows nor ELF. Call it once.
bool IsSecondCopy();

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_CORE_COPIES_H_
