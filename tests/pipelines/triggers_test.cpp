#include "pipelines/pipeline_fixture.h"
#include "pipelines/triggers/recurrence.h"
#include "pipelines/triggers/storage_watch.h"
#include "pipelines/triggers/trigger_service.h"
#include "support/failure_of.h"

namespace millrace {
namespace {

/// The next three times, to the minute.
std::string firings(const std::string& recurrence, const std::string& after = "2000-01-01") {
  const Recurrence schedule(Json::parse("{" + recurrence + "}"));
  std::vector<std::string> times;
  for (std::optional<Instant> time = instant_of(after, ""); times.size() < 3 && (time = schedule.next_after(*time));) {
    times.push_back(short_text(*time).substr(0, 16));
  }
  return fmt::to_string(fmt::join(times, " "));
}

TEST(Schedules, CountFromTheStartAndDiscardThePast) {
  EXPECT_EQ(firings(R"("frequency": "Day", "interval": 2, "startTime": "2017-04-07T14:00:00Z")", "2017-04-08T13:00Z"),
            "2017-04-09T14:00 2017-04-11T14:00 2017-04-13T14:00");
  EXPECT_EQ(
      firings(
          R"("frequency": "Minute", "interval": "15", "startTime": "2024-01-01T00:05:00Z", "endTime": "2024-01-01T00:20:00Z")"),
      "2024-01-01T00:05 2024-01-01T00:20");
  EXPECT_EQ(firings(R"("frequency": "Month", "startTime": "2024-01-31T08:00:00Z")"),
            "2024-01-31T08:00 2024-02-29T08:00 2024-03-31T08:00");
}

TEST(Schedules, ListsPickTimesAndDays) {
  const auto of = [](const std::string& frequency, const std::string& schedule, int interval = 1) {
    return firings(
        fmt::format(R"("frequency": "{}", "interval": {}, "startTime": "2024-01-03T10:20:00Z", "schedule": {{{}}})",
                    frequency, interval, schedule));
  };
  EXPECT_EQ(of("Day", R"("hours": [5, 17])"), "2024-01-03T17:20 2024-01-04T05:20 2024-01-04T17:20");
  EXPECT_EQ(of("Day", R"("minutes": [15, 45])"), "2024-01-03T10:45 2024-01-03T11:15 2024-01-03T11:45");
  EXPECT_EQ(of("Hour", R"("minutes": [0])", 6), "2024-01-03T16:00 2024-01-03T22:00 2024-01-04T04:00");
  EXPECT_EQ(of("Week", R"("weekDays": ["monday", "Friday"])", 2), "2024-01-05T10:20 2024-01-15T10:20 2024-01-19T10:20");
  EXPECT_EQ(of("Month", R"("monthDays": [31], "hours": [6], "minutes": [0])"),
            "2024-01-31T06:00 2024-03-31T06:00 2024-05-31T06:00");
  EXPECT_EQ(of("Month", R"("monthDays": [1, -1])"), "2024-01-31T10:20 2024-02-01T10:20 2024-02-29T10:20");
  EXPECT_EQ(
      of("Month", R"("monthlyOccurrences": [{"day": "Friday", "occurrence": -1}, {"day": "Monday", "occurrence": 2}])"),
      "2024-01-08T10:20 2024-01-26T10:20 2024-02-12T10:20");
  EXPECT_EQ(
      firings(R"("frequency": "Month", "interval": 12, "startTime": "2024-02-01", "schedule": {"monthDays": [30]})"),
      "");
  EXPECT_EQ(failure_of([&] { of("Day", R"("hours": [24])"); }).code, "bad-option");
}

TEST(Schedules, DaylightSavingShiftsDaysButNotHours) {
  const std::string zone = R"(, "timeZone": "Eastern Standard Time")";
  EXPECT_EQ(firings(R"("frequency": "Day", "startTime": "2024-03-09T02:30:00")" + zone),
            "2024-03-09T07:30 2024-03-10T07:30 2024-03-11T06:30");
  EXPECT_EQ(firings(R"("frequency": "Day", "startTime": "2024-11-02T01:30:00")" + zone),
            "2024-11-02T05:30 2024-11-03T05:30 2024-11-04T06:30");
  EXPECT_EQ(firings(R"("frequency": "Hour", "interval": 24, "startTime": "2024-03-09T09:00:00")" + zone),
            "2024-03-09T14:00 2024-03-10T14:00 2024-03-11T14:00");
}

class Windows : public PipelineFixture {
 protected:
  Windows() {
    pipeline("p",
             {wait_activity("Work", 600),
              fail_if("Check", "@equals(pipeline().parameters.start, pipeline().globalParameters?.bad)", {"Work"})},
             {{"parameters", {{"start", {{"type", "string"}}}}}});
  }

