// Types whose declarations stand in declaring.cc, which using.cc does not see.

#ifndef TAGBUS_TESTS_LINK_ORDER_MESSAGES_H_
#define TAGBUS_TESTS_LINK_ORDER_MESSAGES_H_

#include <cstdint>
#include <vector>

#include "tagbus/reflect/reflect.h"

namespace game {

enum class Metal : std::uint8_t { kIron, kGold };

struct Coin {
  int worth = 0;
};

struct Stamp {
  int year = 0;
};

struct Weight {
  int grams = 0;
};

struct OldCoin : Stamp, Coin {};

struct Purse {
  Metal clasp = Metal::kIron;
  std::vector<Coin> coins;
};
TAGBUS_REFLECT(Purse, "game.Purse", &Purse::clasp, &Purse::coins);

// Only declaring.cc can see the member that this inherits.
struct Medal : Coin {
  int rank = 0;
};
TAGBUS_DECLARE_BASE(Medal, Coin);
TAGBUS_REFLECT(Medal, "game.Medal", &Medal::rank);

}  // namespace game

#endif  // TAGBUS_TESTS_LINK_ORDER_MESSAGES_H_
