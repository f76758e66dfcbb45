#include "designer/documents.h"

#include <random>

#include "checks/check_outcome.h"
#include "designer/definition_files.h"
#include "designer/document_names.h"
#include "designer/json_patch.h"
#include "factory/arm_template.h"
#include "factory/scratch_factory.h"
#include "support/failure_of.h"

namespace millrace::designer {
namespace {

namespace fs = std::filesystem;
using enum ResourceKind;

std::string patched(std::string_view text, std::string_view edited) { return patched_json(text, spelling_of(edited)); }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  const std::size_t at = text.find(from);
  EXPECT_NE(at, std::string::npos) << from << " is not in " << text;
  return at == std::string::npos ? text : text.replace(at, from.size(), to);
}

TEST(JsonPatch, KeepsAllThatIsNotEdited) {
  const std::string text =
      "\xEF\xBB\xBF{\r\n  \"b\" : 1.50,\r\n\r\n  \"a\": [ \"\\u0041\\/\", { } ],\r\n  \"c\": 1e3\r\n}\r\n";
  EXPECT_EQ(patched(text, R"({"a":["A/",{}],"c":1e3,"b":1.50})"), text);
  EXPECT_EQ(patched(text, R"({"b":2,"a":["A/",{}],"c":1e3})"), replaced(text, "1.50", "2"));
  EXPECT_EQ(patched(text, R"({"b":1.50,"a":["A/",{}]})"), replaced(text, ",\r\n  \"c\": 1e3", ""));
  EXPECT_EQ(patched(text, R"({"b":1.50,"a":[{},"A/",9007199254740993],"c":1e3})"),
            replaced(text, R"("\u0041\/", { })", R"({ }, "\u0041\/", 9007199254740993)"));
}

TEST(JsonPatch, LaysOutWhatIsNewLikeItsNeighbours) {
  EXPECT_EQ(patched("{\r\n\t\"a\": [],\r\n\t\"z\": 0\r\n}", R"({"a":[{"k":1}],"new":true,"z":0})"),
            "{\r\n\t\"a\": [\r\n\t\t{\r\n\t\t\t\"k\": 1\r\n\t\t}\r\n\t],\r\n\t\"new\": true,\r\n\t\"z\": 0\r\n}");
  EXPECT_EQ(patched(R"({"a":1})", R"({"a":1,"b":[1,2]})"), R"({"a":1,"b":[1,2]})");
}

TEST(JsonPatch, DoesNotReviveARepeatedKey) {
  const std::string text = R"({"a": 1, "b": 2, "a": 3})";
  EXPECT_EQ(patched(text, R"({"a":4,"b":2})"), R"({"a": 1, "b": 2, "a": 4})");
  EXPECT_EQ(patched(text, R"({"b":2})"), R"({"b": 2})");
}

Json random_value(std::mt19937& random, int depth) {
  const auto kind = random() % (depth == 0 ? 2 : 5);
  if (kind == 0) return random() % 3;
  if (kind == 1) return std::string(random() % 3, "\",]\\"[random() % 4]);
  Json value = kind == 2 ? Json::array() : Json::object();
  for (auto count = random() % 5; count > 0; --count) {
    const std::string key = std::array{"name", "a", "b", "}"}.at(random() % 4);
    (value.is_array() ? value.emplace_back() : value[key]) = random_value(random, depth - 1);
  }
  return value;
}

TEST(JsonPatch, SaysWhatWasAskedForAnyPair) {
  std::seed_seq seed{8};
  std::mt19937 random(seed);
  for (int round = 0; round < 1000; ++round) {
    const std::string text = Json{{"p", random_value(random, 3)}}.dump(round % 4 - 1);
    const std::string edited = Json{{"p", random_value(random, 3)}}.dump();
    ASSERT_EQ(patched(text, Json::parse(text).dump()), text);
    ASSERT_TRUE(nlohmann::json::parse(patched(text, edited)) == nlohmann::json::parse(edited)) << text << edited;
  }
}

class DesignerDocuments : public ScratchFactory {
 protected:
  Workspace workspace() const { return Workspace({.factory = scratch.root(), .may_be_empty = true}); }

