#include "transforms/copy_step.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "types/json_text.h"
#include "types/number_text.h"
#include "types/row_loop.h"
#include "types/take.h"
#include "types/text_builder.h"
#include "types/value_text.h"

namespace millrace {

NLOHMANN_JSON_SERIALIZE_ENUM(CopyRules::Spelling, {{CopyRules::Spelling::typed, "typed"},
                                                   {CopyRules::Spelling::text, "text"},
                                                   {CopyRules::Spelling::json, "json"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MappedType, name, precision, scale, format, culture)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CopyRules, spelling, allows_truncation, boolean_as_number, date_format,
                                   offset_date_format, culture)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CopiedColumn, name, path, source, sink, keys, is_json, is_complex)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CopyMapping, columns, rules, file_column, ragged_column)

namespace {

using Spelling = CopyRules::Spelling;
using Texts = std::shared_ptr<arrow::StringArray>;

Texts texts_of(const ArrayPtr& values) { return std::static_pointer_cast<arrow::StringArray>(column_to_text(values)); }

ArrayPtr items_at(const arrow::ListArray& lists, int index) {
  std::vector<std::int32_t> items(lists.length());
  for (std::int64_t row = 0; row < lists.length(); ++row) {
    items[row] = lists.IsValid(row) && index < lists.value_length(row) ? lists.value_offset(row) + index : -1;
  }
  return take(lists.values(), items);
}

ArrayPtr values_at(const Batch& batch, const ValuePath& path) {
  ArrayPtr values = batch.columns[path.front()];
  for (const int step : std::span(path).subspan(1)) {
    values = step >= 0 ? field_of(*values, step) : items_at(static_cast<arrow::ListArray&>(*values), list_item(step));
  }
  return values;
}

ArrayPtr converted(const ArrayPtr& values, const CopiedColumn& column, const CopyRules& rules) {
  if (column.is_complex) return column_to_json(values);
  // A sink that keeps its type has no use for a format but to read the source's text.
  const bool sink_tells =
      rules.spelling == Spelling::typed && column.source.format.empty() && column.source.culture.empty();
  const MappedType& written = sink_tells ? column.sink : column.source;
  // Whatever the source's own type, calling it a string does not make the sink's text.
  const bool says_string = equal_ignoring_case(column.source.name, "String") && !column.sink.name.empty();
  return to_interim_type(says_string ? values : to_interim_type(values, column.source, written, rules), column.sink,
                         written, rules);
}

ArrayPtr with_null_spelt(const ArrayPtr& json) {
  if (json->null_count() == 0) return json;
  TextBuilder spelt;
  for (const auto text : static_cast<const arrow::StringArray&>(*json)) spelt.append(text.value_or("null"));
  return spelt.finish();
}

class CopyStep : public RowStep {
 public:
  explicit CopyStep(CopyMapping mapping) : mapping_(std::move(mapping)) {}

  void apply(Batch batch, std::int64_t /*first_row*/, const BatchHandler& emit) const override {
    Batch result{.rows = batch.rows};
    std::map<std::int64_t, std::string> faults;
    find_ragged_rows(batch, faults);
    for (const CopiedColumn& column : mapping_.columns) {
      const ArrayPtr values = values_at(batch, column.path);
      const ArrayPtr typed = converted(values, column, mapping_.rules);
      if (typed->null_count() > values->null_count()) find_failures(values, *typed, column, faults);
      result.columns.push_back(spelt(values, typed, column));
    }
    if (mapping_.rules.spelling == Spelling::json) result.columns = {documents(result.columns)};
    result.columns.push_back(batch.columns[mapping_.file_column]);
    add_faults(batch, faults, result);
    emit(std::move(result));
  }

  Demand demand(const Demand& /*wanted*/) const override {
    Demand demand;
    for (const CopiedColumn& column : mapping_.columns) {
      ColumnPath path = column.path;
      std::erase_if(path, [](int step) { return step < 0; });
      demand.usage.add(path, Usage::everything());
    }
    for (const int position : {mapping_.file_column, mapping_.ragged_column}) {
      if (position >= 0) demand.usage.add(std::array{position}, Usage::everything());
    }
    return demand;
  }

  Json to_json() const override { return {{"step", "copy"}, {"mapping", mapping_}}; }

 private:
  ArrayPtr spelt(const ArrayPtr& values, const ArrayPtr& typed, const CopiedColumn& column) const {
    const CopyRules& rules = mapping_.rules;
    if (column.is_json || column.is_complex) return typed;
    // A decimal of .NET keeps the digits that it was written with.
    const bool keeps_text = rules.spelling == Spelling::text && values->type_id() == arrow::Type::STRING &&
                            is_decimal(*typed->type()) && column.sink.precision == 0 &&
                            column.sink.culture == column.source.culture;
    return keeps_text ? respell_decimals(values, column.sink, rules) : spell_values(typed, column.sink, rules);
  }

