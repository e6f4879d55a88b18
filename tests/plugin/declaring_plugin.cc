// A plug-in that declares a type which its host does not.

#include "tests/plugin/messages.h"

TAGBUS_REFLECT(game::Bare, "plugin.Bare", &game::Bare::value);

extern "C" [[gnu::visibility("default")]] const tagbus::internal::TypeInfo*
BareInPlugin() {
  return tagbus::TypeId::Of<game::Bare>().Info();
}