  void trigger(const std::string& name, const Json& settings) const {
    const Json hourly{
        {"frequency", "Hour"}, {"interval", 1}, {"startTime", "2024-01-01T00:00:00Z"}, {"maxConcurrency", 3}};
    const Json entry{{"pipelineReference", {{"referenceName", "p"}}},
                     {"parameters", {{"start", "@trigger().outputs.windowStartTime"}}}};
    define("trigger/" + name,
           Json{{"type", "TumblingWindowTrigger"}, {"pipeline", entry}, {"typeProperties", with(hourly, settings)}}
               .dump());
  }

  /// A letter for each window's status, in upper case if it ran now.
  std::string backfill(const std::string& name, const std::string& until, std::vector<std::string> more = {}) {
    more.insert(more.end(), {name, "--until", until, "--skip-waits", "--now", "2025-01-01"});
    last_run = command("backfill", more);
    std::string letters;
    for (const Json& window : last_run["windows"]) {
      const char letter = window["status"].get<std::string>().front();
      letters += window["runId"].is_null() ? static_cast<char>(std::tolower(letter)) : letter;
    }
    return letters;
  }
};

TEST_F(Windows, OnlyWhatHasNotSucceededRunsAgainEvenAfterPruning) {
  trigger("t", {{"retryPolicy", {{"count", 2}}}, {"endTime", "2024-01-01T05:30:00Z"}});
  EXPECT_EQ(backfill("t", "2024-01-01T03:59Z", {"--global", "bad=2024-01-01T01:00:00Z"}), "SFS");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.messages, "t: 3 windows are due"));
  EXPECT_EQ(command("runs", {"--prune", "2026-01-01"})["pruned"], 5);
  EXPECT_EQ(backfill("t", "2030-01-01"), "sSsSS");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(backfill("t", "2024-01-01T03:00Z", {"--rerun", "--from", "2024-01-01T02:00Z"}), "S");
  EXPECT_EQ(command("runs", {"--windows", "t"})["windows"].size(), 5);
}

TEST_F(Windows, AResumedRunCountsForItsWindow) {
  trigger("t", Json::object());
  const std::string bad = "bad=2024-01-01T00:00:00Z";
  EXPECT_EQ(backfill("t", "2024-01-01T01:00Z", {"--global", bad}), "F");
  const std::string again = run({"--resume", last_run["windows"][0]["runId"], "--global", bad})["runId"];
  EXPECT_EQ(command("runs", {"--windows", "t"})["windows"][0]["status"], "Failed");
  EXPECT_EQ(run({"--resume", again})["status"], "Succeeded");
  EXPECT_EQ(backfill("t", "2024-01-01T01:00Z"), "s");
}

TEST_F(Windows, ARehearsalMarksNoRealWorkAsDone) {
  trigger("t", Json::object());
  scratch.write("connections.toml", "[profiles.real]\n");
  EXPECT_EQ(run({"p", "--as-trigger", "t", "--now", "2024-01-01T02:30Z"})["parameters"]["start"],
            "2024-01-01T01:00:00Z");
  EXPECT_EQ(backfill("t", "2024-01-01T02:00Z"), "SS");
  EXPECT_EQ(backfill("t", "2024-01-01T02:00Z", {"--profile", "real"}), "SS") << outcome.messages;
}

TEST_F(Windows, ConcurrencyDelayAndMonthsAreKept) {
  trigger("t", {{"frequency", "Month"}, {"startTime", "2024-01-31T00:00:10Z"}, {"delay", "1.00:00:00"}});
  EXPECT_EQ(backfill("t", "2024-09-01T00:00:09Z"), "SSSSSS");
  EXPECT_EQ(last_run["windows"][1]["windowStartTime"], "2024-02-29T00:00:10Z");
  EXPECT_EQ(last_run["windows"][1]["windowEndTime"], "2024-03-31T00:00:10Z");
  EXPECT_TRUE(has(command("runs")["runs"][0]["runEnd"], "2025-01-01T00:20"));
  EXPECT_EQ(backfill("t", "2030-01-01"), "ssssssSSSS");
}

TEST_F(Windows, ASelfDependencyHoldsLaterWindowsBack) {
  trigger("t", {{"dependsOn",
                 Json::array({{{"type", "SelfDependencyTumblingWindowTriggerReference"}, {"offset", "-01:00:00"}}})}});
  EXPECT_EQ(backfill("t", "2024-01-01T04:00Z", {"--global", "bad=2024-01-01T01:00:00Z"}), "SFww");
  EXPECT_EQ(backfill("t", "2024-01-01T04:00Z"), "sSSS");
}

TEST_F(Windows, AWindowWaitsForAllThatItOverlaps) {
  trigger("hourly", Json::object());
  trigger("t", {{"interval", 2}, {"dependsOn", Json::array({{{"referenceTrigger", {{"referenceName", "hourly"}}}}})}});
  backfill("hourly", "2024-01-01T03:00Z");
  EXPECT_EQ(backfill("t", "2024-01-01T04:00Z"), "Sw");
  EXPECT_TRUE(has(outcome.messages, "waits for the window of `hourly` at 2024-01-01T03:00:00Z"));
  backfill("hourly", "2024-01-01T04:00Z");
  EXPECT_EQ(backfill("t", "2024-01-01T04:00Z"), "sS");
}

