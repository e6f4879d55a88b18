#include "tagbus/tags/tag_name.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace tagbus {

std::vector<std::string> ParentTagNames(std::string_view name) {
  std::vector<std::string> parents;
  std::string so_far;
  for (const char c : name) {
    if (c == '.') {
      if (so_far.empty() || so_far.ends_with('.')) continue;
      parents.push_back(so_far);
    }
    so_far += c;
  }
  std::ranges::reverse(parents);
  return parents;
}

}  // namespace tagbus
