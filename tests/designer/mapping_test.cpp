#include "base/text.h"
#include "designer/copy_mapper.h"
#include "designer/copy_schema.h"
#include "designer/expression_help.h"
#include "designer/mapping_edits.h"
#include "designer/projection_fields.h"
#include "factory/scratch_factory.h"
#include "pipelines/history/history.h"
#include "support/command.h"
#include "support/failure_of.h"

namespace millrace::designer {
namespace {

constexpr std::string_view shop = R"(<shop id="7"><owner><name>Ito</name><town>Nara</town></owner>
  <order no="1"><name>tea</name><price cur="JPY">4.50</price><tag>a</tag><tag>b</tag></order>
  <order no="2"><name>cup</name><price cur="EUR">12.00</price><late>007</late></order></shop>)";
constexpr std::string_view projection =
    "output(shop as ({@id} as long, owner as (name as string, town as string), order as ({@no} as long, name as "
    "string, "
    "price as ({@cur} as string, {_value_} as decimal(10,2)), tag as string[], late as string)[]))";

std::vector<std::string> texts_of(const Json& list, const char* key) {
  std::vector<std::string> texts;
  for (const Json& item : list) texts.push_back(item[key].get<std::string>());
  return texts;
}

std::string joined(const Json& list, const char* key) { return fmt::to_string(fmt::join(texts_of(list, key), " ")); }

class Mapping : public ScratchFactory {
 protected:
  Mapping() {
    define("linkedService/lake",
           R"({"type": "AzureBlobFS", "typeProperties": {"url": "https://lake.example.invalid"}})");
    for (const std::string type : {"Xml", "DelimitedText"}) {
      define("dataset/" + type, fmt::format(R"({{"type": "{0}", "linkedServiceName": {{"referenceName": "lake"}},
        "parameters": {{"folder": {{"type": "string", "defaultValue": "{0}"}}}},
        "typeProperties": {{"firstRowAsHeader": true, "escapeChar": "\"", "location": {{"type": "AzureBlobFSLocation",
        "fileSystem": "files", "folderPath": "@dataset().folder"}}}}}})",
                                            type));
    }
    scratch.write("data/lake/files/Xml/shop.xml", shop);
  }

  /// `step` reads the source, and is called `step`.
  void define_flow(std::string_view declared, const std::string& step) const {
    const auto stream = [](const char* name, const char* dataset) {
      return Json::array({{{"name", name}, {"dataset", {{"referenceName", dataset}}}}});
    };
    const std::string script = fmt::format(
        "parameters{{ rate as integer (3) }}\nsource({}{}allowSchemaDrift: true) ~> xml\nxml {} ~> step\n"
        "step sink(partitionFileNames: ['out.csv'], partitionBy('hash', 1)) ~> out",
        declared, declared.empty() ? "" : ", ", step);
    const Json parts{{"sources", stream("xml", "Xml")}, {"sinks", stream("out", "DelimitedText")}, {"script", script}};
    define("dataflow/f", Json{{"type", "MappingDataFlow"}, {"typeProperties", parts}}.dump());
  }

  Workspace open() const { return Workspace({.factory = scratch.root()}); }

  /// An edit names its field by path.
  std::string edited(const std::string& text, Json edit) const {
    const Workspace workspace = open();
    StepInput step(workspace, site, settings.resources);
    const MappingInput input(step);
    if (edit.contains("field")) {
      const auto& fields = input.tree().fields();
      edit["field"] = std::ranges::find(fields, edit["field"].get<std::string>(), &InputField::dotted) - fields.begin();
    }
    ClauseEntries clause("mapColumn", text);
    edit_mapping(input, clause, edit);
    return clause.text();
  }

  Json described(const std::string& text) const {
    const Workspace workspace = open();
    StepInput step(workspace, site, settings.resources);
    return describe_mapping(MappingInput(step), ClauseEntries("mapColumn", text));
  }

  std::string run(const char* name) const {
    const Outcome outcome = run_millrace({"run", scratch.root(), name});
    EXPECT_EQ(outcome.status, 0) << outcome.messages;
    return scratch.read("data/lake/files/DelimitedText/out.csv");
  }

  Json site{{"flow", "f"}, {"step", "step"}};
  JobSettings settings;
};

