#ifndef TAGBUS_DEMO_WINDOW_VIEW_H_
#define TAGBUS_DEMO_WINDOW_VIEW_H_

#include <vector>

#include "demo/arena/arena.h"
#include "demo/arena/messages.h"
#include "imgui.h"

namespace arena {

// Draws the fight from the bus's retained state and its attacks.
class View : public tagbus::Object {
 public:
  explicit View(Arena& arena);

  // Into the current ImGui window.
  void Draw();

 private:
  struct Flash {
    Attack attack;
    double time;
  };

  ImVec2 ToScreen(Position position) const;
  void DrawFlashes();
  void DrawFighter(int fighter);

  Arena& arena_;
  std::vector<Flash> flashes_;
  ImVec2 origin_;
  float scale_ = 1;
};

}  // namespace arena

#endif  // TAGBUS_DEMO_WINDOW_VIEW_H_
