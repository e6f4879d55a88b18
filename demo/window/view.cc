#include "demo/window/view.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "demo/arena/audience.h"

namespace arena {
namespace {

constexpr double kFlashSeconds = 0.35;
constexpr float kMargin = 8;  // Around the field, in its own units.

ImColor ColourOf(int fighter) {
  const std::array<ImColor, kFighters> colours = {
      {{90, 160, 255}, {240, 95, 95}, {100, 205, 125}, {240, 200, 80}}};
  return IsFighter(fighter) ? colours[static_cast<std::size_t>(fighter)]
                            : ImColor(200, 200, 200);
}

}  // namespace

View::View(Arena& arena) : arena_(arena) {
  arena.Bus().RegisterListener(tags::kCombat_Attack, this,
                               [this](const Attack& attack) {
                                 flashes_.push_back({attack, ImGui::GetTime()});
                               });
}

ImVec2 View::ToScreen(Position position) const {
  return {origin_.x + ((static_cast<float>(position.x) + kMargin) * scale_),
          origin_.y + ((static_cast<float>(position.y) + kMargin) * scale_)};
}

void View::DrawFlashes() {
  const double now = ImGui::GetTime();
  std::erase_if(flashes_, [now](const Flash& flash) {
    return now - flash.time > kFlashSeconds;
  });
  for (const auto& [attack, time] : flashes_) {
    ImColor colour = attack.kind == tags::kCombat_Damage_Fire
                         ? ImColor(255, 130, 40)
                         : ColourOf(attack.damage.attacker);
    colour.Value.w =
        static_cast<float>(0.4 * (1 - ((now - time) / kFlashSeconds)));
    const ImVec2 centre = ToScreen(attack.from);
    const float reach = static_cast<float>(attack.reach) * scale_;
    ImGui::GetWindowDrawList()->AddRectFilled(
        {centre.x - reach, centre.y - reach},
        {centre.x + reach, centre.y + reach}, colour, reach / 2);
  }
}

void View::DrawFighter(int fighter) {
  const tagbus::MessageBus& bus = arena_.Bus();
  const auto* position =
      bus.Retained<Position>(tags::kFighter_Position, fighter);
  const auto* health = bus.Retained<Health>(tags::kFighter_Health, fighter);
  const auto* stunned = bus.Retained<bool>(tags::kFighter_Stunned, fighter);
  if (position == nullptr || health == nullptr || health->points == 0) return;

  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const ImVec2 at = ToScreen(*position);
  const float radius = 3.5F * scale_;
  canvas.AddCircleFilled(at, radius, ColourOf(fighter));
  if (stunned != nullptr && *stunned)
    canvas.AddCircle(at, radius + 4, IM_COL32_WHITE, 0, 2);
  const ImVec2 bar(at.x - radius, at.y - radius - 12);
  const float filled =
      2 * radius * static_cast<float>(health->points) / kFullHealth;
  canvas.AddRectFilled(bar, {bar.x + (2 * radius), bar.y + 4},
                       IM_COL32(70, 70, 80, 255));
  canvas.AddRectFilled(bar, {bar.x + filled, bar.y + 4}, ColourOf(fighter));
  const std::string name = fighter == kPlayer ? "You" : NameOf(fighter);
  canvas.AddText(
      {at.x - (ImGui::CalcTextSize(name.c_str()).x / 2), at.y + radius + 5},
      ColourOf(fighter), name.c_str());
}

void View::Draw() {
  const float side = ImGui::GetContentRegionAvail().x;
  origin_ = ImGui::GetCursorScreenPos();
  scale_ = side / (kFieldSize + (2 * kMargin));
  const ImVec2 corner(origin_.x + side, origin_.y + side);
  ImGui::GetWindowDrawList()->AddRectFilled(origin_, corner,
                                            IM_COL32(28, 31, 40, 255), 6);
  ImGui::PushClipRect(origin_, corner, true);
  DrawFlashes();
  for (int fighter = 0; fighter < kFighters; ++fighter) DrawFighter(fighter);
  ImGui::PopClipRect();
  ImGui::Dummy({side, side});

  ImGui::TextDisabled("WASD move, J slash, K fireball, L bash, Esc quit");
  ImGui::TextUnformatted(arena_.GetSubsystem<Score>()->Summary().c_str());
  ImGui::Separator();
  const std::vector<std::string>& lines =
      arena_.GetSubsystem<KillFeed>()->Lines();
  const auto room = static_cast<std::size_t>(
      std::max(0.0F, ImGui::GetContentRegionAvail().y /
                         ImGui::GetTextLineHeightWithSpacing()));
  for (std::size_t i = lines.size() - std::min(room, lines.size());
       i < lines.size(); ++i) {
    ImGui::TextUnformatted(lines[i].c_str());
  }
}

}  // namespace arena
