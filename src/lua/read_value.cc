#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "absl/strings/str_cat.h"
#include "src/lua/objects.h"
#include "src/lua/values.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/lua/lua_table.h"
#include "tagbus/reflect/fill.h"
#include "tagbus/reflect/type_catalog.h"

namespace tagbus::internal {
namespace {

using Kind = TypeDescription::Kind;

bool CanBeNothing(const TypeDescription& type) {
  return type.kind == Kind::kStandIn
             ? CanBeNothing(type.Part())
             : type.kind == Kind::kOptional || type.kind == Kind::kReference;
}

bool HasMetamethod(lua_State* lua, int index, const char* name) {
  if (luaL_getmetafield(lua, index, name) == LUA_TNIL) return false;
  lua_pop(lua, 1);
  return true;
}

// These two turn the table at index 1 into a plain list, and may raise. Their
// metamethods may never come to an end.
constexpr lua_Integer kMostListed = 1'000'000;

void Append(lua_State* lua, int list, lua_Integer place) {
  if (place > kMostListed)
    luaL_error(lua, "its metamethods give more than %I values", kMostListed);
  lua_rawseti(lua, list, place);
}

void ListElements(lua_State* lua) {
  const bool sized = HasMetamethod(lua, 1, "__len");
  const lua_Integer size = sized ? luaL_len(lua, 1) : LUA_MAXINTEGER;
  lua_newtable(lua);
  for (lua_Integer place = 1; place <= size; ++place) {
    if (lua_geti(lua, 1, place) != LUA_TNIL) {
      Append(lua, 2, place);
    } else if (sized) {
      luaL_error(lua, "element %I is nil", place);
    } else {
      break;
    }
  }
  lua_settop(lua, 2);
}

// Each key, and then its value.
void ListEntries(lua_State* lua) {
  lua_newtable(lua);
  lua_Integer size = 0;
  if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 3);
    while (true) {
      for (const int index : {3, 4, 5}) lua_pushvalue(lua, index);
      lua_call(lua, 2, 2);
      if (lua_isnil(lua, 6)) break;
      lua_copy(lua, 6, 5);
      Append(lua, 2, size += 2);
      Append(lua, 2, size - 1);
    }
  } else if (HasMetamethod(lua, 1, "__index")) {
    luaL_error(lua, "what __index gives cannot be listed without __pairs");
  } else {
    for (lua_pushnil(lua); lua_next(lua, 1) != 0;) {
      lua_rawseti(lua, 2, size += 2);
      lua_pushvalue(lua, -1);
      lua_rawseti(lua, 2, size - 1);
    }
  }
  lua_settop(lua, 2);
}

// Lua's own order differs from run to run.
bool KeyComesFirst(const LuaTable::Entry& a, const LuaTable::Entry& b) {
  if (a.key.index() != b.key.index()) return a.key.index() < b.key.index();
  return std::visit(
      [&b]<class T>(const T& key) {
        if constexpr (std::is_same_v<T, Target>) {
          return key.Number() < std::get<T>(b.key).Number();
        } else if constexpr (std::is_same_v<T, LuaTable>) {
          return false;
        } else {
          return key < std::get<T>(b.key);
        }
      },
      a.key);
}

// The value in hand is on top of the stack. A metamethod may change any table,
// so none is being traversed while its values are read. A failure may leave
// more on the stack.
class Reader : public Source {
 public:
  explicit Reader(lua_State* lua) : lua_(lua) {}

  static constexpr std::size_t kFirstIndex = 1;

  std::optional<bool> Takes(const TypeDescription& type, void* value) {
    if (type.type != TypeId::Of<LuaTable>()) return std::nullopt;
    return ReadTable(*static_cast<LuaTable*>(value), 1);
  }

  bool Bool(bool& value) {
    value = lua_toboolean(lua_, -1) != 0;
    return Expect(LUA_TBOOLEAN, "a boolean");
  }
  bool Signed(std::int64_t& value) {
    if (!Expect(LUA_TNUMBER, "an integer")) return false;
    int whole = 0;
    value = lua_tointegerx(lua_, -1, &whole);
    return whole != 0 || Fail(absl::StrCat(lua_tonumber(lua_, -1),
                                           " does not fit an integer"));
  }
  // A negative integer stands for its bits, as in Lua's own library.
  bool Unsigned(std::uint64_t& value) {
    std::int64_t bits = 0;
    const bool read = Signed(bits);
    value = static_cast<std::uint64_t>(bits);
    return read;
  }
  bool Double(double& value) {
    value = lua_tonumber(lua_, -1);
    return Expect(LUA_TNUMBER, "a number");
  }
  bool String(std::string& value) {
    value = StringAt(lua_, -1);
    return Expect(LUA_TSTRING, "a string");
  }
  bool Enum(const TypeDescription& /*type*/, std::string_view& name) {
    name = StringAt(lua_, -1);
    return !name.empty() || Expect(LUA_TNUMBER, "a value's name");
  }
  bool Refer(Reference& value) {
    value = {.type = value.type, .is_const = value.is_const};
    if (NoneDepth() == 0 || ReadObject(lua_, lua_gettop(lua_), value))
      return true;
    if (!value.type.IsVoid()) return Unexpected("an object");
    return Expect(LUA_TNUMBER, "an id or an object") &&
           Unsigned(value.id.emplace());
  }

