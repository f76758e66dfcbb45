#include "pipelines/one_activity.h"

namespace millrace {
namespace {

class FileActivities : public OneActivity {
 protected:
  Json output_of(std::string_view type, std::string_view settings) {
    Json output = run(type, settings, {"--skip-waits"})["output"];
    if (output.is_object()) output.erase("effectiveIntegrationRuntime");
    return output;
  }
};

TEST_F(FileActivities, LookupGivesEveryRowOrTheFirst) {
  std::string text = "k,v\n007,\n";
  for (int row = 0; row < 6000; ++row) text += "a,b\n";
  put("in/a.csv", text);
  dataset("in", "DelimitedText", "in/a.csv", R"("firstRowAsHeader": true)");
  EXPECT_EQ(output_of("Lookup", R"("firstRowOnly": "false")")["count"], 6001);
  put("in/a.csv", text + "short\n");
  EXPECT_EQ(output_of("Lookup", ""), Json::parse(R"({"firstRow": {"k": "007", "v": null}})"));
  put("in/a.csv", "");
  EXPECT_EQ(output_of("Lookup", ""), Json::object());
  EXPECT_EQ(output_of("Lookup", R"("firstRowOnly": false)"), Json::parse(R"({"count": 0, "value": []})"));
}

TEST_F(FileActivities, LookupGivesDocumentsWhole) {
  const std::string rows = R"([{"a": 1, "b": null, "c": {"d": [true]}}, {"a": "1"}, "plain"])";
  put("in/a.json", rows);
  dataset("in", "Json", "in/a.json");
  EXPECT_EQ(output_of("Lookup", R"("firstRowOnly": false)")["value"], Json::parse(rows)) << printed;
  put("in/a.xml", R"(<r n="007"><i>1</i><i>2</i></r>)");
  dataset("in", "Xml", "in/a.xml");
  EXPECT_EQ(output_of("Lookup", "")["firstRow"], Json::parse(R"({"r": {"@n": "007", "i": [1, 2]}})")) << printed;
}

TEST_F(FileActivities, GetMetadataDescribesFilesAndFolders) {
  const auto day = std::chrono::sys_days(std::chrono::year(2020) / 1 / 2);
  std::filesystem::last_write_time(put("in/a.csv", "a,b\n"), std::chrono::file_clock::from_sys(day));
  put("in/sub/b", "");
  put("in/.millrace-0123456789abcdef.0", "");
  dataset("in", "DelimitedText", "in/a.csv");
  EXPECT_EQ(output_of("GetMetadata",
                      R"("fieldList": ["itemName", "itemtype", "size", "lastModified", "contentMD5", "columnCount"])"),
            Json::parse(R"({"itemName": "a.csv", "itemType": "File", "size": 4, "lastModified": "2020-01-02T00:00:00Z",
                            "contentMD5": "9p9bcrx5qS3HDGPJqhQuNg==", "columnCount": 2})"));
  dataset("in", "Binary", "in/");
  EXPECT_EQ(
      output_of("GetMetadata", R"("fieldList": ["exists", "childItems"])"),
      Json::parse(
          R"({"exists": true, "childItems": [{"name": "a.csv", "type": "File"}, {"name": "sub", "type": "Folder"}]})"));
  EXPECT_EQ(output_of("GetMetadata",
                      R"("fieldList": ["childItems"], "storeSettings": {"modifiedDatetimeStart": "2021-01-01"})"),
            Json::parse(R"({"childItems": []})"));
  dataset("in", "Binary", "in/absent");
  EXPECT_EQ(output_of("GetMetadata", R"("fieldList": ["size", "exists"])"), Json::parse(R"({"exists": false})"));
  EXPECT_EQ(run("GetMetadata", R"("fieldList": ["size"])")["status"], "Failed");
}

TEST_F(FileActivities, ValidationWaitsForItsCondition) {
  const auto status_of = [&](const std::string& settings) {
    return run("Validation", R"("timeout": "0.00:01:00", )" + settings, {"--skip-waits"})["status"];
  };
  put("in/a", "123");
  dataset("in", "Binary", "in/a");
  EXPECT_EQ(status_of(R"("minimumSize": 3)"), "Succeeded");
  EXPECT_EQ(status_of(R"("minimumSize": 4)"), "TimedOut");
  EXPECT_TRUE(says("it has 3 bytes, not 4"));
  dataset("in", "Binary", "in/");
  EXPECT_EQ(status_of(R"("childItems": true)"), "Succeeded");
  EXPECT_EQ(status_of(R"("childItems": false)"), "TimedOut");
  dataset("in", "Binary", "absent/");
  EXPECT_EQ(output_of("Validation", R"("timeout": "00:00:30", "onTimeout": "Succeed")"),
            Json::parse(R"({"exists": false, "timedOut": true})"));
}

TEST_F(FileActivities, ADayWithNoFilesCanSucceed) {
  dataset("in", "Binary", "absent/");
  define("pipeline/day", R"({"activities": [
      {"name": "wait", "type": "Validation",
       "typeProperties": {"dataset": {"referenceName": "in"}, "timeout": "00:00:30", "onTimeout": "Skip"}},
      {"name": "load", "type": "Fail", "dependsOn": [{"activity": "wait", "dependencyConditions": ["Succeeded"]}],
       "typeProperties": {"message": "it ran", "errorCode": "1"}}]})");
  EXPECT_EQ(run_millrace({"run", scratch.root(), "day", "--skip-waits"}).status, 0);
  put("absent/a", "");
  EXPECT_EQ(run_millrace({"run", scratch.root(), "day", "--skip-waits"}).status, 1);
}

