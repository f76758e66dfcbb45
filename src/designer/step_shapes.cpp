#include "designer/step_shapes.h"

namespace millrace::designer::shapes {
namespace {

using enum RowCell::Kind;

Label column_label() { return {"Column", "列"}; }
Label expression_label() { return {"Expression", "式"}; }
Label name_label() { return {"Name", "名前"}; }
RowCell condition_cell() { return {"CONDITION", expression, {"Condition", "条件"}}; }

std::vector<NamedValue> as_choices(std::initializer_list<const char*> values) {
  std::vector<NamedValue> choices;
  for (const char* value : values) choices.push_back({value, {value, value}});
  return choices;
}

RowCell type_cell(const std::string& initial) {
  return {"TYPE",
          type,
          {"Type", "型"},
          initial,
          as_choices({"string", "integer", "long", "short", "double", "float", "decimal(18,2)", "boolean", "date",
                      "timestamp", "binary", "string[]", "integer[]", "[string,string]"})};
}

Shapes or_script(Shapes shapes) {
  shapes.push_back({"script", {"Script", "スクリプト"}, "SCRIPT", {{"SCRIPT", argument, {"Script", "スクリプト"}}}});
  return shapes;
}

RowShape named_value(const Label& name_text, const Label& value) {
  return {"named", column_label(), "NAME = VALUE", {{"NAME", name, name_text}, {"VALUE", expression, value}}};
}

RowShape column_pattern(const Label& value, const std::string& initial) {
  return {"pattern",
          {"Column pattern", "列パターン"},
          "each(match(CONDITION), NAME = VALUE)",
          {{"CONDITION", expression, {"Columns that match", "一致する列"}, "true()", {}, "", "condition"},
           {"NAME", expression, {"New name", "新しい名前"}, "$$", {}, "", "name"},
           {"VALUE", expression, value, initial, {}, "", "value"}}};
}

RowShape field_rule(std::string key, Label label, std::string pattern, std::vector<RowCell> cells) {
  cells.insert(cells.begin(), {"ACTION",
                               word,
                               {"Operator", "演算子"},
                               "exclude",
                               {{"include", {"Include", "含める"}}, {"exclude", {"Exclude", "除外する"}}}});
  return {std::move(key), std::move(label), std::move(pattern), std::move(cells)};
}

}  // namespace

Shapes any_argument() { return or_script({}); }

Shapes condition() { return or_script({{"condition", {"Condition", "条件"}, "CONDITION", {condition_cell()}}}); }

Shapes columns() { return or_script({{"column", column_label(), "COLUMN", {{"COLUMN", column, column_label()}}}}); }

Shapes named_values(const Label& left, const Label& value) {
  return or_script({named_value(left, value), column_pattern(value, "first($$)")});
}

Shapes derived_columns() {
  return or_script({named_value(column_label(), expression_label()),
                    column_pattern(expression_label(), "$$"),
                    {"local",
                     {"Local", "ローカル"},
                     "NAME := VALUE",
                     {{"NAME", name, name_label(), "local"}, {"VALUE", expression, expression_label()}}}});
}

Shapes group_keys() {
  RowShape computed = named_value(name_label(), expression_label());
  computed.label = {"Computed key", "計算したキー"};
  return or_script({columns().front(), std::move(computed)});
}

Shapes sort_keys() {
  const std::vector<NamedValue> directions{{"asc", {"Ascending", "昇順"}}, {"desc", {"Descending", "降順"}}};
  const std::vector<NamedValue> nulls{{"true", {"Nulls first", "null が先"}},
                                      {"false", {"Nulls last", "null が後"}},
                                      {"", {"By “Null treated low”", "「null を最小値」に従う"}}};
  return or_script({{"key",
                     {"Sort key", "ソートキー"},
                     "ORDER(COLUMN[, NULLS])",
                     {{"COLUMN", column, column_label()},
                      {"ORDER", word, {"Order", "順序"}, "asc", directions},
                      {"NULLS", word, {"Nulls", "null の位置"}, "true", nulls}}}});
}

Shapes comparisons() {
  const RowCell left{.key = "LEFT", .kind = operand, .label = {"Left", "左"}, .input = 0};
  const RowCell right{.key = "RIGHT", .kind = operand, .label = {"Right", "右"}, .input = 1};
  const RowCell comparison{
      "OPERATOR", word, {"Operator", "演算子"}, "==", as_choices({"==", "===", "!=", "<", "<=", ">", ">=", "<=>"})};
  return or_script({{"comparison", {"Comparison", "比較"}, "LEFT OPERATOR RIGHT", {left, comparison, right}},
                    {"fuzzy",
                     {"Fuzzy match", "あいまい一致"},
                     "fuzzyCompare(LEFT, RIGHT, SIMILARITY)",
                     {left, right, {"SIMILARITY", expression, {"Similarity (%)", "類似度 (%)"}, "80.00"}}},
                    {"condition", {"Custom condition", "カスタム条件"}, "CONDITION", {condition_cell()}}});
}

Shapes split_branches() {
  Shapes shapes = condition();
  for (RowShape& shape : shapes) shape.cells.insert(shape.cells.begin(), {"OUTPUT", identifier, {"Output", "出力"}});
  return shapes;
}

Shapes row_marks() {
  const std::vector<NamedValue> marks{{"insertIf", {"Insert if", "挿入"}},
                                      {"updateIf", {"Update if", "更新"}},
                                      {"upsertIf", {"Upsert if", "アップサート"}},
                                      {"deleteIf", {"Delete if", "削除"}}};
  return or_script({{"mark",
                     {"Condition", "条件"},
                     "MARK(CONDITION)",
                     {{"MARK", word, {"Action", "操作"}, "upsertIf", marks}, condition_cell()}}});
}

Shapes commits() {
  const std::vector<NamedValue> times{{"commitBefore", {"Before the row", "行の前"}},
                                      {"commitAfter", {"After the row", "行の後"}}};
  return or_script({{"commit",
                     {"Condition", "条件"},
                     "WHEN(CONDITION)",
                     {{"WHEN", word, {"Commit", "コミット"}, "commitBefore", times}, condition_cell()}}});
}

Shapes assertions() {
  const std::vector<NamedValue> kinds{{"expectTrue", {"Is true", "真である"}},
                                      {"expectUnique", {"Is unique", "一意である"}},
                                      {"expectExists", {"Exists", "存在する"}}};
  const std::vector<NamedValue> nulls{{"false", {"Check", "検査する"}}, {"true", {"Ignore", "無視する"}}};
  return or_script({{"assertion",
                     {"Assertion", "アサート"},
                     "KIND(VALUE[, NULLS][, ID][, FILTER][, DESCRIPTION])",
                     {{"KIND", word, {"Expect", "期待"}, "expectTrue", kinds},
                      {"VALUE", expression, expression_label()},
                      {"NULLS", word, {"Nulls", "null"}, "false", nulls, "false"},
                      {"ID", text, {"Id", "ID"}, "", {}, "null"},
                      {"FILTER", expression, {"Only for rows where", "対象の行"}, "", {}, "null"},
                      {"DESCRIPTION", expression, {"Description", "説明"}, "", {}, "null"}}}});
}

Shapes typed_columns(const std::string& initial_type) {
  return or_script(
      {{"typed", column_label(), "NAME as TYPE", {{"NAME", name, column_label()}, type_cell(initial_type)}}});
}

Shapes conversions(const std::string& initial_type) {
  return or_script(
      {{"conversion",
        column_label(),
        "NAME = VALUE ? TYPE",
        {{"NAME", name, column_label()}, {"VALUE", column, expression_label()}, type_cell(initial_type)}}});
}

Shapes pivot_key() {
  return or_script({{"key",
                     column_label(),
                     "pivotBy(COLUMN[, VALUES])",
                     {{"COLUMN", column, column_label()},
                      {"VALUES", expression, {"Values, as ['a', 'b']", "値 (例: ['a', 'b'])"}}}}});
}

Shapes partitioning() {
  const std::vector<NamedValue> kinds{{"roundRobin", {"Round robin", "ラウンドロビン"}},
                                      {"hash", {"Hash", "ハッシュ"}},
                                      {"key", {"A folder for each key", "キーごとのフォルダー"}}};
  return or_script({{"partitions",
                     {"Partitioning", "パーティション分割"},
                     "partitionBy(KIND, COUNT[, KEY][, OTHER])",
                     {{"KIND", text, {"Kind", "種類"}, "roundRobin", kinds},
                      {"COUNT", expression, {"Partitions", "パーティション数"}, "2"},
                      {"KEY", column, {"Key", "キー"}},
                      {"OTHER", column, {"Second key", "第 2 キー"}}}}});
}

Shapes field_rules() {
  const RowCell detail{"TEXT", text, {"Detail", "詳細"}};
  const RowCell data_type{
      "TEXT",
      text,
      {"Detail", "詳細"},
      "string",
      as_choices({"string", "integer", "long", "short", "double", "float", "boolean", "date", "timestamp", "binary"})};
  return {field_rule("named", {"Named field", "名前付きフィールド"}, "name == TEXT", {detail}),
          field_rule("all", {"All fields", "すべてのフィールド"}, "true()", {}),
          field_rule("type", {"By data type", "データ型で選ぶ"}, "type == TEXT", {data_type}),
          field_rule("prefix", {"By prefix", "接頭辞で選ぶ"}, "startsWith(name, TEXT)", {detail}),
          field_rule("suffix", {"By suffix", "接尾辞で選ぶ"}, "endsWith(name, TEXT)", {detail}),
          field_rule("regex", {"By regular expression", "正規表現で選ぶ"}, "regexMatch(name, TEXT)", {detail}),
          field_rule("condition", {"By condition", "条件で選ぶ"}, "CONDITION",
                     {{"CONDITION", operand, detail.label, "", {}, "", "condition"}})};
}

Shapes parameters() {
  return {{"parameter",
           {"Parameter", "パラメーター"},
           "NAME as TYPE[ (DEFAULT)]",
           {{"NAME", identifier, name_label()}, type_cell("string"), {"DEFAULT", expression, {"Default", "既定値"}}}}};
}

}  // namespace millrace::designer::shapes