TEST_F(Windows, BadTriggersAreRefusedWithTheirFile) {
  for (const Json& settings : {Json{{"interval", 0}}, Json{{"frequency", "Year"}}, Json{{"startTime", "<start>"}},
                               Json{{"startTime", "0001-01-01T00:00:00Z"}}, Json{{"maxConcurrency", 51}}}) {
    trigger("t", settings);
    backfill("t", "2024-02-01");
    EXPECT_EQ(last_run["diagnostics"][0]["file"], scratch.path("trigger/t.json")) << settings;
  }
}

using ScheduleTriggers = PipelineFixture;

TEST_F(ScheduleTriggers, FireOnceAmongSeveralServersAndNotForThePast) {
  pipeline("p", {}, {{"parameters", {{"due", {{"type", "string"}}}}}});
  define("trigger/t", R"({"type": "ScheduleTrigger",
      "typeProperties": {"recurrence": {"frequency": "Day", "startTime": "2024-01-01T06:00:00Z"}},
      "pipelines": [{"pipelineReference": {"referenceName": "p"}, "parameters": {"due": "@trigger().scheduledTime"}}]})");
  const auto open_workspace = [&] { return std::make_shared<const Workspace>(WorkspaceOptions{scratch.root()}); };
  History history(scratch.root() / "data");
  Runner runner(history, {.now = instant_of("2024-05-01T12:00Z", ""), .skips_waits = true});
  TriggerService first(runner, open_workspace);
  TriggerService second(runner, open_workspace);
  first.start("t");
  second.start("t");
  for (int hour = 0; hour < 48; ++hour) sleep_for(runner.clock(), std::chrono::hours(1), runner.stop());
  const Json runs = command("runs")["runs"];
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(runs[1]["parameters"]["due"], "2024-05-02T06:00:00Z");
  EXPECT_EQ(runs[0]["parameters"]["due"], "2024-05-03T06:00:00Z");
}

using StorageEvents = PipelineFixture;

TEST_F(StorageEvents, AFileFiresOnceItIsWhole) {
  define("linkedService/lake",
         R"({"type": "AzureBlobFS", "typeProperties": {"url": "https://shop.dfs.core.windows.net"}})");
  define("linkedService/other",
         R"({"type": "AzureBlobFS", "typeProperties": {"url": "https://other.dfs.core.windows.net"}})");
  define("trigger/t", R"({"type": "BlobEventsTrigger", "typeProperties": {"scope": "/storageAccounts/shop",
      "blobPathBeginsWith": "/raw/blobs/in/", "blobPathEndsWith": ".csv",
      "events": ["Microsoft.Storage.BlobCreated", "Microsoft.Storage.BlobDeleted"]}})");
  const std::string old_file = scratch.write("data/lake/raw/in/old.csv", "1");
  StorageWatch watch({std::make_shared<Workspace>(WorkspaceOptions{scratch.root()}), "t"});
  std::set<std::string> keys;
  const auto events = [&](std::chrono::seconds quiet = {}) {
    std::string text;
    for (int poll = 0; poll < 3; ++poll) {
      for (const Occasion& occasion : watch.poll(quiet)) {
        text += occasion.properties.dump();
        EXPECT_TRUE(keys.insert(occasion.key).second) << "the history would take it for a repeat";
      }
    }
    return text;
  };
  for (const char* path : {"lake/raw/in/a.txt", "lake/raw/out/a.csv", "other/raw/in/a.csv", "lake/raw/in/.a.csv"}) {
    scratch.write(std::string("data/") + path, "1");
  }
  scratch.write("data/lake/raw/in/empty.csv");
  std::ofstream slow(scratch.path("data/lake/raw/in/slow.csv"));
  slow << "half" << std::flush;
  EXPECT_EQ(events(), "");
  slow.close();
  EXPECT_EQ(events(std::chrono::hours(1)), "");
  EXPECT_EQ(events(), R"({"folderPath":"raw/in","fileName":"slow.csv","EventType":"Microsoft.Storage.BlobCreated"})");
  scratch.write("data/lake/raw/in/old.csv", "overwritten");
  EXPECT_TRUE(has(events(), R"("old.csv","EventType":"Microsoft.Storage.BlobCreated")"));
  std::filesystem::rename(old_file, scratch.path("aside"));
  EXPECT_TRUE(has(events(), "BlobDeleted"));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // File times are that coarse.
  std::filesystem::rename(scratch.path("aside"), old_file);
  EXPECT_TRUE(has(events(), "BlobCreated"));
  EXPECT_EQ(events(), "");
}

}  // namespace
}  // namespace millrace
