#include "designer/copy_forms.h"

#include "base/text.h"
#include "designer/connectors.h"
#include "factory/json_access.h"

namespace millrace::designer {
namespace {

using enum Weight;

/// What the dataset at one end of an activity is.
struct DatasetEnd {
  Connector connector;
  /// Empty unless it is files in one of the formats.
  std::string_view format;

  DatasetEnd(const Factory& factory, const Json& reference) {
    const bool is_listed = reference.is_array() && !reference.empty();
    const Resource* dataset = referenced(factory, ResourceKind::dataset, is_listed ? reference[0] : reference);
    if (dataset == nullptr) return;
    connector = connector_of_dataset(factory, *dataset);
    if (const FileKind* kind = find_file_kind(dataset->type())) format = kind->type;
  }

  bool is(ConnectorFamily family) const { return connector.family == family; }
};

void add_file_choice(SettingForm& form, std::string_view prefix, std::string_view is_recursive) {
  form.add(prefix, {{"wildcardFolderPath", "dynamic", "Wildcard folder path", "ワイルドカード フォルダー パス", plain,
                     "", "", "In place of the dataset's folder.", "データセットのフォルダーの代わりに使います。"},
                    {"wildcardFileName", "dynamic", "Wildcard file name", "ワイルドカード ファイル名", plain, "", "",
                     "Such as *.csv, in place of the dataset's file.",
                     "*.csv など。データセットのファイルの代わりに使います。"},
                    {"recursive", "flag", "Include subfolders", "サブフォルダーを含める", plain, is_recursive},
                    {"prefix", "dynamic", "Prefix", "プレフィックス", advanced},
                    {"fileListPath", "dynamic", "Path of a list of files", "ファイル一覧のパス", advanced},
                    {"modifiedDatetimeStart", "dynamic", "Modified from (UTC)", "更新日時の開始 (UTC)", advanced},
                    {"modifiedDatetimeEnd", "dynamic", "Modified before (UTC)", "更新日時の終了 (UTC)", advanced}});
}

void add_file_source(SettingForm& form, std::string_view format) {
  constexpr std::string_view store = "typeProperties.source.storeSettings";
  add_file_choice(form, store, "true");
  if (format == "Binary") {
    form.add(store, {{"deleteFilesAfterCompletion", "flag", "Delete the files afterwards", "完了後にファイルを削除"}});
    return;
  }
  form.add(store, {{"enablePartitionDiscovery", "flag", "Read key=value folders as columns",
                    "key=value フォルダーを列として読む", advanced},
                   {"partitionRootPath", "dynamic", "Partition root path", "パーティションのルート パス", advanced}});
}

void add_source(SettingForm& form, const DatasetEnd& end) {
  constexpr std::string_view source = "typeProperties.source";
  constexpr std::string_view format = "typeProperties.source.formatSettings";
  if (end.is(ConnectorFamily::files)) add_file_source(form, end.format);
  if (end.is(ConnectorFamily::database)) {
    form.add(source, {{end.connector.key, "dynamicLines", "Query", "クエリ", plain, "", "",
                       "With none, the dataset's table is read.", "空の場合はデータセットのテーブルを読みます。"}});
  }
  if (end.connector.key == "sqlReaderQuery") {
    form.add(source,
             {{"sqlReaderStoredProcedureName", "dynamic", "Stored procedure", "ストアド プロシージャ", advanced},
              {"storedProcedureParameters", "json", "Its parameters", "プロシージャのパラメーター", advanced}});
  }
  if (end.is(ConnectorFamily::http) || end.is(ConnectorFamily::rest)) {
    form.add(end.format.empty() ? source : "typeProperties.source.storeSettings",
             {{"requestMethod", "choice", "Method", "メソッド", plain, "GET", "GET POST"},
              {"requestBody", "dynamicLines", "Body", "本文"},
              {"additionalHeaders", end.is(ConnectorFamily::rest) ? "dynamicPairs" : "dynamicLines", "Headers",
               "ヘッダー"}});
  }
  if (end.is(ConnectorFamily::rest)) {
    form.add(source, {{"paginationRules", "dynamicPairs", "Pagination rules", "改ページ規則"},
                      {"httpRequestTimeout", "dynamic", "Request timeout", "要求タイムアウト", advanced, "00:01:40"},
                      {"requestInterval", "dynamic", "Request interval", "要求の間隔", advanced, "00:00:01"}});
  }
  if (end.format == "DelimitedText") {
    form.add(format, {{"skipLineCount", "dynamicNumber", "Lines to skip", "スキップする行数", plain, "0"}});
  } else if (end.format == "Xml") {
    form.add(format, {{"validationMode", "choice", "Validation", "検証モード", advanced, "none", "none xsd dtd"},
                      {"namespaces", "flag", "Use namespaces", "名前空間を使う", advanced, "true"},
                      {"namespacePrefixes", "pairs", "Namespace prefixes", "名前空間プレフィックス", advanced},
                      {"detectDataType", "flag", "Detect types", "データ型を検出", advanced, "true"}});
  }
}

void add_file_sink(SettingForm& form, std::string_view kind) {
  constexpr std::string_view format = "typeProperties.sink.formatSettings";
  form.add("typeProperties.sink.storeSettings",
           {{"copyBehavior", "choice", "Copy behaviour", "コピー動作", plain, "PreserveHierarchy",
             "PreserveHierarchy FlattenHierarchy MergeFiles"}});
  if (kind == "DelimitedText") {
    form.add(format, {{"quoteAllText", "flag", "Quote all text", "すべてのテキストを引用符で囲む", plain, "true"},
                      {"fileExtension", "dynamic", "File extension", "ファイル拡張子"}});
  } else if (kind == "Json") {
    form.add(format, {{"filePattern", "choice", "File pattern", "ファイル パターン", plain, "setOfObjects",
                       "setOfObjects arrayOfObjects"}});
  }
  if (kind == "Binary") return;
  form.add(format, {{"maxRowsPerFile", "dynamicNumber", "Most rows in a file", "ファイルあたりの最大行数", advanced},
                    {"fileNamePrefix", "dynamic", "File name prefix", "ファイル名のプレフィックス", advanced}});
}

void add_sink(SettingForm& form, const DatasetEnd& end) {
  constexpr std::string_view sink = "typeProperties.sink";
  if (end.is(ConnectorFamily::files)) add_file_sink(form, end.format);
  if (end.is(ConnectorFamily::database)) {
    form.add(sink, {{"writeBehavior", "choice", "Write behaviour", "書き込み動作", plain, "insert", "insert upsert"}});
    if (equal_ignoring_case(text_property(form.at(sink), "writeBehavior"), "upsert")) {
      form.add(sink, {{"upsertSettings.keys", "texts", "Key columns", "キー列", required}});
    }
    form.add(sink, {{"tableOption", "choice", "Missing table", "テーブルがない場合", plain, "none", "none autoCreate"},
                    {"preCopyScript", "dynamicLines", "SQL to run first", "コピー前スクリプト"}});
  }
  if (end.is(ConnectorFamily::rest)) {
    form.add(sink, {{"requestMethod", "choice", "Method", "メソッド", plain, "POST", "POST PUT PATCH"},
                    {"additionalHeaders", "dynamicPairs", "Headers", "ヘッダー"},
                    {"writeBatchSize", "dynamicNumber", "Rows in a request", "要求あたりの行数", plain, "10000"}});
  }
}

/// Gathers the changes to one activity.
class Fitting {
 public:
  explicit Fitting(const Json& activity) : settings_(property(activity, "typeProperties")) {}

