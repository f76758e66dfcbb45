#include "designer/step_form.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "designer/step_shapes.h"
#include "transforms/registry.h"

namespace millrace::designer {
namespace {

using Kind = StepField::Kind;

StepField rows(std::string key, Label label, shapes::Shapes shapes, std::size_t fewest = 1, std::size_t most = 0) {
  return {.key = std::move(key),
          .kind = Kind::rows,
          .label = std::move(label),
          .shapes = std::move(shapes),
          .fewest_rows = fewest,
          .most_rows = most};
}

StepField in_clause(StepField field) {
  field.clause = field.key;
  return field;
}

StepField of_calls(StepField field, std::vector<std::string> calls) {
  field.calls = std::move(calls);
  return field;
}

StepField as_kind(StepField field, Kind kind, Label help = {}) {
  field.kind = kind;
  field.help = std::move(help);
  return field;
}

StepField mapping() { return in_clause({"mapColumn", Kind::mapping, {"Columns", "列"}}); }
StepField projection(std::string clause) { return in_clause({std::move(clause), Kind::projection, {"Columns", "列"}}); }
StepField store() { return {"entry", Kind::store, {"Dataset", "データセット"}}; }
StepField group_keys() { return in_clause(rows("groupBy", {"Group by", "グループ化"}, shapes::group_keys(), 0)); }

StepField sort_keys(std::size_t fewest) {
  return of_calls(rows("sortKeys", {"Sort conditions", "ソート条件"}, shapes::sort_keys(), fewest), {"asc", "desc"});
}

StepField conditions() {
  return as_kind(rows("conditions", {"Conditions", "条件"}, shapes::comparisons()), Kind::conditions);
}

StepField new_column(Label label) {
  return in_clause(rows("output", std::move(label), shapes::typed_columns("long"), 1, 1));
}

/// Lays out one transformation's form. The options that it does not place go into a last section.
class FormBuilder {
 public:
  FormBuilder(const std::string& operation, Label label, Label about, Label group, NewStep fresh)
      : form_{operation, std::move(label), std::move(about), std::move(group), std::move(fresh), {}},
        options_(find_transformation({.text = operation}).options) {
    form_.fresh.operation = fmt::format("{}({})", operation, form_.fresh.operation);
    section({"Settings", "設定"});
  }

  FormBuilder& section(Label title) {
    form_.sections.push_back({std::move(title), {}});
    return *this;
  }

  FormBuilder& field(StepField field) {
    placed_.insert(field.key);
    form_.sections.back().fields.push_back(std::move(field));
    return *this;
  }

  /// `names` have spaces between them.
  FormBuilder& options(std::string_view names) {
    for (const std::string& name : split_text(names, ' ')) {
      const auto option = std::ranges::find_if(options_, [&](const Option& each) { return each.name == name; });
      if (option == options_.end()) throw std::logic_error(fmt::format("{} has no option {}", form_.operation, name));
      field(option_field(form_.operation, *option));
    }
    return *this;
  }

  /// The other options follow in the present section.
  StepForm and_the_rest() {
    for (const Option& option : options_) {
      const bool has_control = option.kind < Option::Kind::clause && !placed_.contains(std::string(option.name));
      if (has_control) field(option_field(form_.operation, option));
    }
    return std::move(form_);
  }