TEST(ClauseEntries, KeepsTheBytesOfWhatIsNotEdited) {
  const std::string text = "mapColumn( /* first */ a ,\n\t\tb=c // why\n, each(match(true()))\n\t)";
  ClauseEntries clause("mapColumn", text);
  EXPECT_EQ(clause.text(), text);
  clause.replace(1, "d = c");
  EXPECT_EQ(clause.text(), "mapColumn( /* first */ a ,\n\t\td = c // why\n, each(match(true()))\n\t)");
  EXPECT_EQ(failure_of([&] { clause.append("a) + b(c"); }).code, "syntax");
  EXPECT_EQ(failure_of([&] { clause.remove(3); }).code, "conflict");
}

TEST_F(Mapping, AllLeavesAreFixedMappingsNamedAsConvertNamesThem) {
  define_flow(projection, "foldDown(unroll(shop.order))");
  const std::string clause = edited("", {{"action", "allLeaves"}});
  EXPECT_EQ(clause.find("match("), std::string::npos) << clause;
  define_flow(projection, "foldDown(unroll(shop.order), " + clause + ")");
  EXPECT_EQ(run("f"),
            "@id,owner.name,owner.town,@no,name,price.@cur,price,tag,late\n"
            "7,Ito,Nara,1,tea,JPY,4.50,\"[\"\"a\"\",\"\"b\"\"]\",\n7,Ito,Nara,2,cup,EUR,12.00,,007\n");
  const Json fields = described(clause)["fields"];
  EXPECT_EQ(fields[0]["mapped"], "all");
  EXPECT_EQ(fields[3]["sample"], "Ito");
}

TEST_F(Mapping, WithNoProjectionRulesReachTheFields) {
  define_flow("", "select()");
  EXPECT_EQ(joined(described(edited("", {{"action", "allLeaves"}}))["entries"][0]["matches"], "to"),
            "@id owner.name owner.town order");
  define_flow("", "select(" + edited("", {{"action", "add"}, {"field", "shop.owner.town"}}) + ")");
  EXPECT_EQ(run("f"), "town\nNara\n");
  EXPECT_EQ(failure_of([&] { edited("", {{"action", "add"}, {"field", "shop.order.name"}}); }).code, "not-declared");
}

TEST_F(Mapping, UntickingRemovesAnEntryOrNarrowsARule) {
  define_flow(projection, "select()");
  const Json drop{{"action", "drop"}, {"field", "shop.owner.name"}};
  EXPECT_EQ(edited("mapColumn(shop.owner.name, shop.owner.town)", drop), "mapColumn(shop.owner.town)");
  EXPECT_EQ(edited("mapColumn(every(shop, match(true())))", drop), "mapColumn(every(shop,match($0 != 'owner.name')))");
}

TEST_F(Mapping, OneEditFixesEachKindOfClash) {
  define_flow(projection, "select()");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"each(shop.owner, match(true())), each(shop.order, match(name == 'name'), $0 = $$)",
       "owner.name owner.town order.name"},
      {"shop.owner.name, shop.order.name", "owner.name order.name"},
      {"every(shop.owner, match(true()), 'x' = $$)", "x owner.town"},
      {"each(match(true())), shop", "shop shop_2"},
  };
  for (const auto& [entries, names] : cases) {
    const std::string clause = "mapColumn(" + entries + ")";
    EXPECT_EQ(described(clause)["clashes"].size(), 1) << clause;
    const Json fixed = described(edited(clause, {{"action", "fixClashes"}}));
    std::vector<std::string> found;
    for (const Json& entry : fixed["entries"]) found.push_back(joined(entry["matches"], "to"));
    EXPECT_EQ(fmt::to_string(fmt::join(found, " ")), names) << clause;
  }
}

TEST_F(Mapping, ABrokenEntryLeavesTheOthersTheirMatches) {
  define_flow(projection, "select()");
  const Json entries =
      described("mapColumn(a = shop.onwer, each(shop.owner, patternMatch(`^t(.)`), $1 = $$))")["entries"];
  EXPECT_EQ(entries[0]["problem"]["hint"], "did you mean `owner`?");
  EXPECT_EQ(entries[1]["regex"], "^t(.)");
  EXPECT_EQ(joined(entries[1]["matches"], "to"), "o");
}

TEST_F(Mapping, ImportFindsALateFieldAndKeepsAFormat) {
  std::string orders;
  for (int order = 0; order < 50000; ++order) orders += "<o><id>1</id><day>02.01.2021</day></o>";
  scratch.write("data/lake/files/Xml/shop.xml", "<r>" + orders + "<o><tax>0.1</tax></o></r>");
  define_flow("output(r as (o as (day as date 'dd.MM.yyyy')[]))", "select()");
  const Json fields = import_projection(open(), {{"flow", "f"}, {"step", "xml"}}, settings);
  EXPECT_EQ(projection_clause("output", "output(a as long)", fields),
            "output(r as (o as (id as long, day as date 'dd.MM.yyyy', tax as double)[]))");
}

