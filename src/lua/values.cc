#include "src/lua/values.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/reflect/reflect.h"
#include "tagbus/tags/tag_container.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus::internal {
namespace {

using Kind = TypeDescription::Kind;

constexpr int kDeepest = 64;
constexpr int kSlotsPerLevel = 4;

void PushText(lua_State* lua, std::string_view text) {
  lua_pushlstring(lua, text.data(), text.size());
}

void PushInteger(lua_State* lua, const TypeDescription& type,
                 std::int64_t integer, std::string_view name) {
  if (type.kind == Kind::kEnum) {
    if (const Enumerator* enumerator = type.FindEnumerator(integer)) {
      return PushText(lua, enumerator->name);
    }
  }
  if (integer < 0 && !type.is_signed) {
    PushText(lua, name);
    luaL_error(lua, "%s: the number is too large for a Lua integer",
               lua_tostring(lua, -1));
  }
  lua_pushinteger(lua, integer);
}

void PushTags(lua_State* lua, const TagContainer& tags) {
  lua_createtable(lua, static_cast<int>(tags.size()), 0);
  lua_Integer place = 0;
  for (const Tag tag : tags) {
    PushText(lua, tag.Name());
    lua_rawseti(lua, -2, ++place);
  }
}

void Push(lua_State* lua, const TypeDescription& type, const void* value,
          std::string_view name, int depth);

void PushTable(lua_State* lua, const TypeDescription& type, const void* value,
               std::string_view name, int depth) {
  if (depth > kDeepest)
    luaL_error(lua, "the message is nested more than 64 levels deep");
  if (depth > 0) luaL_checkstack(lua, kSlotsPerLevel, nullptr);
  const std::size_t size = type.kind == Kind::kVector ? type.size(value) : 0;
  lua_createtable(lua, static_cast<int>(size),
                  static_cast<int>(type.fields.size()));
  for (std::size_t i = 0; i < size; ++i) {
    Push(lua, type.element(), type.at(const_cast<void*>(value), i), name,
         depth + 1);
    lua_rawseti(lua, -2, static_cast<lua_Integer>(i) + 1);
  }
  for (const FieldDescription& field : type.fields) {
    Push(lua, field.type(), field.In(value), field.name, depth + 1);
    lua_setfield(lua, -2, field.name.data());
  }
}

void Push(lua_State* lua, const TypeDescription& type, const void* value,
          std::string_view name, int depth) {
  switch (type.kind) {
    case Kind::kBool:
      return lua_pushboolean(lua, *static_cast<const bool*>(value) ? 1 : 0);
    case Kind::kInteger:
    case Kind::kEnum:
      return PushInteger(lua, type, type.get_integer(value), name);
    case Kind::kFloat:
      return lua_pushnumber(lua, type.get_float(value));
    case Kind::kString:
      return PushText(lua, *static_cast<const std::string*>(value));
    case Kind::kVector:
    case Kind::kStruct:
      return PushTable(lua, type, value, name, depth);
    case Kind::kOpaque:
      if (type.type == TypeId::Of<TagContainer>())
        return PushTags(lua, *static_cast<const TagContainer*>(value));
      const auto* tag =
          static_cast<const Tag*>(type.type.Cast(value, TypeId::Of<Tag>()));
      return tag != nullptr && tag->IsValid() ? PushText(lua, tag->Name())
                                              : lua_pushnil(lua);
  }
}

// Each method returns what is wrong as ": cause", and its callers put the path
// in front. It uses only raw accesses, which neither allocate nor call scripts.
class Reader {
 public:
  explicit Reader(lua_State* lua) : lua_(lua) {}

  std::string Read(int index, const TypeDescription& type, void* value,
                   int depth) {
    switch (type.kind) {
      case Kind::kBool:
        if (lua_type(lua_, index) != LUA_TBOOLEAN)
          return Expected("a boolean", index);
        *static_cast<bool*>(value) = lua_toboolean(lua_, index) != 0;
        return {};
      case Kind::kInteger:
      case Kind::kEnum:
        return ReadInteger(index, type, value);
      case Kind::kFloat:
        return ReadFloat(index, type, value);
      case Kind::kString:
        if (lua_type(lua_, index) != LUA_TSTRING)
          return Expected("a string", index);
        *static_cast<std::string*>(value) = StringAt(lua_, index);
        return {};
      case Kind::kVector:
      case Kind::kStruct:
        return ReadTable(index, type, value, depth);
      case Kind::kOpaque:
        break;
    }
    if (type.type == TypeId::Of<TagContainer>()) {
      std::vector<Tag> tags;
      std::string problem =
          ReadTable(index, Describe<std::vector<Tag>>(), &tags, depth);
      *static_cast<TagContainer*>(value) = TagContainer(tags);
      return problem;
    }
    if (type.type != TypeId::Of<Tag>()) return CannotSet(type);
    const std::string problem = ReadTag(lua_, index, *static_cast<Tag*>(value));
    return problem.empty() ? problem : ": " + problem;
  }

 private:
  std::string Expected(std::string_view what, int index) const {
    return Concat(": expected ", what, ", got ", luaL_typename(lua_, index));
  }

  static std::string CannotSet(const TypeDescription& type) {
    return Concat(": a script cannot set a ", type.type.Name());
  }

