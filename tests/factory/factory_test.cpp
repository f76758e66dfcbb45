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

}  // namespace
}  // namespace millrace
