#include "tagbus/delegates/dynamic_delegate.h"
#include "tagbus/reflect/reflect.h"
#include "tests/fuzz/fuzz.h"

namespace {
struct Door : tagbus::Object {
  void Open(int by) { opened += by; }
  void Shut() { opened = 0; }
  int opened = 0;
};
TAGBUS_REFLECT(Door, "Door", &Door::Open, &Door::Shut);
}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {
  using tagbus::fuzz::Expect;
  const std::string_view text = tagbus::fuzz::AsText(data, size);
  Door door;
  tagbus::ObjectNames names;
  names.Add(text.substr(size / 2), &door);  // The name that it is saved under.
  names.Add("door", &door);
  tagbus::DynamicMulticastDelegate<void(int)> on;
  const auto report = on.Load(text, names);
  if (!report.ok()) return 0;
  const auto again = on.Load(on.Save(names).value(), names);
  Expect(again.ok() && again->restored == report->restored,
         "saving lost a binding");
  on.Broadcast(1);
  Expect(static_cast<std::size_t>(door.opened) == report->restored,
         "the report is wrong");
  return 0;
}
