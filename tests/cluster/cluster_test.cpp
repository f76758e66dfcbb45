#include <gtest/gtest.h>

#include "support/flow_case.h"
#include "support/restless_cluster.h"

namespace millrace {
namespace {

std::string numbered_rows(int count, const std::function<std::string(int)>& row) {
  std::string text;
  for (int number = 0; number < count; ++number) text += row(number);
  return text;
}

std::string sales(int count = 400) {
  return "id,shop\n" + numbered_rows(count, [](int id) { return fmt::format("{},s{}\n", id, id * 7 % 13); });
}

class OnCluster : public testing::Test {
 protected:
  std::int64_t jobs_titled(std::string_view part) const {
    return std::ranges::count_if(cluster->titles, [&](const std::string& title) { return title.ends_with(part); });
  }

  /// Converts a file on one machine and on the cluster, and gives what the latter wrote, as JSON Lines.
  std::string convert_alike(const std::string& input, const std::string& output,
                            const std::vector<std::string>& flags = {}) {
    std::vector<std::string> written;
    for (const JobSettings& way : {JobSettings(), settings}) {
      std::vector<std::string> arguments{"convert", input, "-o", scratch.path(output)};
      arguments.insert(arguments.end(), flags.begin(), flags.end());
      const Outcome outcome = run_millrace(arguments, way);
      EXPECT_EQ(outcome.status, 0) << outcome.messages;
      const ScratchFolder reading;
      run_millrace({"convert", scratch.path(output), "-o", reading.path("rows.jsonl")});
      written.push_back(reading.read("rows.jsonl"));
    }
    EXPECT_EQ(written[0], written[1]) << output;
    EXPECT_GT(cluster->most_tasks, 1);
    return written[1];
  }

