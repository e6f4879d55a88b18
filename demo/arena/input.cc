#include "demo/arena/input.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "tagbus/tags/tag_registry.h"

namespace arena {

absl::Status Input::LoadBindings(const std::filesystem::path& file) {
  std::ifstream lines(file);
  if (!lines) return absl::NotFoundError(file.string() + ": cannot read it");
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::string where =
        file.string() + ":" + std::to_string(++number) + ": ";
    std::istringstream words(
        std::string(absl::StripPrefix(line, "\xEF\xBB\xBF")));
    std::string key;
    std::string name;
    if (!(words >> key) || key[0] == '#') continue;
    if (key.size() != 1 ||
        !absl::ascii_isalpha(static_cast<unsigned char>(key[0])) ||
        !(words >> name)) {
      return absl::InvalidArgumentError(where +
                                        "expected a letter, then a tag");
    }
    const auto ability = tagbus::TagRegistry::Global().Resolve(name);
    if (!ability.ok())
      return absl::NotFoundError(where +
                                 std::string(ability.status().message()));
    bindings_.push_back({absl::AsciiStrToUpper(key)[0], *ability});
  }
  return absl::OkStatus();
}

void Input::Update(std::string_view keys) {
  for (Binding& binding : bindings_) {
    const bool down = keys.find(binding.key) != std::string_view::npos;
    if (down) {
      bus_.BroadcastMessage(
          binding.was_down ? tags::kInput_Held : tags::kInput_Pressed,
          Action{binding.ability});
    } else if (binding.was_down) {
      bus_.BroadcastMessage(tags::kInput_Released, Action{binding.ability});
    }
    binding.was_down = down;
  }
}

PlayerControls::PlayerControls(tagbus::MessageBus& bus) {
  const auto activate = [&bus](tagbus::Tag phase, const Action& action) {
    if (phase == tags::kInput_Pressed ||
        (phase == tags::kInput_Held &&
         action.ability.Matches(tags::kAbility_Move))) {
      bus.BroadcastMessage(tags::kFighter_Wants, action, {.target = kPlayer});
    }
  };
  bus.RegisterListener(tags::kInput, this, activate,
                       {.match = tagbus::Match::kPartial});
}

}  // namespace arena
