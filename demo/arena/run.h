// The demo's command line, shared by its headless and windowed programs.

#ifndef TAGBUS_DEMO_ARENA_RUN_H_
#define TAGBUS_DEMO_ARENA_RUN_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "demo/arena/arena.h"
#include "tagbus/trace/tracer.h"

namespace arena {

// Steps the arena until the fight is over.
using Player = absl::Status (*)(Arena& arena, tagbus::Tracer& tracer);

// Returns the exit status.
int Run(const std::vector<std::string>& arguments, Player play);

}  // namespace arena

#endif  // TAGBUS_DEMO_ARENA_RUN_H_