 private:
  StepForm form_;
  const OptionList& options_;
  std::set<std::string> placed_;
};

constexpr const char* blank = "ERROR_FUNCTION('')";
constexpr const char* drifting = "allowSchemaDrift: true,\n     validateSchema: false";

std::vector<StepForm> store_forms() {
  const Label group{"Read and write", "入出力"};
  const std::string inline_dataset =
      "format container fileSystem bucketName folderPath fileName schemaName tableName columnDelimiter "
      "columnNamesAsHeader sheetName range firstRowAsHeader entity httpMethod";
  const StepField single_file{
      "singleFile",
      Kind::single_file,
      {"Output to single file", "単一ファイルに出力"},
      {"The file's name. It costs no more than many files.", "ファイル名。複数のファイルに書くのと同じ速さです。"},
      {"files"}};
  StepField partitions = of_calls(
      rows("partitionBy", {"Partitioning", "パーティション分割"}, shapes::partitioning(), 0, 1), {"partitionBy"});
  partitions.applies_to = {"files"};
  return {
      FormBuilder("source", {"Source", "ソース"}, {"Read files, a table or an API", "ファイル、テーブル、API を読む"},
                  group, {"source", drifting})
          .field(store())
          .options(inline_dataset + " wildcardPaths query allowSchemaDrift inferDriftedColumnTypes validateSchema")
          .section({"Projection", "プロジェクション"})
          .field(projection("output"))
          .section({"Options", "オプション"})
          .and_the_rest(),
      FormBuilder("sink", {"Sink", "シンク"},
                  {"Write files, a table or a cache", "ファイル、テーブル、キャッシュに書く"}, group,
                  {"sink", drifting})
          .field(store())
          .options("store " + inline_dataset)
          .field(single_file)
          .options("truncate quoteAll recreate insertable updateable upsertable deletable keys output")
          .section({"Mapping", "マッピング"})
          .field(mapping())
          .options("skipDuplicateMapInputs skipDuplicateMapOutputs allowSchemaDrift validateSchema")
          .section({"Target columns", "出力先の列"})
          .field(projection("input"))
          .section({"Bad rows", "エラー行"})
          .options("errorHandlingOption reportSuccessOnError ignoreAssertFailedRows outputRejectedData "
                   "outputAssertFailedRows")
          .field(
              {"rejectedDataLinkedService", Kind::service, {"Linked service for the logs", "記録先のリンクサービス"}})
          .options("rejectedData_container rejectedData_fileSystem rejectedData_folderPath assertFailure_container "
                   "assertFailure_fileSystem assertFailure_folderPath")
          .section({"Options", "オプション"})
          .field(std::move(partitions))
          .and_the_rest(),
      FormBuilder("call", {"External call", "外部呼び出し"}, {"Send a request for each row", "行ごとに要求を送る"},
                  group, {"call", "format: 'rest',\n     httpMethod: 'GET'"})
          .field({"linkedService", Kind::service, {"Linked service", "リンクサービス"}})
          .options("entity httpMethod rowRelativeUrl skipRowRelativeUrl headers queryParameters")
          .section({"Request body", "要求の本文"})
          .field(mapping())
          .section({"Reply", "応答"})
          .field(projection("output"))
          .section({"Options", "オプション"})
          .and_the_rest(),
  };
}

std::vector<StepForm> column_forms() {
  const Label group{"Columns", "列"};
  const Label columns{"Columns", "列"};
  return {
      FormBuilder("select", {"Select", "選択"}, {"Keep, rename and reorder columns", "列の選択、名前の変更、並べ替え"},
                  group, {"select", "skipDuplicateMapInputs: false,\n     skipDuplicateMapOutputs: false"})
          .field(mapping())
          .and_the_rest(),
      FormBuilder("derive", {"Derived column", "派生列"}, {"Add or replace columns", "列を追加または置換する"}, group,
                  {"derive", fmt::format("column1 = {}", blank)})
          .field(rows("columns", columns, shapes::derived_columns()))
          .and_the_rest(),
      FormBuilder("cast", {"Cast", "キャスト"}, {"Change the types of columns", "列の型を変える"}, group,
                  {"cast", "output()"})
          .field(in_clause(rows("output", columns, shapes::typed_columns("string"))))
          .and_the_rest(),
      FormBuilder("keyGenerate", {"Surrogate key", "代理キー"}, {"Number the rows", "行に番号を付ける"}, group,
                  {"surrogateKey", "output(key as long),\n     startAt: 1L"})
          .field(new_column({"Key column", "キー列"}))
          .and_the_rest(),
      FormBuilder("foldDown", {"Flatten", "フラット化"}, {"A row for each item of an array", "配列の要素ごとに 1 行"},
                  group, {"flatten", "unroll()"})
          .field(in_clause({"unroll", Kind::unroll, {"Unroll by", "展開する配列"}}))
          .field(mapping())
          .and_the_rest(),
      FormBuilder("parse", {"Parse", "解析"},
                  {"Read JSON, XML or delimited text in a column", "列の JSON、XML、区切りテキストを読む"}, group,
                  {"parse", fmt::format("parsed = {} ? (id as string),\n     format: 'json'", blank)})
          .field(rows("columns", columns, shapes::conversions("(id as string)")))
          .options("format")
          .section({"Options", "オプション"})
          .and_the_rest(),
      FormBuilder("stringify", {"Stringify", "文字列化"}, {"Write a nested value as JSON", "入れ子の値を JSON にする"},
                  group, {"stringify", fmt::format("text = {} ? string,\n     format: 'json'", blank)})
          .field(rows("columns", columns, shapes::conversions("string")))
          .and_the_rest(),
  };
}

std::vector<StepForm> row_forms() {
  const Label group{"Rows", "行"};
  const Label condition{"Condition", "条件"};
  return {
      FormBuilder("filter", {"Filter", "フィルター"}, {"Keep the rows that meet a condition", "条件を満たす行を残す"},
                  group, {"filter", blank})
          .field(rows("condition", {"Keep rows where", "残す行の条件"}, shapes::condition(), 1, 1))
          .and_the_rest(),
      FormBuilder("sort", {"Sort", "並べ替え"}, {"Order the rows: the Sorter", "行を並べる (ソーター)"}, group,
                  {"sort", ""})
          .field(sort_keys(0))
          .options("by")
          .section({"Incoming fields", "受信フィールド"})
          .field(as_kind(rows("fieldRules", {"Field rules", "フィールドルール"}, shapes::field_rules()),
                         Kind::field_rules,
                         {"Rules apply from the top. They become a Select step before the sort.",
                          "ルールは上から順に適用され、並べ替えの前の「選択」ステップになります。"}))
          .section({"Advanced", "詳細"})
          .options("caseInsensitive distinct nullsLow optional scope traceLevel cacheSize workDirectory")
          .and_the_rest(),
      FormBuilder("alterRow", {"Alter row", "行の変更"},
                  {"Mark rows to insert, update or delete", "挿入、更新、削除する行に印を付ける"}, group,
                  {"alterRow", "upsertIf(true())"})
          .field(rows("marks", {"Conditions", "条件"}, shapes::row_marks()))
          .and_the_rest(),
      FormBuilder("assert", {"Assert", "アサート"}, {"Tag the rows that break a rule", "規則に反する行に印を付ける"},
                  group, {"assert", fmt::format("expectTrue({}, false, 'assert1')", blank)})
          .field(rows("assertions", {"Assertions", "アサート"}, shapes::assertions()))
          .and_the_rest(),
      FormBuilder("transaction", {"Transaction control", "トランザクション制御"},
                  {"Mark where transactions end", "トランザクションの区切りを決める"}, group,
                  {"transaction", fmt::format("commitBefore({})", blank)})
          .field(rows("commit", condition, shapes::commits(), 1, 1))
          .and_the_rest(),
  };
}

std::vector<StepForm> group_forms() {
  const Label group{"Groups", "グループ"};
  const Label column{"Column", "列"};
  const Label aggregate{"Aggregate", "集計式"};
  return {
      FormBuilder("aggregate", {"Aggregate", "集計"}, {"A row for each group", "グループごとに 1 行"}, group,
                  {"aggregate", "count = count()"})
          .field(group_keys())
          .field(rows("aggregates", {"Aggregates", "集計"}, shapes::named_values(column, aggregate), 0))
          .and_the_rest(),
      FormBuilder("window", {"Window", "ウィンドウ"}, {"Compute over neighbouring rows", "前後の行を使って計算する"},
                  group, {"window", fmt::format("column1 = {}", blank)})
          .field(in_clause(rows("over", {"Partition by", "パーティション"}, shapes::group_keys(), 0)))
          .field(sort_keys(0))
          .field(
              rows("columns", {"Window columns", "ウィンドウ列"}, shapes::named_values(column, {"Expression", "式"})))
          .section({"Frame", "フレーム"})
          .and_the_rest(),
      FormBuilder("rank", {"Rank", "ランク"}, {"Sort the rows and rank them", "行を並べて順位を付ける"}, group,
                  {"rank", fmt::format("desc({}, false),\n     output(rank as long)", blank)})
          .field(sort_keys(1))
          .field(new_column({"Rank column", "順位の列"}))
          .and_the_rest(),
      FormBuilder(
          "pivot", {"Pivot", "ピボット"}, {"Turn values into columns", "値を列にする"}, group,
          {"pivot",
           fmt::format("pivotBy({}),\n     {{}} = count(),\n     columnNaming: '$N$V',\n     lateral: true", blank)})
          .field(group_keys())
          .field(of_calls(rows("pivotBy", {"Pivot key", "ピボットキー"}, shapes::pivot_key(), 1, 1), {"pivotBy"}))
          .field(rows("aggregates", {"Pivoted columns", "ピボット列"},
                      shapes::named_values({"Prefix", "接頭辞"}, aggregate)))
          .and_the_rest(),
      FormBuilder("unpivot", {"Unpivot", "ピボット解除"}, {"Turn columns into rows", "列を行にする"}, group,
                  {"unpivot", "output(key as string,\n     value as string)"})
          .field(in_clause(rows("ungroupBy", {"Columns to repeat", "繰り返す列"}, shapes::columns(), 0)))
          .field(in_clause(
              rows("output", {"Key column, then value columns", "キー列と値の列"}, shapes::typed_columns("string"), 2)))
          .and_the_rest(),
  };
}

std::vector<StepForm> stream_forms() {
  const Label group{"Several streams", "複数のストリーム"};
  return {
      FormBuilder("join", {"Join", "結合"}, {"Pair the rows of two streams", "2 つのストリームの行を組にする"}, group,
                  {"join", fmt::format("{0} == {0},\n     joinType: 'inner'", blank)})
          .options("joinType")
          .field(conditions())
          .section({"Options", "オプション"})
          .and_the_rest(),
      FormBuilder("lookup", {"Lookup", "参照"}, {"Add columns from a matching row", "一致する行の列を加える"}, group,
                  {"lookup", fmt::format("{0} == {0},\n     multiple: false,\n     pickup: 'any'", blank)})
          .field(conditions())
          .options("multiple pickup")
          .field(sort_keys(0))
          .and_the_rest(),
      FormBuilder("exists", {"Exists", "存在チェック"}, {"Keep the rows that have a match", "一致のある行を残す"},
                  group, {"exists", fmt::format("{0} == {0},\n     negate: false", blank)})
          .field(conditions())
          .and_the_rest(),
      FormBuilder("union", {"Union", "和集合"}, {"One stream after another", "ストリームを順につなぐ"}, group,
                  {"union", "byName: true"})
          .and_the_rest(),
      FormBuilder("split", {"Conditional split", "条件分割"}, {"Send rows different ways", "行を振り分ける"}, group,
                  {"split", fmt::format("{},\n     disjoint: false", blank), {"branch1", "rest"}})
          .field(as_kind(rows("branches", {"Outputs", "出力"}, shapes::split_branches()), Kind::branches))
          .field({"lastOutput",
                  Kind::last_output,
                  {"Output for the other rows", "残りの行の出力"},
                  {"With no name, they are dropped.", "名前がなければ、残りの行は捨てます。"}})
          .and_the_rest(),
  };
}

std::vector<StepForm> flowlet_forms() {
  const Label group{"Flowlets", "フローレット"};
  return {
      FormBuilder("compose", {"Flowlet", "フローレット"}, {"Call a flowlet", "フローレットを呼び出す"}, group,
                  {"flowlet", ""})
          .field({"composition", Kind::flowlet, {"Flowlet", "フローレット"}})
          .and_the_rest(),
      FormBuilder("input", {"Input", "入力"}, {"In a flowlet, the caller's rows", "フローレットが受け取る行"}, group,
                  {"input", "order: 0,\n     allowSchemaDrift: true"})
          .field(projection("output"))
          .and_the_rest(),
      FormBuilder("output", {"Output", "出力"}, {"In a flowlet, the rows to give back", "フローレットが返す行"}, group,
                  {"output", ""})
          .field(mapping())
          .and_the_rest(),
  };
}

}  // namespace

const std::vector<StepForm>& step_forms() {
  static const std::vector<StepForm> forms = [] {
    std::vector<StepForm> all;
    for (const auto make : {store_forms, column_forms, row_forms, group_forms, stream_forms, flowlet_forms})
      std::ranges::move(make(), std::back_inserter(all));
    return all;
  }();
  return forms;
}

StepForm form_of(const script::Statement& statement) {
  const std::string& operation = statement.operation.text;
  const auto found = std::ranges::find(step_forms(), operation, &StepForm::operation);
  if (found == step_forms().end()) {
    return {
        .operation = operation,
        .sections = {{{"Settings", "設定"}, {rows("arguments", {"Arguments", "引数"}, shapes::any_argument(), 0)}}}};
  }
  StepForm form = *found;
  for (std::size_t input = 0; operation == "compose" && input < statement.inputs.size(); ++input) {
    StepField field = mapping();
    field.key += std::to_string(input);
    field.occurrence = input;
    const std::string& stream = statement.inputs[input].text;
    form.sections.push_back({{"Mapping of " + stream, stream + " のマッピング"}, {std::move(field)}});
  }
  return form;
}

}  // namespace millrace::designer
