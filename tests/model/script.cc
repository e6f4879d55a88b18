#include "tests/model/script.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tagbus/core/diagnostics.h"
#include "tagbus/tags/tag_constant.h"
#include "tests/model/reference_bus.h"

namespace tagbus::test {
namespace {

constinit const std::array<TagConstant, 7> kTags = {
    TagConstant("Model.A.B.C"), TagConstant("Model.A.B"),
    TagConstant("Model.A"),     TagConstant("Model"),
    TagConstant("Model.A.B.D"), TagConstant("Model.E"),
    TagConstant("Apart")};

class Player {
 public:
  Player(std::span<const std::uint8_t> script, std::unique_ptr<ModelBus> bus)
      : script_(script), bus_(std::move(bus)) {}

  std::vector<std::string> Play() && {
    // Some scripts keep to plain calls, so that the cached paths get their
    // share.
    plainness_ = 1 + (8 * Pick(4));
    while (!script_.empty()) Step();
    for (std::size_t i = 0; i < registered_.size(); ++i)
      Note("valid", bus_->IsRegistered(i));
    return std::move(notes_);
  }

 private:
  int Pick(int choices) {
    if (script_.empty()) return 0;
    const int byte = script_.front();
    script_ = script_.subspan(1);
    return byte % choices;
  }
  // Mostly 0.
  int Rarely(int highest) {
    const int pick = Pick((2 * highest) + plainness_);
    return pick <= highest ? pick : 0;
  }
  Tag PickTag() {
    return kTags[static_cast<std::size_t>(
        Pick(static_cast<int>(kTags.size())))];
  }
  Kind PickKind() { return static_cast<Kind>((1 + Rarely(3)) % 4); }
  Message PickMessage() {
    return {PickTag(), PickKind(), ++value_, Rarely(kTargets), Rarely(kScopes)};
  }

  template <class Number>
  void Note(const char* what, Number number) {
    notes_.push_back(internal::Concat(what, " ", static_cast<int>(number)));
  }

  void Register(int copies) {
    const Subscription subscription{
        PickTag(),         PickKind(),
        Pick(2) == 1,      Rarely(4) % 3 * (1 - (2 * Pick(2))),
        Rarely(1) == 1,    Rarely(1) == 1,
        Pick(kOwners + 1), Rarely(kTargets),
        Rarely(kScopes)};
    for (; copies > 0; --copies) {
      const std::size_t number = registered_.size();
      registered_.push_back(false);
      bus_->Register(subscription, [this, number](Tag tag, int value) {
        notes_.push_back(internal::Concat("listener ", number, " hears ", value,
                                          " on ", tag.Name()));
        for (int steps = Rarely(2); steps > 0; --steps) Step();
        return Pick(32) == 1;
      });
      registered_[number] = true;
    }
  }

  // A listener that is still being replayed to has no handle yet.
  template <class Use>
  void WithListener(Use use) {
    if (registered_.empty()) return;
    const std::size_t back =
        static_cast<std::size_t>(Pick(128)) % registered_.size();
    const std::size_t listener = registered_.size() - 1 - back;
    if (registered_[listener]) use(listener);
  }

  void Step() {
    const int choice = Pick(32);
    if (choice < 8)
      return Note("broadcast", bus_->Broadcast(PickMessage(), false));
    if (choice < 14) return Register(1);
    if (choice < 18)
      return WithListener([this](std::size_t i) { bus_->Unregister(i); });
    if (choice < 20)
      return Note("retain", bus_->Broadcast(PickMessage(), true));
    if (choice < 23)
      return Note("queue", bus_->Queue(PickMessage(), choice == 20));
    if (choice < 24)
      return Note("flush", bus_->Flush(static_cast<std::size_t>(Pick(16))));
    if (choice < 25) return bus_->KillOwner(1 + Pick(kOwners));
    if (choice < 27)
      return WithListener(
          [this](std::size_t i) { Note("valid", bus_->IsRegistered(i)); });
    RareStep();
  }

  void RareStep() {
    const Tag tag = PickTag();
    const int target = Pick(kTargets + 1);
    switch (Pick(14)) {
      case 0:
        return bus_->UnregisterAll(1 + Pick(kOwners));
      case 1:
        return bus_->Forget(std::max(target, 1));
      case 2:
        return bus_->CloseScope(1 + Pick(kScopes));
      case 3:
        return Pick(8) == 1 ? bus_->Clear() : void();
      case 4:
        return bus_->ClearRetained(tag, target);
      case 5:
        return Note("discard", bus_->Discard(tag));
      case 6:
        return bus_->Disturb(Pick(3) == 1);
      case 7:
        return Register(Pick(4) == 1 ? Pick(80) : 3);
      case 8:
      case 9:
        return Note("pending", bus_->Pending());
      case 10:
      case 11:
        return Note("retained", bus_->RetainedValue(tag, target));
      default:
        return Note("has listeners", bus_->HasListeners(tag, target));
    }
  }

  std::span<const std::uint8_t> script_;
  std::unique_ptr<ModelBus> bus_;
  std::vector<bool> registered_;
  std::vector<std::string> notes_;
  int plainness_ = 1;
  int value_ = 0;
};

}  // namespace

std::string CompareWithReference(std::span<const std::uint8_t> script) {
  const std::vector<std::string> real = Player(script, MakeRealBus()).Play();
  const std::vector<std::string> reference =
      Player(script, MakeReferenceBus()).Play();
  const auto [got, expected] = std::ranges::mismatch(real, reference);
  if (got == real.end() && expected == reference.end()) return {};
  std::string difference;
  for (auto note = got - std::min<std::ptrdiff_t>(got - real.begin(), 5);
       note != got; ++note) {
    difference += *note + "\n";
  }
  return internal::Concat(
      difference, "then the bus: ", got != real.end() ? *got : "nothing",
      "\nbut the reference: ",
      expected != reference.end() ? *expected : "nothing");
}

}  // namespace tagbus::test
