#include "transforms/rehearsed_steps.h"

#include <algorithm>

#include "engine/handing_writer.h"
#include "engine/morsels.h"
#include "functions/expression_node.h"
#include "transforms/derive.h"
#include "transforms/mapping.h"
#include "transforms/projection.h"
#include "transforms/rejected_rows.h"
#include "transforms/row_methods.h"
#include "transforms/transaction.h"
#include "types/take.h"

namespace millrace {
namespace {

using script::Node;

class GivenRowsStep : public SourceStep {
 public:
  /// `positions` says where the batches have each field of the layout, if they do.
  GivenRowsStep(LazyRows rows, std::vector<std::optional<std::size_t>> positions)
      : rows_(std::move(rows)), positions_(std::move(positions)) {}

  std::unique_ptr<FileReader> open(const Layout& layout, const Resources& /*resources*/) const override {
    std::vector<std::size_t> wanted;
    for (std::size_t field = 0; field < positions_.size(); ++field) {
      if (const auto& position = positions_[field]; position && layout.row.fields[field].needed)
        wanted.push_back(*position);
    }
    return numbered_morsels(rows_.batches, [this, &layout, wanted](std::size_t number, const BatchHandler& emit) {
      const Batch given = rows_.read(number, wanted);
      Batch batch{.rows = given.rows};
      for (std::size_t field = 0; field < positions_.size(); ++field) {
        if (!layout.row.fields[field].needed) continue;
        const std::optional<std::size_t>& position = positions_[field];
        batch.columns.push_back(position ? given.columns[*position] : unread_column(given.rows));
      }
      emit(std::move(batch));
    });
  }

  Json to_json() const override { return {{"step", "given rows"}}; }

 private:
  LazyRows rows_;
  std::vector<std::optional<std::size_t>> positions_;
};

class HeldRowsStep : public SinkStep {
 public:
  /// With null, the rows are dropped.
  explicit HeldRowsStep(std::shared_ptr<HeldRows> rows) : rows_(std::move(rows)) {}

  std::unique_ptr<TableWriter> open(const Sink& /*sink*/, Staging& /*staging*/,
                                    const Resources& /*resources*/) const override {
    return handing_writer([rows = rows_](Batch batch) {
      if (rows) rows->batches.push_back(std::move(batch));
    });
  }

  Json to_json() const override { return {{"step", "held rows"}}; }

