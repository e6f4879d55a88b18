// How edits, requests and delays appear in a trace and in its export.

#include <chrono>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "tagbus/bus/request.h"
#include "tagbus/trace/chrome_trace.h"
#include "tagbus/trace/text.h"
#include "tagbus/trace/tracer.h"
#include "tests/support/bus_fixture.h"

namespace tagbus::test {
namespace {

using namespace std::chrono_literals;

SourceLocation At(std::uint32_t line) {
  return SourceLocation::Current("game.cc", line);
}

using Json = nlohmann::json;

class Origins : public BusTest {
 protected:
  void RespondLater() {
    bus.RegisterResponder(kFire, &owner, [this](const Reply<int>& reply) {
      replies.push_back(reply);
    });
  }

  // The exported events of one phase.
  std::vector<Json> Events(const char* phase) const {
    const Json trace = Json::parse(ChromeTrace(tracer));
    std::vector<Json> events;
    for (const Json& event : trace["traceEvents"]) {
      if (event["ph"] == phase) events.push_back(event);
    }
    return events;
  }

  Tracer tracer{bus};
  std::vector<Reply<int>> replies;
};

TEST_F(Origins, ShowsThePayloadAfterEachEdit) {
  const Tracer brief(bus, {.turns_per_message = 2, .payload_text = false});
  Note(kFire);
  bus.RegisterListener(kFire, [](Damage& damage) { damage.amount /= 2; });
  bus.RegisterListener(kFire, [](Damage& damage) { --damage.amount; });
  bus.BroadcastMessage(kFire, Damage{10});
  EXPECT_TRUE(Holds(ToString(tracer.At(0)), "test.Damage {amount: 10}, ",
                    " ns and left {amount: 5}; ", " ns and left {amount: 4}"));
  const Json listeners = Events("X")[0]["args"]["listeners"];
  EXPECT_FALSE(listeners[0].contains("edited"));
  EXPECT_EQ(listeners[1]["edited"], "{amount: 5}");
  EXPECT_EQ(listeners[2]["edited"], "{amount: 4}");
  ASSERT_EQ(brief.At(0).edits.size(), 1U);
  EXPECT_TRUE(Holds(ToString(brief.At(0)), "may have edited it; and 1 more"));

  const Damage fixed{10};
  bus.BroadcastMessage(kFire, fixed);
  EXPECT_TRUE(tracer.At(1).edits.empty());
  EXPECT_EQ(log.Take().size(), 2U);
}

TEST_F(Origins, ShowsARequestWithItsAnswerOrThatNobodyTookIt) {
  bus.RegisterResponder(kFire, [](int amount) { return Damage{2 * amount}; });
  EXPECT_TRUE(bus.Request<Damage>(kFire, 3, {}, At(1)).ok());
  EXPECT_FALSE(bus.Request<Damage>(kIce, 3).ok());
  EXPECT_TRUE(Holds(ToString(tracer.At(0)), " 3, requested from game.cc:1; ",
                    "; answered test.Damage {amount: 6}"));
  EXPECT_EQ(Events("X")[0]["args"]["answer"], "{amount: 6}");
  EXPECT_TRUE(Holds(ToString(tracer.At(1)), "; no responder took it"));
  ASSERT_EQ(tracer.Unheard().size(), 1U);
  EXPECT_EQ(tracer.Unheard()[0].tag, kIce);
}

TEST_F(Origins, ARecordKeepsNothingOfTheOneThatItReplaces) {
  const Tracer one(bus, {.capacity = 1});
  bus.RegisterResponder(kFire, [](Damage& damage) { return ++damage.amount; });
  bus.RegisterResponder(kOther, &owner, [this](Damage& damage) {
    bus.BroadcastMessage(kIce);
    return ++damage.amount;
  });
  EXPECT_TRUE(bus.Request<int>(kFire, Damage{1}).ok());
  EXPECT_EQ(one.At(0).answer, "2");
  EXPECT_EQ(one.At(0).edits.size(), 1U);
  EXPECT_TRUE(bus.Request<int>(kOther, Damage{1}).ok());
  EXPECT_EQ(one.At(0).tag, kIce);
  EXPECT_TRUE(one.At(0).edits.empty());
  EXPECT_EQ(one.At(0).answer_type, "");
  EXPECT_EQ(one.At(0).answer, "");
}

TEST_F(Origins, RepliesAndTimeoutsNameTheirRequestAndAreNotTraffic) {
  RespondLater();
  const auto slow = bus.Ask<int>(kFire, {.timeout = 2s}, At(1));
  const Tracer late(bus);
  const auto answered = bus.Ask<int>(kFire);
  const auto failed = bus.Ask<int>(kFire);
  replies[2].Send(absl::InternalError("no"), At(3));
  std::thread([this] { replies[1].Send(25, At(2)); }).join();
  bus.AdvanceTime(2s);
  bus.Flush();
  replies[0].Send(1);
  bus.Flush();

  ASSERT_EQ(tracer.Size(), 6U);
  EXPECT_TRUE(Holds(ToString(tracer.At(3)),
                    "replied from game.cc:3 with a failure, caused by #3"));
  EXPECT_TRUE(Holds(ToString(tracer.At(4)),
                    " 25, replied from game.cc:2, caused by #2"));
  EXPECT_TRUE(
      Holds(ToString(tracer.At(5)),
            "timed out from game.cc:1, at game time 2000 ms, caused by #1"));
  ASSERT_EQ(late.Size(), 5U);
  EXPECT_EQ(late.At(3).cause, 1U);
  EXPECT_EQ(late.At(4).cause, 0U);
  EXPECT_TRUE(tracer.Unheard().empty());
  ASSERT_EQ(tracer.Traffic().size(), 1U);
  EXPECT_EQ(tracer.Traffic()[0].sent, 3U);
}

TEST_F(Origins, DelaysShowTheirGameTimeAndCause) {
  std::vector<Delayed> delays;
  bus.RegisterListener(kFire, &owner, [&] {
    bus.QueueMessage(kIce, {.after = 1500ms}, At(1));
    delays.push_back(bus.Delay(1s));
  });
  bus.AdvanceTime(100ms);
  Send(kFire);
  bus.AdvanceTime(1500ms);
  bus.Flush();
  ASSERT_EQ(tracer.Size(), 3U);
  EXPECT_EQ(tracer.At(0).game_time, 100ms);
  EXPECT_EQ(ToString(tracer.At(1)),
            "#2 Combat.Damage.Ice void, delayed from game.cc:1, at game time "
            "1600 ms, caused by #1; nobody heard it");
  EXPECT_EQ(tracer.At(2).tag.Name(), "Tagbus.Delay");
  EXPECT_EQ(tracer.At(2).cause, 1U);
  EXPECT_EQ(tracer.Traffic().size(), 2U);
}

TEST_F(Origins, TheExportNamesItsTrackAndDrawsArrowsFromCauses) {
  bus.RegisterListener(kFire, &owner, [this] {
    bus.BroadcastMessage(kIce);
    bus.QueueMessage(kOther);
  });
  const Tracer without_cause(bus, {.capacity = 2});
  Send(kFire);
  bus.Flush();
  const std::vector<Json> slices = Events("X");
  const std::vector<Json> starts = Events("s");
  const std::vector<Json> ends = Events("f");
  ASSERT_EQ(slices.size(), 4U);
  ASSERT_EQ(starts.size(), 2U);
  ASSERT_EQ(ends.size(), 2U);
  EXPECT_GT(slices[1]["ts"], slices[0]["ts"]);  // The listener takes no arrow.
  EXPECT_NE(starts[0]["id"], starts[1]["id"]);
  for (const unsigned i : {0U, 1U}) {
    EXPECT_EQ(starts[i]["ts"], slices[0]["ts"]);
    EXPECT_EQ(ends[i]["ts"], slices[2 + i]["ts"]);
    EXPECT_EQ(ends[i]["bp"], "e");
    for (const char* key : {"id", "name", "cat", "pid", "tid"})
      EXPECT_EQ(starts[i][key], ends[i][key]);
  }
  EXPECT_EQ(ChromeTrace(without_cause).find(R"("ph":"s")"), std::string::npos);

  const std::vector<Json> names = Events("M");
  ASSERT_EQ(names.size(), 2U);
  EXPECT_EQ(names[0]["name"], "process_name");
  EXPECT_EQ(names[0]["args"]["name"], "tagbus");
  EXPECT_EQ(names[0]["pid"], slices[0]["pid"]);
  EXPECT_EQ(names[1]["name"], "thread_name");
  EXPECT_EQ(names[1]["args"]["name"], "Messages");
  EXPECT_EQ(names[1]["tid"], slices[0]["tid"]);
}

TEST_F(Origins, EditsAndAnswersStayText) {
  bus.RegisterResponder(kFire,
                        [](std::string& text) { return text = "%s{}\n\xFF"; });
  EXPECT_TRUE(bus.Request<std::string>(kFire, std::string()).ok());
  EXPECT_TRUE(
      Holds(ToString(tracer.At(0)), "left \"%s{}\\n\xEF\xBF\xBD\"; answered"));
  EXPECT_EQ(ToString(tracer.At(0)).find_first_of("\n\xFF"), std::string::npos);
  const Json arguments = Events("X")[0]["args"];
  EXPECT_EQ(arguments["answer"], "\"%s{}\n\xEF\xBF\xBD\"");
  EXPECT_EQ(arguments["listeners"][0]["edited"], arguments["answer"]);
}

}  // namespace
}  // namespace tagbus::test
