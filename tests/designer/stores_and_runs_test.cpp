#include "databases/servers.h"
#include "designer/run_monitor.h"
#include "designer/store_browser.h"
#include "designer/trigger_calendar.h"
#include "pipelines/history/queries.h"
#include "pipelines/pipeline_fixture.h"
#include "stores/remote/mounts.h"
#include "support/failure_of.h"
#include "support/file_stores.h"

namespace millrace::designer {
namespace {

class StoresAndRuns : public PipelineFixture {
 protected:
  StoresAndRuns() {
    define("linkedService/lake", R"({"type": "AzureBlobFS"})");
    scratch.write("data/lake/files/in/a.tsv", "n\tword\n1\tone\n2\ttwo\n3\tthree\nx\tfour\n");
  }

  std::shared_ptr<const Workspace> open(const std::vector<std::string>& bindings = {}) const {
    return std::make_shared<const Workspace>(WorkspaceOptions{.factory = scratch.root(), .connections = bindings});
  }

  Json browse(const std::string& service, const std::string& path, const std::string& search = {}) const {
    return browse_store(open()->connections, service, path, search, Resources());
  }

  void define_dataset(const std::string& name, const Json& choice) const {
    define("dataset/" + name, dataset_properties(load().get(ResourceKind::linked_service, "lake"), choice).dump());
  }
};

TEST_F(StoresAndRuns, StatesSayWhereEachLeadsAndHoldNoSecret) {
  define("linkedService/db", R"({"type": "AzurePostgreSql"})");
  define("linkedService/own", R"({"type": "Sftp"})");
  define("linkedService/api", R"({"type": "RestService"})");
  scratch.write("data/spare/a.csv");
  scratch.write("data/loose.csv");
  const auto workspace = open({"db=postgresql://me:hush@127.0.0.1:1/shop?password=hush", "own=defined"});
  const Json states = connection_states(workspace->connections);
  std::string summary;
  for (const Json& state : states) {
    summary += fmt::format("{} {} {}{}; ", state.value("name", ""), state.value("state", ""), state.value("place", ""),
                           state.contains("isNew") ? " new" : "");
  }
  EXPECT_EQ(summary,
            "api unbound ; db address postgresql://127.0.0.1:1; lake standIn data/lake; own defined ; "
            "spare standIn data/spare new; ");
  EXPECT_FALSE(has(states.dump(), "hush"));
  const auto edit = [&](const char* name) {
    refuse_rebinding(workspace->connections, ResourceKind::linked_service, name);
  };
  EXPECT_EQ(failure_of([&] { edit("OWN"); }).code, "conflict");
  EXPECT_NO_THROW(edit("lake"));
}

TEST_F(StoresAndRuns, BrowsingStaysInTheStoreAndMakesNothing) {
  define("linkedService/db", R"({"type": "AzureSqlDatabase"})");
  EXPECT_EQ(browse("lake", "").at("folders"), Json::array({"files"}));
  EXPECT_EQ(browse("lake", "files/in").at("files").at(0).at("format"), "DelimitedText");
  EXPECT_EQ(browse("lake", "files/in", "B").at("files").size(), 0U);
  EXPECT_EQ(failure_of([&] { browse("lake", "files/../.."); }).code, "path-outside-store");
  const auto before = scratch.entries();
  EXPECT_EQ(browse("db", "").at("tables"), Json::array());
  EXPECT_EQ(scratch.entries(), before);
  command("sql", {"db", "CREATE TABLE dbo.orders (id INT)"});
  EXPECT_EQ(browse("db", "").at("tables").dump(), R"([{"schema":"dbo","table":"orders"}])");
  for (int file = 0; file < 503; ++file) scratch.write(fmt::format("data/lake/many/{}.csv", file));
  EXPECT_EQ(browse("lake", "many").at("leftOut"), 3);
}

TEST_F(StoresAndRuns, BoundStoresAreBrowsedToo) {
  define("linkedService/db", R"({"type": "AzureSqlDatabase"})");
  for (const DatabaseUnderTest& database : databases_under_test()) {
    const std::string binding = "db=" + database.make_empty(scratch);
    command("sql", {"db", "CREATE TABLE browsed (id INT)", "--connect", binding});
    const auto workspace = open({binding});
    EXPECT_EQ(browse_store(workspace->connections, "db", "", "brows", {}).at("tables").at(0).at("table"), "browsed")
        << database;
    EXPECT_FALSE(has(connection_states(workspace->connections).dump(), "sesame")) << database;
  }
  for (const char* server : {"azurite", "seaweedfs", "sshd"}) {
    store_file(mount_url(store_url(server, "browsed/files/in/b.xml")), "<b/>");
    const auto workspace = open({"lake=" + store_url(server, "browsed")});
    const auto list = [&](const char* path) { return browse_store(workspace->connections, "lake", path, "", {}); };
    EXPECT_EQ(list("").at("folders"), Json::array({"files"})) << server;
    EXPECT_EQ(list("files/in").at("files").dump(), R"([{"name":"b.xml","size":4,"format":"Xml"}])") << server;
    EXPECT_FALSE(has(connection_states(workspace->connections).dump(), "tester:")) << server;
  }
}

TEST_F(StoresAndRuns, AFlowThatRunsAloneIsInTheHistoryWithItsSteps) {
  define_dataset("in", {{"format", "DelimitedText"}, {"folder", "files/in"}, {"file", "a.tsv"}});
  define_dataset("out", {{"format", "Parquet"}, {"folder", "files/out"}});
  define("dataflow/f", R"json({"type": "MappingDataFlow", "typeProperties": {
      "sources": [{"name": "src", "dataset": {"referenceName": "in"}}],
      "sinks": [{"name": "dst", "dataset": {"referenceName": "out"}}],
      "script": "parameters{least as integer}\nsource(output(n as integer, word as string)) ~> src\nsrc filter(n >= $least) ~> kept\nkept sink() ~> dst"}})json");
  History history(scratch.root() / "data");
  Runner runner(history, {});
  EXPECT_EQ(failure_of([&] { start_flow_run(runner, open(), "f", {{"least", "2"}, {"most", "3"}}); }).code,
            "unknown-parameter");
  const std::string id = start_flow_run(runner, open(), "f", {{"least", "2"}});
  runner.wait_for_all();
  const Json progress = activity_progress(history, id, 0, Json::array());
  EXPECT_EQ(progress.at("run").at("status"), "Succeeded") << progress;
  EXPECT_EQ(progress.at("run").at("parameters").at("least"), "2");
  const Json detail = activity_detail(history, id, progress.at("added").at(0).at("id"));
  std::string steps;
  for (const Json& step : detail.at("steps"))
    steps += fmt::format("{}={} ", step.value("name", ""), step.value("rows", 0));
  EXPECT_EQ(steps, "src=4 kept=2 dst=2 ");
  EXPECT_EQ(detail.at("nullColumns").at(0).at("first"), "x");
}