  std::shared_ptr<RestlessCluster> cluster = std::make_shared<RestlessCluster>();
  JobSettings settings = on_cluster(16, cluster);
  ScratchFolder scratch;
};

TEST_F(OnCluster, EveryOutputFormatHoldsTheSameRowsAndLeavesNoWorkFile) {
  const std::string input = scratch.write("in.csv", sales());
  std::set<std::string> expected{"in.csv"};
  for (const std::string extension :
       {"csv", "csv.gz", "csv.zst", "csv.zip", "json", "jsonl", "parquet", "avro", "xlsx"}) {
    EXPECT_EQ(std::ranges::count(convert_alike(input, "out." + extension), '\n'), 400);
    expected.insert("out." + extension);
  }
  EXPECT_EQ(scratch.entries(), expected);
  EXPECT_TRUE(cluster->holds_nothing());
}

TEST_F(OnCluster, TextHasOneHeaderAndOneByteOrderMark) {
  const std::string input = scratch.write("in.csv", sales());
  for (const auto& [name, way] : {std::pair{"one.csv", JobSettings()}, std::pair{"many.csv", settings}})
    run_millrace({"convert", input, "-o", scratch.path(name), "--output-encoding", "UTF-16"}, way);
  EXPECT_GT(scratch.read("one.csv").size(), 4000);
  EXPECT_EQ(scratch.read("many.csv"), scratch.read("one.csv"));
}

TEST_F(OnCluster, OneParquetOrJsonFileIsReadInParts) {
  const std::string input = scratch.write("in.csv", sales());
  for (const std::string name : {"rows.parquet", "rows.json", "rows.jsonl"}) {
    convert_alike(input, name);
    cluster->most_tasks = 0;
    convert_alike(scratch.path(name), "again.csv");
    EXPECT_EQ(scratch.read("again.csv"), sales());
  }
}

TEST_F(OnCluster, ACutInsideAQuotedValueIsMadeAgain) {
  const auto row = [](int id) {
    return fmt::format("{},\"{}\"\n", id, numbered_rows(40, [](int) { return "1,x\n"; }));
  };
  const std::string text = "id,note\n" + numbered_rows(17, row);
  convert_alike(scratch.write("in.csv", text), "out.csv");
  EXPECT_EQ(scratch.read("out.csv"), text);
  EXPECT_EQ(jobs_titled(": write"), 2);
}

TEST_F(OnCluster, ACutInsideACommentIsMadeAgain) {
  const auto records = [](int count) {
    return numbered_rows(count, [](int id) { return fmt::format("<r n='{}'/>", id); });
  };
  FlowCase flow(settings);
  flow.give("in", "xml", "<all>" + records(40) + "<!--" + records(200) + "-->" + records(40) + "</all>");
  flow.set_script(
      "source(output(all as (r as ({@n} as integer)[]))) ~> in\n"
      "in foldDown(unroll(all.r), mapColumn(n = all.r.{@n})) ~> flat\n"
      "flat sink(partitionFileNames: ['out.csv'], partitionBy('hash', 1)) ~> out");
  flow.run({"run", ".", "flow"});
  const std::string numbers = numbered_rows(40, [](int id) { return fmt::format("{}\n", id); });
  EXPECT_EQ(flow.written("data/lake/out/out.csv"), "n\n" + numbers + numbers);
  EXPECT_EQ(jobs_titled(": write"), 2);
}

TEST_F(OnCluster, TheFirstFaultIsReportedAndNothingIsWritten) {
  const std::string input = scratch.write("in.csv", sales(200) + "1,2,3\n" + sales(200) + "1,2,3,4\n");
  const Outcome outcome = run_millrace({"convert", input, "-o", scratch.path("new/out.csv")}, settings);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(outcome.messages.find("in.csv:202"), std::string::npos) << outcome.messages;
  EXPECT_EQ(scratch.entries(), std::set<std::string>{"in.csv"});
}

TEST_F(OnCluster, AFileThatChangesBetweenJobsFailsTheRun) {
  const std::string input = scratch.write("in.csv", sales());
  std::filesystem::last_write_time(input, std::filesystem::last_write_time(input) - std::chrono::minutes(1));
  cluster->on_task = [&](const std::string& title) {
    if (title.ends_with(": shuffle")) scratch.write("in.csv", sales().replace(8, 1, "9"));
  };
  const Outcome outcome = run_millrace({"convert", input, "-o", scratch.path("out.csv"), "--sort", "shop"}, settings);
  EXPECT_NE(outcome.messages.find("source-changed"), std::string::npos) << outcome.messages;
  EXPECT_EQ(scratch.entries(), std::set<std::string>{"in.csv"});
}

TEST_F(OnCluster, RandomValuesAreTheSameInEveryAttemptAndBranch) {
  FlowCase flow(settings);
  flow.give("in", "delimited", sales());
  flow.set_script(
      "source(output(id as integer)) ~> in\n"
      "in derive(key = uuid()) ~> keyed\n"
      "keyed select(mapColumn(other = id, twin = key)) ~> twins\n"
      "keyed, twins join(key == twin) ~> joined\n"
      "joined aggregate(n = count(), keys = countDistinct(key), same = countIf(id == other)) ~> out");
  EXPECT_TRUE(flow.preview("out").ends_with("400 | 400 | 400\n")) << flow.preview("out");
}

TEST_F(OnCluster, RandomValuesDifferBetweenBranchesCallsAndItems) {
  FlowCase flow(settings);
  flow.give("in", "delimited", sales());
  flow.set_script(
      "source(output(id as integer)) ~> in\nin derive(other = id) ~> twin\nin, twin union(byName: true) ~> both\n"
      "both derive(keys = [uuid()] + map([1, 2], concat(toString(#item * 0), uuid())) + [uuid()]) ~> keyed\n"
      "keyed foldDown(unroll(keys), mapColumn(key = keys)) ~> flat\n"
      "flat aggregate(n = count(), different = countDistinct(key)) ~> out");
  settings.cluster = nullptr;
  const std::string alone = flow.preview("out");
  settings.cluster = cluster;
  EXPECT_TRUE(alone.ends_with("3200 | 3200\n")) << alone;
  EXPECT_EQ(flow.preview("out"), alone);
}

TEST_F(OnCluster, RandomValuesDoNotDependOnHowASorterCutsItsBatches) {
  cluster->task_memory_bytes = 6000;
  FlowCase flow(settings);
  flow.give("in", "delimited", sales(1000));
  flow.set_script(
      "source(output(id as integer, shop as string)) ~> in\nin sort(asc(shop, true)) ~> sorted\n"
      "sorted derive(key = uuid()) ~> keyed\nkeyed aggregate(groupBy(twin = key), other = first(id)) ~> twins\n"
      "keyed, twins join(key == twin) ~> joined\njoined aggregate(same = countIf(id == other && key == twin)) ~> out");
  EXPECT_TRUE(flow.preview("out").ends_with("\n1000\n")) << flow.preview("out");
}

TEST_F(OnCluster, OnlyASmallRightIsBroadcast) {
  for (const int rows : {5, 400}) {
    FlowCase flow(settings);
    flow.give("a", "delimited", sales());
    flow.give("b", "delimited", sales(rows));
    flow.set_script(
        "source(output(id as integer)) ~> a\nsource(output(id as integer)) ~> b\n"
        "a, b join(a@id == b@id) ~> joined\njoined aggregate(n = count()) ~> out");
    EXPECT_TRUE(flow.preview("out").ends_with(fmt::format("\n{}\n", rows)));
    EXPECT_EQ(jobs_titled("joined: shuffle"), rows == 5 ? 0 : 1);
  }
}

TEST_F(OnCluster, RowsOfOneKeyAreSortedByManyTasks) {
  const std::string text = "id,shop\n" + numbered_rows(900, [](int id) { return fmt::format("{},same\n", id); });
  int writers = 0;
  cluster->on_task = [&](const std::string& title) { writers += title.ends_with(": write") ? 1 : 0; };
  convert_alike(scratch.write("in.csv", text), "out.csv", {"--sort", "shop"});
  EXPECT_EQ(scratch.read("out.csv"), text);
  EXPECT_GT(writers, 2);
}

TEST_F(OnCluster, ADatabaseIsReadAndWrittenByTheDriver) {
  const std::string input = scratch.write("in.csv", sales());
  const std::string database = scratch.path("shop.duckdb");
  EXPECT_EQ(run_millrace({"convert", input, "-o", database, "--table", "sales"}, settings).status, 0);
  const Outcome outcome =
      run_millrace({"convert", database, "--table", "sales", "--sort", "id", "-o", scratch.path("out.csv")}, settings);
  EXPECT_EQ(scratch.read("out.csv"), sales()) << outcome.messages;
  EXPECT_EQ(jobs_titled(": write work files"), 1);
}

TEST_F(OnCluster, ManyDocumentsAreSurveyedByTasks) {
  for (int file = 10; file < 40; ++file)
    scratch.write(fmt::format("in/{}.xml", file),
                  fmt::format("<all><r><a>{0}</a></r><r><f{0}>1.5</f{0}></r></all>", file));
  EXPECT_NE(convert_alike(scratch.path("in"), "out.parquet").find(R"("f39":1.5)"), std::string::npos);
  EXPECT_EQ(jobs_titled("find the fields"), 1);
}

}  // namespace
}  // namespace millrace