TEST(ProjectionFields, AnEditTouchesOnlyItsColumn) {
  const std::string clause =
      "output(\n\ta  as  decimal(10, 2),\n\tm as [string,(x as long)][],\n\t{b c} as (d as date 'yy')\n)";
  Json fields = describe_projection(clause)["fields"];
  EXPECT_EQ(projection_clause("output", clause, fields), clause);
  fields[1]["name"] = "n";
  EXPECT_EQ(projection_clause("output", clause, fields),
            "output(\n\ta  as  decimal(10, 2),\n\tn as [string,(x as long)][],\n\t{b c} as (d as date 'yy')\n)");
  fields[0]["arguments"] = "50,2";
  EXPECT_EQ(failure_of([&] { projection_clause("output", clause, fields); }).code, "bad-type");
}

TEST_F(Mapping, ACopyMapsWhatTheImportFinds) {
  Json activity = Json::parse(R"({"name": "c", "type": "Copy", "outputs": [{"referenceName": "DelimitedText"}],
    "inputs": [{"referenceName": "Xml", "parameters": {"folder": "@pipeline().parameters.from"}}],
    "typeProperties": {"source": {}, "sink": {"formatSettings": {"quoteAllText": false, "fileExtension": ".csv"}}}})");
  define("pipeline/p",
         Json{{"parameters", {{"from", {{"type", "string"}}}}}, {"activities", Json::array({activity})}}.dump());
  History history{std::filesystem::path()};
  Json request{{"pipeline", "p"}, {"activity", activity}};
  EXPECT_EQ(import_copy_schema(open(), request, history, settings)["needs"][0]["setting"], "folder");
  request["values"]["@pipeline().parameters.from"] = "Xml";
  const Json schema = import_copy_schema(open(), request, history, settings)["schema"];

  const Json all = map_copy({{"schema", schema}, {"edit", {{"action", "allLeaves"}}}});
  EXPECT_EQ(all["translator"]["collectionReference"], "$['shop']['order']");
  EXPECT_EQ(all["translator"]["mappings"][4]["source"]["path"], "['name']");
  const Json flat =
      map_copy({{"schema", schema}, {"translator", all["translator"]}, {"edit", {{"action", "collect"}}}});
  EXPECT_EQ(flat["translator"]["mappings"][4]["source"]["path"], "$['shop']['order'][0]['name']");
  const Json edit{{"action", "collect"}, {"field", all["collection"]}};
  EXPECT_EQ(
      map_copy({{"schema", schema}, {"translator", flat["translator"]}, {"edit", edit}})["translator"]["mappings"],
      all["translator"]["mappings"]);

  activity["typeProperties"]["translator"] = all["translator"];
  activity["inputs"][0].erase("parameters");
  define("pipeline/p", Json{{"activities", Json::array({activity})}}.dump());
  run("p");
  const std::vector<std::string> lines = split_text(scratch.read("data/lake/files/DelimitedText/shop.csv"), '\n');
  ASSERT_EQ(lines.size(), 4);
  EXPECT_EQ(lines[0], "id,owner.name,owner.town,no,name,price.@cur,price,tag,late\r");
  EXPECT_EQ(lines[2], "7,Ito,Nara,2,cup,EUR,12.00,,007\r");
}

TEST(CopyMapper, ANameIsNotTakenForAnExpression) {
  const Json all = map_copy({{"added", Json::array({"@a", "b@{c}"})}, {"edit", {{"action", "allLeaves"}}}});
  EXPECT_EQ(all["translator"]["mappings"][0]["source"]["name"], "@@a");
  EXPECT_EQ(all["translator"]["mappings"][1]["sink"]["name"], "b@@{c}");
  EXPECT_EQ(joined(all["fields"], "mapped"), "all all");
}

class ExpressionHelp : public Mapping {
 protected:
  ExpressionDialect dialect() const {
    return site.contains("flow") ? ExpressionDialect::flow : ExpressionDialect::pipeline;
  }

  Json ask(decltype(complete_expression) question, const std::string& text) {
    const Workspace workspace = open();
    const auto language = site.contains("flow") ? flow_language_at(workspace, site, settings.resources)
                                                : pipeline_language_at(workspace, site, history);
    return question(*language, dialect(), text);
  }
  std::string offered(const std::string& before) {
    return joined(ask(complete_expression, before)["options"], "label");
  }
  Json checked(const std::string& text) { return ask(check_expression_text, text); }