  template <class FillField>
  bool Struct(const TypeDescription& type, FillField fill) {
    const int count = static_cast<int>(type.fields.size());
    if (!ExpectTable(count)) return false;
    const int table = lua_gettop(lua_);
    const bool whole = HasPrivateMetatable(lua_, table, &lua_whole_struct);
    const bool inherits = !whole && HasMetamethod(lua_, table, "__index");
    lua_settop(lua_, table + count);
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0;) {
      if (lua_type(lua_, -2) != LUA_TSTRING)
        return Fail(
            "expected the names of fields, got a key that is no string");
      const FieldDescription* field = type.FindField(StringAt(lua_, -2));
      if (field == nullptr) return FailToFind(StringAt(lua_, -2), type);
      lua_replace(lua_,
                  table + 1 + static_cast<int>(field - type.fields.data()));
    }
    int slot = table;
    for (const FieldDescription& field : type.fields) {
      lua_pushvalue(lua_, ++slot);
      if (inherits && lua_isnil(lua_, -1)) {
        lua_copy(lua_, table, -1);
        if (!Replace([&] { lua_getfield(lua_, 1, field.name.data()); }))
          return FailWithin(Concat(".", field.name));
      }
      const bool given =
          !lua_isnil(lua_, -1) || (whole && CanBeNothing(field.type()));
      if (given && !fill(field)) return false;
      lua_settop(lua_, table + count);
    }
    lua_settop(lua_, table);
    return true;
  }

  template <class Reset, class FillElement>
  bool List(const TypeDescription& /*type*/, std::size_t /*size*/, Reset reset,
            FillElement fill) {
    if (!ExpectTable()) return false;
    const int list = lua_gettop(lua_);
    // Counted, since the length of a table with holes can be anything.
    std::optional<std::size_t> size = CountElements(list);
    if (size.has_value() && (HasMetamethod(lua_, list, "__index") ||
                             HasMetamethod(lua_, list, "__len"))) {
      if (!Replace([&] { ListElements(lua_); })) return false;
      size = CountElements(list);
    }
    if (!size.has_value())
      return Fail("expected a list, with keys from 1 and no gaps");
    if (!reset(*size)) return false;
    for (std::size_t i = 0; i < *size; ++i) {
      lua_rawgeti(lua_, list, static_cast<lua_Integer>(i) + 1);
      if (!fill(i)) return false;
      lua_settop(lua_, list);
    }
    return true;
  }

  template <class Clear, class Add>
  bool Map(const TypeDescription& /*type*/, Clear clear, Add add) {
    if (!ExpectTable() || !Replace([&] { ListEntries(lua_); })) return false;
    clear();
    const int list = lua_gettop(lua_);
    for (lua_Integer key = 1; lua_rawgeti(lua_, list, key) != LUA_TNIL;
         key += 2) {
      if (!add([&] { lua_rawgeti(lua_, list, key + 1); })) {
        lua_settop(lua_, list);
        lua_rawgeti(lua_, list, key);
        return FailWithin(Concat("[", KeyText(), "]"));
      }
      lua_settop(lua_, list);
    }
    lua_settop(lua_, list);
    return true;
  }

  template <class FillChoice>
  bool Optional(const TypeDescription& /*type*/, std::size_t /*present*/,
                FillChoice fill) {
    const std::optional<std::size_t> depth = NoneDepth();
    if (depth == 0) return fill(0);
    if (depth.has_value()) {
      lua_pop(lua_, 1);
      lua_pushlightuserdata(lua_, &lua_nones[*depth - 1]);
    }
    return fill(1);
  }

  template <class FillChoice>
  bool Variant(const TypeDescription& /*type*/, std::size_t /*index*/,
               FillChoice fill) {
    if (!ExpectTable()) return false;
    const int table = lua_gettop(lua_);
    lua_pushvalue(lua_, table);
    if (!Replace([&] { lua_getfield(lua_, 1, "index"); })) return false;
    const lua_Integer index = lua_tointeger(lua_, -1);
    if (lua_type(lua_, -1) != LUA_TNUMBER || index < 1 || index > INT32_MAX)
      return Fail("expected a table with an index, from 1, and a value");
    lua_copy(lua_, table, -1);
    if (!Replace([&] { lua_getfield(lua_, 1, "value"); }) ||
        !fill(static_cast<std::size_t>(index) - 1)) {
      return false;
    }
    lua_settop(lua_, table);
    return true;
  }

 private:
  bool Unexpected(std::string_view what) {
    return Fail(Concat("expected ", what, ", got ",
                       NoneDepth().has_value() && !lua_isnil(lua_, -1)
                           ? "tagbus.NONE"
                           : luaL_typename(lua_, -1)));
  }
  bool Expect(int type, std::string_view what) {
    return lua_type(lua_, -1) == type || Unexpected(what);
  }
  bool ExpectTable(int more_slots = 0) {
    return Expect(LUA_TTABLE, "a table") &&
           (lua_checkstack(lua_, 8 + more_slots) != 0 ||
            Fail("the Lua stack is full"));
  }

  // Replaces the value in hand by what `body`, which may raise, makes of it.
  template <class Body>
  bool Replace(Body body) {
    if (Try(lua_, 1, 1, body)) return true;
    const std::string_view error = StringAt(lua_, -1);
    return Fail(error.empty() ? "a metamethod failed" : error);
  }

  // Its place in `lua_nones`, if it stands for nothing.
  std::optional<std::size_t> NoneDepth() const {
    if (lua_isnil(lua_, -1)) return 0;
    if (!lua_islightuserdata(lua_, -1)) return std::nullopt;
    const std::uintptr_t place =
        reinterpret_cast<std::uintptr_t>(lua_touserdata(lua_, -1)) -
        reinterpret_cast<std::uintptr_t>(lua_nones.data());
    if (place >= lua_nones.size()) return std::nullopt;
    return place;
  }

  // Empty unless the table's own keys are 1, 2 and so on.
  std::optional<std::size_t> CountElements(int table) const {
    lua_Integer count = 0;
    lua_Integer last = 0;
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) {
      const lua_Integer key =
          lua_isinteger(lua_, -2) != 0 ? lua_tointeger(lua_, -2) : 0;
      if (key < 1) return std::nullopt;
      last = std::max(last, key);
      ++count;
    }
    if (last != count) return std::nullopt;
    return static_cast<std::size_t>(count);
  }

  std::string KeyText() const {
    if (lua_isinteger(lua_, -1) != 0) return Concat(lua_tointeger(lua_, -1));
    if (lua_type(lua_, -1) == LUA_TSTRING) return Quoted(StringAt(lua_, -1));
    return Concat("a ", luaL_typename(lua_, -1));
  }

  bool ReadTable(LuaTable& table, int depth) {
    if (depth > LuaTable::kMaxDepth) {
      return Fail(
          Concat("nested more than ", LuaTable::kMaxDepth, " levels deep"));
    }
    const auto clear = [&] { table.entries.clear(); };
    const bool read = Map(Describe<LuaTable>(), clear, [&](auto between) {
      LuaTable::Entry& entry = table.entries.emplace_back();
      if (lua_istable(lua_, -1)) return Fail("a table cannot be a key");
      if (!ReadItem(entry.key, depth)) return false;
      between();
      return ReadItem(entry.value, depth);
    });
    std::ranges::sort(table.entries, KeyComesFirst);
    return read;
  }

  bool ReadItem(LuaTable::Item& item, int depth) {
    switch (lua_type(lua_, -1)) {
      case LUA_TBOOLEAN:
        return Bool(item.emplace<bool>());
      case LUA_TNUMBER:
        return lua_isinteger(lua_, -1) != 0
                   ? Signed(item.emplace<std::int64_t>())
                   : Double(item.emplace<double>());
      case LUA_TSTRING:
        return String(item.emplace<std::string>());
      case LUA_TTABLE:
        item = LuaTable();
        return ReadTable(std::get<LuaTable>(item), depth + 1);
      default:
        break;
    }
    if (NoneDepth() == 0) return true;
    Reference object;
    if (!ReadObject(lua_, lua_gettop(lua_), object))
      return Fail(Concat("a ", luaL_typename(lua_, -1), " cannot be sent"));
    item = ToTarget(object);
    return true;
  }

  lua_State* lua_;
};

template <class... Types>
const TypeDescription* FindAmong(std::string_view name) {
  const TypeDescription* found = nullptr;
  ((found = TypeId::Of<Types>().Name() == name ? &Describe<Types>() : found),
   ...);
  return found;
}

}  // namespace

std::string ReadValue(lua_State* lua, int index, const TypeDescription& type,
                      void* value, std::string_view name) {
  if (lua_checkstack(lua, 8) == 0) return "the Lua stack is full";
  const int top = lua_gettop(lua);
  lua_pushvalue(lua, index);
  Reader reader(lua);
  const bool read = Fill(type, value, reader);
  lua_settop(lua, top);
  return read ? "" : Concat(name, reader.Problem());
}

const TypeDescription* FindScriptType(std::string_view name) {
  const TypeDescription* built_in =
      FindAmong<bool, std::int8_t, std::int16_t, int, std::int64_t,
                std::uint8_t, std::uint16_t, unsigned, std::uint64_t, float,
                double, std::string, LuaTable>(name);
  return built_in != nullptr ? built_in : FindPublishedType(name);
}

}  // namespace tagbus::internal
