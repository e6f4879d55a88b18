#include "tagbus/reflect/description.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tagbus/core/diagnostics.h"
#include "tagbus/core/source_location.h"
#include "tagbus/core/type_id.h"
#include "tagbus/reflect/internal/describe.h"

namespace tagbus {
namespace {

template <class Item, class Key, class Member>
const Item* FindBy(std::span<const Item> items, Key key, Member member) {
  const auto found = std::ranges::find(items, key, member);
  return found == items.end() ? nullptr : &*found;
}

template <class... Types>
const TypeDescription* DescribeOneOf(TypeId type) {
  const TypeDescription* found = nullptr;
  ((found = type == TypeId::Of<Types>() ? &Describe<Types>() : found), ...);
  return found;
}

template <class Member>
bool HasAllNames(std::span<const Member> members,
                 std::span<const Member> wanted) {
  return std::ranges::all_of(wanted, [members](const Member& member) {
    return FindBy(members, member.name, &Member::name) != nullptr;
  });
}

// A base of `derived`, at any depth, that has a member which `type` lacks.
TypeId FindMissedBase(const TypeDescription& type, TypeId derived) {
  for (const auto* next = derived.Info()->bases; next->type != nullptr;
       ++next) {
    const TypeId base(next->type);
    const TypeDescription* inherited = Describe(base);
    if (inherited != nullptr &&
        !(HasAllNames(type.fields, inherited->fields) &&
          HasAllNames(type.functions, inherited->functions))) {
      return base;
    }
    if (const TypeId missed = FindMissedBase(type, base); !missed.IsVoid())
      return missed;
  }
  return {};
}

}  // namespace

const FieldDescription* TypeDescription::FindField(
    std::string_view name) const {
  return FindBy(fields, name, &FieldDescription::name);
}

const Enumerator* TypeDescription::FindEnumerator(std::string_view name) const {
  return FindBy(enumerators, name, &Enumerator::name);
}

const Enumerator* TypeDescription::FindEnumerator(std::int64_t value) const {
  return FindBy(enumerators, value, &Enumerator::value);
}

const TypeDescription* Describe(TypeId type) {
  if (type.IsVoid()) return nullptr;
  if (type.Info()->describe != nullptr) return &type.Info()->describe();
  return DescribeOneOf<
      bool, char, wchar_t, char8_t, char16_t, char32_t, signed char,
      unsigned char, short, unsigned short, int, unsigned, long, unsigned long,
      long long, unsigned long long, float, double, long double, std::string>(
      type);
}

namespace internal {

void CheckInheritedMembers(const TypeDescription& type) {
  const TypeId missed = FindMissedBase(type, type.type);
  if (missed.IsVoid()) return;
  Report(type.type.Name(), " lacks the members of its base ", missed.Name(),
         ": move the base's TAGBUS_REFLECT, and each TAGBUS_DECLARE_BASE that "
         "leads to it, into the headers of their types");
}

void CheckHiding(TypeDescription& type, const FieldDescription& field) {
  const FieldDescription* hidden = type.FindField(field.name);
  // Without offsets, this cannot be told from one field that is listed twice.
  if (hidden == nullptr || hidden->offset == field.offset) return;
  type.flaw = Intern(Concat("has two fields called \"", field.name,
                            "\", and one hides the other: rename one"));
}

// Reads from the right, so that the type's name, a string, is never looked at.
std::vector<std::string_view> MemberNames(std::string_view spelling,
                                          std::size_t count) {
  std::vector<std::string_view> names(count);
  while (count > 0) {
    spelling = spelling.substr(0, spelling.find_last_not_of(" )") + 1);
    names[--count] = Intern(spelling.substr(spelling.find_last_of(":, ") + 1));
    for (int nesting = 0; !spelling.empty();) {
      const char c = spelling.back();
      spelling.remove_suffix(1);
      if (c == ',' && nesting <= 0) break;
      if (c == '>' || c == ')') ++nesting;
      if (c == '<' || (c == '(' && nesting > 0)) --nesting;
    }
  }
  return names;
}

}  // namespace internal
}  // namespace tagbus
