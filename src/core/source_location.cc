#include "tagbus/core/source_location.h"

#include <cstdint>
#include <mutex>
#include <string_view>

#include "src/support/hash_containers.h"
#include "tagbus/core/memory.h"

namespace tagbus {
namespace {

struct FileNames {
  std::mutex mutex;
  internal::HashSet<std::string_view, std::hash<std::string_view>> names;
};

}  // namespace

SourceLocation SourceLocation::Intern(std::string_view file,
                                      std::uint32_t line) {
  auto& files = internal::Immortal<FileNames>();
  const std::lock_guard lock(files.mutex);
  auto found = files.names.find(file);
  if (found == files.names.end()) {
    char* copy = internal::HookAllocator<char>().allocate(file.size() + 1);
    copy[file.copy(copy, file.size())] = '\0';
    found = files.names.emplace(copy, file.size()).first;
  }
  return Current(found->data(), line);
}

}  // namespace tagbus
