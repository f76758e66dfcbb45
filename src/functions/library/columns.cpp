#include <algorithm>

#include "base/text.h"
#include "functions/binder.h"
#include "functions/library/library.h"
#include "script/parser.h"

namespace millrace {
namespace {

/// A column that functions can reach by name or position, declared or drifted.
struct Reachable {
  const Column* column;
  int position;

  Expression value() const { return Expression::column(position, column->type); }
};

enum class By : std::uint8_t { stream, origin };

std::vector<Reachable> reachable(const Call& call, const std::string& stream = "", By by = By::stream) {
  const Scope& scope = call.binder.scope();
  if (scope.saw_drift != nullptr) *scope.saw_drift = true;
  std::vector<Reachable> columns;
  for (int position = 0; position < std::ssize(scope.columns); ++position) {
    const Column& column = scope.columns[position];
    const bool is_wanted =
        stream.empty() || (by == By::origin ? equal_ignoring_case(column.origin, stream)
                                            : column.is_in(stream) || equal_ignoring_case(scope.stream, stream));
    if (is_wanted && !column.hidden) columns.push_back({&column, position});
  }
  return columns;
}

std::optional<Expression> find_column(const std::vector<Reachable>& columns, std::string_view name) {
  auto found = std::ranges::find_if(columns, [&](const Reachable& each) { return each.column->name == name; });
  if (found == columns.end()) {
    found = std::ranges::find_if(columns,
                                 [&](const Reachable& each) { return equal_ignoring_case(each.column->name, name); });
  }
  return found == columns.end() ? std::nullopt : std::optional(found->value());
}

std::optional<Expression> find_path(const Call& call) {
  const std::vector<std::string> steps = split_text(call.text(0), '.');
  std::optional<Expression> found = find_column(reachable(call, call.text(1)), steps.front());
  for (std::size_t index = 1; found && index < steps.size(); ++index) found = find_field(*found, steps[index]);
  return found;
}

template <By by>
Expression bind_by_name(Call& call) {
  return find_column(reachable(call, call.text(1), by), call.text(0)).value_or(null_constant());
}

template <By by>
Expression bind_by_names(Call& call) {
  if (is_null_constant(call[0])) return null_constant();
  const std::vector<Reachable> columns = reachable(call, call.text(1), by);
  const ArrayPtr names = items_of(*compact_lists(call[0].node().value));
  std::vector<Expression> values;
  for (std::int64_t index = 0; index < names->length(); ++index) {
    const std::optional<Expression> value = find_column(columns, TextReader(*names)[index]);
    if (!value) return null_constant();
    values.push_back(*value);
  }
  return spread_of(call.binder, std::move(values));
}

template <By by>
Expression bind_columns(Call& call) {
  std::vector<Expression> values;
  for (const Reachable& column : reachable(call, call.text(0), by)) values.push_back(column.value());
  return spread_of(call.binder, std::move(values));
}

Expression bind_by_position(Call& call) {
  const std::vector<Reachable> columns = reachable(call);
  const std::int64_t position = is_null_constant(call[0]) ? 0 : value_of<std::int64_t>(call[0]);
  return position >= 1 && position <= std::ssize(columns) ? columns[position - 1].value() : null_constant();
}

Expression bind_column_names(Call& call) {
  const bool only_drifted = !is_null_constant(call[1]) && value_of<bool>(call[1]);
  std::vector<Expression> names;
  for (const Reachable& each : reachable(call, call.text(0))) {
    if (each.column->drifted || !only_drifted) names.push_back(text_constant(each.column->name));
  }
  return call.apply("array", names);
}

Expression bind_by_item(Call& call) {
  if (call[0].type()->id() == arrow::Type::MAP) return call.apply("at", call.arguments);
  reachable(call);  // The field may be a drifted one.
  return find_field(call[0], call.text(1)).value_or(null_constant());
}

bool type_matches(std::string_view type, std::string_view family) {
  const bool integral = type == "byte" || type == "short" || type == "integer" || type == "long";
  const bool decimal = type.starts_with("decimal") && !type.ends_with(']');
  const bool fractional = type == "float" || type == "double" || decimal;
  if (family == "integral") return integral;
  if (family == "fractional") return fractional;
  if (family == "number") return integral || fractional;
  if (family == "decimal") return decimal;
  if (family == "datetime") return type == "date" || type == "timestamp";
  if (family == "array") return type.ends_with("[]");
  if (family == "map") return type.starts_with('[') && !type.ends_with("[]");
  if (family == "complex") return type.starts_with('(') && !type.ends_with("[]");
  return family == "any" || type == family;
}

std::optional<Expression> hidden_column(const Call& call, std::string_view name) {
  const Columns& columns = call.binder.scope().columns;
  const bool names_input =
      !call.arguments.empty() && call[0].type()->id() == arrow::Type::INT64 && !is_null_constant(call[0]);
  std::int64_t wanted = names_input ? value_of<std::int64_t>(call[0]) : 1;
  for (int position = 0; position < std::ssize(columns); ++position) {
    if (columns[position].hidden && columns[position].name == name && --wanted == 0)
      return Expression::column(position, columns[position].type);
  }
  return std::nullopt;
}

template <RowMarker marker>
Expression bind_marker_test(Call& call) {
  const std::optional<Expression> markers = hidden_column(call, row_marker_column);
  if (!markers) return boolean_constant(false);
  return call.apply("{same}", {*markers, integer_constant(static_cast<std::int32_t>(marker))});
}

Expression failed_assertions(Call& call) {
  const Expression none = call.apply("associate", {});
  return call.apply("coalesce", {hidden_column(call, failed_assertions_column).value_or(none), none});
}

Expression bind_is_error(Call& call) {
  return call.apply("greater", {call.apply("size", {failed_assertions(call)}), integer_constant(0)});
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "byName(name: fixed string, stream?: fixed string) -> any",
     .doc = "The first column of that name, declared or drifted; null if there is none.",
     .examples = {{{"toString(byName('absent'))", "null"}}},
     .bind = bind_by_name<By::stream>},
    {.signature = "byNames(names: fixed string[], stream?: fixed string) -> any[]",
     .doc = "Several columns, which spread as those of `columns` do; null if one is missing.",
     .examples = {{{"byNames(['absent'])", "null"}}},
     .bind = bind_by_names<By::stream>},
    {.signature = "byOrigin(name: fixed string, origin?: fixed string) -> any",
     .doc = "As `byName`, among the columns that one step made.",
     .examples = {{{"byOrigin('absent', 'orders')", "null"}}},
     .bind = bind_by_name<By::origin>},
    {.signature = "byOrigins(names: fixed string[], origin?: fixed string) -> any[]",
     .doc = "As `byNames`, among the columns that one step made.",
     .examples = {{{"byOrigins(['absent'], 'orders')", "null"}}},
     .bind = bind_by_names<By::origin>},
    {.signature = "byPosition(position: fixed long) -> any",
     .doc = "The column at a position, from 1; null out of range.",
     .examples = {{{"byPosition(0)", "null"}}},
     .bind = bind_by_position},
    {.signature = "byPath(path: fixed string, stream?: fixed string) -> any",
     .doc = "The field at a dotted path; null if there is none.",
     .examples = {{{"byPath('absent.city')", "null"}}},
     .bind = [](Call& call) { return find_path(call).value_or(null_constant()); }},
    {.signature = "byItem(parent: any, name: fixed string) -> any",
     .doc = "A field of a struct, or of an array of structs; null if there is none.",
     .examples = {{{"byItem(@(id = 7), 'id')", "7"}}},
     .bind = bind_by_item},
    {.signature = "hasColumn(name: fixed string, stream?: fixed string) -> boolean",
     .doc = "Whether `byName` finds a column.",
     .examples = {{{"hasColumn('absent')", "false"}}},
     .bind =
         [](Call& call) {
           return boolean_constant(find_column(reachable(call, call.text(1)), call.text(0)).has_value());
         }},
    {.signature = "hasPath(path: fixed string, stream?: fixed string) -> boolean",
     .doc = "Whether `byPath` finds a field.",
     .examples = {{{"hasPath('absent.city')", "false"}}},
     .bind = [](Call& call) { return boolean_constant(find_path(call).has_value()); }},
    {.signature = "columns(stream?: fixed string) -> any[]",
     .doc = "All columns. They spread into a call such as `sha2(256, columns())`, and a conversion applies to each.",
     .examples = {{{"size(columns('absent'))", "0"}}},
     .bind = bind_columns<By::stream>},
    {.signature = "originColumns(origin: fixed string) -> any[]",
     .doc = "As `columns`, for those that one step made.",
     .examples = {{{"size(originColumns('absent'))", "0"}}},
     .bind = bind_columns<By::origin>},
    {.signature = "columnNames(stream: fixed string = '', onlyDrifted: fixed boolean = false) -> string[]",
     .doc = "The names of the columns.",
     .examples = {{{"columnNames('absent')", "[]"}}},
     .bind = bind_column_names},
    {.signature = "typeMatch(type: string, family: string) -> boolean",
     .doc = "Whether a type is the one named, or in the family integral, fractional, number, datetime, array, map or "
            "complex.",
     .examples = {{{"typeMatch('decimal(10,2)', 'number')", "true"}, {"typeMatch('date', 'integral')", "false"}}},
     .loop = per_row([](std::string_view type, std::string_view family) { return type_matches(type, family); })},
    {.signature = "expr(text: fixed string) -> any",
     .doc = "The value of the expression that the text holds, as if it were written here.",
     .examples = {{{"expr('1 + ' + '2')", "3"}}},
     .bind =
         [](Call& call) {
           return is_null_constant(call[0]) ? null_constant()
                                            : call.binder.bind(script::parse_expression({"expr", call.text(0)}));
         }},
    {.signature = "isInsert(input?: fixed long) -> boolean",
     .doc = "Whether an alterRow step has marked the row for insertion. `input` is 1, or 2 for a step's second input.",
     .examples = {{{"isInsert()", "false", Basis::ours}}},
     .bind = bind_marker_test<RowMarker::insert>},
    {.signature = "isUpdate(input?: fixed long) -> boolean",
     .doc = "Whether the row is marked for update.",
     .examples = {{{"isUpdate()", "false"}}},
     .bind = bind_marker_test<RowMarker::update>},
    {.signature = "isUpsert(input?: fixed long) -> boolean",
     .doc = "Whether the row is marked for upsert.",
     .examples = {{{"isUpsert()", "false"}}},
     .bind = bind_marker_test<RowMarker::upsert>},
    {.signature = "isDelete(input?: fixed long) -> boolean",
     .doc = "Whether the row is marked for deletion.",
     .examples = {{{"isDelete()", "false"}}},
     .bind = bind_marker_test<RowMarker::remove>},
    {.signature = "isIgnore(input?: fixed long) -> boolean",
     .doc = "Whether the row is marked to be ignored.",
     .examples = {{{"isIgnore()", "false"}}},
     .bind = bind_marker_test<RowMarker::ignore>},
    {.signature = "isMatch(input?: fixed long) -> boolean",
     .doc = "Whether the latest lookup found a match for the row.",
     .examples = {{{"isMatch()", "false", Basis::ours}}},
     .bind =
         [](Call& call) {
           const Expression no = boolean_constant(false);
           return call.apply("coalesce", {hidden_column(call, matched_column).value_or(no), no});
         }},
    {.signature = "isError(input?: fixed long) -> boolean",
     .doc = "Whether the row has failed an assertion.",
     .examples = {{{"isError()", "false"}}},
     .bind = bind_is_error},
    {.signature = "hasError(assertion?: string) -> boolean",
     .doc = "Whether the row has failed the assertion with that id, or any if none is named.",
     .examples = {{{"hasError('positive')", "false"}}},
     .bind =
         [](Call& call) {
           return call.arguments.empty() ? bind_is_error(call)
                                         : call.apply("in", {call.apply("keys", {failed_assertions(call)}), call[0]});
         }},
    {.signature = "assertErrorMessages() -> [string,string]",
     .doc = "The id and the description of each assertion that the row has failed.",
     .examples = {{{"assertErrorMessages()", "{}"}}},
     .bind = failed_assertions},
});

}  // namespace

Functions column_functions() { return functions; }

}  // namespace millrace