  ArrayPtr documents(const std::vector<ArrayPtr>& columns) const {
    if (mapping_.columns.size() == 1 && mapping_.columns[0].keys.empty()) return with_null_spelt(columns[0]);
    std::vector<std::size_t> all(columns.size());
    std::iota(all.begin(), all.end(), 0);
    return objects(columns, all, 0);
  }

  /// Of the `members`, which have their first `depth` keys in common.
  ArrayPtr objects(const std::vector<ArrayPtr>& columns, std::vector<std::size_t> members, std::size_t depth) const {
    arrow::FieldVector fields;
    arrow::ArrayVector values;
    while (!members.empty()) {
      const std::vector<std::string>& keys = mapping_.columns[members.front()].keys;
      const auto others = std::ranges::stable_partition(
          members, [&](std::size_t member) { return mapping_.columns[member].keys[depth] == keys[depth]; });
      fields.push_back(json_literal_field(keys[depth]));
      values.push_back(keys.size() == depth + 1 ? with_null_spelt(columns[members.front()])
                                                : objects(columns, {members.begin(), others.begin()}, depth + 1));
      members.erase(members.begin(), others.begin());
    }
    return column_to_json(checked(arrow::StructArray::Make(values, fields)));
  }

  void find_ragged_rows(const Batch& batch, std::map<std::int64_t, std::string>& faults) const {
    if (mapping_.ragged_column < 0) return;
    const arrow::Array& ragged = *batch.columns[mapping_.ragged_column];
    for (std::int64_t row = 0; row < batch.rows && ragged.null_count() < batch.rows; ++row) {
      if (ragged.IsValid(row)) faults[row] = "the row has too few or too many fields";
    }
  }

  static void find_failures(const ArrayPtr& values, const arrow::Array& typed, const CopiedColumn& column,
                            std::map<std::int64_t, std::string>& faults) {
    const Texts texts = texts_of(values);
    const std::string& type =
        column.sink.name.empty() || column.sink.name == "String" ? column.source.name : column.sink.name;
    for (std::int64_t row = 0; row < typed.length(); ++row) {
      if (typed.IsValid(row) || texts->IsNull(row) || without_blanks(texts->GetView(row)).empty()) continue;
      faults.try_emplace(row, fmt::format("`{}` in column `{}` does not convert to {}",
                                          abbreviated(texts->GetView(row)), column.name, type));
    }
  }

  void add_faults(const Batch& batch, const std::map<std::int64_t, std::string>& faults, Batch& result) const {
    if (faults.empty()) return result.columns.resize(result.columns.size() + 2, unread_column(batch.rows));
    std::vector<Texts> columns;
    for (const CopiedColumn& column : mapping_.columns) columns.push_back(texts_of(values_at(batch, column.path)));
    const Texts ragged = mapping_.ragged_column < 0 ? nullptr : texts_of(batch.columns[mapping_.ragged_column]);
    TextBuilder reasons;
    TextBuilder rows;
    for (const auto& [row, reason] : faults) {
      for (TextBuilder* builder : {&reasons, &rows}) builder->append_nulls(row - builder->rows());
      reasons.append(reason);
      std::vector<std::string_view> values;
      for (const Texts& column : columns) values.push_back(column->GetView(row));
      rows.append(ragged && ragged->IsValid(row) ? ragged->GetString(row) : fmt::to_string(fmt::join(values, ",")));
    }
    for (TextBuilder* builder : {&reasons, &rows}) {
      builder->append_nulls(batch.rows - builder->rows());
      result.columns.push_back(builder->finish());
    }
  }

  CopyMapping mapping_;
};

}  // namespace

StepPtr copy_step(CopyMapping mapping) { return std::make_shared<CopyStep>(std::move(mapping)); }

StepPtr load_copy_step(const Json& json) { return copy_step(json.at("mapping").get<CopyMapping>()); }

TypePtr copied_type(const CopiedColumn& column, const std::vector<TypePtr>& input, const CopyRules& rules) {
  TypePtr type = input[column.path.front()];
  for (const int step : std::span(column.path).subspan(1)) type = type->field(std::max(step, 0))->type();
  try {
    const ArrayPtr typed = converted(null_column(type, 1), column, rules);
    spell_values(typed, column.sink, rules);
    return typed->type();
  } catch (Error& error) {
    throw error.note("in the mapping of column `{}`", column.name);
  }
}

}  // namespace millrace
