#include "src/lua/objects.h"

#include <cstdint>
#include <new>

#include "tagbus/core/lifetime.h"
#include "tagbus/core/type_id.h"

namespace tagbus::internal {
namespace {

// Keys of private tables.
char metatable;
char by_life;  // Holds them weakly.
char living;   // A list, which keeps them for the sake of scripts' weak keys.

// Its user value is a table of the pointers that it has come as, by ViewKey.
// Without RTTI, they are all that is known of its type.
struct LuaObject {
  WeakRef life;
  Object* object = nullptr;
};

LuaObject& ObjectAt(lua_State* lua, int index) {
  return *static_cast<LuaObject*>(lua_touserdata(lua, index));
}

// Not the type's id itself, which may point into a plug-in.
lua_Integer ViewKey(TypeId type, bool is_const) {
  const TypeInfo& info = *type.Info();
  const std::uint64_t place =
      info.declared ? 0 : reinterpret_cast<std::uintptr_t>(&info);
  const std::uint64_t key =
      ((info.name_hash + info.size + place) * 2) + (is_const ? 1 : 0);
  return static_cast<lua_Integer>(key);
}

// Into the table on top of the stack.
void AddViews(lua_State* lua, TypeId type, const void* pointer, bool is_const) {
  for (const bool as_const : {true, is_const}) {
    lua_pushlightuserdata(lua, const_cast<void*>(pointer));
    lua_rawseti(lua, -2, ViewKey(type, as_const));
  }
  for (const auto* base = type.Info()->bases; base->type != nullptr; ++base)
    AddViews(lua, TypeId(base->type), base->upcast(pointer), is_const);
}

// Adds the object on top of the stack to `living`. Whenever that list has
// doubled, it lets go of the dead. Its length then is kept at index 0.
void KeepWhileAlive(lua_State* lua) {
  PushPrivateTable(lua, &living);
  auto size = static_cast<lua_Integer>(lua_rawlen(lua, -1));
  lua_rawgeti(lua, -1, 0);
  const bool doubled = size >= (2 * lua_tointeger(lua, -1)) + 16;
  lua_pop(lua, 1);
  if (doubled) {
    for (lua_Integer place = size; place > 0; --place) {
      lua_rawgeti(lua, -1, place);
      const bool alive = ObjectAt(lua, -1).life.IsAlive();
      lua_pop(lua, 1);
      if (alive) continue;
      lua_rawgeti(lua, -1, size);
      lua_rawseti(lua, -2, place);
      lua_pushnil(lua);
      lua_rawseti(lua, -2, size--);
    }
    lua_pushinteger(lua, size);
    lua_rawseti(lua, -2, 0);
  }
  lua_pushvalue(lua, -2);
  lua_rawseti(lua, -2, size + 1);
  lua_pop(lua, 1);
}

void PushUserdata(lua_State* lua, WeakRef life) {
  const std::uint64_t key[] = {reinterpret_cast<std::uintptr_t>(life.Cell()),
                               life.Generation()};
  PushPrivateTable(lua, &by_life, "v");
  lua_pushlstring(lua, reinterpret_cast<const char*>(key), sizeof(key));
  lua_pushvalue(lua, -1);
  if (lua_rawget(lua, -3) == LUA_TNIL) {
    lua_pop(lua, 1);
    ::new (lua_newuserdatauv(lua, sizeof(LuaObject), 1)) LuaObject{life};
    PushPrivateTable(lua, &metatable);
    lua_pushliteral(lua, "tagbus.object");
    lua_setfield(lua, -2, "__name");
    lua_setmetatable(lua, -2);
    KeepWhileAlive(lua);
    lua_pushvalue(lua, -2);
    lua_pushvalue(lua, -2);
    lua_rawset(lua, -5);
  }
  lua_replace(lua, -3);
  lua_pop(lua, 1);
}

}  // namespace

void PushObject(lua_State* lua, const Reference& reference) {
  luaL_checkstack(lua, 8, nullptr);
  PushUserdata(lua, *reference.life);
  if (reference.object != nullptr) ObjectAt(lua, -1).object = reference.object;
  if (reference.pointer == nullptr) return;
  if (lua_getiuservalue(lua, -1, 1) != LUA_TTABLE) {
    lua_pop(lua, 1);
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setiuservalue(lua, -3, 1);
  }
  AddViews(lua, reference.type, reference.pointer, reference.is_const);
  lua_pop(lua, 1);
}

bool ReadObject(lua_State* lua, int index, Reference& reference) {
  if (lua_type(lua, index) != LUA_TUSERDATA ||
      !HasPrivateMetatable(lua, index, &metatable)) {
    return false;
  }
  const LuaObject& found = ObjectAt(lua, index);
  reference.life = found.life;
  if (!found.life.IsAlive()) return true;
  reference.object = found.object;
  if (lua_getiuservalue(lua, index, 1) == LUA_TTABLE &&
      !reference.type.IsVoid()) {
    lua_rawgeti(lua, -1, ViewKey(reference.type, reference.is_const));
    reference.pointer = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
  return true;
}

}  // namespace tagbus::internal
