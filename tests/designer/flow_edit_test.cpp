#include "designer/edited_flow.h"
#include "designer/saved_values.h"
#include "designer/step_form.h"
#include "support/failure_of.h"
#include "transforms/registry.h"

namespace millrace::designer {
namespace {

Json row(const std::string& shape, const std::map<std::string, std::string>& cells) {
  return {{"shape", shape}, {"cells", cells}};
}

Json literal(const Json& value) { return Json::object({{"literal", value}}); }
Json link(const std::string& step, int input = 0) { return {{"step", step}, {"input", input}}; }

TEST(FlowForms, EveryTransformationHasOneWithAllItsOptionsInBothLanguages) {
  for (const Transformation& transformation : transformations()) {
    const auto form = std::ranges::find(step_forms(), transformation.name, &StepForm::operation);
    ASSERT_NE(form, step_forms().end()) << transformation.name;
    std::set<std::string> keys{"unrollMultiple"};
    for (const StepSection& section : form->sections) {
      for (const StepField& field : section.fields) {
        EXPECT_TRUE(keys.insert(field.key).second) << field.key;
        EXPECT_NE(field.label.japanese, field.key);
      }
    }
    if (form->operation == "compose") keys.insert("mapColumn");  // It has one for each input.
    for (const Option& option : transformation.options)
      EXPECT_TRUE(option.kind > Option::Kind::clause || keys.contains(std::string(option.name))) << option.name;
  }
}

TEST(FlowEdits, EveryStepCanBeAddedAndRemovedWithoutATrace) {
  EditedFlow flow("source() ~> a\na sink() ~> out");
  flow.properties["typeProperties"]["sinks"] = flow.properties["typeProperties"]["transformations"] = Json::array();
  const Json before = flow.properties;
  for (const StepForm& form : step_forms()) {
    flow.edit({{"action", "add"}, {"operation", form.operation}, {"into", link("out")}});
    const Json outline = flow.outline(form.fresh.stem + "1");
    EXPECT_EQ(outline.at("steps").size(), 3) << outline;
    EXPECT_EQ(outline.at("form").dump().find(R"("shape":"script")"), std::string::npos) << form.operation;
    flow.edit({{"action", "remove"}, {"step", form.fresh.stem + "1"}});
    EXPECT_EQ(flow.properties, before);
  }
}

TEST(FlowEdits, ARenameReachesEveryReferenceAndNothingElse) {
  EditedFlow flow(
      "source() ~> a\r\na split(x > 1)~>s@(big,  rest)\n/* a */ s@big, a join(s@big@x == a@x && a == 'a')~> j\n"
      "a sink(store: 'cache') ~> c\nj select(mapColumn(y = c#output().x, each(match(origin=='a')))) ~> t");
  flow.edit({{"action", "rename"}, {"step", "a"}, {"name", "in"}});
  flow.edit({{"action", "rename"}, {"step", "c"}, {"name", "kept"}});
  EXPECT_EQ(flow.edit({{"action", "rename"}, {"step", "s"}, {"name", "size"}}),
            "source() ~> in\r\nin split(x > 1)~>size@(big,  rest)\n"
            "/* a */ size@big, in join(size@big@x == in@x && a == 'a')~> j\nin sink(store: 'cache') ~> kept\n"
            "j select(mapColumn(y = kept#output().x, each(match(origin=='in')))) ~> t");
  EXPECT_EQ(flow.properties["typeProperties"]["sources"][0].dump(), R"({"name":"in","dataset":{"referenceName":"a"}})");
  for (const char* name : {"J", "", "a b", "1st"}) {
    EXPECT_NE(failure_of([&] { flow.edit({{"action", "rename"}, {"step", "t"}, {"name", name}}); }).code, "no failure");
  }
}

TEST(FlowEdits, StepsMoveAndConnectButNeverInACircle) {
  EditedFlow flow("source() ~> a\na filter(x) ~> b\nb filter(y) ~> c\nc sink() ~> d");
  EXPECT_EQ(flow.edit({{"action", "move"}, {"step", "b"}, {"into", link("d")}}),
            "source() ~> a\nc filter(x) ~> b\na filter(y) ~> c\nb sink() ~> d");
  EXPECT_EQ(failure_of([&] { flow.edit({{"action", "connect"}, {"stream", "b"}, {"step", "c"}}); }).code, "cycle");
  flow.edit({{"action", "connect"}, {"stream", "a"}, {"step", "d"}});
  flow.edit({{"action", "disconnect"}, {"link", link("b")}});
  EXPECT_EQ(flow.edit({{"action", "remove"}, {"step", "a"}}), "filter(x) ~> b\nfilter(y) ~> c\nsink() ~> d");
}

TEST(FlowEdits, OnlyTheEditedLinesChange) {
  EditedFlow flow("");
  const Json lines{"source(limit:5) ~> a", "a derive(x=1 /* one */,\n\ty  =  2,", "\tz=3)~> b"};
  flow.properties["typeProperties"] = Json::object({{"scriptLines", lines}});
  Json rows = flow.value("b", "columns");
  EXPECT_EQ(rows[0], row("named", {{"NAME", "x"}, {"VALUE", "1 /* one */"}}));
  rows[2] = row("named", {{"NAME", "unit price"}, {"VALUE", "x +"}});
  flow.set("b", "columns", rows);
  EXPECT_EQ(flow.properties["typeProperties"]["scriptLines"],
            (Json{lines[0], lines[1], "\t{unit price} = ERROR_FUNCTION('x +'))~> b"}));
  EXPECT_EQ(flow.value("b", "columns"), rows);
  rows.erase(0);
  EXPECT_EQ(flow.set("b", "columns", rows),
            "source(limit:5) ~> a\na derive(y  =  2,\n\t{unit price} = ERROR_FUNCTION('x +'))~> b");
}

TEST(FlowEdits, OptionsAreLiteralsOrExpressions) {
  EditedFlow flow("source(limit:5) ~> a\na sort(asc(x)) ~> s");
  flow.set("a", "limit", literal("9007199254740993"));
  flow.set("a", "wildcardPaths", literal({"it's\\*"}));
  flow.set("s", "by", Json::object({{"expression", "$order"}}));
  flow.set("s", "distinct", literal(true));
  flow.set("s", "distinct", literal(false));
  EXPECT_EQ(flow.set("s", "caseInsensitive", literal(false)),
            "source(limit:9007199254740993,\n     wildcardPaths: ['it\\'s\\\\*']) ~> a\n"
            "a sort(asc(x),\n     by: ($order),\n     caseInsensitive: true) ~> s");
  EXPECT_EQ(flow.value("a", "wildcardPaths").at("literal"), Json{"it's\\*"});
  EXPECT_EQ(flow.value("s", "by").at("expression"), "$order");
  EXPECT_EQ(flow.value("a", "sheetName"), "no such field");
  EXPECT_EQ(failure_of([&] { flow.set("a", "limit", literal("1) ~> x")); }).code, "bad-option");
}

TEST(FlowEdits, AQueryTakesThePlaceOfTheTable) {
  EditedFlow flow("source(format: 'table') ~> a");
  EXPECT_EQ(flow.set("a", "query", literal("SELECT 1")), "source(format: 'query',\n     query: 'SELECT 1') ~> a");
  EXPECT_EQ(flow.set("a", "query", literal("")), "source(format: 'table') ~> a");
}

TEST(FlowEdits, ListsGoWhereTheScriptWantsThem) {
  EditedFlow flow(
      "source() ~> a\na aggregate(n = count()) ~> g\na, g join(a@x==g@x, joinType:'left') ~> j\nj sink() ~> o");
  flow.set("g", "groupBy", Json::array({row("column", {{"COLUMN", "x"}})}));
  Json conditions = flow.value("j", "conditions");
  EXPECT_EQ(conditions[0], row("comparison", {{"LEFT", "a@x"}, {"OPERATOR", "=="}, {"RIGHT", "g@x"}}));
  conditions.push_back(row("condition", {{"CONDITION", "n > 1 || y"}}));
  flow.set("j", "conditions", conditions);
  EXPECT_EQ(flow.set("o", "singleFile", "all.csv"),
            "source() ~> a\na aggregate(groupBy(x),\n     n = count()) ~> g\n"
            "a, g join(a@x==g@x\n     && (n > 1 || y), joinType:'left') ~> j\n"
            "j sink(partitionFileNames: ['all.csv'],\n     partitionBy('hash', 1)) ~> o");
  EXPECT_TRUE(flow.set("o", "singleFile", "").ends_with("j sink() ~> o"));
}

TEST(FlowEdits, ReadersFollowTheOutputsOfASplit) {
  EditedFlow flow("source() ~> a\na split(x, y) ~> s@(p, q, r)\ns@p sink() ~> one\ns@q sink() ~> two");
  Json branches = flow.value("s", "branches");
  branches[1]["cells"]["OUTPUT"] = "second";
  flow.set("s", "branches", branches);
  branches.erase(0);
  flow.set("s", "branches", branches);
  EXPECT_EQ(flow.set("s", "lastOutput", ""),
            "source() ~> a\na split(y) ~> s@(second)\nsink() ~> one\ns@second sink() ~> two");
}

TEST(FlowEdits, FieldRulesAreASelectBeforeTheSort) {
  const std::string script = "source() ~> a\na sort(by: 'x') ~> s";
  EditedFlow flow(script);
  const Json all = flow.value("s", "fieldRules");
  const Json rules{row("type", {{"ACTION", "include"}, {"TEXT", "string"}}),
                   row("named", {{"ACTION", "include"}, {"TEXT", "x"}}),
                   row("prefix", {{"ACTION", "exclude"}, {"TEXT", "tmp"}})};
  EXPECT_EQ(flow.set("s", "fieldRules", rules),
            "source() ~> a\na select(mapColumn(each(match((type == 'string' || name == 'x') && "
            "!(startsWith(name, 'tmp')))))) ~> sFields1\nsFields1 sort(by: 'x') ~> s");
  EXPECT_EQ(flow.value("s", "fieldRules"), rules);
  EXPECT_EQ(flow.set("s", "fieldRules", all), script);
}

TEST(FlowEdits, ParametersAreDeclaredRenamedAndRemoved) {
  EditedFlow flow("source() ~> a\na filter(x > $n && \"{$n}\" != '$n') ~> b");
  const auto declare = [&](const Json& rows) { return flow.edit({{"action", "parameters"}, {"rows", rows}}); };
  declare(Json::array({row("parameter", {{"NAME", "n"}, {"TYPE", "decimal(9,2)"}, {"DEFAULT", "1"}})}));
  Json rows = flow.outline().at("parameters");
  rows[0]["cells"]["NAME"] = "least";
  declare(rows);
  rows.push_back(row("parameter", {}));
  const std::string steps = "source() ~> a\na filter(x > $least && \"{$least}\" != '$n') ~> b";
  EXPECT_EQ(declare(rows), "parameters{\n     least as decimal(9,2) (1),\n     parameter1 as string\n}\n" + steps);
  EXPECT_EQ(declare(Json::array()), steps);
}

TEST(FlowEdits, TheListsFollowATypedScript) {
  EditedFlow flow("source() ~> a");
  flow.edit({{"action", "script"}, {"text", "source() ~> "}});
  EXPECT_EQ(flow.outline().at("problem").at("place").at("line"), 1);
  flow.edit({{"action", "script"}, {"text", "source() ~> b\nb sink() ~> c"}});
  const Json& lists = flow.properties["typeProperties"];
  EXPECT_EQ(lists.at("sources").dump() + lists.at("sinks").dump(),
            R"([{"name":"b","dataset":{"referenceName":"a"}}][{"name":"c"}])");
}

TEST(SavedValues, AreFilesInTheFactoryAndNowhereElse) {
  const EditedFlow flow("source() ~> a");
  const auto workspace = flow.workspace();
  const Json values = Json::object({{"order", "age desc"}});
  save_values(workspace->factory, "flow", "oldest first", values);
  EXPECT_EQ(Json::parse(flow.folder.read("parameters/flow/oldest first.json")), values);
  EXPECT_EQ(saved_values(workspace->factory, "flow").at("oldest first"), values);
  EXPECT_EQ(failure_of([&] { save_values(workspace->factory, "flow", "../../dataflow/flow", values); }).code,
            "bad-name");
  save_values(workspace->factory, "flow", "oldest first", nullptr);
  EXPECT_TRUE(saved_values(workspace->factory, "flow").empty());
}

}  // namespace
}  // namespace millrace::designer