 private:
  std::shared_ptr<HeldRows> rows_;
};

bool is_source(const script::Statement& statement) {
  return statement.operation.text == "source" || statement.operation.text == "input";
}

LazyRows as_lazy(HeldRows rows) {
  const auto batches = std::make_shared<const std::vector<Batch>>(std::move(rows.batches));
  return {std::move(rows.columns), batches->size(),
          [batches](std::size_t number, const std::vector<std::size_t>& /*wanted*/) { return (*batches)[number]; }};
}

Source source_without_files(const Binding& binding) {
  return {.name = binding.name(), .files = {{.input = {.stored = {.name = "the given rows"}}}}};
}

void bind_earlier_output(Binding& binding, HeldRows given) {
  Source source = source_without_files(binding);
  std::vector<std::optional<std::size_t>> positions;
  for (const Column& column : given.columns) {
    positions.emplace_back(positions.size());
    source.layout.row.fields.push_back({.name = column.name, .type = column.type});
  }
  source.origin = std::make_shared<GivenRowsStep>(as_lazy(given), std::move(positions));
  binding.output({.node = binding.flow.graph.add(std::move(source)), .columns = std::move(given.columns)});
}

void bind_given_rows(Binding& binding, LazyRows given) {
  const Arguments& arguments = binding.arguments;
  Source source = source_without_files(binding);
  std::vector<Field>& fields = source.layout.row.fields = projection_of(binding);
  const bool allows_drift = fields.empty() || arguments.flag("allowSchemaDrift");
  const auto add_column_of_store = [&](const std::string& name, const TypePtr& type) {
    if (!name.empty() && std::ranges::count(fields, name, &Field::name) == 0)
      fields.push_back({.name = name, .type = type});
  };
  add_column_of_store(arguments.text("rowUrlColumn"), arrow::utf8());
  if (arguments.flag("systemColumns")) {  // Of Cosmos DB.
    add_column_of_store("id", arrow::utf8());
    add_column_of_store("_ts", arrow::int64());
  }

  Stream stream;
  std::vector<std::optional<std::size_t>> positions;
  for (const Field& field : fields) {
    positions.push_back(find_column(given.columns, field.name));
    stream.columns.push_back({.name = field.name, .type = field.type, .origin = source.name});
  }
  for (std::size_t position = 0; allows_drift && position < given.columns.size(); ++position) {
    const Column& column = given.columns[position];
    if (std::ranges::count(positions, std::optional(position)) > 0) continue;
    positions.emplace_back(position);
    fields.push_back({.name = column.name, .type = column.type});
    stream.columns.push_back({.name = column.name, .type = column.type, .origin = source.name, .drifted = true});
  }
  if (arguments.given("limit") && arguments.value("limit") >= 0)
    source.limit = arguments.value("limit").get<std::int64_t>();
  source.origin = std::make_shared<GivenRowsStep>(std::move(given), std::move(positions));
  stream.node = binding.flow.graph.add(std::move(source));
  if (arguments.given("commitInterval")) stream = with_commit_interval(binding, stream);
  binding.output(std::move(stream));
}

/// Fails where the real sink would, on a column that is to choose a row's file.
void check_file_keys(Binding& binding) {
  const Arguments& arguments = binding.arguments;
  const Stream& input = binding.inputs[0];
  for (const std::string_view option : {"rowUrlColumn", "rowFolderUrlColumn"}) {
    const std::string name = arguments.text(option);
    if (!name.empty() && !find_column(input.columns, name))
      throw unknown_column(input, name).at(arguments.span(option));
  }
  const Node* clause = arguments.clause("partitionBy");
  if (clause == nullptr) return;
  for (const Node& part : clause->children) bind_expression(part, binding.scope(input));
}

NodeId bind_written_rows(Binding& binding) {
  const Arguments& arguments = binding.arguments;
  const bool changes_rows = arguments.flag("updateable") || arguments.flag("upsertable") || arguments.flag("deletable");
  // Some stores find rows by keys of their own.
  if (arguments.given("insertable") && (!changes_rows || !arguments.texts("keys").empty()))
    return bind_method_rows(binding).node;
  const Stream mapped = bind_mapping(binding, bind_rejected_rows(binding, binding.inputs[0]));
  binding.flow.depend_on_drift(mapped);
  std::vector<Derived> written;
  for (const std::size_t position : written_columns(binding, mapped))
    written.push_back({mapped.columns[position], {mapped.column(position)}});
  const Stream shown = with_only(binding, mapped, written);
  binding.output(shown);
  return shown.node;
}

void bind_held_sink(Binding& binding) {
  check_file_keys(binding);
  const NodeId rows = bind_written_rows(binding);
  if (!binding.environment.is_preview)
    binding.flow.graph.add(rows, Sink{.name = binding.name(), .destination = nowhere()});
}

void bind_held_call(Binding& binding) {
  const Stream& input = binding.inputs[0];
  bind_mapping(binding, input);
  for (const Node* setting : binding.arguments.others()) {
    if (setting->kind == script::Kind::assignment) bind_expression(setting->children[1], binding.scope(input));
  }
  std::vector<Derived> replies;
  for (const Field& field : projection_of(binding))
    replies.push_back({{.name = field.name}, {null_constant(field.type)}});
  binding.output(with_columns(binding, input, replies));
}

}  // namespace

bool can_be_rehearsed(const script::Statement& statement, std::size_t inputs) {
  const std::string& operation = statement.operation.text;
  return is_source(statement) ? inputs == 0 : operation == "sink" || operation == "call";
}

OptionList rehearsed_options(const OptionList& declared) {
  using enum Option::Kind;
  // The first declaration of a name counts. The log of rejected rows would be a write.
  const OptionList first{{"outputAssertFailedRows", hint}};
  const OptionList last{{"rowUrlColumn", text},
                        {"limit", integer},
                        {"systemColumns", boolean},
                        {"dateFormats", texts},
                        {"timestampFormats", texts}};
  OptionList options = first + row_method_options() + declared + mapping_options() + last;
  for (Option& option : options) {
    if (option.kind == unsupported) option.kind = any;
  }
  return options;
}

bool bind_rehearsed(Binding& binding) {
  const Rehearsal& rehearsal = *binding.environment.rehearsal;
  if (is_source(binding.statement)) {
    if (auto rows = rehearsal.lazy_rows_of ? rehearsal.lazy_rows_of(binding) : std::nullopt) {
      bind_given_rows(binding, *std::move(rows));
      return true;
    }
    const bool can_read_files = rehearsal.files_of && binding.statement.operation.text == "source";
    if (auto files = can_read_files ? rehearsal.files_of(binding) : std::nullopt) {
      bind_given_files(binding, *std::move(files));
      return true;
    }
    auto rows = rehearsal.rows_of ? rehearsal.rows_of(binding) : std::nullopt;
    if (!rows) return false;
    rows->are_output ? bind_earlier_output(binding, *std::move(rows))
                     : bind_given_rows(binding, as_lazy(*std::move(rows)));
    return true;
  }
  const bool is_sink = binding.statement.operation.text == "sink";
  const bool is_cache = is_sink && binding.arguments.text("store") == "cache";
  if (is_cache || !rehearsal.holds_back || !rehearsal.holds_back(binding)) return false;
  is_sink ? bind_held_sink(binding) : bind_held_call(binding);
  return true;
}

std::vector<Field> projection_of(const Binding& binding) {
  const Arguments& arguments = binding.arguments;
  const Node* output = arguments.clause("output");
  if (output == nullptr) return {};
  const auto formats = [&](std::string_view name) {
    return arguments.given(name) ? arguments.texts(name) : TextPatterns();
  };
  std::vector<Field> fields =
      declared_fields(output->children, {formats("dateFormats"), formats("timestampFormats")}, false);
  for (Field& field : fields)
    field = {.name = field.name, .type = field.to_arrow()->type(), .patterns = field.patterns};
  return fields;
}

std::shared_ptr<const SinkStep> nowhere() {
  static const auto step = std::make_shared<HeldRowsStep>(nullptr);
  return step;
}

bool drops_rows(const BoundFlow& flow) {
  return std::ranges::any_of(flow.graph.nodes(), [](const Graph::Node& node) {
    const auto* sink = std::get_if<Sink>(&node.work);
    return sink != nullptr && sink->destination == nowhere();
  });
}

std::vector<std::string> observed_streams(const FlowEnvironment& environment) {
  const Rehearsal* rehearsal = environment.rehearsal;
  const bool observes = rehearsal != nullptr && rehearsal->observed && rehearsal->on_rows && !environment.is_preview;
  return observes ? rehearsal->observed(environment) : std::vector<std::string>();
}

std::shared_ptr<HeldRows> observe(BoundFlow& flow, const Stream& stream) {
  auto rows = std::make_shared<HeldRows>(HeldRows{stream.columns});
  flow.depend_on_drift(stream);
  flow.graph.add(stream.node, Sink{.name = stream.name, .destination = std::make_shared<HeldRowsStep>(rows)});
  return rows;
}

}  // namespace millrace
