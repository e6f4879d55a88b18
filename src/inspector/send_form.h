// The form that sends a test message of a published type.

#ifndef TAGBUS_SRC_INSPECTOR_SEND_FORM_H_
#define TAGBUS_SRC_INSPECTOR_SEND_FORM_H_

#include <string>
#include <string_view>

#include "src/inspector/value_form.h"
#include "tagbus/bus/message_bus.h"

namespace tagbus::internal {

// It keeps only text between frames, so a type may be withdrawn at any time.
class SendForm {
 public:
  void SetTag(Tag tag) { tag_ = tag.Name(); }
  void Draw(MessageBus& bus);

 private:
  void DrawTypeChoice(Tag tag);
  void NoteProblem(std::string_view where, std::string_view problem);

  std::string tag_;
  std::string target_;
  std::string type_name_;
  FormText typed_;
  std::string problem_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_INSPECTOR_SEND_FORM_H_