  std::string DoesNotFit(int index, const TypeDescription& type) const {
    return Concat(": ",
                  lua_isinteger(lua_, index) != 0
                      ? absl::StrCat(lua_tointeger(lua_, index))
                      : absl::StrCat(lua_tonumber(lua_, index)),
                  " does not fit ", type.type.Name());
  }

  std::string ReadInteger(int index, const TypeDescription& type,
                          void* value) const {
    if (type.kind == Kind::kEnum && lua_type(lua_, index) == LUA_TSTRING) {
      const Enumerator* enumerator = type.FindEnumerator(StringAt(lua_, index));
      if (enumerator == nullptr)
        return Unknown(index, "a value", type, type.enumerators);
      type.set_integer(value, enumerator->value);
      return {};
    }
    if (lua_type(lua_, index) != LUA_TNUMBER) {
      return Expected(
          type.kind == Kind::kEnum ? "a value's name" : "an integer", index);
    }
    int whole = 0;
    const std::int64_t integer = lua_tointegerx(lua_, index, &whole);
    if (whole == 0 || !type.CanHold(integer)) return DoesNotFit(index, type);
    type.set_integer(value, integer);
    return {};
  }

  std::string ReadFloat(int index, const TypeDescription& type,
                        void* value) const {
    if (lua_type(lua_, index) != LUA_TNUMBER)
      return Expected("a number", index);
    const double number = lua_tonumber(lua_, index);
    if (type.type == TypeId::Of<float>() && std::isfinite(number) &&
        std::abs(number) > std::numeric_limits<float>::max()) {
      return DoesNotFit(index, type);
    }
    type.set_float(value, number);
    return {};
  }

  template <class Members>
  std::string Unknown(int index, std::string_view what,
                      const TypeDescription& type,
                      const Members& members) const {
    const bool named = lua_type(lua_, index) == LUA_TSTRING;
    std::string text = Concat(
        ": ", named ? Quoted(StringAt(lua_, index)) : "a key that is no string",
        " is not ", what, " of ", type.type.Name(), ", which has");
    for (const auto& member : members)
      text += Concat(&member == members.data() ? " " : ", ", member.name);
    return members.empty() ? text + " none" : text;
  }

  std::string ReadTable(int index, const TypeDescription& type, void* value,
                        int depth) {
    if (lua_type(lua_, index) != LUA_TTABLE) return Expected("a table", index);
    if (depth > kDeepest || lua_checkstack(lua_, kSlotsPerLevel) == 0) {
      return ": nested more than 64 levels deep";
    }
    const int key = lua_gettop(lua_) + 1;
    if (type.kind == Kind::kVector) {
      if (type.resize == nullptr) return CannotSet(type);
      // Counted, since the length of a table with holes can be anything.
      std::size_t size = 0;
      for (lua_pushnil(lua_); lua_next(lua_, index) != 0; lua_settop(lua_, key))
        ++size;
      type.resize(value, 0);
      type.resize(value, size);
    }
    std::string problem;
    for (lua_pushnil(lua_); problem.empty() && lua_next(lua_, index) != 0;
         lua_settop(lua_, key)) {
      problem = type.kind == Kind::kVector
                    ? ReadElement(key, type, value, depth)
                    : ReadField(key, type, value, depth);
    }
    lua_settop(lua_, key - 1);
    return problem;
  }

  std::string ReadElement(int key, const TypeDescription& type, void* vector,
                          int depth) {
    const lua_Integer place =
        lua_isinteger(lua_, key) != 0 ? lua_tointeger(lua_, key) : 0;
    if (place < 1 || static_cast<std::uint64_t>(place) > type.size(vector)) {
      return ": expected a list, with keys from 1 and no gaps";
    }
    const std::string problem =
        Read(key + 1, type.element(),
             type.at(vector, static_cast<std::size_t>(place) - 1), depth + 1);
    return problem.empty() ? problem : Concat("[", place, "]", problem);
  }

  std::string ReadField(int key, const TypeDescription& type, void* object,
                        int depth) {
    const FieldDescription* field = type.FindField(StringAt(lua_, key));
    if (field == nullptr) return Unknown(key, "a field", type, type.fields);
    const std::string problem =
        Read(key + 1, field->type(), field->locate(object), depth + 1);
    return problem.empty() ? problem : Concat(".", field->name, problem);
  }

  lua_State* lua_;
};

}  // namespace

void PushValue(lua_State* lua, const TypeDescription& type, const void* value) {
  luaL_checkstack(lua, kSlotsPerLevel, nullptr);
  Push(lua, type, value, type.type.Name(), 0);
}

std::string ReadValue(lua_State* lua, int index, const TypeDescription& type,
                      void* value, std::string_view name) {
  const std::string problem = Reader(lua).Read(index, type, value, 0);
  return problem.empty() ? problem : Concat(name, problem);
}

std::string ReadTag(lua_State* lua, int index, Tag& tag) {
  if (lua_type(lua, index) != LUA_TSTRING) {
    return Concat("expected a tag's name, got ", luaL_typename(lua, index));
  }
  const absl::StatusOr<Tag> found =
      TagRegistry::Global().Resolve(StringAt(lua, index));
  tag = found.value_or(Tag());
  return std::string(ToStd(found.status().message()));
}

std::string_view StringAt(lua_State* lua, int index) {
  if (lua_type(lua, index) != LUA_TSTRING) return {};
  std::size_t size = 0;
  const char* text = lua_tolstring(lua, index, &size);
  return {text, size};
}

}  // namespace tagbus::internal
