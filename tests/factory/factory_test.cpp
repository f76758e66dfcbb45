#include "factory/flow_calls.h"
#include "factory/flow_definition.h"
#include "factory/scratch_factory.h"
#include "support/failure_of.h"

namespace millrace {
namespace {

using Loading = ScratchFactory;

TEST_F(Loading, FindsResourcesByNameBesideABrokenFile) {
  scratch.write("dataset/renamed.json", "\xEF\xBB\xBF{\"name\": \"Sales\", \"properties\": {\"type\": \"Xml\"}}");
  std::string utf16 = "\xFF\xFE";
  for (const char symbol : std::string_view(R"({"properties": {"type": "Json"}})")) utf16 += {symbol, '\0'};
  scratch.write("dataset/wide.json", utf16);
  scratch.write("dataset/broken.json", "{\n\"name\": \"broken\",\n}");
  const Factory factory = load();
  EXPECT_EQ(factory.get(ResourceKind::dataset, "sales").type(), "Xml");
  EXPECT_EQ(factory.get(ResourceKind::dataset, "wide").type(), "Json");
  const Diagnostic broken = failure_of([&] { factory.get(ResourceKind::dataset, "broken"); });
  EXPECT_EQ(broken.file, scratch.path("dataset/broken.json"));
  EXPECT_EQ(broken.line, 3);
  EXPECT_EQ(failure_of([&] { factory.get(ResourceKind::dataset, "Sale"); }).hint, "did you mean `Sales`?");
}

TEST_F(Loading, RefusesWhatIsAmbiguousOrNoFactory) {
  EXPECT_EQ(failure_of([&] { load(); }).code, "not-a-factory");
  define("dataset/a", "{}");
  scratch.write("dataset/a copy.json", scratch.read("dataset/a.json"));
  EXPECT_EQ(failure_of([&] { load().get(ResourceKind::dataset, "a"); }).code, "duplicate-name");
}

TEST_F(Loading, ReadsAFlowInBothScriptForms) {
  define("dataflow/lines", R"({"type": "MappingDataFlow", "typeProperties": {"scriptLines": ["a", "b"],
      "sources": [{"name": "in", "dataset": {"referenceName": "d", "parameters": {"p": 1}}}],
      "sinks": [{"name": "out", "linkedService": {"referenceName": "lake"}}]}})");
  define("dataflow/text", R"({"type": "MappingDataFlow", "typeProperties": {"script": "a\nb"}})");
  define("dataflow/query", R"({"type": "WranglingDataFlow", "typeProperties": {"script": "let"}})");
  const FlowDefinition flow = load_flow(load(), "lines");
  EXPECT_EQ(flow.script.text, "a\nb");
  EXPECT_EQ(load_flow(load(), "text").script.text, "a\nb");
  EXPECT_EQ(flow.find_stream("in")->dataset.value_or(Reference{}).parameters.dump(), R"({"p":1})");
  EXPECT_EQ(flow.find_stream("out")->linked_service.value_or(Reference{}).name, "lake");
  EXPECT_EQ(flow.find_stream("other"), nullptr);
  EXPECT_EQ(failure_of([&] { load_flow(load(), "query"); }).code, "not-supported");
}

TEST_F(Loading, APipelineGivesItsFlowsInDependencyOrder) {
  define("pipeline/p", R"({"parameters": {"shop": {"type": "string"}}, "activities": [
      {"name": "Second", "type": "ExecuteDataFlow", "typeProperties": {"dataFlow": {"referenceName": "b"}},
       "dependsOn": [{"activity": "First", "dependencyConditions": ["Succeeded"]}]},
      {"name": "Off", "type": "Copy", "state": "Inactive"},
      {"name": "First", "type": "ExecuteDataFlow", "typeProperties": {"dataflow": {"referenceName": "a",
       "parameters": {"tag": {"value": "'@{pipeline().parameters.shop}'", "type": "Expression"}, "list": ["it's", 2]},
       "datasetParameters": {"in": {"folder": "@pipeline().Pipeline"}}}}}]})");
  GivenParameters given(std::vector<std::string>{"shop=north"});
  const std::vector<FlowCall> calls = flow_calls(load(), "p", given);
  ASSERT_EQ(calls.size(), 2);
  EXPECT_EQ(calls[0].flow + calls[1].flow, "ab");
  EXPECT_EQ(calls[0].parameters.at("tag"), "'north'");
  EXPECT_EQ(calls[0].parameters.at("list"), R"(['it\'s', 2])");
  EXPECT_EQ(calls[0].dataset_parameters.dump(), R"({"in":{"folder":"p"}})");
}

TEST_F(Loading, OtherPipelinesAreRefused) {
  define("pipeline/copy", R"({"activities": [{"name": "A", "type": "Copy"}]})");
  define("pipeline/cycle",
         R"({"activities": [{"name": "A", "type": "ExecuteDataFlow", "dependsOn": [{"activity": "A"}]}]})");
  define("pipeline/handler", R"({"activities": [{"name": "A", "type": "ExecuteDataFlow",
      "dependsOn": [{"activity": "B", "dependencyConditions": ["Failed"]}]}]})");
  GivenParameters given;
  EXPECT_EQ(failure_of([&] { flow_calls(load(), "copy", given); }).code, "not-supported");
  EXPECT_EQ(failure_of([&] { flow_calls(load(), "handler", given); }).code, "not-supported");
  EXPECT_EQ(failure_of([&] { flow_calls(load(), "cycle", given); }).message, "the activity `A` can never start");
}

}  // namespace
}  // namespace millrace
