#include "demo/arena/tag_tour.h"

#include <iostream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/tag_files/tag_files.h"

namespace arena {

absl::StatusOr<std::string> TourTags(const std::string& file) {
  const absl::StatusOr<tagbus::TagList> list = tagbus::ReadTags(file);
  if (!list.ok()) return list.status();
  for (const tagbus::TagNote& warning : list->warnings)
    std::cerr << warning.ToString() << '\n';
  if (absl::Status status = tagbus::AddTags(*list); !status.ok()) return status;

  // By name, since the registry also holds the arena's tags.
  std::set<std::string> names;
  for (const tagbus::TagDefinition& tag : list->tags) {
    names.insert(absl::AsciiStrToLower(tag.name));
    for (const std::string& parent : tagbus::ParentTagNames(tag.name))
      names.insert(absl::AsciiStrToLower(parent));
  }

  tagbus::MessageBus bus;
  tagbus::Object owner;
  std::map<tagbus::Tag, int> heard;
  for (const std::string& name : names) {
    const tagbus::Tag tag = tagbus::Tag::Find(name);
    if (tag.Depth() != 1 || heard.contains(tag)) continue;
    bus.RegisterListener(tag, &owner, [&count = heard[tag]] { ++count; },
                         {.match = tagbus::Match::kPartial});
  }
  for (const std::string& name : names) {
    // A name may be redirected to a tag of a file that is not loaded.
    if (const tagbus::Tag tag = tagbus::Tag::Find(name); tag.IsValid())
      bus.BroadcastMessage(tag);
  }

  std::ostringstream report;
  report << file << " holds " << names.size() << " tags and "
         << list->redirects.size() << " redirects. One message on each tag:\n";
  for (const auto& [tag, count] : heard)
    report << "  " << tag << " heard " << count << '\n';
  return report.str();
}

}  // namespace arena
