#include <cstddef>
#include <cstdint>
#include <string_view>

#include "src/lua/objects.h"
#include "src/lua/values.h"
#include "tagbus/lua/lua_table.h"
#include "tagbus/reflect/walk.h"
#include "tagbus/tags/tag_container.h"

namespace tagbus::internal {
namespace {

class Pusher : public Visitor {
 public:
  explicit Pusher(lua_State* lua) : lua_(lua) {}

  void Push(const TypeDescription& type, const void* value) {
    if (Walk(type, value, *this)) return;
    if (has_error_) lua_error(lua_);
    luaL_error(lua_, "the message is nested more than %d levels deep",
               kMaxValueDepth);
  }

  bool Takes(const TypeDescription& type, const void* value) {
    if (type.type == TypeId::Of<LuaTable>()) {
      PushTable(*static_cast<const LuaTable*>(value));
      return true;
    }
    // Only quicker than its stand-in, which copies the name.
    if (type.type != TypeId::Of<Tag>()) return false;
    const Tag tag = *static_cast<const Tag*>(value);
    nullable_ |= 1U;
    tag.IsValid() ? String(tag.Name()) : Absent();
    return true;
  }

  void Bool(bool value) { lua_pushboolean(lua_, value ? 1 : 0); }
  void Signed(std::int64_t value) { lua_pushinteger(lua_, value); }
  void Unsigned(std::uint64_t value) {
    lua_pushinteger(lua_, static_cast<lua_Integer>(value));
  }
  void Float(float value) { lua_pushnumber(lua_, value); }
  void Double(double value) { lua_pushnumber(lua_, value); }
  void String(std::string_view value) { PushText(lua_, value); }
  void Enum(const TypeDescription& /*type*/, const Enumerator& value) {
    String(value.name);
  }
  void Refer(const Reference& value) {
    nullable_ |= 1U;
    if (value.IsNone()) return Absent();
    value.id.has_value() ? Unsigned(*value.id) : PushObject(lua_, value);
  }
  void Opaque(const TypeDescription& /*type*/, const void* /*value*/) {
    Absent();
  }

  void Absent() {
    nullable_ |= 1U;
    if (place_.may_be_nil && place_.optionals == 0) return lua_pushnil(lua_);
    lua_pushlightuserdata(lua_,
                          &lua_nones[place_.optionals % lua_nones.size()]);
  }
  void Present() {
    nullable_ |= 1U;
    ++place_.optionals;
  }

  void BeginStruct(const TypeDescription& type) {
    NewTable(0, type.fields.size());
    nullable_ <<= 1U;
  }
  void BeginField(const FieldDescription& /*field*/) { place_ = {}; }
  void EndField(const FieldDescription& field) {
    lua_setfield(lua_, -2, field.name.data());
  }
  void EndStruct() {
    if ((nullable_ & 1U) != 0) {
      PushPrivateTable(lua_, &lua_whole_struct);
      lua_setmetatable(lua_, -2);
    }
    nullable_ >>= 1U;
  }

  void BeginList(std::size_t size) { NewTable(size, 0); }
  void BeginElement(std::size_t /*index*/) { place_ = {.may_be_nil = false}; }
  void EndElement(std::size_t index) {
    lua_rawseti(lua_, -2, static_cast<lua_Integer>(index) + 1);
  }

  void BeginMap(std::size_t size) { NewTable(0, size); }
  void BeginKey() { place_ = {.may_be_nil = false}; }
  void BeginMapped() { place_ = {.may_be_nil = false}; }
  void EndEntry() { lua_rawset(lua_, -3); }

  void BeginVariant(const TypeDescription& /*type*/, std::size_t index) {
    NewTable(0, 2);
    Unsigned(index + 1);
    lua_setfield(lua_, -2, "index");
    place_ = {.may_be_nil = false};
  }
  void EndVariant() { lua_setfield(lua_, -2, "value"); }

  // A stand-in may have a destructor, which an error must not jump over.
  template <class WalkIt>
  bool StandIn(const TypeDescription& type, WalkIt walk) {
    if (type.IsDuration()) return walk();
    bool whole = false;
    if (Try(lua_, 0, 1, [&] { whole = walk(); })) return whole;
    has_error_ = true;
    return false;
  }

 private:
  void NewTable(std::size_t elements, std::size_t entries) {
    if (has_table_) luaL_checkstack(lua_, 8, nullptr);
    has_table_ = true;
    lua_createtable(lua_, static_cast<int>(elements),
                    static_cast<int>(entries));
  }

  void PushTable(const LuaTable& table) {
    if (++tables_ > LuaTable::kMaxDepth) {
      luaL_error(lua_, "the table is nested more than %d levels deep",
                 LuaTable::kMaxDepth);
    }
    BeginMap(table.entries.size());
    for (const LuaTable::Entry& entry : table.entries) {
      for (const LuaTable::Item* item : {&entry.key, &entry.value}) {
        const TypeDescription& type = Describe<LuaTable::Item>();
        place_ = {.may_be_nil = false};
        if (item->index() == 0) {
          Absent();
        } else {
          Push(type.Part(item->index()),
               type.ops.at(const_cast<LuaTable::Item*>(item), item->index()));
        }
      }
      EndEntry();
    }
    --tables_;
  }

  // Where the next value goes.
  struct Place {
    bool may_be_nil = true;
    std::size_t optionals = 0;  // Around it, which are known to have a value.
  };

  lua_State* lua_;
  Place place_;
  // A bit for each open struct, innermost lowest: whether it could hold a nil.
  std::uint64_t nullable_ = 0;
  int tables_ = 0;
  bool has_table_ = false;
  bool has_error_ = false;  // On top of the stack.
};

bool PushDescribed(lua_State* lua, TypeId type, const void* value) {
  if (const TypeDescription* description = DescribeForScripts(type)) {
    PushValue(lua, *description, value);
    return true;
  }
  for (const auto* base = type.Info()->bases; base->type != nullptr; ++base) {
    if (PushDescribed(lua, TypeId(base->type), base->upcast(value)))
      return true;
  }
  return false;
}

}  // namespace

const TypeDescription* DescribeForScripts(TypeId type) {
  if (const TypeDescription* description = Describe(type)) return description;
  for (const TypeDescription* own :
       {&Describe<Tag>(), &Describe<TagContainer>(), &Describe<Target>()}) {
    if (own->type == type) return own;
  }
  return nullptr;
}

bool CanPush(TypeId type) {
  if (DescribeForScripts(type) != nullptr) return true;
  for (const auto* base = type.Info()->bases; base->type != nullptr; ++base) {
    if (CanPush(TypeId(base->type))) return true;
  }
  return false;
}

void PushValue(lua_State* lua, const TypeDescription& type, const void* value) {
  Pusher(lua).Push(type, value);
}

void PushPayload(lua_State* lua, TypeId type, const void* value) {
  if (type.IsVoid() || !PushDescribed(lua, type, value)) lua_pushnil(lua);
}

int PushMessage(lua_State* lua, const MessageView& message, int most) {
  if (most == 0) return 0;
  PushPayload(lua, message.Type(), message.Data());
  if (most == 1) return 1;
  PushText(lua, message.Channel().Name());
  if (most == 2 || message.GetTarget().IsNone()) return 2;
  Pusher(lua).Refer(ToReference(message.GetTarget()));
  return 3;
}

}  // namespace tagbus::internal
