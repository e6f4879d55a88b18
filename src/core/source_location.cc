#include "tagbus/core/source_location.h"

#include <functional>
#include <mutex>
#include <string_view>

#include "src/support/hash_containers.h"
#include "tagbus/core/memory.h"

namespace tagbus {
namespace {

struct Interned {
  std::mutex mutex;
  internal::HashSet<std::string_view, std::hash<std::string_view>> texts;
};

}  // namespace

std::string_view internal::Intern(std::string_view text) {
  auto& interned = internal::Immortal<Interned>();
  const std::lock_guard lock(interned.mutex);
  auto found = interned.texts.find(text);
  if (found == interned.texts.end()) {
    char* copy = internal::HookAllocator<char>().allocate(text.size() + 1);
    copy[text.copy(copy, text.size())] = '\0';
    found = interned.texts.emplace(copy, text.size()).first;
  }
  return *found;
}

}  // namespace tagbus