  std::string shown(ResourceKind kind, const std::string& name) const {
    return open_document(load(), kind, name)["text"];
  }

  Json save(ResourceKind kind, const std::string& name, const std::string& text) const {
    return save_document(load(), kind, name, open_document(load(), kind, name)["version"], text);
  }

  /// Saves the pipeline `p` after `edit`, and gives what its file then says.
  Json saved_after(const std::function<void(Json&)>& edit) const {
    Json properties = Json::parse(shown(pipeline, "p"));
    edit(properties);
    save(pipeline, "p", properties.dump());
    return load().get(pipeline, "p").properties;
  }

  void define_two_calls() const {
    define("pipeline/p", R"({"activities": [
      {"name": "a", "type": "Web", "url": "u1", "body": "one", "headers": {"Authorization": "first-secret"}},
      {"name": "b", "type": "Web", "url": "u2", "body": "two", "headers": {"Authorization": "second-secret"}}]})");
  }
};

TEST_F(DesignerDocuments, StartsFromAnEmptyFolder) {
  EXPECT_EQ(list_documents(workspace())["resources"], Json::array());
  const std::string stamp = stamp_of(workspace().factory);
  create_document(workspace(), pipeline, "p", {{"activities", Json::array()}});
  EXPECT_EQ(scratch.read("pipeline/p.json"),
            "{\n\t\"name\": \"p\",\n\t\"properties\": {\n\t\t\"activities\": []\n\t}\n}");
  EXPECT_NE(stamp_of(load()), stamp);
  EXPECT_EQ(failure_of([&] { create_document(workspace(), pipeline, "P", Json::object()); }).code, "conflict");
}

TEST_F(DesignerDocuments, NeverOverwritesAChangeUnseen) {
  define("pipeline/p", R"({"description": "first"})");
  const std::string version = open_document(load(), pipeline, "p")["version"];
  define("pipeline/p", R"({"description": "theirs"})");
  const Json refused = save_document(load(), pipeline, "p", version, R"({"description":"mine"})");
  EXPECT_EQ(refused["isSaved"], false);
  EXPECT_EQ(shown(pipeline, "p"), R"({"description":"theirs"})");
  EXPECT_EQ(failure_of([&] { delete_document(workspace(), pipeline, "p", version); }).code, "conflict");
  EXPECT_EQ(save_document(load(), pipeline, "p", refused["version"], R"({"description":"mine"})")["isSaved"], true);

  scratch.write("pipeline/p.json", "<<<<<<< HEAD");
  EXPECT_EQ(list_documents(workspace())["resources"][0]["isBroken"], true);
  EXPECT_EQ(failure_of([&] { save_document(load(), pipeline, "p", "", "{}"); }).code, "bad-json");
}

TEST_F(DesignerDocuments, KeepsUtf16) {
  const auto wide = [](std::string_view text) {
    std::string bytes = "\xFF\xFE";
    for (const char symbol : text) bytes += {symbol, '\0'};
    return bytes;
  };
  scratch.write("pipeline/p.json", wide(R"({"properties": {"a": 1}})"));
  save(pipeline, "p", R"({"a":2})");
  EXPECT_EQ(scratch.read("pipeline/p.json"), wide(R"({"properties": {"a": 2}})"));
}

