#include "base/text.h"
#include "checks/references.h"
#include "designer/activity_forms.h"
#include "designer/connectors.h"
#include "designer/copy_forms.h"
#include "designer/renames.h"
#include "designer/resource_forms.h"
#include "designer/store_browser.h"
#include "factory/arm_template.h"
#include "factory/json_access.h"
#include "pipelines/activities/activities.h"
#include "pipelines/pipeline_fixture.h"
#include "stores/wildcards.h"

namespace millrace::designer {
namespace {

bool can_run(const std::string& type) {
  return find_control_activity(type) != nullptr || find_activity_type(type) != nullptr;
}

/// The kind of each field, by its path with dots.
std::map<std::string, std::string> kinds_in(const Json& form) {
  std::map<std::string, std::string> kinds;
  for (const Json& tab : form.at("tabs")) {
    for (const Json& field : tab.at("fields")) {
      std::string path;
      for (const Json& key : field.at("path")) path += "." + (key.is_string() ? key.get<std::string>() : key.dump());
      kinds[path] = field.at("kind");
      EXPECT_NE(field.at("label").at("ja"), "") << path;
    }
  }
  return kinds;
}

Json changed(Json value, const Json& changes) {
  for (const Json& change : changes) {
    Json::json_pointer pointer;
    for (const Json& key : change.at("path")) pointer /= key.is_string() ? key.get<std::string>() : key.dump();
    if (change.contains("value")) {
      value[pointer] = change.at("value");
    } else {
      value[pointer.parent_pointer()].erase(pointer.back());
    }
  }
  return value;
}

class SettingForms : public PipelineFixture {
 protected:
  SettingForms() {
    define("linkedService/lake", R"({"type": "AzureBlobFS"})");
    define("linkedService/db", R"({"type": "AzureSqlDatabase"})");
    define("dataset/text", R"({"type": "DelimitedText", "linkedServiceName": {"referenceName": "lake"}})");
    define("dataset/table", R"({"type": "AzureSqlTable", "linkedServiceName": {"referenceName": "db"}})");
  }

