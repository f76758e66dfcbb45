#include "functions/binder.h"
#include "transforms/filter.h"
#include "transforms/grouping.h"
#include "transforms/registry.h"
#include "transforms/unroll.h"

namespace millrace {
namespace {

/// The columns that become rows, and the key of each row.
struct Turned {
  std::vector<std::size_t> columns;
  std::vector<std::string> labels;
};

Turned turned_columns(Binding& binding, const std::vector<Derived>& kept, std::size_t values_in_a_row) {
  const Stream& input = binding.inputs[0];
  Turned turned{.labels = binding.arguments.texts("pivotValues")};
  binding.saw_drift = true;
  for (std::size_t position = 0; position < input.columns.size(); ++position) {
    if (!input.columns[position].hidden && std::ranges::count(kept, position, &Derived::position) == 0)
      turned.columns.push_back(position);
  }
  const auto is_column = [&](const std::string& label) { return find_column(input.columns, label).has_value(); };
  const bool labels_fit = turned.labels.size() * values_in_a_row == turned.columns.size();
  // Values that name columns choose them. Others can only stand for all the columns in turn.
  if (!turned.labels.empty() && values_in_a_row == 1 &&
      (!labels_fit || std::ranges::any_of(turned.labels, is_column))) {
    turned.columns.clear();
    for (const std::string& label : turned.labels) {
      const auto position = find_column(input.columns, label);
      if (!position) throw unknown_column(input, label).at(binding.arguments.span("pivotValues"));
      turned.columns.push_back(*position);
    }
  } else if (turned.columns.size() % values_in_a_row != 0 || (!turned.labels.empty() && !labels_fit)) {
    throw Error("bad-argument", "{} columns do not make whole rows of {} values", turned.columns.size(),
                values_in_a_row)
        .hint("list the others in `ungroupBy`");
  }
  return turned;
}

void bind(Binding& binding) {
  binding.expect_only_options();
  const Arguments& arguments = binding.arguments;
  const Stream& input = binding.inputs[0];
  const auto declared = declared_outputs(binding, 2, SIZE_MAX, "`output(key as string, value as type)`");
  const std::size_t width = declared.size() - 1;
  std::vector<Derived> outputs = bind_keys(binding, "ungroupBy");
  const Turned turned = turned_columns(binding, outputs, width);
  const std::size_t rows = turned.columns.size() / width;
  if (rows == 0 && !input.columns.empty())
    throw Error("no-columns", "`{}` has no column left to turn into rows", binding.name());

  std::vector<Derived> cells;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t value = 0; value < width; ++value) {
      const std::size_t position =
          turned.columns[arguments.flag("lateral") ? (row * width) + value : (value * rows) + row];
      const std::string& label = turned.labels.empty() ? input.columns[position].name : turned.labels[row];
      if (value == 0) cells.push_back({{.hidden = true}, {text_constant(label), bind_type(declared[0].children[0])}});
      cells.push_back({{.hidden = true}, {input.column(position), bind_type(declared[1 + value].children[0])}});
    }
  }
  const std::size_t kept = outputs.size();
  for (std::size_t position = 0; position < input.columns.size(); ++position) {
    if (input.columns[position].hidden) outputs.push_back({input.columns[position], {input.column(position)}});
  }
  const std::size_t carried = outputs.size();
  outputs.insert(outputs.end(), cells.begin(), cells.end());
  Stream stream = with_only(binding, input, outputs);

  const Scope scope = binding.scope(stream);
  std::vector<Expression> items;
  for (std::size_t position = carried; position < stream.columns.size();) {
    std::vector<Expression> parts;
    while (parts.size() < declared.size()) parts.push_back(stream.column(position++));
    items.push_back(boxed(parts));
  }
  const int array = at_hand(binding, stream, {Binder(scope).apply("array", items)})[0];
  std::vector<TypePtr> types = stream.types();
  stream.node = add_unroll(binding.flow.graph, binding.name(), stream.node, types, {array}, 1);
  stream.columns[array].type = types[array];

  outputs.resize(carried);
  for (std::size_t position = 0; position < carried; ++position) outputs[position].value = {stream.column(position)};
  Expression has_value = boolean_constant(false);
  for (int part = 0; part < std::ssize(declared) && rows > 0; ++part) {
    const Expression value = stream.column(array).field(part);
    outputs.insert(outputs.begin() + static_cast<std::ptrdiff_t>(kept) + part,
                   {{.name = declared[part].text, .origin = binding.name()}, {value}});
    if (part > 0) has_value = Binder(scope).apply("or", {has_value, Binder(scope).apply("{isNotNull}", {value})});
  }
  if (arguments.flag("ignoreNullPivots")) stream = binding.then(stream, filter_step(stream.types(), has_value));
  binding.output(with_only(binding, stream, outputs));
}

}  // namespace

Transformation unpivot_transformation() {
  using enum Option::Kind;
  return {
      .name = "unpivot",
      .doc =
          "Turns each other column into a row that has the column's name and its value, converted to the declared "
          "type. With several value columns, that many columns make one row.",
      .example = "wide unpivot(output(size as string, qty as integer), ungroupBy(shop)) ~> long",
      .options = {{"output", clause, "The key column, then the value columns."},
                  {"ungroupBy", clause, "The columns that each row repeats."},
                  {"pivotValues", texts, "The columns to turn; or, if none is a column, the keys to give all of them."},
                  {"ignoreNullPivots", boolean, "Drops a row whose values are null.", false},
                  {"lateral", boolean, "With several values, those of one row are neighbours in the input.", false}},
      .bind = bind};
}

}  // namespace millrace