  void fit_end(const std::string& name, const DatasetEnd& end) {
    const bool reads = name == "source";
    const Json& written = property(settings_, name);
    const std::string_view stem = end.format.empty() ? end.connector.copy_stem : end.format;
    if (stem.empty()) return;
    const std::string type = fmt::format("{}{}", stem, reads ? "Source" : "Sink");
    if (text_property(written, "type") != type) {
      for (const auto& [key, value] : object_property(settings_, name)) {
        const bool stays = key == "additionalColumns" || (key == "storeSettings" && !end.format.empty());
        if (key != "type" && !stays) remove({name, key});
      }
      set({name, "type"}, type);
      const bool has_settings = end.format == "DelimitedText" || end.format == "Json" || end.format == "Xml";
      if (has_settings) set({name, "formatSettings", "type"}, settings_type(end.format, reads));
      if (!reads && end.format == "DelimitedText") set({name, "formatSettings", "fileExtension"}, ".csv");
    }
    fit_store({name, "storeSettings", "type"}, end, reads);
  }

  void fit_store(const std::vector<std::string>& path, const DatasetEnd& end, bool reads) {
    if (end.format.empty() || end.connector.stem.empty()) return;
    set(path, settings_type(end.is(ConnectorFamily::http) ? "Http" : end.connector.stem, reads));
  }

