#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"
#include "designer/step_form.h"

namespace millrace::designer {
namespace {

using Kind = StepField::Kind;

/// A name with an operation before it, such as `sink.store`, comes before the bare one.
struct OptionWords {
  std::string_view name;
  std::string_view english;
  std::string_view japanese;
  std::string_view applies_to = {};
  std::string_view japanese_help = {};
};

// clang-format off
constexpr auto option_words = std::to_array<OptionWords>({
    {"allowSchemaDrift", "Allow schema drift", "スキーマの誤差を許可", "", "宣言にない列も通します。"},
    {"validateSchema", "Validate schema", "スキーマの検証", "", "宣言した列がなければ失敗します。"},
    {"inferDriftedColumnTypes", "Infer drifted column types", "誤差の列の型を推論", "", "すべての値が保たれる場合だけ型を付けます。"},
    {"preferredIntegralType", "Detected whole numbers", "検出した整数の型"},
    {"preferredFractionalType", "Detected fractions", "検出した小数の型"},
    {"dateFormats", "Date formats", "日付の書式", "", "Java のパターン。上から順に試します。"},
    {"timestampFormats", "Timestamp formats", "タイムスタンプの書式"},
    {"limit", "Row limit", "行数の上限"},
    {"commitInterval", "Commit interval", "コミット間隔", "", "この行数ごとにトランザクションを終えます。"},
    {"skipLines", "Lines to skip", "先頭で飛ばす行数", "delimited"},
    {"skipFooter", "Footer lines", "末尾で飛ばす行数", "delimited"},
    {"detectLayout", "Detect delimiter and header", "区切り文字とヘッダーを検出", "delimited"},
    {"nullValues", "Texts that mean null", "null とみなす文字列"},
    {"parse.namespaces", "Namespaces", "名前空間"},
    {"namespaces", "Namespaces", "名前空間", "xml", "オフにすると接頭辞は名前の一部になります。"},
    {"namespacePrefixes", "Namespace prefixes", "名前空間の接頭辞", "xml", "URI ごとに、名前に使う接頭辞。"},
    {"validationMode", "Validation", "検証モード", "xml"},
    {"tableName", "Table", "テーブル", "inline-table"},
    {"schemaName", "Schema", "スキーマ", "inline-table"},
    {"database", "Database", "データベース", "inline-table"},
    {"sink.store", "Keep rows in", "行の保持先", "none inline cache", "キャッシュは行をメモリに保持し、ファイルを書きません。"},
    {"store", "Kind of store", "ストアの種類", "inline-table"},
    {"query", "Query", "クエリ", "table", "テーブルの代わりに実行する SQL。"},
    {"procedureName", "Stored procedure", "ストアドプロシージャ", "table"},
    {"inputs", "Procedure parameters", "プロシージャのパラメーター", "table"},
    {"waterMarkColumn", "Watermark column", "ウォーターマーク列", "table", "前回の実行より値の大きい行を読みます。"},
    {"orderBy", "Order by", "並び順", "table", "例: `age desc, name`"},
    {"wildcardPaths", "Wildcard paths", "ワイルドカードパス", "files", "コンテナーのルートから。`*`、`**`、`?` などが使えます。"},
    {"fileList", "The file lists the files to read", "ファイルの一覧として読む", "files"},
    {"partitionRootPath", "Partition root path", "パーティションのルートパス", "files", "この下の `key=value` フォルダーが列になります。"},
    {"sink.rowUrlColumn", "Column with each row's file", "出力ファイル名の列", "files"},
    {"rowUrlColumn", "Column for the file name", "ファイル名を格納する列", "files"},
    {"modifiedAfter", "Modified after", "更新日時の下限 (UTC)", "files"},
    {"modifiedBefore", "Modified before", "更新日時の上限 (UTC)", "files"},
    {"ignoreNoFilesFound", "Allow no files found", "ファイルがなくても続行", "files"},
    {"purgeFiles", "Delete files afterwards", "完了後にファイルを削除", "files"},
    {"moveFiles", "Move files afterwards", "完了後にファイルを移動", "files", "移動元と移動先の 2 つのフォルダー。"},
    {"enableCdc", "Read only what is new", "新しいデータだけを読む", "files table"},
    {"skipInitialLoad", "Skip the initial load", "初回の読み込みを省く", "files table"},
    {"source.format", "Format", "形式", "inline"},
    {"sink.format", "Format", "形式", "inline"},
    {"format", "Format", "形式"},
    {"container", "Container", "コンテナー", "inline-files"},
    {"fileSystem", "File system (ADLS Gen2)", "ファイルシステム (ADLS Gen2)", "inline-files"},
    {"bucketName", "Bucket (S3)", "バケット (S3)", "inline-files"},
    {"folderPath", "Folder", "フォルダー", "inline-files"},
    {"fileName", "File", "ファイル", "inline-files"},
    {"columnDelimiter", "Column delimiter", "列区切り記号", "inline-delimited"},
    {"rowDelimiter", "Row delimiter", "行区切り記号", "inline-delimited"},
    {"quoteChar", "Quote character", "引用符", "inline-delimited"},
    {"escapeChar", "Escape character", "エスケープ文字", "inline-delimited"},
    {"columnNamesAsHeader", "First row is a header", "先頭行はヘッダー", "inline-delimited"},
    {"nullValue", "Null value", "null 値", "inline-delimited inline-xml"},
    {"encodingName", "Encoding", "文字コード", "inline-delimited inline-json inline-xml"},
    {"compressionType", "Compression", "圧縮の種類", "inline-files"},
    {"compressionCodec", "Compression codec", "圧縮コーデック", "inline-parquet"},
    {"sheetName", "Sheet name", "シート名", "inline-excel"},
    {"sheetIndex", "Sheet index", "シート番号 (0 から)", "inline-excel"},
    {"range", "Range", "範囲", "inline-excel"},
    {"firstRowAsHeader", "First row is a header", "先頭行はヘッダー", "inline-excel"},
    {"versionAsOf", "Version", "バージョン", "delta"},
    {"timestampAsOf", "As of time", "時点 (UTC)", "delta"},
    {"entity", "Relative address", "相対 URL", "web"},
    {"httpMethod", "Method", "メソッド", "web"},
    {"headers", "Headers", "ヘッダー", "web"},
    {"queryParameters", "Query parameters", "クエリパラメーター", "web"},
    {"timeout", "Timeout (seconds)", "タイムアウト (秒)", "web"},
    {"requestInterval", "Request interval (ms)", "要求の間隔 (ミリ秒)", "web"},
    {"requestFormat", "Request format", "要求の形式", "web"},
    {"responseFormat", "Response format", "応答の形式", "web"},
    {"body", "Request body", "要求の本文", "web"},
    {"paginationRules", "Pagination rules", "ページ分割の規則", "web"},
    {"partitionFileNames", "File name of each partition", "パーティションごとのファイル名", "files"},
    {"filePattern", "File name pattern", "ファイル名のパターン", "files", "`[n]` はパーティションの番号です。"},
    {"rowFolderUrlColumn", "Column with each row's folder", "出力フォルダー名の列", "files"},
    {"truncate", "Clear what is there", "既存のデータを消去", "files table", "新しい出力が完成してから、他のファイルや古い行を消します。"},
    {"quoteAll", "Quote all values", "すべての値を引用符で囲む", "delimited"},
    {"header", "Lines to write first", "先頭に書く行", "delimited"},
    {"dateFormat", "Date format", "日付の書式", "delimited"},
    {"timestampFormat", "Timestamp format", "タイムスタンプの書式", "delimited"},
    {"byteOrderMark", "Byte-order mark", "BOM を付ける", "delimited json"},
    {"documentForm", "JSON layout", "JSON の形式", "json"},
    {"output", "Put rows in the run's output", "実行の出力に含める", "cache"},
    {"saveOrder", "Write order", "書き込み順"},
    {"insertable", "Allow insert", "挿入を許可", "table delta web"},
    {"updateable", "Allow update", "更新を許可", "table delta web"},
    {"upsertable", "Allow upsert", "アップサートを許可", "table delta web"},
    {"deletable", "Allow delete", "削除を許可", "table delta web"},
    {"keys", "Key columns", "キー列", "table delta cache"},
    {"recreate", "Recreate the table", "テーブルを再作成", "table"},
    {"skipKeyWrites", "Leave keys to the database", "キー列を書き込まない", "table"},
    {"preSQLs", "SQL before the load", "読み込み前の SQL", "table"},
    {"postSQLs", "SQL after the load", "読み込み後の SQL", "table"},
    {"errorHandlingOption", "Rows that are refused", "拒否された行の扱い", "table"},
    {"reportSuccessOnError", "Succeed all the same", "エラーがあっても成功とする", "table"},
    {"outputRejectedData", "Log refused rows", "拒否された行を記録", "table"},
    {"rejectedData_container", "Container for refused rows", "拒否された行のコンテナー", "table"},
    {"rejectedData_fileSystem", "File system for refused rows", "拒否された行のファイルシステム", "table"},
    {"rejectedData_folderPath", "Folder for refused rows", "拒否された行のフォルダー", "table"},
    {"ignoreAssertFailedRows", "Leave out rows that failed an assertion", "アサートに失敗した行を除く"},
    {"outputAssertFailedRows", "Log rows that failed an assertion", "アサートに失敗した行を記録"},
    {"assertFailure_container", "Container for failed rows", "失敗した行のコンテナー"},
    {"assertFailure_fileSystem", "File system for failed rows", "失敗した行のファイルシステム"},
    {"assertFailure_folderPath", "Folder for failed rows", "失敗した行のフォルダー"},
    {"skipDuplicateMapInputs", "Skip duplicate inputs", "重複する入力列を飛ばす"},
    {"skipDuplicateMapOutputs", "Skip duplicate outputs", "重複する出力列を飛ばす"},
    {"overwrite", "Overwrite rows and columns", "行と列を上書き", "delta"},
    {"deltaTruncate", "Replace the rows", "行を置き換える", "delta"},
    {"mergeSchema", "Merge schema", "スキーマをマージ", "delta"},
    {"vacuum", "Vacuum (hours)", "バキューム (時間)", "delta"},
    {"rowRelativeUrl", "Column with each row's address", "行ごとの相対 URL の列", "web"},
    {"skipRowRelativeUrl", "Leave that column out of the body", "その列を本文から除く", "web"},
    {"insertHttpMethod", "Method for inserts", "挿入のメソッド", "web"},
    {"updateHttpMethod", "Method for updates", "更新のメソッド", "web"},
    {"upsertHttpMethod", "Method for upserts", "アップサートのメソッド", "web"},
    {"deleteHttpMethod", "Method for deletes", "削除のメソッド", "web"},
    {"httpCompressionType", "Compression", "圧縮の種類", "web"},
    {"disjoint", "All matching conditions", "一致するすべての条件", "", "条件が真になるすべての出力に行を送ります。"},
    {"byName", "Align columns by name", "名前で列を合わせる", "", "オフにすると位置で合わせます。"},
    {"startAt", "Start at", "開始値"},
    {"stepValue", "Step", "増分"},
    {"errors", "Tag rows that do not convert", "変換できない行に印を付ける"},
    {"abort", "Fail the run", "実行を失敗させる", "", "最初の失敗で実行を終えます。"},
    {"caseInsensitive", "Case sensitive", "大文字と小文字を区別", "", "オンでは大文字が小文字より先になります。"},
    {"by", "Sort conditions as text", "文字列のソート条件", "", "例: `age desc, name`。パラメーターにもできます。"},
    {"nullsLow", "Null treated low", "null を最小値として扱う", "", "null の位置を指定していないキーに適用します。"},
    {"distinct", "Distinct", "重複を除く", "", "残りの列でも並べ、等しい行は最初の 1 行を残します。"},
    {"cacheSize", "Sorter cache size", "ソーターのキャッシュサイズ", "", "例: `64MB`。結果は変わりません。"},
    {"workDirectory", "Work directory", "作業ディレクトリ", "", "メモリに収まらない行の退避先。既定は `TMPDIR` です。"},
    {"scope", "Transformation scope", "トランスフォーメーション範囲"},
    {"optional", "Optional", "オプション", "", "オフでは、列のない入力がエラーになります。"},
    {"traceLevel", "Tracing level", "トレースレベル", "", "どのレベルでも行の内容は記録しません。"},
    {"sortedInput", "Sorted input", "ソート済み入力", "", "入力がキーの順に並んでいることを約束します。"},
    {"joinType", "Join type", "結合の種類"},
    {"matchType", "Matching", "照合の方法"},
    {"ignoreSpaces", "Ignore spaces when fuzzy", "あいまい一致で空白を無視"},
    {"scoreColumn", "Similarity score column", "類似度の列"},
    {"multiple", "A row for each match", "一致ごとに 1 行"},
    {"pickup", "Match to take", "採用する一致"},
    {"negate", "Keep the rows with no match", "一致しない行を残す"},
    {"columnNaming", "Column name pattern", "列名のパターン", "", "`$N` は接頭辞、`$V` は値です。"},
    {"lateral", "Lateral arrangement", "横方向に配置"},
    {"pivotValues", "Columns to turn", "行にする列"},
    {"ignoreNullPivots", "Drop rows of nulls", "null の行を除く"},
    {"startRowOffset", "First row of the frame", "フレームの開始行", "", "現在の行から数えます。前の行は負の数です。"},
    {"endRowOffset", "Last row of the frame", "フレームの終了行"},
    {"rangeSpecified", "Frame by value", "値でフレームを決める"},
    {"startRange", "First value of the frame", "フレームの開始値"},
    {"endRange", "Last value of the frame", "フレームの終了値"},
    {"dense", "No gaps", "順位を飛ばさない"},
    {"composition", "Flowlet", "フローレット"},
    {"order", "Place among the inputs", "入力の順番 (0 から)"},
    {"bodyColumnName", "Column for the body", "本文の列"},
    {"headerColumnName", "Column for the headers", "ヘッダーの列"},
    {"statusColumnName", "Column for the status", "ステータスの列"},
    {"addResponseCode", "Pass failed replies on", "失敗した応答も渡す"},
    {"columnTypeMap", "Column types as text", "文字列による列の型"},
});

struct OptionChoice {
  std::string_view name;
  std::string_view value;
  std::string_view english = value;
  std::string_view japanese = english;
};

constexpr auto option_choices = std::to_array<OptionChoice>({
    {"format", "delimited", "Delimited text", "区切りテキスト"}, {"format", "json", "JSON"}, {"format", "xml", "XML"},
    {"format", "excel", "Excel"}, {"format", "parquet", "Parquet"}, {"format", "avro", "Avro"}, {"format", "orc", "ORC"},
    {"format", "delta", "Delta"}, {"format", "table", "Table", "テーブル"}, {"format", "query", "Query", "クエリ"},
    {"format", "procedure", "Stored procedure", "ストアドプロシージャ"}, {"format", "rest", "REST"},
    {"parse.format", "json", "JSON"}, {"parse.format", "xml", "XML"},
    {"parse.format", "delimited", "Delimited text", "区切りテキスト"},
    {"stringify.format", "json", "JSON"}, {"call.format", "rest", "REST"},
    {"sink.store", "cache", "A cache", "キャッシュ"},
    {"preferredIntegralType", "integer"}, {"preferredIntegralType", "long"},
    {"preferredFractionalType", "double"}, {"preferredFractionalType", "decimal"},
    {"validationMode", "none", "None", "なし"}, {"validationMode", "dtd", "DTD"}, {"validationMode", "xsd", "XSD"},
    {"httpMethod", "GET"}, {"httpMethod", "POST"}, {"httpMethod", "PUT"}, {"httpMethod", "PATCH"}, {"httpMethod", "DELETE"},
    {"httpCompressionType", "none", "None", "なし"}, {"httpCompressionType", "gzip"},
    {"documentForm", "documentPerLine", "JSON Lines"}, {"documentForm", "arrayOfDocuments", "One array", "1 つの配列"},
    {"errorHandlingOption", "stopOnFirstError", "Fail at the first", "最初の行で失敗"},
    {"errorHandlingOption", "allErrors", "Go on", "続行"},
    {"scope", "all", "All input", "すべての入力"}, {"scope", "transaction", "Transaction", "トランザクション"},
    {"traceLevel", "terse", "Terse", "簡易"}, {"traceLevel", "normal", "Normal", "ノーマル"},
    {"traceLevel", "verboseInitialization", "Verbose initialization", "詳細 - 初期化"},
    {"traceLevel", "verboseData", "Verbose data", "詳細 - データ"},
    {"joinType", "inner", "Inner", "内部"}, {"joinType", "left", "Left outer", "左外部"},
    {"joinType", "right", "Right outer", "右外部"}, {"joinType", "outer", "Full outer", "完全外部"},
    {"joinType", "cross", "Cross", "クロス"},
    {"matchType", "exact", "Exact", "完全一致"}, {"matchType", "fuzzy", "Fuzzy", "あいまい一致"},
    {"pickup", "any", "Any", "任意"}, {"pickup", "first", "First", "最初"}, {"pickup", "last", "Last", "最後"},
});

/// Where the declared kind does not tell which control suits. Data Factory wants a suffix on the long numbers.
constexpr auto option_controls = std::to_array<std::pair<std::string_view, Kind>>({
    {"query", Kind::multiline}, {"body", Kind::multiline}, {"cacheSize", Kind::text}, {"timestampAsOf", Kind::text},
    {"headers", Kind::pairs}, {"queryParameters", Kind::pairs}, {"paginationRules", Kind::pairs}, {"inputs", Kind::pairs},
    {"requestFormat", Kind::pairs}, {"responseFormat", Kind::pairs},
    {"timeout", Kind::number}, {"requestInterval", Kind::number},
    {"startAt", Kind::long_number}, {"stepValue", Kind::long_number},
    {"startRowOffset", Kind::long_number}, {"endRowOffset", Kind::long_number},
    {"startRange", Kind::long_number}, {"endRange", Kind::long_number},
});
// clang-format on

Kind control_for(const Option& option) {
  for (const auto& [name, kind] : option_controls) {
    if (name == option.name) return kind;
  }
  switch (option.kind) {
    case Option::Kind::boolean:
      return Kind::flag;
    case Option::Kind::integer:
      return Kind::number;
    case Option::Kind::text:
      return Kind::text;
    case Option::Kind::texts:
      return Kind::texts;
    case Option::Kind::map:
      return Kind::pairs;
    default:
      return Kind::expression;
  }
}

/// The manual's line, without its links and without what a form already shows: whose option it is, and for which store.
std::string help_of(std::string_view doc) {
  constexpr std::size_t longest_lead = 26;
  std::string help(doc.starts_with("Ours alone. ") ? doc.substr(doc.find('.') + 2) : doc);
  for (std::size_t link = 0; (link = help.find("](")) != std::string::npos;) {
    help.erase(link, help.find(')', link) + 1 - link);
    help.erase(help.rfind('[', link), 1);
  }
  // A form takes text without its quotes.
  const std::size_t quote = help.find("`'");
  if (const std::size_t end = help.find("'`", quote); end != std::string::npos) help.erase(end, 1).erase(quote + 1, 1);
  const std::size_t lead = help.find(": ");
  if (lead < longest_lead && help.find('`') > lead) help.erase(0, lead + 2);
  // These go on from the line above them in the manual.
  for (const std::string_view opening :
       {"The same", "Its ", "For a", "Of an inline", "Overrides", "Excel.", "Delimited"}) {
    if (help.starts_with(opening)) return "";
  }
  if (!help.empty()) help.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(help.front())));
  return help;
}

