#include "transforms/windowing.h"

#include "engine/windows/window.h"
#include "functions/binder.h"
#include "functions/type_rules.h"
#include "plan/described_step.h"
#include "types/type_names.h"

namespace millrace {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Window::Measure, kind, frame, reducer, column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Window, partition, order, measures, value_column)

namespace {

using Kind = Window::Measure::Kind;

class WindowStep : public DescribedStep<Window> {
 public:
  WindowStep(Window window, int width) : window_(std::move(window)), width_(width) {}

  const Window& terms() const override { return window_; }
  std::unique_ptr<Gathering> start(const Resources& resources) const override {
    return start_window(window_, resources);
  }
  SortKeys order_after(const SortKeys& order) const override { return order; }

  Usage usage(std::size_t /*port*/, const Usage& wanted) const override {
    Usage usage = wanted;
    usage.parts.erase(usage.parts.lower_bound(width_), usage.parts.end());
    std::vector<int> read = window_.partition;
    for (const SortKey& key : window_.order) read.push_back(key.column);
    if (window_.value_column >= 0) read.push_back(window_.value_column);
    for (const Window::Measure& measure : narrowed_window(wanted).measures) {
      if (measure.kind == Kind::reduced) read.push_back(measure.column);
    }
    for (const int column : read) usage.parts[column] = Usage::everything();
    return usage;
  }

  StepPtr narrowed(const Usage& wanted) const override {
    return std::make_shared<WindowStep>(narrowed_window(wanted), width_);
  }
  Json to_json() const override { return {{"step", "window"}, {"window", window_}, {"width", width_}}; }

 private:
  Window narrowed_window(const Usage& wanted) const {
    Window window = window_;
    for (int column = width_; Window::Measure& measure : window.measures) {
      if (wanted.part(column++) == nullptr) measure.kind = Kind::unread;
    }
    return window;
  }

  Window window_;
  int width_;
};

/// The first sort value as a number: dates in days, timestamps in milliseconds.
Expression frame_value(Binding& binding, const Stream& input, const std::vector<SortValue>& order) {
  const TypePtr type = order.size() == 1 ? computing_type(order[0].value.type()) : arrow::null();
  if (is_number(*type)) return converted(order[0].value, is_integral(*type) ? arrow::int64() : arrow::float64());
  if (!is_datetime(*type))
    throw Error("bad-option", "a frame by value needs one sort key that is a number, date or timestamp");
  const Scope scope = binding.scope(input);
  const Expression epoch = converted(text_constant("1970-01-01 00:00:00"), type);
  return converted(Binder(scope).apply("minus", {order[0].value, epoch}), arrow::int64());
}

/// A distinct reduction's value, on the first row of its partition that has it.
Expression where_first(Binding& binding, Stream& rows, WindowRequest request, const Expression& value) {
  if (request.frame.from.at != WindowFrame::At::partition_start) {
    throw Error("unsupported", "a frame that has a start cannot take distinct values")
        .hint("use `distinct(collect(...))`");
  }
  const std::size_t position = rows.columns.size();
  Reductions reductions(position, true);
  const Expression earlier =
      reductions.add({.reducer = Reducer::count, .frame = WindowFrame{.to = {WindowFrame::At::row}}});
  const Scope scope = binding.scope(rows);
  const Expression first =
      Binder(scope).apply("iif", {Binder(scope).apply("equals", {earlier, long_constant(0)}), value});
  request.partition.push_back(value);
  rows = with_window(binding, rows, request, reductions,
                     {{{.name = fmt::format("first {}", position), .hidden = true}, {converted(first, value.type())}}});
  return rows.column(position);
}

bool is_in_order(const Graph& graph, NodeId node, const Window& window) {
  const std::set<int> partition(window.partition.begin(), window.partition.end());
  SortKeys known = graph.order_of(node);
  SortKeys wanted = window.order;
  const auto is_fixed = [&](const SortKey& key) { return partition.contains(key.column); };
  std::erase_if(known, is_fixed);
  std::erase_if(wanted, is_fixed);
  return graph.has_neighbours_by(node, window.partition) && std::ranges::mismatch(wanted, known).in1 == wanted.end();
}

}  // namespace

Stream with_window(Binding& binding, const Stream& input, const WindowRequest& request, const Reductions& reductions,
                   std::vector<Derived> results) {
  Stream rows = input;
  Window window{keys_at_hand(binding, rows, request.partition), sort_keys_at_hand(binding, rows, request.order)};
  const auto goes_by_value = [](WindowFrame::Edge edge) { return edge.at >= WindowFrame::At::first_value; };
  if (goes_by_value(request.frame.from) || goes_by_value(request.frame.to))
    window.value_column = at_hand(binding, rows, {frame_value(binding, input, request.order)})[0];
  std::vector<Expression> values;
  for (const Reduction& reduction : reductions.all()) {
    if (reduction.value)
      values.push_back(reduction.distinct ? where_first(binding, rows, request, *reduction.value) : *reduction.value);
  }
  const std::vector<int> value_columns = at_hand(binding, rows, values);

  const bool needs_sort = !is_in_order(binding.flow.graph, rows.node, window);
  const bool restores_order = needs_sort && request.keeps_input_order;
  const auto place = static_cast<int>(rows.columns.size());
  if (needs_sort) {
    SortKeys keys = ascending(window.partition);
    keys.insert(keys.end(), window.order.begin(), window.order.end());
    rows = binding.then(rows, sort_step({.types = rows.types(), .keys = keys, .numbers_rows = restores_order}));
  }
  if (restores_order) rows.columns.push_back({.type = arrow::int64(), .hidden = true});

  const auto first_result = static_cast<int>(rows.columns.size());
  for (auto column = value_columns.begin(); const Reduction& reduction : reductions.all()) {
    const Kind counting = reduction.is_dense_rank ? Kind::dense_rank : Kind::row_count;
    window.measures.push_back({reduction.value ? Kind::reduced : counting, reduction.frame.value_or(request.frame),
                               reduction.reducer, reduction.value ? *column++ : 0});
    const TypePtr type = result_type(reduction.reducer, reduction.value ? reduction.value->type() : nullptr);
    rows.columns.push_back({.type = type, .hidden = true});
  }
  rows = binding.then(rows, std::make_shared<WindowStep>(window, first_result));
  if (restores_order) rows = binding.then(rows, sort_step({rows.types(), {{place}}}));

  const auto width = static_cast<int>(input.columns.size());
  for (Derived& result : results) {
    result.value.value = result.value.value.value().moved(
        [&](int position) { return position < width ? position : position - width + first_result; });
  }
  return with_columns(binding, rows, results, rows.columns.size() - width);
}

StepPtr load_window_step(const Json& json) { return std::make_shared<WindowStep>(json.at("window"), json.at("width")); }

}  // namespace millrace
