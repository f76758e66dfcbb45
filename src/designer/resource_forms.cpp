#include "designer/resource_forms.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "designer/connectors.h"
#include "designer/setting_forms.h"
#include "factory/credentials.h"
#include "factory/json_access.h"

namespace millrace::designer {
namespace {

using enum Weight;

constexpr std::string_view own = "typeProperties";

void add_pipeline_tabs(SettingForm& form) {
  add_parameters_tab(form, "pipeline");
  form.begin_tab("variables", "Variables", "変数");
  form.add("",
           {{"variables", "declarations", "Variables", "変数", plain, "", "String Boolean Integer Array"}})["what"] =
      "variable";
  form.begin_tab("settings", "Settings", "設定");
  form.add("", {{"concurrency", "number", "Most runs at once", "同時実行数", plain, "", "",
                 "Further runs wait in a queue.", "それ以上の実行はキューで待機します。"}});
  add_description(form, true);
}

void add_location(SettingForm& form, const Connector& connector) {
  constexpr std::string_view location = "typeProperties.location";
  if (connector.family == ConnectorFamily::http) {
    form.add(location, {{"relativeUrl", "dynamic", "Relative URL", "相対 URL"}});
    return;
  }
  std::string_view container = connector.key;
  for (const std::string_view key : {"container", "fileSystem", "bucketName"}) {
    if (!property(form.at(location), key).is_null()) container = key;
  }
  if (!container.empty()) form.add(location, {{container, "dynamic", "Container", "コンテナー"}});
  form.add(location, {{"folderPath", "dynamic", "Folder", "フォルダー"},
                      {"fileName", "dynamic", "File", "ファイル", plain, "", "", "With none, it is the whole folder.",
                       "空の場合はフォルダー全体です。"},
                      {"", "browse", "Browse", "参照"}});
}

struct Character {
  std::string_view value;
  std::string_view english;
  std::string_view japanese;
};

void add_character(SettingForm& form, const Setting& setting, std::initializer_list<Character> characters) {
  Json& choices = form.add(own, {setting})["choices"];
  for (const auto& [value, english, japanese] : characters) {
    choices.push_back({{"value", value}, {"label", both_languages(english, japanese)}});
  }
}

void add_delimiters(SettingForm& form) {
  constexpr Character double_quote{"\"", "Double quote", "二重引用符"};
  constexpr Character none{"", "None", "なし"};
  add_character(
      form, {"columnDelimiter", "choiceOrText", "Column delimiter", "列区切り記号", plain, ","},
      {{",", "Comma", "コンマ"}, {"\t", "Tab", "タブ"}, {";", "Semicolon", "セミコロン"}, {"|", "Bar", "縦線"}});
  add_character(form, {"rowDelimiter", "choiceOrText", "Row delimiter", "行区切り記号"},
                {{"\n", "LF", "LF"}, {"\r\n", "CRLF", "CRLF"}, {"\r", "CR", "CR"}});
  add_character(form, {"quoteChar", "choiceOrText", "Quote", "引用符", plain, "\""},
                {double_quote, {"'", "Single quote", "一重引用符"}, none});
  add_character(form, {"escapeChar", "choiceOrText", "Escape", "エスケープ文字", plain, "\\"},
                {double_quote, {"\\", "Backslash", "バックスラッシュ"}, none});
}

void add_format(SettingForm& form, std::string_view format) {
  constexpr std::string_view text_codecs = "gzip bzip2 deflate ZipDeflate TarGZip tar";
  const auto add_compression = [&](std::string_view path, std::string_view codecs) {
    form.add(own, {{path, "choice", "Compression", "圧縮", plain, "", codecs}});
  };
  form.begin_group("Format", "形式");
  if (format == "Excel") {
    form.add(own, {{"sheetName", "dynamic", "Sheet name", "シート名"},
                   {"sheetIndex", "dynamicNumber", "Sheet number, from 0", "シート番号 (0 から)"},
                   {"range", "dynamic", "Range", "範囲", plain, "A1:D9"}});
  }
  if (format == "DelimitedText" || format == "Excel") {
    form.add(own, {{"firstRowAsHeader", "flag", "First row is a header", "先頭行をヘッダーにする"},
                   {"nullValue", "dynamic", "Text that means null", "null を表す文字列", advanced}});
  }
  if (format == "DelimitedText") add_delimiters(form);
  if (format == "DelimitedText" || format == "Json" || format == "Xml") {
    form.add(own, {{"encodingName", "choiceOrText", "Encoding", "エンコード", plain, "",
                    "UTF-8 UTF-16 SHIFT-JIS EUC-JP ISO-8859-1 WINDOWS-1252"}});
  }
  if (format == "DelimitedText") {
    add_compression("compressionCodec", text_codecs);
  } else if (format == "Parquet") {
    add_compression("compressionCodec", "snappy gzip none");
  } else if (format == "Avro") {
    add_compression("avroCompressionCodec", "snappy deflate none");
  } else if (format == "Orc") {
    add_compression("orcCompressionCodec", "snappy zlib none");
  } else {
    add_compression("compression.type", text_codecs);
  }
}

bool add_dataset_settings(SettingForm& form, const Connector& connector, const std::string& type) {
  if (form.at("sqlPool").is_null()) {
    form.add("", {{"linkedServiceName", "reference", "Connection", "接続", required, "", "linkedService"}});
  }
  if (const FileKind* kind = find_file_kind(type)) {
    add_location(form, connector);
    add_format(form, kind->type);
  } else if (connector.family == ConnectorFamily::database) {
    if (!form.at("typeProperties.tableName").is_null()) {
      form.add(own, {{"tableName", "dynamic", "Table, with its schema", "スキーマ付きのテーブル名"}});
    }
    form.add(own, {{"schema", "dynamic", "Schema", "スキーマ"},
                   {"table", "dynamic", "Table", "テーブル"},
                   {"", "browse", "Browse", "参照"}});
  } else if (connector.family == ConnectorFamily::rest || connector.family == ConnectorFamily::http) {
    form.add(own, {{"relativeUrl", "dynamic", "Relative URL", "相対 URL"}});
  } else {
    return false;
  }
  return true;
}

constexpr auto service_settings = std::to_array<Setting>({
    {"url", "dynamic", "URL", "URL"},
    {"serviceEndpoint", "dynamic", "Service endpoint", "サービス エンドポイント"},
    {"serviceUrl", "dynamic", "Service URL", "サービス URL"},
    {"dataLakeStoreUri", "dynamic", "URL", "URL"},
    {"functionAppUrl", "dynamic", "Function app URL", "関数アプリの URL"},
    {"baseUrl", "dynamic", "Vault URL", "Key Vault の URL"},
    {"connectionString", "credential", "Connection string", "接続文字列"},
    {"sasUri", "credential", "SAS URI", "SAS URI"},
    {"fileShare", "dynamic", "File share", "ファイル共有"},
    {"host", "dynamic", "Host", "ホスト"},
    {"server", "dynamic", "Server", "サーバー"},
    {"port", "dynamicNumber", "Port", "ポート"},
    {"database", "dynamic", "Database", "データベース"},
    {"authenticationType", "choice", "Authentication", "認証", plain, "",
     "Anonymous Basic OAuth2ClientCredential AadServicePrincipal ManagedServiceIdentity"},
    {"userName", "dynamic", "User name", "ユーザー名"},
    {"username", "dynamic", "User name", "ユーザー名"},
    {"userId", "dynamic", "User name", "ユーザー名"},
    {"accessKeyId", "dynamic", "Access key ID", "アクセス キー ID"},
    {"password", "credential", "Password", "パスワード"},
    {"accountKey", "credential", "Account key", "アカウント キー"},
    {"secretAccessKey", "credential", "Secret access key", "シークレット アクセス キー"},
    {"functionKey", "credential", "Function key", "関数キー"},
});

bool add_service_settings(SettingForm& form, const Connector& connector) {
  form.add("", {{"", "binding", "On this machine", "このマシンでの接続先"}});
  form.begin_group("In Data Factory", "Data Factory での接続先");
  for (const std::string& key : split_text(connector.settings, ' ')) {
    const auto* setting = std::ranges::find(service_settings, key, &Setting::path);
    // Only a part of a connection string is secret, so the rest can be typed.
    if (setting != service_settings.end()) form.add(own, {*setting})["takesText"] = !is_credential_setting(key, false);
  }
  return !connector.settings.empty();
}

void add_cadence(SettingForm& form, std::string_view prefix, std::string_view frequencies) {
  form.begin_group("When", "タイミング");
  form.add(prefix,
           {{"interval", "number", "Every", "間隔", required, "1"},
            {"frequency", "choice", "Unit", "単位", required, "", frequencies},
            {"startTime", "text", "Start", "開始", required, "2024-03-09T00:00:00Z"},
            {"endTime", "text", "End", "終了", plain, "", "", "With none, it goes on.", "空の場合は終了しません。"}});
}

void windows(SettingForm& form) {
  add_cadence(form, own, "Minute Hour Month");
  form.add(own, {{"delay", "text", "Delay", "遅延", plain, "00:00:00", "", "A window is due this long after its end.",
                  "ウィンドウの終了からこの時間の後に実行されます。"},
                 {"maxConcurrency", "number", "Windows at once", "同時実行ウィンドウ数", required},
                 {"retryPolicy.count", "number", "Retries", "再試行回数", advanced, "0"},
                 {"retryPolicy.intervalInSeconds", "number", "Seconds between retries", "再試行の間隔 (秒)", advanced,
                  "30"}});
  form.add_list(own, {"dependsOn", "list", "Waits for windows of", "依存するウィンドウ", advanced},
                {{"type", "choice", "Kind", "種類", required, "",
                  "TumblingWindowTriggerDependencyReference SelfDependencyTumblingWindowTriggerReference"},
                 {"referenceTrigger", "reference", "Trigger", "トリガー", plain, "", "trigger"},
                 {"offset", "text", "Offset", "オフセット", plain, "-1.00:00:00"},
                 {"size", "text", "Size", "サイズ"}});
}

void schedule(SettingForm& form) {
  constexpr std::string_view recurrence = "typeProperties.recurrence";
  add_cadence(form, recurrence, "Minute Hour Day Week Month");
  form.add(recurrence,
           {{"timeZone", "text", "Time zone", "タイム ゾーン", plain, "UTC", "",
             "As Windows names it: Tokyo Standard Time", "Windows の名前で指定します: Tokyo Standard Time"},
            {"schedule.hours", "numbers", "At these hours", "実行する時", plain, "", "", "Such as 6, 18", "例: 6, 18"},
            {"schedule.minutes", "numbers", "At these minutes", "実行する分"}});
  const std::string frequency = ascii_lower(text_property(form.at(recurrence), "frequency"));
  if (frequency == "week") {
    form.add(recurrence, {{"schedule.weekDays", "severalChoices", "On these days", "実行する曜日", plain, "",
                           "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"}});
  } else if (frequency == "month") {
    form.add(recurrence, {{"schedule.monthDays", "numbers", "On these days", "実行する日", plain, "", "",
                           "-1 is the last.", "-1 は末日です。"},
                          {"schedule.monthlyOccurrences", "json", "On these weekdays", "実行する曜日", advanced,
                           R"([{"day": "Monday", "occurrence": 1}])"}});
  }
}

void storage_events(SettingForm& form) {
  form.begin_group("Events", "イベント");
  form.add(own, {{"blobPathBeginsWith", "text", "Path begins with", "パスの先頭", plain, "/container/blobs/folder/"},
                 {"blobPathEndsWith", "text", "Path ends with", "パスの末尾", plain, ".csv"},
                 {"events", "severalChoices", "Fires on", "対象のイベント", required, "",
                  "Microsoft.Storage.BlobCreated Microsoft.Storage.BlobDeleted"},
                 {"ignoreEmptyBlobs", "flag", "Ignore empty files", "空のファイルを無視", plain, "true"},
                 {"scope", "text", "Storage account's resource ID", "ストレージ アカウントのリソース ID"}});
}

void custom_events(SettingForm& form) {
  form.begin_group("Events", "イベント");
  form.add(own, {{"events", "texts", "Event types", "イベントの種類", required},
                 {"subjectBeginsWith", "text", "Subject begins with", "件名の先頭"},
                 {"subjectEndsWith", "text", "Subject ends with", "件名の末尾"},
                 {"scope", "text", "Topic's resource ID", "トピックのリソース ID", advanced}});
}

struct TriggerType {
  std::string_view type;
  std::string_view english;
  std::string_view japanese;
  void (*add_settings)(SettingForm&);
  /// The `typeProperties` of a new one, with `TODAY` for its first day.
  std::string_view start;
};

constexpr auto trigger_types = std::to_array<TriggerType>({
    {"ScheduleTrigger", "Schedule", "スケジュール", schedule,
     R"({"recurrence": {"frequency": "Day", "interval": 1, "startTime": "TODAY", "timeZone": "UTC"}})"},
    {"TumblingWindowTrigger", "Tumbling window", "タンブリング ウィンドウ", windows,
     R"({"frequency": "Hour", "interval": 24, "startTime": "TODAY", "maxConcurrency": 1})"},
    {"BlobEventsTrigger", "Storage event", "ストレージ イベント", storage_events,
     R"({"events": ["Microsoft.Storage.BlobCreated"], "ignoreEmptyBlobs": true})"},
    {"CustomEventsTrigger", "Custom event", "カスタム イベント", custom_events, R"({"events": []})"},
});

bool add_trigger_settings(SettingForm& form, const std::string& type) {
  const auto* known = std::ranges::find_if(
      trigger_types, [&](const TriggerType& each) { return equal_ignoring_case(each.type, type); });
  if (known == trigger_types.end()) return false;
  if (known->add_settings == windows) {
    form.add("", {{"pipeline", "pipelineCall", "Pipeline", "パイプライン", required}});
  } else {
    form.add("", {{"pipelines", "pipelineCalls", "Pipeline", "パイプライン", required}});
  }
  known->add_settings(form);
  form.add("", {{"runtimeState", "choice", "State under serve --triggers", "serve --triggers での状態", advanced,
                 "Stopped", "Started Stopped"}});
  return true;
}

}  // namespace

Json resource_form(const Factory& factory, ResourceKind kind, const Resource& resource) {
  SettingForm form(resource.properties);
  if (kind == ResourceKind::pipeline) {
    add_pipeline_tabs(form);
    return {{"tabs", form.tabs()}, {"isKnown", true}};
  }
  form.begin_tab("settings", "Settings", "設定");
  const bool is_known = kind == ResourceKind::trigger ? add_trigger_settings(form, resource.type())
                        : kind == ResourceKind::dataset
                            ? add_dataset_settings(form, connector_of_dataset(factory, resource), resource.type())
                            : add_service_settings(form, connector_of(resource));
  form.add(own, {{"", "json", "All settings, as JSON", "すべての設定 (JSON)", is_known ? advanced : plain}});
  if (kind != ResourceKind::trigger)
    add_parameters_tab(form, kind == ResourceKind::dataset ? "dataset" : "linkedService");
  form.begin_tab("about", "About", "概要");
  add_description(form, kind == ResourceKind::dataset);
  return {{"tabs", form.tabs()}, {"isKnown", is_known}};
}

Json resource_catalogue(Instant now) {
  Json catalogue;
  for (const Connector& connector : connectors()) {
    const Json start{{"type", connector.type}, {"annotations", Json::array()}, {"typeProperties", Json::object()}};
    catalogue["connections"].push_back({{"type", connector.type},
                                        {"label", connector.product},
                                        {"family", family_name(connector.family)},
                                        {"start", start}});
  }
  for (const FileKind& kind : file_kinds()) {
    catalogue["formats"].push_back({{"type", kind.type}, {"label", kind.name}, {"isWritable", kind.is_writable}});
  }
  for (const TriggerType& trigger : trigger_types) {
    constexpr std::string_view today = "TODAY";
    std::string settings(trigger.start);
    if (const std::size_t at = settings.find(today); at != std::string::npos) {
      settings.replace(at, today.size(), short_text(std::chrono::floor<std::chrono::days>(now)));
    }
    const Json start{{"type", trigger.type},
                     {"annotations", Json::array()},
                     {"runtimeState", "Stopped"},
                     {"typeProperties", Json::parse(settings)}};
    catalogue["triggers"].push_back(
        {{"type", trigger.type}, {"label", both_languages(trigger.english, trigger.japanese)}, {"start", start}});
  }
  return catalogue;
}

}  // namespace millrace::designer
