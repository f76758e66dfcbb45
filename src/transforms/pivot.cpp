#include "functions/binder.h"
#include "functions/type_rules.h"
#include "transforms/grouping.h"
#include "transforms/registry.h"
#include "transforms/sort.h"
#include "transforms/spread.h"
#include "types/concatenate.h"
#include "types/type_names.h"

namespace millrace {
namespace {

/// Spark's limit, and so Data Factory's.
constexpr std::int64_t most_values = 10'000;

Derived unnamed(const Expression& value) { return {{.hidden = true}, {value}}; }

/// Reads the input once, for the key alone.
ArrayPtr values_in_data(Binding& binding, const Expression& key) {
  const Stream& input = binding.inputs[0];
  const Stream distinct = aggregated(binding, input, {unnamed(key)}, {}, Reductions(input.columns.size(), false));
  std::vector<ArrayPtr> pieces{null_column(key.type(), 0)};
  std::int64_t count = 0;
  binding.read_now(sorted_by(binding, distinct, {{.nulls_first = true}}), [&](const Batch& batch) {
    pieces.push_back(batch.columns[0]);
    count += batch.rows;
    if (count > most_values)
      throw Error("too-large", "the pivot key has more than {} values", most_values)
          .hint("list those you need in `pivotBy`");
  });
  return concatenate(std::move(pieces));
}

ArrayPtr listed_values(const script::Node& list, const Scope& scope) {
  const Expression listed = bind_expression(list, scope);
  if (!is_constant(listed) || listed.type()->id() != arrow::Type::LIST || is_null_constant(listed))
    throw Error("bad-argument", "the pivot values must be a list that is known before any row is read").at(list.span);
  return items_of(*compact_lists(listed.node().value));
}

/// Gives the key and the values one type. The designer quotes every value, whatever the key is.
ArrayPtr comparable_values(const ArrayPtr& listed, Expression& key) {
  const TypePtr own = computing_type(key.type());
  const bool has_one_spelling = is_integral(*own) || own->id() == arrow::Type::STRING;
  TypePtr type = own->id() == arrow::Type::FLOAT ? own : common_type(own, listed->type());
  if (!type) type = has_one_spelling ? arrow::utf8() : own;
  key = converted(key, type);
  ArrayPtr values = convert_column(listed, type);
  if (values->null_count() > listed->null_count())
    throw Error("wrong-type", "some of the pivot values are not of the key's type, {}", type_name(*type));
  return values;
}

std::string column_name(std::string_view pattern, std::string_view prefix, std::string_view value) {
  std::string name;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const std::string_view mark = pattern.substr(at, 2);
    if (mark != "$N" && mark != "$V") {
      name += pattern[at];
      continue;
    }
    name += mark == "$N" ? prefix : value;
    ++at;
  }
  return name;
}

void bind(Binding& binding) {
  const Arguments& arguments = binding.arguments;
  const Stream& input = binding.inputs[0];
  const Scope scope = binding.scope(input);
  const script::Node* by = arguments.clause("pivotBy");
  if (by == nullptr || by->children.empty() || by->children.size() > 2)
    throw Error("bad-argument", "`pivot` needs `pivotBy(key)` or `pivotBy(key, [values])`");
  const script::Node& written = by->children[0];
  Expression key = bind_expression(written.kind == script::Kind::assignment ? written.children[1] : written, scope);
  std::vector<Derived> keys = bind_keys(binding, "groupBy");
  Reductions reductions(input.columns.size(), false);
  const std::vector<Derived> results = bind_results(binding, arguments.others(), reductions);
  if (results.empty()) throw Error("bad-argument", "`pivot` needs a value, such as `total = sum(qty)`");
  const bool is_listed =
      by->children.size() == 2 && (by->children[1].kind != script::Kind::array || !by->children[1].children.empty());
  const ArrayPtr spelt = is_listed ? listed_values(by->children[1], scope) : values_in_data(binding, key);
  const ArrayPtr values = is_listed ? comparable_values(spelt, key) : spelt;

  // First a row for each group and value; then a row for each group, with those in an array.
  const std::size_t width = keys.size();
  keys.push_back(unnamed(key));
  const Stream cells = aggregated(binding, input, keys, results, reductions);
  std::vector<Expression> parts;
  for (std::size_t position = width; position < cells.columns.size(); ++position)
    parts.push_back(cells.column(position));
  keys.clear();
  for (std::size_t position = 0; position < width; ++position)
    keys.push_back({cells.columns[position], {cells.column(position)}});
  Reductions gathering(cells.columns.size(), false);
  const Expression array = gathering.add({Reducer::collect, as_array(boxed(parts))});
  Stream wide =
      binding.then(aggregated(binding, cells, keys, {unnamed(array)}, gathering),
                   spread_step({binding.name(), static_cast<int>(width), array_constant(values), !is_listed}));

  wide.columns.resize(width);
  const ArrayPtr labels = column_to_text(spelt);
  const auto result_count = std::ssize(results);
  std::vector<Derived> named(values->length() * result_count);
  for (std::int64_t value = 0; value < values->length(); ++value) {
    const std::string_view label = labels->IsNull(value) ? "null" : TextReader(*labels).at(value);
    for (std::int64_t result = 0; result < result_count; ++result) {
      wide.columns.push_back({.type = parts[1 + result].type()});
      const Column column{.name = column_name(arguments.text("columnNaming"), results[result].column.name, label),
                          .origin = binding.name(),
                          .drifted = !is_listed};
      named[arguments.flag("lateral") ? (value * result_count) + result : (result * values->length()) + value] = {
          column, {wide.column(wide.columns.size() - 1)}};
    }
  }
  named.insert(named.begin(), width, {});
  for (std::size_t position = 0; position < width; ++position)
    named[position] = {wide.columns[position], {wide.column(position)}};
  std::set<std::string> names;
  for (std::size_t position = 0; const Derived& each : named) {
    if (!names.insert(each.column.name).second && position >= width) {
      throw Error("name-clash", "`{}` would make two columns named `{}`", binding.name(), each.column.name)
          .hint("give the aggregates a prefix, or change the key's values");
    }
    ++position;
  }
  binding.output(with_only(binding, wide, named));
}

}  // namespace

Transformation pivot_transformation() {
  using enum Option::Kind;
  return {.name = "pivot",
          .doc =
              "Gives a row for each group, with a column for each value of a key and each `prefix = aggregate`. A "
              "cell with no rows is null.",
          .example =
              "sales pivot(groupBy(shop), pivotBy(size, ['S', 'L']), sold = sum(qty), columnNaming: '$N_$V') ~> wide",
          .options = {{"groupBy", clause, "The keys, as in `aggregate`."},
                      {"pivotBy", clause,
                       "The key, and its values. With no list, a first pass finds them all, `null` included; their "
                       "columns are drifted, and in sorted order."},
                      {"columnNaming", text, "A name in which `$N` is the prefix and `$V` the value.", "$N$V"},
                      {"lateral", boolean, "Orders the columns by value, rather than by aggregate.", false}},
          .bind = bind};
}

}  // namespace millrace
