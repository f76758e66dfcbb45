#include <future>

#include "pipelines/budget.h"
#include "pipelines/pipeline_definition.h"
#include "pipelines/pipeline_fixture.h"
#include "pipelines/triggers/recurrence.h"
#include "support/failure_of.h"

namespace millrace {
namespace {

using Scheduling = PipelineFixture;

TEST_F(Scheduling, TheLeavesDecideTheFinalStatus) {
  const auto step = [](const std::string& name, const std::vector<std::string>& after) {
    return wait_activity(name, 0, after);
  };
  const std::vector<std::tuple<std::vector<Json>, std::string, std::string>> cases{
      {{}, "Failed", "A=Failed"},
      {{step("B", {"A"})}, "Failed", "A=Failed B=Skipped"},
      {{step("H", {"A:Failed"})}, "Succeeded", "A=Failed H=Succeeded"},
      {{step("B", {"A:Completed"})}, "Succeeded", "A=Failed B=Succeeded"},
      {{step("B", {"A"}), step("H", {"A:Failed"})}, "Failed", "A=Failed B=Skipped H=Succeeded"},
      {{step("B", {"A"}), step("H", {"A:Failed"}), step("D", {"B:Skipped"})},
       "Succeeded",
       "A=Failed B=Skipped D=Succeeded H=Succeeded"},
      {{step("B", {"A"}), step("H", {"B:Failed,Skipped"})}, "Succeeded", "A=Failed B=Skipped H=Succeeded"},
      {{step("B", {"A"}), step("C", {"B:Completed"})}, "Failed", "A=Failed B=Skipped C=Skipped"},
      {{step("B", {}), step("C", {"A:Failed", "b:Failed"})}, "Failed", "A=Failed B=Succeeded C=Skipped"}};
  for (auto [activities, status, expected] : cases) {
    activities.push_back(fail_activity("A"));
    pipeline("p", activities);
    EXPECT_EQ(run({"p"})["status"], status) << expected;
    EXPECT_EQ(outcome.status, status == "Failed" ? 1 : 0);
    EXPECT_EQ(statuses(), expected);
  }
}

TEST_F(Scheduling, SkippedWaitsKeepTheOrderOfBranches) {
  pipeline("p", {wait_activity("long", 7200), append_activity("late", "@utcNow('HH')", {"long"}),
                 wait_activity("short", 3600), append_activity("early", "@utcNow('HH')", {"short"}),
                 copy_list("end", {"late", "early"})});
  run({"p", "--now", "2024-05-01T10:00:00Z"});
  EXPECT_EQ(record("end")["output"]["value"].dump(), R"(["11","12"])");
}

TEST_F(Scheduling, RetriesAreRecordsOfTheirOwnAndTheLastDecides) {
  const Json policy{{"policy", {{"retry", "2"}, {"retryIntervalInSeconds", 3600}}}};
  pipeline("p", {with(fail_activity("A"), policy)});
  run({"p", "--now", "2024-05-01"});
  EXPECT_EQ(statuses(), "A=Failed A=Failed A=Failed");
  EXPECT_EQ(record("A")["retryAttempt"], 2);
  EXPECT_TRUE(has(record("A")["activityRunStart"], "2024-05-01T02:00"));
  pipeline("p", {with(fail_if("B", "@equals(utcNow('HH'), '00')"), policy)});
  EXPECT_EQ(run({"p", "--now", "2024-05-01"})["status"], "Succeeded");
  EXPECT_EQ(statuses(), "B failure=Failed B=Failed B=Succeeded");
}

TEST_F(Scheduling, ATimeoutMeetsFailed) {
  pipeline("p", {with(wait_activity("A", 9000), {{"policy", {{"timeout", "0.1:00:00"}}}}),
                 append_activity("H", "@concat(activity('A').Status, utcNow(' HH:mm'))", {"A:Failed"})});
  EXPECT_EQ(run({"p", "--now", "2024-05-01"})["status"], "Succeeded");
  EXPECT_EQ(record("H")["input"]["value"], "TimedOut 01:00");
}

TEST_F(Scheduling, InactiveActivitiesSteerAsMarked) {
  for (const std::string mark : {"Succeeded", "Failed", "Skipped"}) {
    pipeline("p", {with(activity("A", "SynapseNotebook", {}), {{"state", "Inactive"}, {"onInactiveMarkAs", mark}}),
                   wait_activity("B", 0, {"A:" + mark}), copy_list("C", {"B"}, "@activity('A').output")});
    run({"p"});
    EXPECT_EQ(statuses(), "A=Inactive B=Succeeded C=Failed");
  }
}

TEST_F(Scheduling, AFailureNamesItsPipelineActivityFileAndCause) {
  pipeline("child", {copy_list("Inner", {}, "@div(1, 0)")});
  pipeline("p", {activity("Call", "ExecutePipeline",
                          {{"pipeline", {{"referenceName", "child"}}}, {"waitOnCompletion", true}})});
  const Outcome plain = run_millrace({"run", scratch.root(), "p"});
  EXPECT_EQ(plain.status, 1);
  EXPECT_TRUE(
      has(plain.messages, "`Inner` of the pipeline `child`, defined in " + scratch.path("pipeline/child.json")));
  EXPECT_TRUE(has(plain.messages, "`Call` of the pipeline `p`, defined in " + scratch.path("pipeline/p.json")));
  EXPECT_TRUE(has(plain.messages, "zero")) << plain.messages;
  const Json report = command("run", {"p"});
  EXPECT_EQ(report["status"], "error");
  EXPECT_TRUE(has(report["diagnostics"][0]["message"], "zero"));
}

TEST_F(Scheduling, WhatCannotRunFailsOnlyWhenReached) {
  pipeline("p", {wait_activity("A"), with(activity("N", "SynapseNotebook", {}, {"A"}), {{"policy", {{"retry", 3}}}})});
  EXPECT_EQ(run({"p"})["status"], "Failed");
  EXPECT_EQ(statuses(), "A=Succeeded N=Failed");
  pipeline("p", {wait_activity("A"), activity("N", "SynapseNotebook", {}, {"A:Failed"})});
  EXPECT_EQ(run({"p"})["status"], "Succeeded");
  EXPECT_TRUE(has(outcome.results, "will fail if it is reached"));
}

TEST_F(Scheduling, ABrokenGraphIsRefusedBeforeAnythingRuns) {
  const std::vector<std::pair<std::vector<Json>, std::string>> cases{
      {{wait_activity("A", 0, {"B"}), wait_activity("B", 0, {"A"})}, "can never start"},
      {{wait_activity("Alpha"), wait_activity("B", 0, {"Alpah"})}, "did you mean `Alpha`?"},
      {{wait_activity("A"), wait_activity("a")}, "two activities are named"},
      {{wait_activity("A"), wait_activity("B", 0, {"A:Done"})}, "unknown condition"},
      {{Json(5)}, "has no `name`"}};
  for (const auto& [activities, message] : cases) {
    pipeline("p", activities);
    run({"p"});
    EXPECT_TRUE(has(outcome.messages, message) && has(outcome.messages, "p.json")) << outcome.messages;
  }
  EXPECT_TRUE(command("runs")["runs"].empty());
}

TEST_F(Scheduling, ConcurrencyQueuesRuns) {
  pipeline("child", {wait_activity("W", 3600)}, {{"concurrency", 2}});
  const Json call =
      activity("Call", "ExecutePipeline", {{"pipeline", {{"referenceName", "child"}}}, {"waitOnCompletion", true}});
  pipeline("p", {activity("Loop", "ForEach", {{"items", "@range(0, 5)"}, {"activities", Json::array({call})}})});
  EXPECT_TRUE(has(run({"p", "--now", "2024-05-01"})["runEnd"], "T03:00"));
}

TEST_F(Scheduling, AnotherProcessCancelsARunAndItsChild) {
  pipeline("child", {wait_activity("W", 3600)});
  pipeline("p", {activity("Call", "ExecutePipeline",
                          {{"pipeline", {{"referenceName", "child"}}}, {"waitOnCompletion", true}}),
                 wait_activity("H", 0, {"Call:Completed"})});
  auto running = std::async(std::launch::async, [&] { return run_millrace({"run", scratch.root(), "p"}); });
  ASSERT_TRUE(eventually([&] { return command("runs", {"--status", "InProgress"})["runs"].size() == 2; }));
  const std::string id = command("runs", {"--pipeline", "p"})["runs"][0]["runId"];
  command("runs", {id, "--cancel"});
  EXPECT_EQ(running.get().status, 1);
  EXPECT_EQ(command("runs", {"--status", "Cancelled"})["runs"].size(), 2);
  last_run = command("runs", {id});
  EXPECT_FALSE(has(statuses(), "H="));
}

TEST(Budget, SharesNeverAddUpToMoreThanTheWhole) {
  constexpr std::int64_t whole = std::int64_t{1} << 30;
  RunClock clock({}, true);
  const Stop stop(clock, std::make_shared<Cancellation>());
  Budget budget({.threads = 4, .memory_bytes = whole}, clock);
  EXPECT_EQ(Budget::Share(budget, 1, stop).memory_bytes(), whole);
  std::mutex mutex;
  std::int64_t held = 0;
  std::int64_t peak = 0;
  const auto hold = [&](std::int64_t bytes) {
    const std::scoped_lock lock(mutex);
    peak = std::max(peak, held += bytes);
  };
  TaskGroup tasks(clock);
  for (int task = 0; task < 20; ++task) {
    tasks.spawn([&, task] {
      const Budget::Share share(budget, 1 + (task % 5), stop);
      hold(share.memory_bytes());
      sleep_for(clock, std::chrono::minutes(1), stop);
      hold(-share.memory_bytes());
    });
  }
  tasks.finish();
  EXPECT_EQ(peak, whole);
}

TEST(PublishedPipelines, AllLoadAndSoDoTheirSchedules) {
  const std::filesystem::path folder = "../shared/factories";
  if (!exists(folder)) GTEST_SKIP() << folder << " is not there";
  int pipelines = 0;
  int schedules = 0;
  std::vector<std::string> refusals;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().filename() != "pipeline" || !entry.is_directory()) continue;
    const Factory factory(entry.path().parent_path());
    for (const Resource* pipeline : factory.readable(ResourceKind::pipeline)) {
      const std::string message = failure_of([&] { load_pipeline(factory, pipeline->name); }).message;
      if (message != "no failure") refusals.push_back(message);
      ++pipelines;
    }
    for (const Resource* trigger : factory.readable(ResourceKind::trigger)) {
      if (trigger->type() != "ScheduleTrigger") continue;
      const auto read = [&] { Recurrence(trigger->properties.at("typeProperties").at("recurrence")).next_after({}); };
      EXPECT_EQ(failure_of(read).message, "no failure") << trigger->file;
      ++schedules;
    }
  }
  // Two depend on an activity that they no longer have.
  EXPECT_LE(refusals.size(), 2);
  for (const std::string& message : refusals) EXPECT_TRUE(has(message, "not in the same list")) << message;
  EXPECT_GT(pipelines, 1000);
  EXPECT_GT(schedules, 20);
}

}  // namespace
}  // namespace millrace
