// Tags, containers, queries and loading.

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <random>
#include <string>
#include <unordered_set>
#include <vector>

#include "bench/report.h"
#include "bench/tag_list.h"
#include "bench/world.h"
#include "tagbus/tag_files/tag_files.h"
#include "tagbus/tags/tag_query.h"
#include "tagbus/tags/tag_registry.h"

namespace tagbus::bench {
namespace {

using benchmark::State;

// Tags, and their parents, searched in turn.
struct TwoVectors {
  explicit TwoVectors(const std::vector<Tag>& held) : tags(held) {
    for (const Tag tag : held) {
      for (Tag above = tag.Parent(); above.IsValid(); above = above.Parent()) {
        if (std::ranges::count(parents, above) == 0) parents.push_back(above);
      }
    }
  }
  bool HasTag(Tag tag) const {
    return std::find(tags.begin(), tags.end(), tag) != tags.end() ||
           std::find(parents.begin(), parents.end(), tag) != parents.end();
  }
  bool HasAny(const TagContainer& any) const {
    return std::ranges::any_of(any, [this](Tag tag) { return HasTag(tag); });
  }

  std::vector<Tag> tags;
  std::vector<Tag> parents;
};

struct Question {
  Tag a, b, c;
  TagContainer all = {a, b, c};
  TagQuery query = TagQuery::All({a, TagQuery::None({b, c})});
};

// Half of the tags that are asked about are held, or are parents of one that
// is.
template <class Container, class Ask>
Body Asking(std::size_t held, Ask ask) {
  return [=](State& state) {
    std::mt19937 random(4);
    std::vector<Tag> tags(held);
    for (Tag& tag : tags) tag = Leaves()[random() % Leaves().size()]->tag;
    const auto any_tag = [&] {
      if (random() % 2 == 0) return Places()[random() % Places().size()].tag;
      const Tag tag = tags[random() % held];
      return random() % 2 == 0 ? tag : tag.Parent();
    };
    std::vector<Question> questions;
    questions.reserve(256);
    for (int i = 0; i < 256; ++i)
      questions.push_back({any_tag(), any_tag(), any_tag()});
    std::vector<const Question*> order(50'000);
    for (const Question*& question : order)
      question = &questions[random() % questions.size()];
    const Container container(tags);
    std::size_t yes = 0;
    for (auto _ : state) {
      for (const Question* question : order)
        yes += static_cast<std::size_t>(ask(container, *question));
    }
    benchmark::DoNotOptimize(&yes);
    PerIteration(state, static_cast<double>(order.size()));
  };
}

template <class Ask, class AskBaseline>
void TimeTest(std::vector<Comparison>& rows, const std::string& name, Ask ask,
              AskBaseline baseline) {
  for (const std::size_t held : {4U, 32U}) {
    const std::string work = name + ", " + std::to_string(held) + " held";
    Time(work, "TagContainer", Asking<TagContainer>(held, ask));
    Time(work, "two vectors", Asking<TwoVectors>(held, baseline));
    rows.push_back(
        {work, "TagContainer", "two vectors", held == 4 ? 1.0 : 3.0});
  }
}

void Matching(State& state, int depth) {
  std::string name = "Deep";
  for (int level = 1; level < depth; ++level) name += ".Level";
  const Tag tag = TagRegistry::Global().Add(name).value();
  const Tag top = Tag::Find("Deep");
  Repeat(state, [tag, top] { benchmark::DoNotOptimize(tag.Matches(top)); });
}

void TimeLoading(const std::string& work, std::size_t tags) {
  const auto remove = [](const std::filesystem::path* path) {
    std::filesystem::remove(*path);
    delete path;
  };
  const std::shared_ptr<const std::filesystem::path> file(
      new std::filesystem::path(std::filesystem::temp_directory_path() /
                                ("tagbus-" + std::to_string(getpid()) + "-" +
                                 std::to_string(tags) + ".ini")),
      remove);
  std::ofstream(*file) << GenerateTagFile(tags);
  TimeInNewProcess(work, "LoadTags", [file] {
    if (!LoadTags(*file).ok()) std::abort();
  });
  TimeInNewProcess(work, "lines into a set", [file] {
    // Not destroyed, as the registry is not.
    static std::unordered_set<std::string> lines;
    std::ifstream in(*file);
    for (std::string line; std::getline(in, line);) lines.insert(line);
  });
}

const Suite kSuite([] {
  std::vector<Comparison> rows;
  const auto has_tag = [](const auto& tags, const Question& q) {
    return tags.HasTag(q.a);
  };
  const auto has_any = [](const auto& tags, const Question& q) {
    return tags.HasAny(q.all);
  };
  TimeTest(rows, "HasTag", has_tag, has_tag);
  TimeTest(rows, "HasAny of 3", has_any, has_any);
  TimeTest(
      rows, "A & !(B \\| C)",
      [](const TagContainer& tags, const Question& q) {
        return q.query.Matches(tags);
      },
      [](const TwoVectors& tags, const Question& q) {
        return tags.HasTag(q.a) && !(tags.HasTag(q.b) || tags.HasTag(q.c));
      });

  Time("At depth 2", "Tag::Matches", [](State& s) { Matching(s, 2); });
  Time("At depth 64", "Tag::Matches", [](State& s) { Matching(s, 64); });
  rows.push_back(
      {"At depth 64", "Tag::Matches", "Tag::Matches", 0, "At depth 2"});

  TimeLoading("Load 24,000 tags", 24'000);
  TimeLoading("Load 240,000 tags", 240'000);
  rows.push_back({"Load 24,000 tags", "LoadTags", "lines into a set", 1.0 / 3});
  rows.push_back({"Load 240,000 tags", "LoadTags", "lines into a set"});
  AddComparisons(5, "Tags", rows);
});

}  // namespace
}  // namespace tagbus::bench
