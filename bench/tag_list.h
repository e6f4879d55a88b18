#ifndef TAGBUS_BENCH_TAG_LIST_H_
#define TAGBUS_BENCH_TAG_LIST_H_

#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace tagbus::bench {

// An ini file shaped like the largest public list: about 1.5 MB for 24,000
// tags, up to 10 levels, and one parent with a sixteenth of them as its
// children.
inline std::string GenerateTagFile(std::size_t count) {
  struct Name {
    std::string text;
    int depth;
  };
  std::mt19937 random(3);
  std::vector<Name> names;
  std::string file = "[/Script/GameplayTags.GameplayTagsList]\n";
  for (std::size_t i = 0; i < count; ++i) {
    Name name{"", 1};
    if (i >= 8) {
      const std::size_t drawn =
          i % 16 == 0 ? 0 : random() % (1 + (random() % i));
      const Name& parent = names[names[drawn].depth < 10 ? drawn : 1];
      name = {parent.text + ".", parent.depth + 1};
    }
    for (std::size_t digits = i + 1; digits > 0; digits /= 26) {
      name.text +=
          static_cast<char>((digits == i + 1 ? 'A' : 'a') + (digits % 26));
    }
    file += "GameplayTagList=(Tag=\"" + name.text + "\",DevComment=\"\")\n";
    names.push_back(name);
  }
  return file;
}

}  // namespace tagbus::bench

#endif  // TAGBUS_BENCH_TAG_LIST_H_