TEST_F(StoresAndRuns, ProgressGivesOnlyWhatIsNewAndDetailsKeepTheirDigits) {
  pipeline("p", {append_activity("First", "@add(9007199254740992, 1)"), wait_activity("Second", 0, {"First"})});
  const std::string id = run({"p"}).at("runId");
  History history(scratch.root() / "data");
  const Json first = activity_progress(history, id, 0, Json::array()).at("added").at(0);
  const Json later = activity_progress(history, id, first.at("number"), Json::array({first.at("number")}));
  EXPECT_EQ(later.at("ended"), Json::array({first}));
  ASSERT_EQ(later.at("added").size(), 1U);
  EXPECT_EQ(later.at("added").at(0).at("name"), "Second");
  EXPECT_TRUE(has(activity_detail(history, id, first.at("id")).at("input"), "9007199254740993"));
}

TEST_F(StoresAndRuns, TheCalendarHasWhatRanWhatIsDueAndWhatWillCome) {
  pipeline("p", {wait_activity("Pause")});
  define("trigger/windows",
         R"({"type": "TumblingWindowTrigger", "pipeline": {"pipelineReference": {"referenceName": "p"}},
      "typeProperties": {"frequency": "Hour", "interval": 12, "startTime": "2021-01-30T00:00:00Z"}})");
  define("trigger/weekly", R"({"type": "ScheduleTrigger", "typeProperties": {"recurrence": {
      "frequency": "Week", "interval": 1, "startTime": "2021-01-04T06:00:00Z"}}})");
  command("backfill", {"windows", "--until", "2021-01-31T00:00:00Z"});
  History history(scratch.root() / "data");
  const Instant now = instant_of("2021-01-31T13:00:00Z", "");
  const Trigger windows(open(), "windows");
  EXPECT_EQ(trigger_calendar(windows, history, "", now).at("days").dump(),
            R"({"2021-01-30":{"Succeeded":2},"2021-01-31":{"Due":1,"Scheduled":1}})");
  EXPECT_EQ(windows_due(windows, history, now), 1);
  const Json window = trigger_calendar(windows, history, "2021-01-30", now).at("occasions").at(1);
  EXPECT_EQ(window.at("end"), "2021-01-31T00:00:00Z");
  EXPECT_EQ(pipeline_run(history, window.at("pipelines").at("p")).at("status"), "Succeeded");
  EXPECT_EQ(trigger_calendar(windows, history, "2021-02-10", now).at("days").size(), 28U);
  EXPECT_EQ(trigger_calendar(Trigger(open(), "weekly"), history, "2021-02-01", now).at("days").size(), 4U);
}

}  // namespace
}  // namespace millrace::designer