  static Json copy(const std::string& from, const std::string& to, const Json& settings) {
    return with(activity("Copy", "Copy", settings), {{"inputs", Json::array({{{"referenceName", from}}})},
                                                     {"outputs", Json::array({{{"referenceName", to}}})}});
  }
};

TEST_F(SettingForms, CoverTheActivitiesThatRunAndNoOthers) {
  std::set<std::string> listed;
  for (const Json& entry : activity_catalogue()) {
    EXPECT_TRUE(can_run(entry.at("type"))) << entry;
    EXPECT_GE(activity_form(load(), {}, entry.at("start")).at("tabs").size(), 2U) << entry;
    listed.insert(entry.at("type").get<std::string>());
  }
  for (const auto& family :
       {copy_activities(), file_activities(), sql_activities(), web_activities(), data_flow_activities()}) {
    for (const ActivityType& type : family) EXPECT_TRUE(listed.contains(std::string(type.name))) << type.name;
  }
  EXPECT_EQ(activity_form(load(), {}, activity("Book", "SynapseNotebook", {})).at("isKnown"), false);
  for (const Connector& connector : connectors()) {
    EXPECT_TRUE(is_known_service({.properties = {{"type", connector.type}}})) << connector.type;
  }
}

TEST_F(SettingForms, FollowTheDatasetsAndKeepExpressions) {
  const Json settings = Json::parse(R"({"source": {"storeSettings": {"recursive": {"type": "Expression"}}}})");
  auto kinds = kinds_in(activity_form(load(), {}, copy("text", "table", settings)));
  EXPECT_EQ(kinds[".typeProperties.source.storeSettings.recursive"], "dynamic");
  EXPECT_TRUE(kinds.contains(".typeProperties.sink.preCopyScript"));
  EXPECT_FALSE(kinds.contains(".typeProperties.source.sqlReaderQuery"));
  kinds = kinds_in(activity_form(load(), {}, copy("table", "text", {})));
  EXPECT_TRUE(kinds.contains(".typeProperties.source.sqlReaderQuery"));
  EXPECT_EQ(kinds[".typeProperties.sink.formatSettings.quoteAllText"], "flag");
}

TEST_F(SettingForms, AnotherDatasetBringsItsTypesAndDropsWhatNoLongerApplies) {
  const Json before = copy("table", "text", Json::parse(R"({"other": 1, "sink": {"type": "DelimitedTextSink", "own": 2},
      "source": {"type": "XmlSource", "storeSettings": {"recursive": true}, "additionalColumns": [3]}})"));
  EXPECT_EQ(changed(before, changes_to_fit_datasets(before, load())).at("typeProperties"), Json::parse(R"({"other": 1,
      "sink": {"type": "DelimitedTextSink", "own": 2, "storeSettings": {"type": "AzureBlobFSWriteSettings"}},
      "source": {"type": "AzureSqlSource", "additionalColumns": [3]}})"));
}

TEST_F(SettingForms, AnotherConnectionRespellsTheLocation) {
  const Resource dataset{.properties = Json::parse(R"({"type": "Json", "linkedServiceName": {"referenceName": "lake"},
      "typeProperties": {"location": {"type": "AmazonS3Location", "bucketName": "b", "fileName": "f"}}})")};
  EXPECT_EQ(changed(dataset.properties, changes_to_fit_service(dataset, load())).at("typeProperties").dump(),
            R"({"location":{"type":"AzureBlobFSLocation","fileName":"f","fileSystem":"b"}})");
}

TEST(Renames, FollowUsesAndNothingElse) {
  const auto renamed = [](const Json& value, const std::string& what, const std::string& to) {
    const Json properties{{"setting", value}};
    return changed(properties, references_renamed(properties, what, "old", to)).at("setting");
  };
  EXPECT_EQ(renamed("@concat(activity( 'OLD' ).output.old, 'old', variables('old'))", "activity", "it's"),
            "@concat(activity( 'it''s' ).output.old, 'old', variables('old'))");
  EXPECT_EQ(renamed("activity('old') @{variables('old')}/@{variables('old')}", "variable", "newer"),
            "activity('old') @{variables('newer')}/@{variables('newer')}");
  EXPECT_EQ(renamed("@add(pipeline().parameters.old, pipeline().globalParameters.old)", "pipeline", "a b"),
            "@add(pipeline().parameters['a b'], pipeline().globalParameters.old)");
  EXPECT_EQ(renamed("@{dataset()?.old}@{dataset()['old']}", "dataset", "x"), "@{dataset()?.x}@{dataset()['x']}");
  EXPECT_EQ(renamed("@activity('old'", "activity", "x"), "@activity('old'");
  EXPECT_EQ(renamed(Json::parse(R"({"dependsOn": [{"activity": "Old"}], "activity": "old"})"), "activity", "x"),
            Json::parse(R"({"dependsOn": [{"activity": "x"}], "activity": "old"})"));
}

void add_activities(const Json& part, std::vector<const Json*>& found) {
  if (!part.is_structured()) return;
  for (const auto& member : part.items()) {
    if (member.value().is_array() && ascii_lower(member.key()).ends_with("activities")) {
      for (const Json& inner : member.value()) found.push_back(&inner);
    }
    add_activities(member.value(), found);
  }
}

TEST(PublishedForms, EveryDefinitionAndActivityHasOne) {
  const std::filesystem::path shared = "../shared/factories";
  if (!exists(shared)) GTEST_SKIP() << shared << " is not there";
  std::map<std::string, int> counts;
  for (const std::string& name : names_in(shared)) {
    if (!is_git_layout(shared / name)) continue;
    const Factory factory(shared / name);
    for (const Json& state : connection_states(Connections(factory, "", "", Bindings()))) {
      EXPECT_TRUE(state.at("state") != "address" && state.at("state") != "defined") << state;
    }
    for (const ResourceKind kind :
         {ResourceKind::pipeline, ResourceKind::dataset, ResourceKind::linked_service, ResourceKind::trigger}) {
      for (const Resource* resource : factory.readable(kind)) {
        const Json form = resource_form(factory, kind, *resource);
        EXPECT_FALSE(kinds_in(form).empty()) << resource->file;
        ++counts[std::string(folder_of(kind)) + (form.at("isKnown") == true ? "" : " as JSON")];
        std::vector<const Json*> activities;
        add_activities(resource->properties, activities);
        for (const Json* each : activities) {
          const bool is_known = activity_form(factory, *resource, *each).at("isKnown");
          EXPECT_EQ(is_known, can_run(text_property(*each, "type"))) << resource->file;
          ++counts[is_known ? "activity" : "activity as JSON"];
        }
      }
    }
  }
  for (const auto& [what, count] : counts) std::cout << what << ": " << count << "\n";
  EXPECT_GT(counts["activity"], 1000);
  EXPECT_GT(counts["dataset"], 20 * counts["dataset as JSON"]);
}

}  // namespace
}  // namespace millrace::designer
