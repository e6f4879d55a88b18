#include "demo/arena/run.h"

#include <cstddef>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "demo/arena/audience.h"
#include "demo/arena/tag_tour.h"
#include "tagbus/trace/chrome_trace.h"

namespace arena {
namespace {

constexpr const char* kUsage = R"(Usage: ./dev demo [OPTIONS]

  --tags FILE   Also load an ini, CSV or JSON tag file, and send on its tags
  --trace FILE  Write the fight as Chrome trace JSON, which Perfetto opens
  --window      Play in a window, beside the inspector
  --data DIR    Where input.txt and achievements.lua are
)";

using Options = std::map<std::string, std::string>;

absl::Status Play(const Options& options, Player play) {
  const auto tags = options.find("--tags");
  const auto tour =
      tags != options.end() ? TourTags(tags->second) : std::string();
  if (!tour.ok()) return tour.status();

  Arena arena;
  const auto trace = options.find("--trace");
  const bool tracing = trace != options.end();
  tagbus::Tracer tracer(arena.Bus(), {.capacity = 16384, .enabled = tracing});
  absl::Status status = arena.Load(options.at("--data"));
  if (status.ok()) status = play(arena, tracer);
  if (!status.ok()) return status;

  for (const std::string& line : arena.GetSubsystem<KillFeed>()->Lines())
    std::cout << line << '\n';
  std::cout << arena.GetSubsystem<Score>()->Summary() << '\n'
            << arena.GetSubsystem<AudioCues>()->Summary() << '\n'
            << *tour;
  return tracing ? tagbus::WriteChromeTrace(tracer, trace->second) : status;
}

}  // namespace

int Run(const std::vector<std::string>& arguments, Player play) {
  Options options = {{"--data", "demo/data"}};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const std::string name = word.substr(0, word.find('='));
    if (word == "--help") {
      std::cout << kUsage;
      return 0;
    }
    const bool known =
        name == "--tags" || name == "--trace" || name == "--data";
    if (!known || (name == word && ++i == arguments.size())) {
      std::cerr << word
                << (known ? " needs a value\n\n" : " is not an option\n\n")
                << kUsage;
      return 2;
    }
    options[name] = name == word ? arguments[i] : word.substr(name.size() + 1);
  }
  const absl::Status status = Play(options, play);
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}

}  // namespace arena