TEST_F(DesignerDocuments, KeepsSecretsOffThePageAndInTheFile) {
  define("linkedService/db",
         R"({"text": "Server=a;Password=hunter2;Port=1", "key": {"type": "SecureString", "value": "hunter3"},
    "password": "hunter4", "password": "hunter5", "token": "@pipeline().globalParameters.token"})");
  const std::string before = scratch.read("linkedService/db.json");
  const std::string text = shown(linked_service, "db");
  EXPECT_EQ(text.find("hunter"), std::string::npos) << text;
  EXPECT_NE(text.find("@pipeline()"), std::string::npos);
  const Json saved = save(linked_service, "db", replaced(text, "Server=a", "Server=b"));
  EXPECT_EQ(saved.dump().find("hunter"), std::string::npos);
  EXPECT_EQ(scratch.read("linkedService/db.json"), replaced(before, "Server=a", "Server=b"));
  EXPECT_EQ(failure_of([&] { save(linked_service, "db", replaced(text, "Password=", "User=")); }).code,
            "masked-secret");
}

TEST_F(DesignerDocuments, SecretsFollowWhatIsMovedAndRenamed) {
  define_two_calls();
  const Json saved = saved_after([](Json& properties) {
    properties["activities"].erase(0);
    properties["activities"][0]["name"] = "c";
  });
  EXPECT_EQ(saved["activities"][0]["headers"]["Authorization"], "second-secret");

  define_two_calls();
  const Json nested = saved_after([](Json& properties) {
    Json& first = properties["activities"][0];
    first = {{"name", "loop"}, {"activities", Json::array({first})}};
  });
  EXPECT_EQ(nested["activities"][0]["activities"][0]["headers"]["Authorization"], "first-secret");
}

TEST_F(DesignerDocuments, NeverGuessesOrShowsASecret) {
  define_two_calls();
  const auto code_after = [&](const std::function<void(Json&)>& edit) {
    return failure_of([&] { saved_after(edit); }).code;
  };
  EXPECT_EQ(code_after([](Json& p) { p["headers"] = Json(p["activities"][0]["headers"]); }), "masked-secret");
  define("pipeline/p", R"({"key": {"type": "SecureString", "value": "hunter2"}})");
  EXPECT_EQ(code_after([](Json& p) { p["key"]["type"] = "String"; }), "masked-secret");
}

TEST_F(DesignerDocuments, LaysDraftsOverTheFiles) {
  define("linkedService/db", R"({"password": "hunter2", "port": 1})");
  const Json draft{
      {"kind", "linkedService"}, {"name", "db"}, {"text", replaced(shown(linked_service, "db"), "1", "2")}};
  const auto saved = std::make_shared<const Workspace>(WorkspaceOptions{scratch.root()});
  const auto drafted = with_page_drafts(saved, Json::array({draft}));
  EXPECT_EQ(drafted->factory.get(linked_service, "db").properties.dump(), R"({"password":"hunter2","port":2})");
  EXPECT_EQ(saved->factory.get(linked_service, "db").properties["port"], 1);
}

TEST_F(DesignerDocuments, RenamesWithReferencesAndStandIn) {
  define("linkedService/lake", R"({"type": "AzureBlobFS", "limit": 1.0})");
  define("dataset/lake", R"({"linkedServiceName": {"referenceName": "LAKE"}, "description": "lake"})");
  define("pipeline/p", R"({"inputs": [{"referenceName": "lake", "type": "DatasetReference"}]})");
  scratch.write("data/lake/box/a.csv", "a");
  const std::string service = scratch.read("linkedService/lake.json");
  const std::string user = scratch.read("dataset/lake.json");
  const std::string stranger = scratch.read("pipeline/p.json");
  EXPECT_EQ(users_of_document(load(), linked_service, "lake")["users"].dump(), R"([{"kind":"dataset","name":"lake"}])");

  rename_document(workspace(), linked_service, "lake", "pond");
  EXPECT_FALSE(fs::exists(scratch.path("linkedService/lake.json")));
  EXPECT_EQ(scratch.read("linkedService/pond.json"), replaced(service, "lake", "pond"));
  EXPECT_EQ(scratch.read("dataset/lake.json"), replaced(user, "LAKE", "pond"));
  EXPECT_EQ(scratch.read("pipeline/p.json"), stranger);
  EXPECT_EQ(scratch.read("data/pond/box/a.csv"), "a");

  const Workspace bound({.factory = scratch.root(), .connections = {"pond=local"}});
  EXPECT_EQ(failure_of([&] { rename_document(bound, linked_service, "pond", "sea"); }).code, "conflict");
}

