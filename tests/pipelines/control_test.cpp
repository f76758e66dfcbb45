#include "pipelines/pipeline_fixture.h"

namespace millrace {
namespace {

using Control = PipelineFixture;

Json loop(const std::string& type, const Json& settings, const std::vector<Json>& body) {
  return activity("Loop", type, with(settings, {{"activities", body}}));
}

Json call_child(const Json& parameters, bool waits = true) {
  return activity(
      "Call", "ExecutePipeline",
      {{"pipeline", {{"referenceName", "child"}}}, {"parameters", parameters}, {"waitOnCompletion", waits}});
}

TEST_F(Control, AParallelLoopLosesNoAppendAndKeepsEachTurnsResults) {
  const Json own = activity("Own", "Filter", {{"items", "@createArray(item())"}, {"condition", "@true"}});
  pipeline(
      "p",
      {loop("ForEach", {{"items", "@range(0, 300)"}, {"batchCount", 50}},
            {own, wait_activity("W", 1, {"Own"}), append_activity("Add", "@activity('Own').output.value[0]", {"W"})}),
       copy_list("End", {"Loop"})});
  run({"p"});
  const auto values = record("End")["output"]["value"].get<std::multiset<int>>();
  EXPECT_EQ(values.size(), 300);
  EXPECT_EQ(std::set(values.begin(), values.end()).size(), 300);
}

TEST_F(Control, BatchCountBoundsTheTurnsAtOneTime) {
  for (const auto& [settings, end] : {std::pair(Json{{"batchCount", "4"}}, "T00:03"),
                                      {Json{{"isSequential", "true"}}, "T00:10"},
                                      {Json::object(), "T00:01"}}) {
    pipeline("p", {loop("ForEach", with(settings, {{"items", "@range(0, 10)"}}), {wait_activity("W", 60)})});
    EXPECT_TRUE(has(run({"p", "--now", "2024-05-01"})["runEnd"], end)) << settings;
  }
}

TEST_F(Control, AFailedTurnDoesNotStopTheRest) {
  pipeline("p", {loop("ForEach", {{"items", {1, 2, 3}}, {"isSequential", true}},
                      {fail_if("Check", "@equals(item(), 2)"), append_activity("Add", "@item()", {"Check"})}),
                 copy_list("End", {"Loop:Failed"})});
  run({"p"});
  EXPECT_EQ(record("End")["output"]["value"].dump(), "[1,3]");
  EXPECT_TRUE(has(record("Loop")["error"]["details"], "for item 2 of 3"));
}

TEST_F(Control, UntilRunsFirstAndGoesOnPastFailures) {
  const Json check = fail_if("Check", "@less(length(variables('list')), 3)", {"Add"});
  pipeline("p", {loop("Until", {{"expression", "@equals(activity('Check').status, 'Succeeded')"}},
                      {append_activity("Add", "x"), check}),
                 copy_list("End", {"Loop"})});
  EXPECT_EQ(run({"p"})["status"], "Succeeded");
  EXPECT_EQ(record("End")["output"]["value"].size(), 3);
  pipeline("p", {loop("Until", {{"expression", "@true"}}, {fail_activity("F")})});
  run({"p"});
  EXPECT_EQ(statuses(), "F=Failed Loop=Failed");
  pipeline("p", {loop("Until", {{"expression", "@false"}, {"timeout", "0.00:02:30"}}, {wait_activity("W", 60)})});
  run({"p"});
  EXPECT_EQ(statuses(), "Loop=TimedOut W=Cancelled W=Succeeded W=Succeeded");
}

TEST_F(Control, SwitchMatchesExactlyAndLaterActivitiesSeeInside) {
  const Json cases =
      Json::array({{{"value", "a"}, {"activities", Json::array({fail_activity("A")})}}, {{"value", "b"}}});
  pipeline("p",
           {activity("S", "Switch",
                     {{"on", "@pipeline().parameters.key"},
                      {"cases", cases},
                      {"defaultActivities", Json::array({wait_activity("D")})}}),
            append_activity("Why", "@coalesce(activity('A')?.Error?.Message, 'fine')", {"S:Completed"})},
           {{"parameters", {{"key", {{"type", "string"}}}}}});
  run({"p", "-p", "key=a"});
  EXPECT_EQ(record("Why")["input"]["value"], "it broke");
  EXPECT_EQ(record("A")["error"]["errorCode"], "E1");
  run({"p", "-p", "key=b"});
  EXPECT_EQ(statuses(), "S=Succeeded Why=Succeeded");
  run({"p", "-p", "key=A"});
  EXPECT_EQ(statuses(), "D=Succeeded S=Succeeded Why=Succeeded");
  EXPECT_EQ(record("Why")["input"]["value"], "fine");
}

TEST_F(Control, AnActivityTellsItsTimesAndType) {
  pipeline("p", {wait_activity("W", 90'000), append_activity("Log", "@activity('W')", {"W"})});
  run({"p", "--now", "2024-05-01"});
  const Json seen = record("Log")["input"]["value"];
  EXPECT_TRUE(has(seen["executionEndTime"], "2024-05-02T01:00:"));
  EXPECT_TRUE(has(seen["duration"], "1.01:00:"));
  EXPECT_EQ(seen["activityType"], "Wait");
  EXPECT_EQ(seen["activityRunId"], record("W")["activityRunId"]);
}

TEST_F(Control, FilterGivesItsCounts) {
  pipeline("p", {activity("F", "Filter", {{"items", "@range(1, 4)"}, {"condition", "@greater(item(), 2)"}})});
  run({"p"});
  EXPECT_EQ(record("F")["output"].dump(), R"({"ItemsCount":4,"FilteredItemsCount":2,"Value":[3,4]})");
}

TEST_F(Control, WrongValuesFailTheActivity) {
  const auto set = [](const std::string& variable, const Json& value) {
    return activity("A", "SetVariable", {{"variableName", variable}, {"value", value}});
  };
  const std::vector<std::pair<Json, std::string>> cases{
      {set("count", "5"), ""},
      {set("count", "@string(5)"), "wrong-type"},
      {set("count", "@add(variables('Count'), 1)"), "self-reference"},
      {set("cuont", 1), "unknown-variable"},
      {activity("A", "AppendVariable", {{"variableName", "count"}, {"value", 1}}), "wrong-type"},
      {activity("A", "IfCondition", {{"expression", "@string(true)"}}), "wrong-type"},
      {activity("A", "ForEach", {{"items", "@null"}}), "wrong-type"},
      {activity("A", "ForEach", {{"items", "@json('[]')"}}), ""},
      {activity("A", "Wait", {{"waitTimeInSeconds", -1}}), "bad-option"},
      {activity("A", "Until", {{"expression", "@true"}, {"timeout", "soon"}}), "bad-definition"},
      {activity("A", "Fail", {{"message", "m"}, {"errorCode", "@add(1, 1)"}}), "ErrorCodeNotString"}};
  for (const auto& [definition, code] : cases) {
    pipeline("p", {definition}, {{"variables", {{"count", {{"type", "Integer"}}}}}});
    run({"p"});
    EXPECT_EQ(record("A")["error"]["errorCode"], code) << definition;
  }
}

TEST_F(Control, AChildTakesTypedArgumentsAndReturnsValues) {
  const Json pairs = Json::parse(R"json([
      {"key": "n", "value": {"type": "Expression", "content": "@add(length(pipeline().parameters.items), 1)"}},
      {"key": "by", "value": {"type": "String", "content": "@{pipeline()?.TriggeredByPipelineName}"}},
      {"key": "none", "value": {"type": "Null"}},
      {"key": "list", "value": {"type": "Array", "content": [{"type": "Int", "content": "7"}]}},
      {"key": "object", "value": {"type": "Object", "content": [{"key": "on", "value": {"type": "Boolean", "content": true}}]}}])json");
  pipeline("child",
           {activity("Return", "SetVariable",
                     {{"variableName", "pipelineReturnValue"}, {"setSystemVariable", true}, {"value", pairs}})},
           {{"parameters", {{"items", {{"type", "array"}}}}}});
  pipeline("p", {call_child({{"items", "[1, 2]"}})});
  run({"p"});
  EXPECT_EQ(record("Call")["output"]["pipelineReturnValue"].dump(),
            R"({"n":3,"by":"p","none":null,"list":[7],"object":{"on":true}})");
  pipeline("p", {call_child({{"items", "two"}})});
  EXPECT_TRUE(has(run({"p"})["message"], "`items` of `child` needs a value of type array"));
  pipeline("p", {call_child(Json::object())});
  run({"p"});
  EXPECT_TRUE(has(outcome.messages, "pass it from the activity `Call` of `p`")) << outcome.messages;
}

TEST_F(Control, AChildThatIsNotWaitedForStillRunsToItsEnd) {
  pipeline("child", {wait_activity("W", 60), fail_activity("F", {"W"})});
  pipeline("p", {call_child(Json::object(), false)});
  EXPECT_EQ(run({"p"})["status"], "Succeeded");
  EXPECT_EQ(command("runs", {record("Call")["output"]["pipelineRunId"].get<std::string>()})["status"], "Failed");
}

TEST_F(Control, EndlessRecursionIsStopped) {
  pipeline("child", {call_child(Json::object())}, {{"concurrency", 1}});
  EXPECT_TRUE(has(run({"child"})["message"], "more than 32 deep"));
}

TEST_F(Control, LocalFlagsSetWhatExpressionsSee) {
  define("factory/shop", R"({"globalParameters": {"size": {"type": "int", "value": 1}}})");
  pipeline("p",
           {copy_list("All", {},
                      "@createArray(pipeline().DataFactory, pipeline().globalParameters.size, pipeline().parameters, "
                      "pipeline().TriggerType, pipeline().TriggerTime)")},
           {{"parameters", {{"a", {{"type", "array"}}}, {"b", {{"type", "bool"}}}, {"c", {{"type", "string"}}}}}});
  const std::string file = scratch.write("values.json", "\xEF\xBB\xBF{\"a\": [1], \"b\": true,\r\n\"c\": \"file\"}");
  run({"p", "--params", file, "-p", "c=@flag", "--global", "size=2", "--factory-name", "test", "--now",
       "2024-05-01T09:00+09:00"});
  EXPECT_EQ(record("All")["output"]["value"].dump(),
            R"(["test",2,{"a":[1],"b":true,"c":"@flag"},"Manual","2024-05-01T00:00:00.0000000Z"])");
  EXPECT_TRUE(run({"p", "--params", file, "-p", "d=1"}).is_null());
  EXPECT_TRUE(has(outcome.messages, "unknown-parameter"));
  run({"p", "--now", "soon"});
  EXPECT_EQ(outcome.status, 2);
}

TEST_F(Control, AFlowGetsItsParametersAndReportsItsRows) {
  define("linkedService/lake", R"({"type": "AzureBlobStorage"})");
  define("dataset/text", R"json({"type": "DelimitedText", "linkedServiceName": {"referenceName": "lake"},
      "parameters": {"folder": {"type": "string"}},
      "typeProperties": {"firstRowAsHeader": true, "location": {"container": "c", "folderPath": "@dataset().folder"}}})json");
  define("dataflow/f", R"json({"type": "MappingDataFlow", "typeProperties": {
      "sources": [{"name": "src", "dataset": {"referenceName": "text"}}],
      "sinks": [{"name": "dst", "dataset": {"referenceName": "text"}}],
      "script": "parameters{shops as string[], least as integer}\nsource(output(shop as string, n as integer)) ~> src\nsrc filter(in($shops, shop) && n >= $least) ~> kept\nkept sink() ~> dst"}})json");
  scratch.write("data/lake/c/in/a.csv", "shop,n\nit's,1\nit's,2\nother,3\n");
  const Json flow{{"referenceName", "f"},
                  {"parameters", {{"shops", "@createArray('it''s')"}}},
                  {"datasetParameters", {{"src", {{"folder", "in"}}}}}};
  pipeline("p", {activity("Flow", "ExecuteDataFlow", {{"dataFlow", flow}})});
  run({"p", "-p", "least=2", "-p", "dst.folder=out"});
  Json metrics = record("Flow")["output"]["runStatus"]["metrics"];
  EXPECT_EQ(metrics["dst"]["rowsWritten"], 1) << outcome.messages;
  EXPECT_EQ(metrics["dst"]["sources"]["src"]["rowsRead"], 3);
  EXPECT_EQ(record("Flow")["rowsWritten"], 1);
  EXPECT_EQ(Json::parse(outcome.results)["rows_in"], 3);
  run({"p", "-p", "least=9", "-p", "folder=out"});
  EXPECT_EQ(record("Flow")["output"]["runStatus"]["metrics"], Json::object());
  EXPECT_TRUE(run({"p", "-p", "least=2", "-p", "folder=out", "-p", "shops=['x']"}).is_null());

  pipeline("p", {activity("Flow", "ExecuteDataFlow", {{"dataFlow", flow}, {"continueOnError", true}})});
  run({"p", "-p", "least=2", "-p", "dst.folder=out"});
  EXPECT_NE(outcome.results.find("`continueOnError` has no effect"), std::string::npos) << outcome.results;

  define("dataflow/f", R"json({"type": "MappingDataFlow", "typeProperties": {
      "sources": [{"name": "src", "dataset": {"referenceName": "text"}}], "sinks": [{"name": "kept"}],
      "script": "source(output(shop as string, n as integer)) ~> src\nsrc sink(store: 'cache', output: true) ~> kept"}})json");
  for (const bool first_only : {true, false}) {
    pipeline("p", {activity("Flow", "ExecuteDataFlow",
                            {{"dataflow", flow}, {"cacheSinks", {{"firstRowOnly", first_only}}}})});
    run({"p"});
    Json rows = record("Flow")["output"]["runStatus"]["output"]["kept"]["value"];
    EXPECT_EQ(rows.size(), first_only ? 1 : 3) << outcome.messages;
    EXPECT_EQ(rows[0].dump(), R"({"shop":"it's","n":1})");
  }
}

}  // namespace
}  // namespace millrace
