#include "tagbus/reflect/type_catalog.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "tagbus/core/diagnostics.h"
#include "tagbus/core/memory.h"
#include "tagbus/reflect/description.h"

namespace tagbus {
namespace {

// Several modules may publish one type, and each withdraws only its own entry.
struct Catalog {
  std::mutex mutex;
  std::multimap<std::string_view, const TypeDescription*> types;

  bool Add(const TypeDescription& type) {
    const std::lock_guard lock(mutex);
    const auto known = types.find(type.type.Name());
    if (known != types.end() && known->second->type != type.type) return false;
    types.emplace(type.type.Name(), &type);
    return true;
  }
};

Catalog& TheCatalog() { return internal::Immortal<Catalog>(); }

}  // namespace

PublishedType::PublishedType(const TypeDescription& type) {
  if (const std::string loss = FindLoss(type); !loss.empty()) {
    internal::Report("cannot publish \"", type.type.Name(), "\": ", loss);
  } else if (TheCatalog().Add(type)) {
    type_ = &type;
  } else {
    internal::Report("cannot publish \"", type.type.Name(),
                     "\": another type, or one of another size, has that name");
  }
}

void PublishedType::Withdraw() {
  if (type_ == nullptr) return;
  Catalog& catalog = TheCatalog();
  const std::lock_guard lock(catalog.mutex);
  const auto [first, last] = catalog.types.equal_range(type_->type.Name());
  catalog.types.erase(std::find_if(first, last, [this](const auto& entry) {
    return entry.second == type_;
  }));
  type_ = nullptr;
}

const TypeDescription* FindPublishedType(std::string_view name) {
  Catalog& catalog = TheCatalog();
  const std::lock_guard lock(catalog.mutex);
  const auto found = catalog.types.find(name);
  return found == catalog.types.end() ? nullptr : found->second;
}

std::vector<const TypeDescription*> PublishedTypes() {
  Catalog& catalog = TheCatalog();
  const std::lock_guard lock(catalog.mutex);
  std::vector<const TypeDescription*> types;
  for (const auto& [name, type] : catalog.types) {
    if (types.empty() || types.back()->type.Name() != name)
      types.push_back(type);
  }
  return types;
}

}  // namespace tagbus