TEST_F(DesignerDocuments, StaysInsideTheFactory) {
  const ScratchFolder outside;
  const std::string content = R"({"properties": {}})";
  define("pipeline/p", "{}");
  fs::create_symlink(outside.write("far.json", content), scratch.path("pipeline/far.json"));
  fs::create_symlink(outside.path("new.json"), scratch.path("pipeline/dangling.json"));
  fs::create_directory_symlink(outside.root(), scratch.path("dataset"));
  const std::string version = DefinitionFile{.text = content}.version();

  EXPECT_EQ(failure_of([&] { open_document(load(), pipeline, "far"); }).code, "outside-factory");
  EXPECT_EQ(failure_of([&] { save_document(load(), pipeline, "far", version, R"({"a":1})"); }).code, "outside-factory");
  EXPECT_EQ(failure_of([&] { delete_document(workspace(), dataset, "far", version); }).code, "outside-factory");
  EXPECT_EQ(failure_of([&] { duplicate_document(load(), pipeline, "far", "near"); }).code, "outside-factory");
  EXPECT_EQ(failure_of([&] { create_document(workspace(), dataset, "d", Json::object()); }).code, "outside-factory");
  EXPECT_EQ(failure_of([&] { rename_document(workspace(), pipeline, "p", "dangling"); }).code, "outside-factory");
  for (const char* name : {"../x", "/x", "", ".hidden", "a\\b"}) {
    EXPECT_EQ(failure_of([&] { rename_document(workspace(), pipeline, "p", name); }).code, "bad-request") << name;
  }
  EXPECT_EQ(outside.entries(), std::set<std::string>{"far.json"});
  EXPECT_EQ(outside.read("far.json"), content);
}

/// Saves each definition as it is; then with a member added, and with that member taken out again.
int save_each_of(const fs::path& published) {
  const ScratchFolder copy;
  for (const ResourceKind kind : resource_kinds) {
    const fs::path folder = published / folder_of(kind);
    if (!fs::is_directory(folder)) continue;
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder)) {
      const std::string bytes = (std::ostringstream() << std::ifstream(file.path()).rdbuf()).str();
      if (file.is_regular_file()) copy.write(file.path().lexically_relative(published).string(), bytes);
    }
  }
  const Factory definitions(copy.root());
  int count = 0;
  for (const ResourceKind kind : resource_kinds) {
    for (const Resource* resource : definitions.readable(kind)) {
      const Json opened = open_document(definitions, kind, resource->name);
      if (opened["isReadOnly"] == true) continue;
      const std::string bytes = copy.read(resource->file);
      const std::string text = opened["text"];
      EXPECT_EQ(save_document(definitions, kind, resource->name, opened["version"], text)["isSaved"], true);
      EXPECT_TRUE(copy.read(resource->file) == bytes) << published << resource->name;
      ++count;

      const std::string original = read_definition_text(resource->file);
      SpeltJson edited = spelling_of(original);
      edited.children.push_back({.key = "added", .value = "1"});
      const std::string longer = patched_json(original, edited);
      EXPECT_NE(longer.size(), original.size());
      EXPECT_TRUE(patched_json(longer, spelling_of(original)) == original) << published << resource->name;
    }
  }
  return count;
}

TEST(PublishedDocuments, OpenAndSaveWithNoByteChanged) {
  const std::vector<std::string> folders = folders_in("../shared/factories");
  if (folders.empty()) GTEST_SKIP() << "../shared/factories is not there";
  int count = 0;
  for (const std::string& folder : folders) count += is_git_layout(folder) ? save_each_of(folder) : 0;
  RecordProperty("definitions", count);
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace millrace::designer
