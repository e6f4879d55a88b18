#include <string>

#include "tests/link_order/messages.h"

namespace game {

TAGBUS_REFLECT(Metal, "game.Metal", Metal::kIron, Metal::kGold);
TAGBUS_REFLECT(Coin, "game.Coin", &Coin::worth);
TAGBUS_REFLECT_AS(
    Weight, "game.Weight", [](Weight weight) { return weight.grams; },
    [](int grams) { return Weight{grams}; });
TAGBUS_DECLARE_BASE(OldCoin, Stamp, Coin);
TAGBUS_DECLARE_TYPE(Stamp, "game.Stamp");
TAGBUS_DECLARE_FORMATTER(Stamp, [](const Stamp& stamp) {
  return std::to_string(stamp.year);
});

}  // namespace game
