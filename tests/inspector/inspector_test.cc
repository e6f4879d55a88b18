// Drives the panel through ImGui with no window, and reads its text back.

#include "tagbus/inspector/inspector.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "gtest/gtest.h"
#include "imgui.h"
#include "imgui_internal.h"
#include "tagbus/reflect/type_catalog.h"
#include "tagbus/trace/text.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

class Panel : public BusTest {
 protected:
  void SetUp() override {
    ImGui::CreateContext();
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.DisplaySize = {1000, 600};
    io.DeltaTime = 0.5F;
    io.Fonts->Build();
    Draw();
  }
  void TearDown() override { ImGui::DestroyContext(); }

  // Returns the text of the last of a few frames, once the layout has settled.
  std::string Draw(int frames = 3) {
    std::string text;
    for (; frames > 0; --frames) {
      ImGui::NewFrame();
      ImGui::SetNextWindowPos({0, 0});
      ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
      ImGui::Begin("panel", nullptr, ImGuiWindowFlags_NoDecoration);
      if (reading) ImGui::LogToBuffer(0);
      inspector.DrawContents();
      text = ImGui::GetCurrentContext()->LogBuffer.c_str();
      ImGui::LogFinish();
      ImGui::End();
      ImGui::Render();
    }
    return text;
  }

  std::string Click(float x, float y) {
    ImGui::GetIO().MousePos = {x, y};
    for (const bool down : {false, true, false}) {
      ImGui::GetIO().MouseDown[0] = down;
      Draw(1);
    }
    return Draw();
  }

  std::string Type(float x, float y, const char* text) {
    Click(x, y);
    ImGui::GetIO().AddInputCharactersUTF8(text);
    return Draw();
  }

  // ImGui draws every row while its text is being read.
  bool reading = true;
  Tracer tracer{bus};
  Inspector inspector{tracer};
};

TEST_F(Panel, ShowsAMessagesPayloadListenersAndCauses) {
  bus.RegisterListener(kFire, &owner, [this] {
    bus.BroadcastMessage(kIce, std::string("100%s\n"));
  });
  bus.RegisterListener(
      kIce, [] {}, {}, SourceLocation::Current("dir/ice.cc", 3));
  Send(kFire);
  EXPECT_TRUE(Holds(Draw(), "Combat.Damage.Fire", "{amount: 1}", "\"100%s\\n\"",
                    "inspector_test.cc:"));
  EXPECT_TRUE(Holds(Click(600, 74), "#2 Combat.Damage.Ice", "ice.cc:3 ran in",
                    "caused by #1 Combat.Damage.Fire"));
}

TEST_F(Panel, FiltersAndPausesTheLog) {
  bus.BroadcastMessage(kFire, Damage{111});
  bus.BroadcastMessage(kIce, Damage{222});
  const std::string filtered = Type(800, 16, "ICE");
  EXPECT_TRUE(Holds(filtered, "222"));
  EXPECT_FALSE(Holds(filtered, "111"));
  Click(390, 16);
  bus.BroadcastMessage(kIce, Damage{333});
  EXPECT_FALSE(Holds(Draw(), "333"));
  EXPECT_TRUE(Holds(Click(390, 16), "333"));
}

TEST_F(Panel, SendsAMessageOfAPublishedType) {
  const PublishedType published = PublishType<Damage>();
  Note(kFire, {.target = 5});
  Click(465, 344);
  Type(700, 368, "combat.damage.fire");
  Type(700, 391, "5");
  Click(700, 414);
  Click(700, 455);
  EXPECT_TRUE(Holds(Type(700, 437, "4x"), "amount: \"4x\" is not a valid int"));
  Click(340, 460);
  EXPECT_EQ(Heard(), "");
  Click(700, 414);
  Click(700, 438);
  Click(700, 414);
  Click(700, 455);
  Type(700, 437, "42");
  Click(340, 460);
  EXPECT_EQ(Heard(), "42");
}

struct Order {
  std::optional<std::uint8_t> count;
  std::variant<Tag, int> what;
};
TAGBUS_REFLECT(Order, "test.Order", &Order::count, &Order::what);

struct Prices {
  std::map<int, float> by_item;
};
TAGBUS_REFLECT(Prices, "test.Prices", &Prices::by_item);

// The Send tab, with the one published type chosen.
class SendTab : public Panel {
 protected:
  void Open() {
    bus.RegisterListener(kFire, &owner, [this](MessageView message) {
      heard += PayloadText(message);
    });
    Click(465, 344);
    Type(700, 368, "combat.damage.fire");
    Click(700, 414);
    Click(700, 455);
  }
  static float Row(float number) { return 437 + (23 * number); }
};

TEST_F(SendTab, EditsOptionalsAndVariants) {
  const PublishedType published = PublishType<Order>();
  Open();
  Click(425, Row(0));
  Type(700, Row(1), "25");
  Type(700, Row(3), "other");
  Click(340, Row(4));
  EXPECT_EQ(Heard(), "{count: 25, what: Other}");
  EXPECT_TRUE(
      Holds(Type(700, Row(1), "6"), "count.value: 256 does not fit uint8"));
}

TEST_F(SendTab, EditsMaps) {
  const PublishedType published = PublishType<Prices>();
  Open();
  Click(425, Row(0));
  Type(700, Row(1), "1");
  Type(700, Row(2), "2.5");
  Click(340, Row(3));
  EXPECT_EQ(Heard(), "{by_item: {1: 2.5}}");
}

TAGBUS_DEFINE_CHANNEL(kTyped, Damage, "Typed");

TEST_F(SendTab, SendsOnATypedChannelOnlyWhatItCarries) {
  const PublishedType other = PublishType<Prices>();
  bus.RegisterListener(kTyped, &owner, [this](Damage& damage) {
    heard += std::to_string(damage.amount);
  });
  Click(465, 344);
  EXPECT_TRUE(Holds(Type(700, 368, "typed"),
                    "carries test.Damage, which is not published"));
  const PublishedType published = PublishType<Damage>();
  Type(700, Row(0), "3");
  Click(340, Row(1));
  EXPECT_EQ(Heard(), "3");
}

TEST_F(Panel, DrawsOnlyWhatIsInViewOfManyTagsAndAFullRing) {
  reading = false;
  for (int i = 0; i < 24'000; ++i)
    bus.BroadcastMessage(AddTag("Many.Tag" + std::to_string(i)), Damage{i});
  Type(100, 16, "tag");
  EXPECT_GT(ImGui::GetDrawData()->TotalVtxCount, 2000);
  EXPECT_LT(ImGui::GetDrawData()->TotalVtxCount, 20'000);
}

}  // namespace
}  // namespace tagbus::test