TEST_F(FileActivities, ADayWithNoFilesCanSucceedByDependenciesAlone) {
  dataset("in", "Xml", "day/");
  dataset("out", "Parquet", "out/");
  define("pipeline/day", R"({"activities": [
      {"name": "wait", "type": "Validation", "typeProperties": {"dataset": {"referenceName": "in"}, "timeout": "00:00:30"}},
      {"name": "load", "type": "Copy", "inputs": [{"referenceName": "in"}], "outputs": [{"referenceName": "out"}],
       "dependsOn": [{"activity": "wait", "dependencyConditions": ["Succeeded"]}]},
      {"name": "none", "type": "Wait", "typeProperties": {"waitTimeInSeconds": 1},
       "dependsOn": [{"activity": "load", "dependencyConditions": ["Skipped"]}]}]})");
  const auto status = [&] { return run_millrace({"run", scratch.root(), "day", "--skip-waits"}).status; };
  EXPECT_EQ(status(), 0);
  put("day/a.xml", "<a>1</a>");
  EXPECT_EQ(status(), 0);
  put("day/a.xml", "<a>");
  EXPECT_EQ(status(), 1);
}

TEST_F(FileActivities, DeleteRemovesOnlyWhatItNames) {
  for (const char* name : {"in/a.csv", "in/b.txt", "in/s/c.csv", "in/s/d.txt", "inside/e"}) put(name, "");
  dataset("in", "Binary", "in/");
  const Json output =
      output_of("Delete", R"("storeSettings": {"wildcardFileName": "*.csv", "recursive": true}, "enableLogging": true,
      "logStorageSettings": {"linkedServiceName": {"referenceName": "lake"}, "path": "box/logs"})");
  EXPECT_EQ(output["filesDeleted"], 2);
  EXPECT_EQ(files_in("logs").begin()->second,
            "Name,Category,Status,Error\nin/a.csv,File,Deleted,\"\"\nin/s/c.csv,File,Deleted,\"\"\n");
  EXPECT_EQ(output_of("Delete", "")["filesDeleted"], 1);
  EXPECT_TRUE(files_in("in").contains("s/d.txt"));
  EXPECT_EQ(output_of("Delete", R"("recursive": true)")["filesDeleted"], 1);
  EXPECT_FALSE(exists(scratch.root() / "data/lake/box/in"));
  EXPECT_EQ(output_of("Delete", "")["filesDeleted"], 0);
  define("dataset/in",
         R"({"type": "Binary", "linkedServiceName": {"referenceName": "lake"}, "typeProperties": {"location": {}}})");
  EXPECT_EQ(run("Delete", R"("recursive": true)")["error"]["errorCode"], "bad-path");
  EXPECT_EQ(files_in("inside").size(), 1);
}

}  // namespace
}  // namespace millrace
