// The form that sends a test message of a published type.

#ifndef TAGBUS_SRC_INSPECTOR_SEND_FORM_H_
#define TAGBUS_SRC_INSPECTOR_SEND_FORM_H_

#include <map>
#include <string>
#include <string_view>

#include "tagbus/bus/message_bus.h"
#include "tagbus/reflect/description.h"

namespace tagbus::internal {

// It keeps only text between frames, so a type may be withdrawn at any time.
class SendForm {
 public:
  void SetTag(Tag tag) { tag_ = tag.Name(); }
  void Draw(MessageBus& bus);

 private:
  void DrawTypeChoice();
  // Draws the inputs for `value`, and sets it to what has been typed.
  void Edit(const TypeDescription& type, void* value, const std::string& path);
  void EditVector(const TypeDescription& type, void* vector,
                  const std::string& path);
  void EditEnum(const TypeDescription& type, void* value, std::string& chosen);
  void NoteProblem(std::string_view where, std::string_view problem);

  std::string tag_;
  std::string target_;
  std::string type_name_;
  std::map<std::string, std::string> typed_;  // By the field's path.
  std::string problem_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_INSPECTOR_SEND_FORM_H_