  const Json& changes() const { return changes_; }

 private:
  static std::string settings_type(std::string_view stem, bool reads) {
    return fmt::format("{}{}Settings", stem, reads ? "Read" : "Write");
  }

  void remove(std::vector<std::string> path) {
    path.insert(path.begin(), "typeProperties");
    changes_.push_back({{"path", path}});
  }

  void set(const std::vector<std::string>& path, const std::string& value) {
    remove(path);
    changes_.back()["value"] = value;
  }

  const Json& settings_;
  Json changes_ = Json::array();
};

}  // namespace

void add_copy_tabs(SettingForm& form, const Factory& factory) {
  form.begin_tab("source", "Source", "ソース");
  form.add("", {{"", "dataset", "Source dataset", "ソース データセット", required}})["path"] =
      Json::array({"inputs", 0});
  const DatasetEnd source(factory, form.at("inputs"));
  add_source(form, source);

  form.begin_tab("sink", "Sink", "シンク");
  form.add("", {{"", "dataset", "Sink dataset", "シンク データセット", required}})
      .update({{"path", Json::array({"outputs", 0})}, {"purpose", "sink"}});
  add_sink(form, DatasetEnd(factory, form.at("outputs")));

  if (source.format != "Binary") {
    form.begin_tab("mapping", "Mapping", "マッピング");
    form.add("", {{"", "copyMapping", "Mapping", "マッピング"}});
  }
  form.begin_tab("settings", "Settings", "設定");
  form.add("typeProperties",
           {{"enableSkipIncompatibleRow", "flag", "Skip rows that do not convert", "互換性のない行をスキップ"},
            {"skipErrorFile.fileMissing", "flag", "Skip files that have vanished", "消えたファイルをスキップ", plain,
             "true"},
            {"skipErrorFile.fileForbidden", "flag", "Skip files that cannot be read", "読めないファイルをスキップ"},
            {"logSettings.enableCopyActivityLog", "flag", "Log what is skipped", "スキップをログに記録"}});
  if (form.at("typeProperties.logSettings.enableCopyActivityLog") == true) {
    form.add("typeProperties.logSettings.logLocationSettings",
             {{"linkedServiceName", "reference", "Log connection", "ログの接続", required, "", "linkedService"},
              {"path", "dynamic", "Log folder", "ログのフォルダー", required}});
  }
}

void add_lookup_settings(SettingForm& form, const Factory& factory) {
  form.add("typeProperties", {{"dataset", "dataset", "Dataset", "データセット", required},
                              {"firstRowOnly", "flag", "First row only", "先頭行のみ", plain, "true"}});
  add_source(form, DatasetEnd(factory, form.at("typeProperties.dataset")));
}

void add_delete_settings(SettingForm& form) {
  form.add("typeProperties", {{"dataset", "dataset", "Dataset", "データセット", required}});
  add_file_choice(form, "typeProperties.storeSettings", form.at("typeProperties.recursive") == true ? "true" : "false");
  form.add("typeProperties", {{"enableLogging", "flag", "Log what is deleted", "削除をログに記録"}});
  if (form.at("typeProperties.enableLogging") == true) {
    form.add("typeProperties.logStorageSettings",
             {{"linkedServiceName", "reference", "Log connection", "ログの接続", required, "", "linkedService"},
              {"path", "dynamic", "Log folder", "ログのフォルダー"}});
  }
}

Json changes_to_fit_datasets(const Json& activity, const Factory& factory) {
  const std::string type = ascii_lower(text_property(activity, "type"));
  const DatasetEnd only(factory, property(property(activity, "typeProperties"), "dataset"));
  Fitting fitting(activity);
  if (type == "copy") {
    fitting.fit_end("source", DatasetEnd(factory, property(activity, "inputs")));
    fitting.fit_end("sink", DatasetEnd(factory, property(activity, "outputs")));
  } else if (type == "lookup") {
    fitting.fit_end("source", only);
  } else if (type == "getmetadata" || type == "delete") {
    fitting.fit_store({"storeSettings", "type"}, only, true);
  }
  return fitting.changes();
}

}  // namespace millrace::designer
