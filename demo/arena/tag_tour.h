#ifndef TAGBUS_DEMO_ARENA_TAG_TOUR_H_
#define TAGBUS_DEMO_ARENA_TAG_TOUR_H_

#include <string>

#include "absl/status/statusor.h"

namespace arena {

// Loads a tag file, sends a message on each of its tags, and returns what a
// subtree listener on each of its top-level tags heard.
absl::StatusOr<std::string> TourTags(const std::string& file);

}  // namespace arena

#endif  // TAGBUS_DEMO_ARENA_TAG_TOUR_H_
