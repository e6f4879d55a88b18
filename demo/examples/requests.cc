// One responder answers a question: at once, later, or too late.

#include <tagbus/tagbus.h>

#include <chrono>
#include <iostream>

using namespace std::chrono_literals;

TAGBUS_DEFINE_TAG(kPrice, "Shop.Price");
TAGBUS_DEFINE_TAG(kOffer, "Shop.Offer");

tagbus::Task Haggle(tagbus::MessageBus& bus) {
  for (const int coins : {70, 60}) {
    const absl::StatusOr<bool> deal =
        co_await bus.Ask<bool>(kOffer, coins, {.timeout = 2s});
    if (deal.ok()) {
      std::cout << coins << (*deal ? " is accepted\n" : " is refused\n");
    } else {
      std::cout << deal.status().message() << '\n';
    }
  }
}

int main() {
  tagbus::MessageBus bus;
  bus.RegisterResponder(kPrice, [](int potions) { return 25 * potions; });
  std::cout << "3 potions cost " << bus.Request<int>(kPrice, 3).value() << '\n';

  tagbus::Reply<bool> owed;
  tagbus::Object shop;
  bus.RegisterResponder(
      kOffer, &shop,
      [&](int /*coins*/, const tagbus::Reply<bool>& reply) { owed = reply; });
  const tagbus::Task haggling = Haggle(bus);
  owed.Send(false);  // From any thread. It arrives in a flush.
  bus.Flush();
  bus.AdvanceTime(2s);  // The second offer gets no reply.
  bus.Flush();
}
