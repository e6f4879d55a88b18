// The payload of `tagbus.broadcast(tag, "table", {...})`: a copy of a plain Lua
// table, with no tie to the state that it came from. So it can be queued,
// retained, traced and heard by another state, and C++ can read or send one:
//
//   bus.RegisterListener(kQuestDone, &log, [](const tagbus::LuaTable& quest) {
//     if (const std::string* name = quest.Find<std::string>("name")) ...
//   });

#ifndef TAGBUS_LUA_LUA_TABLE_H_
#define TAGBUS_LUA_LUA_TABLE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tagbus/bus/target.h"
#include "tagbus/reflect/reflect.h"

namespace tagbus {

struct LuaTable {
  // A Target is an object, and std::monostate is `tagbus.NONE`.
  using Item = std::variant<std::monostate, bool, std::int64_t, double,
                            std::string, Target, LuaTable>;
  struct Entry;

  // Tables lie at most this deep within one.
  static constexpr int kMaxDepth = 20;

  // Null unless a T is there under that name. It reads the entries in turn.
  template <class T>
  const T* Find(std::string_view name) const;

  // A script's come sorted by their keys, none of which is a table.
  std::vector<Entry> entries;
};

struct LuaTable::Entry {
  Item key;
  Item value;
};

template <class T>
const T* LuaTable::Find(std::string_view name) const {
  for (const Entry& entry : entries) {
    const auto* key = std::get_if<std::string>(&entry.key);
    if (key != nullptr && *key == name) return std::get_if<T>(&entry.value);
  }
  return nullptr;
}

TAGBUS_REFLECT(LuaTable, "table", &LuaTable::entries);
TAGBUS_REFLECT(LuaTable::Entry, "table.Entry", &LuaTable::Entry::key,
               &LuaTable::Entry::value);

}  // namespace tagbus

#endif  // TAGBUS_LUA_LUA_TABLE_H_
