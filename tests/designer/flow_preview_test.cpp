#include "designer/flow_preview.h"

#include "checks/check_outcome.h"
#include "designer/edited_flow.h"
#include "designer/flow_session.h"
#include "designer/source_sample.h"
#include "designer/step_form.h"
#include "script/parser.h"
#include "support/failure_of.h"

namespace millrace::designer {
namespace {

Json preview(const EditedFlow& flow, const std::string& stream, const Json& parameters = {}) {
  return preview_stream(*flow.workspace(), {{"flow", "flow"}, {"stream", stream}, {"parameters", parameters}}, {});
}

Json status_of(const EditedFlow& flow) { return flow_status(*flow.workspace(), Json::object({{"flow", "flow"}}), {}); }

std::string repeated(int count, fmt::format_string<int&> pattern, std::string_view between = "") {
  std::string text;
  for (int number = 0; number < count; ++number)
    text.append(number == 0 ? "" : between) += fmt::format(pattern, number);
  return text;
}

TEST(FlowPreview, GivesExactTextAndWritesNothing) {
  const EditedFlow flow(
      "parameters{least as long (0)}\nsource(output(id as long), allowSchemaDrift: true, purgeFiles: true) ~> a\n"
      "a filter(id > $least) ~> b\nb sink(truncate: true) ~> out");
  flow.folder.write("data/lake/a/a.csv", "id,note\n1,<b>\n9007199254740993,\n");
  const auto before = flow.folder.entries();
  const Json shown = preview(flow, "out");
  EXPECT_EQ(shown.at("cells").dump(), R"([["1","9007199254740993"],["<b>",null]])");
  EXPECT_EQ(shown.at("columns")[1].at("isDrifted"), true);
  EXPECT_EQ(shown.at("isSample"), false);
  EXPECT_EQ(preview(flow, "b", Json::object({{"least", "1"}})).at("rows"), 1);
  EXPECT_EQ(status_of(flow).at("counts").dump(), R"({"a":2,"b":2,"out":2})");
  EXPECT_EQ(flow.folder.entries(), before);
}

TEST(FlowPreview, AFaultStaysAtItsStep) {
  const EditedFlow flow(
      "source(output(id as long)) ~> a\na filter(ERROR_FUNCTION('')) ~> blank\nblank sink() ~> after\n"
      "a filter(ERROR_FUNCTION('id >')) ~> typed\nfilter(true()) ~> loose\na filter(di > 1) ~> wrong\n"
      "a assert(expectTrue(id > 1), abort: true) ~> strict\nstrict filter(true()) ~> later\n"
      "source(output(x as date)) ~> absent\nabsent filter(isNull(x)) ~> dry\na filter(id > 1) ~> good\n"
      "circle filter(true()) ~> circle");
  flow.folder.write("data/lake/a/a.csv", "id\n1\n2\n");
  const Json status = status_of(flow);
  std::string states;
  for (const auto& [name, step] : status.at("steps").items())
    states += name + ":" + step.at("state").get<std::string>() + " ";
  EXPECT_EQ(states,
            "a:ok absent:noData after:waiting blank:unfinished circle:error dry:ok good:ok later:ok loose:unfinished "
            "strict:error typed:error wrong:error ");
  EXPECT_EQ(status.at("counts").dump(), R"({"a":2,"good":1})");
  EXPECT_EQ(status["steps"]["wrong"]["diagnostics"][0].at("place").dump(), R"({"line":6,"column":10,"length":2})");
  EXPECT_EQ(preview(flow, "dry").at("columns")[0].at("type"), "date");
}

TEST(FlowPreview, ASampleIsKeptUntilItsFileOrItsSourceChanges) {
  EditedFlow flow("source(output(id as long)) ~> a\na filter(id > 1) ~> b");
  flow.folder.write("data/lake/a/a.csv", "id\n" + repeated(30'000, "{}\n"));
  const auto column = [&] {
    const auto workspace = flow.workspace();
    FlowSession session(*workspace, Json::object({{"flow", "flow"}}), {});
    session.stream("b");
    return session.sample_of("a")->rows.batches.at(0).columns.at(0);
  };
  const ArrayPtr first = column();
  EXPECT_EQ(status_of(flow).at("counts").at("a"), 10'000);
  EXPECT_EQ(preview(flow, "b").at("isSample"), true);
  flow.edit({{"action", "add"}, {"operation", "select"}, {"after", "b"}});
  EXPECT_EQ(column(), first);
  flow.set("a", "output", "output(id as string)");
  EXPECT_EQ(preview(flow, "a").at("columns")[0].at("type"), "string");
  flow.folder.write("data/lake/a/a.csv", "id\n7\n");
  EXPECT_EQ(preview(flow, "a").at("cells").dump(), R"([["7"]])");
}

TEST(FlowPreview, ALargeDocumentKeepsWhatLiesAroundItsRecords) {
  const std::map<std::string, std::string> documents{
      {"xml", "<shop><name>north</name>" + repeated(200'000, "<item><id>{}</id></item>") + "<total>7</total></shop>"},
      {"json", R"({"shop": {"name": "north", "item": [)" + repeated(300'000, R"({{"id": "{}"}})", ",\n") +
                   R"(], "total": "7"}})"}};
  for (const auto& [format, text] : documents) {
    const EditedFlow flow(
        "source(output(shop as (name as string, item as (id as string)[], total as string))) ~> a\n"
        "a foldDown(unroll(shop.item), mapColumn(name = shop.name, id = shop.item.id, total = shop.total)) ~> b",
        {{"a", format}});
    flow.folder.write("data/lake/a/a." + format, text);
    const Json shown = preview(flow, "b");
    ASSERT_EQ(shown.at("rows"), 1000) << shown << status_of(flow);
    EXPECT_EQ(shown.at("isSample"), true);
    EXPECT_EQ(Json({shown["cells"][0][999], shown["cells"][1][999], shown["cells"][2][999]}).dump(),
              R"(["north","999","7"])");
    EXPECT_LT(status_of(flow).at("counts").at("b"), 150'000);
  }
}

TEST(FlowPreview, StopsWhenCancelledOrTooLarge) {
  const EditedFlow flow(
      "source(output(x as long)) ~> a\na select(mapColumn(y = x)) ~> b\na, b join(true(), joinType: 'cross') ~> c");
  flow.folder.write("data/lake/a/a.csv", "x\n" + repeated(10'000, "{}\n"));
  EXPECT_EQ(preview(flow, "c").at("hasMore"), true);
  EXPECT_EQ(status_of(flow)["steps"]["c"]["diagnostics"][0].at("code"), "too-large-to-preview");
  const Resources resources;
  resources.cancellation->request();
  EXPECT_EQ(failure_of([&] { preview_stream(*flow.workspace(), {{"flow", "flow"}, {"stream", "c"}}, resources); }).code,
            "cancelled");
}

TEST(FlowPreview, CountsEveryStreamOfALongChain) {
  std::string script = "source(output(x as long, y as long, z as long)) ~> s0";
  for (int step = 1; step <= 100; ++step)
    script += fmt::format("\ns{} select(mapColumn(x, y, z)) ~> s{}", step - 1, step);
  const EditedFlow flow(script);
  flow.folder.write("data/lake/s0/a.csv", "x,y,z\n1,2,3\n");
  EXPECT_EQ(status_of(flow).at("counts").size(), 101);
}

TEST(FlowPreview, RunsNoSqlThatCouldChangeADatabase) {
  EditedFlow flow("source(format: 'query', query: 'SELECT 1 AS n') ~> inline");
  flow.folder.write("linkedService/lake.json", R"({"name": "lake", "properties": {"type": "AzurePostgreSql"}})");
  EXPECT_EQ(preview(flow, "inline").at("cells").dump(), R"([["1"]])");
  flow.set("inline", "query", Json::object({{"literal", "CREATE TABLE t (n int); SELECT * FROM t"}}));
  EXPECT_EQ(status_of(flow)["steps"]["inline"]["diagnostics"][0].at("code"), "not-previewed");
}

TEST(FlowPreview, StatisticsTellLargeIntegersApart) {
  const EditedFlow flow("source(output(id as long, kind as string)) ~> a");
  flow.folder.write("data/lake/a/a.csv", "id,kind\n9007199254740993,b\n9007199254740992,a\n,b\n");
  const Json columns = stream_statistics(*flow.workspace(), {{"flow", "flow"}, {"stream", "a"}}, {}).at("statistics");
  EXPECT_EQ(columns[0].at("nulls"), 1);
  EXPECT_EQ(columns[0].at("least"), "9007199254740992");
  EXPECT_EQ(columns[0].at("bars").back().dump(), R"({"label":"9007199254740993","count":1})");
  EXPECT_EQ(columns[1].at("bars").dump(), R"([{"label":"b","count":2},{"label":"a","count":1}])");
}

/// Gives how many rows it has, and how many of them are plain script.
std::pair<int, int> check_rows_survive_rewriting(const Json& form, const std::string& operation) {
  const StepForm declared = form_of({.operation = {.text = operation}});
  std::pair<int, int> counts;
  for (std::size_t section = 0; section < declared.sections.size(); ++section) {
    for (const Json& field : form["sections"][section]["fields"]) {
      const auto& fields = declared.sections[section].fields;
      const StepField& list = *std::ranges::find(fields, field["key"].get<std::string>(), &StepField::key);
      if (list.kind != StepField::Kind::rows && list.kind != StepField::Kind::conditions) continue;
      for (const ScriptRow& row : rows_from_json(field["value"])) {
        const std::string text = write_row(list.shapes, row);
        EXPECT_EQ(read_row(list.shapes, script::parse_expression({"", "f(" + text + ")"}).children.at(0)), row) << text;
        ++counts.first;
        counts.second += row.shape == "script" ? 1 : 0;
      }
    }
  }
  return counts;
}

TEST(FlowCanvas, PublishedFlowsOpenWithTheirForms) {
  const std::vector<std::string> folders = folders_in("../shared/factories");
  if (folders.empty()) GTEST_SKIP() << "../shared/factories is not there";
  const ScratchFolder data;
  std::map<std::string, int> counts;
  for (const std::string& folder : folders) {
    if (!std::filesystem::is_directory(folder + "/dataflow")) continue;
    const WorkspaceOptions options{.factory = folder, .data = data.root()};
    const Workspace workspace(load_factory(options), options, {});
    for (const Resource* flow : workspace.factory.readable(ResourceKind::data_flow)) {
      Json request = Json::object({{"flow", flow->name}});
      const Json outline = outline_flow(workspace.factory, request);
      if (outline["hasCanvas"] == false) continue;
      ++counts["flows"];
      EXPECT_FALSE(outline.contains("problem")) << flow->file << outline["problem"];
      if (outline["steps"].empty()) continue;
      const Json status = flow_status(workspace, request, {});
      for (const Json& step : outline["steps"]) {
        ++counts[status.at("steps").at(step["name"].get<std::string>()).at("state")];
        request["step"] = step["name"];
        const auto [rows, plain] =
            check_rows_survive_rewriting(outline_flow(workspace.factory, request).at("form"), step["operation"]);
        counts["rows"] += rows;
        counts["plain rows"] += plain;
      }
    }
  }
  RecordProperty("counts", Json(counts).dump());
  EXPECT_GT(counts["flows"], 0);
  EXPECT_LT(counts["plain rows"], counts["rows"] / 50);
  EXPECT_TRUE(data.entries().empty());
}

}  // namespace
}  // namespace millrace::designer
