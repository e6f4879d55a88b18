// Stacked tags, and a query on them.

#include <tagbus/tagbus.h>

#include <iostream>

TAGBUS_DEFINE_TAG(kBurning, "Status.Burning");
TAGBUS_DEFINE_TAG(kWet, "Status.Wet");

int main() {
  const auto hurts =
      tagbus::TagQuery::Parse("Status.Burning & !Status.Wet").value();
  tagbus::TagCountContainer status;
  status.OnAddedOrRemoved(kWet).AddLambda([](tagbus::Tag /*tag*/, int count) {
    std::cout << (count > 0 ? "splash\n" : "dry\n");
  });
  status.Add(kBurning);
  status.Add(kWet, 2);
  for (int second = 0; second < 2; ++second) {
    status.Remove(kWet);
    std::cout << status.Tags()
              << (hurts.Matches(status.Tags()) ? " hurts\n" : "\n");
  }
}