  History history{std::filesystem::path()};
};

TEST_F(ExpressionHelp, AFlowOffersFieldsParametersAndFunctions) {
  define_flow(projection, "derive(a = nothing)");
  EXPECT_EQ(offered("upper(shop.owner."), "name town");
  EXPECT_EQ(offered("1 + shop.order[1].price.{"), "{@cur} {_value_}");
  EXPECT_EQ(offered("'shop."), "");
  for (const char* label : {" shop.owner.town ", " $rate ", " toString "})
    EXPECT_NE(offered("1 + ").find(label), std::string::npos) << label;
  EXPECT_EQ(offered("1 + ").find(" denseRank "), std::string::npos);
  EXPECT_EQ(signature_at(dialect(), "concat(left('a,(', (1), ")["overloads"][0]["argument"], "");
  EXPECT_EQ(signature_at(dialect(), "concat(left('a,(', (1")["overloads"][0]["after"].get<std::string>().front(), ')');
}

TEST_F(ExpressionHelp, AFlowExpressionHasValuesOrAPlacedError) {
  define_flow(projection, "derive(a = 1)");
  const Json sound = checked("length(shop.owner.town) * $rate + 9007199254740993");
  EXPECT_EQ(sound["type"], "long");
  EXPECT_EQ(sound["rows"].dump(), R"([["Nara","9007199254741005"]])");
  const Json wrong = checked("'😀河' +\n shpo")["problems"][0];
  EXPECT_EQ(wrong["from"], 9);
  EXPECT_EQ(wrong["to"], 13);
  EXPECT_EQ(checked("unfold(shop.order).name")["rows"][0].back(), "tea");
  site.update({{"pattern", "condition"}, {"level", "shop.owner"}});
  EXPECT_EQ(checked("name != 'town'")["rows"].dump(), R"([["name","true"],["town","false"]])");
}

TEST_F(ExpressionHelp, APipelineOffersWhatTheActivityCanSee) {
  define("pipeline/p",
         R"json({"parameters": {"day": {"type": "string", "defaultValue": "2021-01-02"}, "who": {"type": "string"},
      "key": {"type": "securestring", "defaultValue": "hidden"}, "password": {"type": "string", "defaultValue": "hidden"}},
    "variables": {"list": {"type": "Array", "defaultValue": [{"size": 2}]}, "set": {"type": "String"}},
    "activities": [{"name": "It's first", "type": "Lookup"},
      {"name": "Aside", "type": "SetVariable", "typeProperties": {"variableName": "set"}},
      {"name": "Last", "type": "Wait", "dependsOn": [{"activity": "Aside", "dependencyConditions": ["Completed"]}]},
      {"name": "Loop", "type": "ForEach", "dependsOn": [{"activity": "It's first", "dependencyConditions": ["Succeeded"]}],
       "typeProperties": {"items": "@variables('list')", "activities": [{"name": "Inner", "type": "Wait"}]}}]})json");
  site = {{"kind", "pipeline"}, {"name", "p"}, {"activity", "Inner"}};
  EXPECT_EQ(offered("plain text"), "");
  EXPECT_EQ(offered("a @{activity('"), "It''s first");
  EXPECT_EQ(offered("@activity('It''s first').output."), "firstRow");
  EXPECT_EQ(offered("@concat(pipeline().parameters.d"), "day who key password");
  EXPECT_EQ(offered("@item()?."), "size");
  EXPECT_NE(offered("@").find("pipeline().RunId"), std::string::npos);
  EXPECT_EQ(checked("@{addDays(pipeline().parameters.day, item().size, 'MM/dd')}")["rows"][0][0], "01/04");
  EXPECT_EQ(checked("@pipeline().parameters.who")["note"], "run");
  EXPECT_EQ(checked("@variables('lsit')")["problems"][0]["from"], 11);
  EXPECT_EQ(checked("@activity('Aside').output")["problems"][0]["diagnostic"]["code"], "not-an-ancestor");
  for (const Json& reply : {checked("@pipeline().parameters.key"), ask(complete_expression, "@")})
    EXPECT_EQ(reply.dump().find("hidden"), std::string::npos);
  EXPECT_EQ(checked("@variables('set')")["rows"][0][0], "");
  site["activity"] = "Last";
  EXPECT_EQ(checked("@variables('set')")["note"], "run");
}

}  // namespace
}  // namespace millrace::designer
