#include "designer/activity_forms.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "designer/connectors.h"
#include "designer/copy_forms.h"
#include "factory/flow_definition.h"
#include "factory/json_access.h"
#include "pipelines/activities/activities.h"
#include "script/parser.h"

namespace millrace::designer {
namespace {

using enum Weight;

constexpr std::string_view own = "typeProperties";

struct Surroundings {
  const Factory& factory;
  const Resource& pipeline;
};

void add_flow_arguments(SettingForm& form, const Factory& factory, const FlowDefinition& flow) {
  const auto add = [&](const std::string& label, const std::vector<std::string>& below) -> Json& {
    Json& field = form.add("typeProperties.dataflow", {{"", "dynamic", label, label}});
    for (const std::string& key : below) field["path"].push_back(key);
    return field;
  };
  form.begin_group("Flow parameters", "フローのパラメーター");
  const script::Script parsed = script::parse_script(flow.script);
  for (const script::Node& parameter : parsed.parameters) {
    add(parameter.text, {"parameters", parameter.text})["help"] =
        both_languages("A flow expression, so text needs quotes: '@{item()}'",
                       "フローの式なので、文字列には引用符が必要です: '@{item()}'");
  }
  form.begin_group("Dataset parameters", "データセットのパラメーター");
  for (const auto* streams : {&flow.sources, &flow.sinks}) {
    for (const StreamDefinition& stream : *streams) {
      const Resource* dataset = stream.dataset ? factory.find(ResourceKind::dataset, stream.dataset->name) : nullptr;
      if (dataset == nullptr) continue;
      for (const auto& [name, declaration] : object_property(dataset->properties, "parameters")) {
        add(stream.name + " · " + name, {"datasetParameters", stream.name, name});
      }
    }
  }
}

void data_flow(SettingForm& form, const Surroundings& around) {
  form.add(own, {{"dataflow", "reference", "Data flow", "データ フロー", required, "", "dataflow"},
                 {"cacheSinks.firstRowOnly", "flag", "First row of cache sinks only", "キャッシュ シンクの先頭行のみ",
                  advanced},
                 {"continuationSettings.customizedCheckpointKey", "dynamic", "Checkpoint key", "チェックポイント キー",
                  advanced}});
  const Resource* flow = referenced(around.factory, ResourceKind::data_flow, form.at("typeProperties.dataflow"));
  try {
    if (flow != nullptr) add_flow_arguments(form, around.factory, load_flow(around.factory, flow->name));
  } catch (const Error&) {
    form.add(own, {{"dataflow.parameters", "json", "Flow parameters", "フローのパラメーター"}});
  }
}

void get_metadata(SettingForm& form, const Surroundings& /*around*/) {
  form.add(
      own,
      {{"dataset", "dataset", "Dataset", "データセット", required},
       {"fieldList", "severalChoices", "Fields", "フィールド", required, "",
        "exists itemName itemType size created lastModified childItems contentMD5 structure columnCount"},
       {"storeSettings.modifiedDatetimeStart", "dynamic", "Modified from (UTC)", "更新日時の開始 (UTC)", advanced},
       {"storeSettings.modifiedDatetimeEnd", "dynamic", "Modified before (UTC)", "更新日時の終了 (UTC)", advanced}});
}

void validation(SettingForm& form, const Surroundings& /*around*/) {
  form.add(own, {{"dataset", "dataset", "Dataset", "データセット", required},
                 {"timeout", "dynamic", "Timeout", "タイムアウト", plain, "7.00:00:00", "",
                  "As days.hours:minutes:seconds", "日.時:分:秒 の形式"},
                 {"sleep", "dynamicNumber", "Seconds between looks", "確認の間隔 (秒)", plain, "10"},
                 {"childItems", "choice", "The folder must", "フォルダーの条件"}})["choices"] = {
      {{"value", true}, {"label", both_languages("Have files", "ファイルがある")}},
      {{"value", false}, {"label", both_languages("Be empty", "空である")}}};
  form.add(own, {{"minimumSize", "dynamicNumber", "Least size in bytes", "最小サイズ (バイト)", plain, "0"},
                 {"onTimeout", "choice", "On timeout", "タイムアウト時", plain, "Fail", "Fail Skip Succeed",
                  "Data Factory has only Fail.", "Data Factory では常に失敗になります。"}});
}

void for_each(SettingForm& form, const Surroundings& /*around*/) {
  form.add(own, {{"items", "dynamic", "Items", "項目", required, "@pipeline().parameters.list"},
                 {"isSequential", "flag", "One at a time", "順次実行"}});
  if (form.at("typeProperties.isSequential") == true) return;
  form.add(own, {{"batchCount", "number", "Items at once", "同時実行数", plain, "20", "", "At most 50", "最大 50"}});
}

void until(SettingForm& form, const Surroundings& /*around*/) {
  form.add(own, {{"expression", "dynamic", "Stop when", "終了条件", required, "@variables('done')", "",
                  "It is tested after each turn.", "各回の実行後に評価されます。"},
                 {"timeout", "dynamic", "Timeout", "タイムアウト", plain, "7.00:00:00"}});
}

void if_condition(SettingForm& form, const Surroundings& /*around*/) {
  form.add(own, {{"expression", "dynamic", "Condition", "条件", required, "@equals(1, 1)"}});
}

void switch_on(SettingForm& form, const Surroundings& /*around*/) {
  const bool is_older = form.at("typeProperties.on").is_null() && !form.at("typeProperties.expression").is_null();
  form.add(own,
           {{is_older ? "expression" : "on", "dynamic", "Switch on", "式", required, "@pipeline().parameters.kind"}});
  form.add_list(own, {"cases", "list", "Cases", "ケース"}, {{"value", "text", "Value", "値", required}});
}

void filter(SettingForm& form, const Surroundings& /*around*/) {
  form.add(own, {{"items", "dynamic", "Items", "項目", required},
                 {"condition", "dynamic", "Condition", "条件", required, "@greater(item(), 0)"}});
}

void change_variable(SettingForm& form, const Surroundings& around) {
  const bool sets_return_value = form.at("typeProperties.setSystemVariable") == true;
  if (equal_ignoring_case(text_property(form.written(), "type"), "SetVariable")) {
    const Json return_value{
        {"variableName", "pipelineReturnValue"}, {"value", Json::array()}, {"setSystemVariable", true}};
    form.add(own, {{"", "mode", "Set the pipeline's return value", "パイプラインの戻り値を設定"}})
        .update({{"isOn", sets_return_value}, {"other", sets_return_value ? Json::object() : return_value}});
  }
  if (sets_return_value) {
    form.add_list(
        own, {"value", "list", "Return value", "戻り値"},
        {{"key", "text", "Name", "名前", required},
         {"value.type", "choice", "Type", "型", required, "", "String Expression Int Float Boolean Array Object Null"},
         {"value.content", "dynamic", "Value", "値"}})["fields"][2]["isBare"] = true;
    return;
  }
  Json& choices = form.add(own, {{"variableName", "choice", "Variable", "変数", required, "", "",
                                  "Declare variables in the pipeline's settings.",
                                  "変数はパイプラインの設定で宣言します。"}})["choices"] = Json::array();
  const Json& declared = property(around.pipeline.properties, "variables");
  for (const auto& variable : declared.items()) choices.push_back({{"value", variable.key()}});
  const Json& variable = property(declared, text_property(form.at(own), "variableName"));
  form.add(own, {{"value", "dynamic", "Value", "値", required}})["literal"] = text_property(variable, "type");
}

void execute_pipeline(SettingForm& form, const Surroundings& /*around*/) {
  form.add(own, {{"pipeline", "reference", "Pipeline", "パイプライン", required, "", "pipeline"},
                 {"waitOnCompletion", "flag", "Wait for it to end", "完了を待機"},
                 {"parameters", "arguments", "Parameters", "パラメーター"}})["of"] = {
      {"kind", "pipeline"}, {"name", text_property(form.at("typeProperties.pipeline"), "referenceName")}};
}

void wait(SettingForm& form, const Surroundings& /*around*/) {
  form.add(own, {{"waitTimeInSeconds", "dynamicNumber", "Seconds", "秒数", required}});
}

void fail(SettingForm& form, const Surroundings& /*around*/) {
  form.add(own, {{"message", "dynamic", "Message", "メッセージ", required},
                 {"errorCode", "dynamic", "Error code", "エラー コード", required}});
}

void add_connection(SettingForm& form) {
  form.add("", {{"linkedServiceName", "reference", "Connection", "接続", required, "", "linkedService"}});
}

constexpr std::string_view sql_types = "String Boolean Int16 Int32 Int64 Decimal Double DateTime DateTimeOffset Guid";

void sql_script(SettingForm& form, const Surroundings& /*around*/) {
  add_connection(form);
  form.add_list(own, {"scripts", "list", "Scripts", "スクリプト", required},
                {{"type", "choice", "Kind", "種類", required, "", "Query NonQuery"},
                 {"text", "dynamicLines", "SQL", "SQL", required},
                 {"parameters", "json", "Parameters", "パラメーター", advanced,
                  R"([{"name": "day", "type": "String", "value": "Monday", "direction": "Input"}])"}});
}

void procedure(SettingForm& form, const Surroundings& /*around*/) {
  if (equal_ignoring_case(text_property(form.written(), "type"), "SqlPoolStoredProcedure")) {
    form.add("", {{"sqlPool.referenceName", "dynamic", "SQL pool", "SQL プール", required}});
  } else {
    add_connection(form);
  }
  form.add(own, {{"storedProcedureName", "dynamic", "Procedure", "プロシージャ名", required},
                 {"storedProcedureParameters", "declarations", "Parameters", "パラメーター", plain, "", sql_types}});
}

void add_request(SettingForm& form) {
  form.add(own, {{"method", "choice", "Method", "メソッド", required, "GET", "GET POST PUT PATCH DELETE OPTIONS"},
                 {"body", "dynamicLines", "Body", "本文"},
                 {"headers", "dynamicPairs", "Headers", "ヘッダー"}});
}

void add_addressed_request(SettingForm& form) {
  form.add(own, {{"url", "dynamic", "URL", "URL", required, "", "", "It is contacted only once you have bound it.",
                  "バインドするまで接続されません。"}});
  add_request(form);
  form.add(own, {{"authentication.type", "choice", "Authentication", "認証", plain, "",
                  "Basic MSI UserAssignedManagedIdentity ServicePrincipal"}});
  const std::string type = text_property(form.at("typeProperties.authentication"), "type");
  if (equal_ignoring_case(type, "Basic")) {
    form.add(own, {{"authentication.username", "dynamic", "User name", "ユーザー名"},
                   {"authentication.password", "credential", "Password", "パスワード"}});
  } else if (!type.empty()) {
    form.add(own, {{"authentication.resource", "dynamic", "Resource", "リソース"}});
  }
}

void web(SettingForm& form, const Surroundings& /*around*/) {
  add_addressed_request(form);
  form.add(own, {{"httpRequestTimeout", "dynamic", "Request timeout", "要求タイムアウト", advanced, "00:01:00"},
                 {"turnOffAsync", "flag", "Do not poll after a 202", "202 の後にポーリングしない", advanced}});
}

void web_hook(SettingForm& form, const Surroundings& /*around*/) {
  add_addressed_request(form);
  form.add(own, {{"timeout", "dynamic", "Timeout", "タイムアウト", plain, "00:10:00"},
                 {"reportStatusOnCallBack", "flag", "The callback gives the status", "コールバックで状態を報告"}});
}

void azure_function(SettingForm& form, const Surroundings& /*around*/) {
  add_connection(form);
  form.add(own, {{"functionName", "dynamic", "Function", "関数名", required}});
  add_request(form);
}

enum class Family : std::uint8_t { data, control, variables, calls };

struct ActivityKind {
  std::string_view type;
  std::string_view english;
  std::string_view japanese;
  Family family;
  std::string_view icon;
  /// Null for a Copy, which has tabs of its own.
  void (*add_settings)(SettingForm&, const Surroundings&);
  /// The members of a new one.
  std::string_view start = R"({"typeProperties": {}})";
};

constexpr auto activity_kinds = std::to_array<ActivityKind>({
    {"Copy", "Copy", "コピー", Family::data, "copy", nullptr},
    {"ExecuteDataFlow", "Data flow", "データ フロー", Family::data, "flow", data_flow},
    {"Lookup", "Lookup", "検索", Family::data, "search",
     [](SettingForm& form, const Surroundings& around) { add_lookup_settings(form, around.factory); }},
    {"GetMetadata", "Get metadata", "メタデータの取得", Family::data, "info", get_metadata,
     R"({"typeProperties": {"fieldList": ["exists"]}})"},
    {"Validation", "Validation", "検証", Family::data, "check", validation},
    {"Delete", "Delete", "削除", Family::data, "trash",
     [](SettingForm& form, const Surroundings& /*around*/) { add_delete_settings(form); }},
    {"ForEach", "For each", "繰り返し (ForEach)", Family::control, "repeat", for_each,
     R"({"typeProperties": {"activities": []}})"},
    {"Until", "Until", "条件まで繰り返し", Family::control, "loop", until, R"({"typeProperties": {"activities": []}})"},
    {"IfCondition", "If", "条件分岐 (If)", Family::control, "branch", if_condition},
    {"Switch", "Switch", "切り替え (Switch)", Family::control, "split", switch_on},
    {"ExecutePipeline", "Execute pipeline", "パイプラインの実行", Family::control, "pipeline", execute_pipeline,
     R"({"typeProperties": {"waitOnCompletion": true}})"},
    {"Wait", "Wait", "待機", Family::control, "clock", wait, R"({"typeProperties": {"waitTimeInSeconds": 1}})"},
    {"Fail", "Fail", "失敗", Family::control, "stop", fail},
    {"SetVariable", "Set variable", "変数の設定", Family::variables, "variable", change_variable},
    {"AppendVariable", "Append variable", "変数の追加", Family::variables, "append", change_variable},
    {"Filter", "Filter", "フィルター", Family::variables, "filter", filter},
    {"Script", "SQL script", "SQL スクリプト", Family::calls, "script", sql_script,
     R"({"typeProperties": {"scripts": [{"type": "Query", "text": ""}]}})"},
    {"SqlServerStoredProcedure", "Stored procedure", "ストアド プロシージャ", Family::calls, "database", procedure},
    {"SqlPoolStoredProcedure", "SQL pool procedure", "SQL プール プロシージャ", Family::calls, "database", procedure,
     R"({"sqlPool": {"type": "SqlPoolReference"}, "typeProperties": {}})"},
    {"WebActivity", "Web", "Web", Family::calls, "web", web, R"({"typeProperties": {"method": "GET"}})"},
    {"WebHook", "Webhook", "Webhook", Family::calls, "hook", web_hook, R"({"typeProperties": {"method": "POST"}})"},
    {"AzureFunctionActivity", "Azure Function", "Azure 関数", Family::calls, "function", azure_function,
     R"({"typeProperties": {"method": "POST"}})"},
});

Json family_json(Family family) {
  const auto named = [](std::string_view english, std::string_view japanese, std::string_view tone) -> Json {
    return {{"group", both_languages(english, japanese)}, {"tone", tone}};
  };
  if (family == Family::data) return named("Data", "データ", "accent");
  if (family == Family::control) return named("Control", "制御", "violet");
  return family == Family::variables ? named("Values", "値", "warning") : named("Calls", "呼び出し", "info");
}

/// A body with `each` is a list of cases, each with a `value` and with its activities under that key.
Json bodies_of(std::string_view type) {
  const auto body = [](std::string_view key, std::string_view english, std::string_view japanese) -> Json {
    return {{"key", key}, {"label", both_languages(english, japanese)}};
  };
  if (type == "ForEach" || type == "Until") return Json::array({body("activities", "Activities", "アクティビティ")});
  if (type == "IfCondition") {
    return Json::array({body("ifTrueActivities", "True", "真"), body("ifFalseActivities", "False", "偽")});
  }
  if (type != "Switch") return Json::array();
  Json cases = body("cases", "Case", "ケース");
  cases["each"] = "activities";
  return Json::array({cases, body("defaultActivities", "Default", "既定")});
}

void add_general_tab(SettingForm& form, const std::string& type) {
  form.begin_tab("general", "General", "全般");
  form.add("", {{"name", "activityName", "Name", "名前", required},
                {"description", "multiline", "Description", "説明"},
                {"dependsOn", "dependencies", "Runs after", "先行アクティビティ", plain, "",
                 "Succeeded Failed Completed Skipped"},
                {"state", "choice", "State", "状態", advanced, "Active", "Active Inactive"}});
  if (equal_ignoring_case(text_property(form.written(), "state"), "Inactive")) {
    form.add("", {{"onInactiveMarkAs", "choice", "Mark it as", "非アクティブ時の扱い", advanced, "Succeeded",
                   "Succeeded Failed Skipped"}});
  }
  const bool only_waits = equal_ignoring_case(type, "Validation") || equal_ignoring_case(type, "WebHook");
  if (find_control_activity(type) == nullptr && !only_waits) {
    form.add("policy",
             {{"timeout", "dynamic", "Timeout of an attempt", "試行のタイムアウト", plain, "0.12:00:00"},
              {"retry", "dynamicNumber", "Retries", "再試行回数", plain, "0"},
              {"retryIntervalInSeconds", "number", "Seconds between retries", "再試行の間隔 (秒)", plain, "30"}});
  }
  form.add("policy",
           {{"secureInput", "flag", "Keep the input out of the history", "入力を履歴に残さない", advanced},
            {"secureOutput", "flag", "Keep the output out of the history", "出力を履歴に残さない", advanced}});
  form.add_list("", {"userProperties", "list", "User properties", "ユーザー プロパティ", advanced},
                {{"name", "text", "Name", "名前"}, {"value", "dynamic", "Value", "値"}});
}

}  // namespace

Json activity_catalogue() {
  Json catalogue = Json::array();
  for (const ActivityKind& kind : activity_kinds) {
    Json start{{"type", kind.type}, {"dependsOn", Json::array()}, {"userProperties", Json::array()}};
    start.update(Json::parse(kind.start));
    Json entry{{"type", kind.type},
               {"label", both_languages(kind.english, kind.japanese)},
               {"icon", kind.icon},
               {"start", start},
               {"bodies", bodies_of(kind.type)}};
    entry.update(family_json(kind.family));
    catalogue.push_back(std::move(entry));
  }
  return catalogue;
}

Json activity_form(const Factory& factory, const Resource& pipeline, const Json& activity) {
  const std::string type = text_property(activity, "type");
  const auto* kind = std::ranges::find_if(
      activity_kinds, [&](const ActivityKind& each) { return equal_ignoring_case(each.type, type); });
  SettingForm form(activity);
  add_general_tab(form, type);
  if (kind == activity_kinds.end()) return {{"tabs", form.tabs()}, {"isKnown", false}};
  if (kind->add_settings == nullptr) {
    add_copy_tabs(form, factory);
  } else {
    form.begin_tab("settings", "Settings", "設定");
    kind->add_settings(form, {factory, pipeline});
  }
  return {{"tabs", form.tabs()}, {"isKnown", true}};
}

}  // namespace millrace::designer
