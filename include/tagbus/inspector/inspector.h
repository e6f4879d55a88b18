// A Dear ImGui panel that shows a bus at work: its tags with their listeners
// and rates, the live log, each message's payload and causes, and a form that
// sends one.
//
//   tagbus::Tracer tracer(bus);
//   tagbus::Inspector inspector(tracer);
//   ...
//   inspector.Draw();  // between ImGui::NewFrame and ImGui::Render
//
// It draws in the host's current ImGui context, on the bus's thread, and only
// the rows that are in view. The tracer must outlive it.

#ifndef TAGBUS_INSPECTOR_INSPECTOR_H_
#define TAGBUS_INSPECTOR_INSPECTOR_H_

#include <memory>

#include "tagbus/trace/tracer.h"

namespace tagbus {

class Inspector {
 public:
  explicit Inspector(Tracer& tracer);
  ~Inspector();

  // Draws the window "tagbus". With `open`, it has a close button.
  void Draw(bool* open = nullptr);

  // Draws the same into the current window.
  void DrawContents();

 private:
  struct Panes;

  std::unique_ptr<Panes> panes_;
};

}  // namespace tagbus

#endif  // TAGBUS_INSPECTOR_INSPECTOR_H_