std::vector<NamedValue> choices_of(std::string_view name) {
  std::vector<NamedValue> choices;
  for (const OptionChoice& choice : option_choices) {
    if (choice.name == name)
      choices.push_back({std::string(choice.value), {std::string(choice.english), std::string(choice.japanese)}});
  }
  return choices;
}

}  // namespace

StepField option_field(std::string_view operation, const Option& option) {
  const std::string name(option.name);
  const std::string qualified = fmt::format("{}.{}", operation, name);
  const auto* found = std::ranges::find(option_words, qualified, &OptionWords::name);
  if (found == option_words.end()) found = std::ranges::find(option_words, name, &OptionWords::name);
  const OptionWords words = found == option_words.end() ? OptionWords{name, name, name} : *found;
  StepField field{.key = name,
                  .kind = control_for(option),
                  .label = {std::string(words.english), std::string(words.japanese)},
                  .help = {help_of(option.doc), std::string(words.japanese_help)},
                  .fallback = option.fallback,
                  .choices = choices_of(qualified),
                  .is_inverted = name == "caseInsensitive",
                  .is_ours = option.is_ours()};
  if (field.is_inverted) field.help = {"Upper case comes before lower case.", std::string(words.japanese_help)};
  if (field.choices.empty()) field.choices = choices_of(name);
  if (!field.choices.empty()) field.kind = Kind::choice;
  // It would only list the choices again.
  if (field.kind == Kind::choice && std::ranges::count(field.help.english, '`') > 4) field.help.english.clear();
  if ((operation == "source" || operation == "sink") && !words.applies_to.empty())
    field.applies_to = split_text(words.applies_to, ' ');
  return field;
}

}  // namespace millrace::designer
