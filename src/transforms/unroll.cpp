#include "transforms/unroll.h"

#include <algorithm>

#include "types/take.h"

namespace millrace {
namespace {

/// Output comes in batches of about this size, however many items a row has and however much is copied onto each.
constexpr std::int64_t batch_bytes = std::int64_t{4} << 20;
constexpr std::int64_t most_batch_rows = 1 << 15;

/// `column`'s values in `rows`, with `items` in place of what `path` leads to.
ArrayPtr with_items(const ArrayPtr& column, std::span<const int> path, Rows rows, const ArrayPtr& items) {
  if (path.empty()) return items;
  const auto& structs = static_cast<const arrow::StructArray&>(*column);
  arrow::ArrayVector children;
  arrow::FieldVector fields = column->type()->fields();
  for (int position = 0; position < structs.num_fields(); ++position) {
    const ArrayPtr& child = structs.field(position);
    children.push_back(position == path.front() ? with_items(child, path.subspan(1), rows, items) : take(child, rows));
    if (position == path.front()) fields[position] = fields[position]->WithType(children.back()->type());
  }
  std::shared_ptr<arrow::Buffer> validity;
  if (column->null_count() > 0) {
    const auto is_valid =
        std::make_shared<arrow::BooleanArray>(column->length(), column->null_bitmap(), nullptr, 0, column->offset());
    validity = take(is_valid, rows)->data()->buffers[1];
  }
  return std::make_shared<arrow::StructArray>(arrow::struct_(fields), std::ssize(rows), children, validity);
}

/// Unrolls one list, which has only structs above it.
class UnrollStep : public RowStep {
 public:
  UnrollStep(ColumnPath path, bool keeps_empty) : path_(std::move(path)), keeps_empty_(keeps_empty) {}

  void apply(Batch batch, std::int64_t /*first_row*/, const BatchHandler& emit) const override {
    ArrayPtr column = batch.columns[path_.front()];
    for (const int field : std::span(path_).subspan(1)) column = field_of(*column, field);
    const auto& lists = static_cast<const arrow::ListArray&>(*column);
    const std::int64_t copied_per_row = 1 + (std::max<std::int64_t>(0, bytes_of(batch) - bytes_of(lists)) / batch.rows);
    const auto limit =
        static_cast<std::int32_t>(std::clamp<std::int64_t>(batch_bytes / copied_per_row, 1, most_batch_rows));

    std::vector<std::int32_t> rows(limit);
    std::vector<std::int32_t> items(limit);
    std::int32_t count = 0;
    const auto flush = [&] {
      const auto size = static_cast<std::size_t>(std::exchange(count, 0));
      emit(unrolled(batch, lists, Rows(rows).first(size), Rows(items).first(size)));
    };
    const auto add = [&](std::int32_t row, std::int32_t item) {
      rows[count] = row;
      items[count] = item;
      if (++count == limit) flush();
    };
    const std::int32_t* offsets = lists.raw_value_offsets();
    const bool has_nulls = lists.null_count() > 0;
    for (std::int32_t row = 0; row < batch.rows; ++row) {
      const std::int32_t end = has_nulls && lists.IsNull(row) ? offsets[row] : offsets[row + 1];
      if (end == offsets[row] && keeps_empty_) add(row, -1);
      for (std::int32_t item = offsets[row]; item < end; ++item) add(row, item);
    }
    if (count > 0) flush();
  }

  Demand demand(const Demand& wanted) const override {
    const bool goes_deeper = is_prefix(path_, wanted.unrolled);
    Demand demand{wanted.usage, goes_deeper ? wanted.unrolled : path_};
    demand.usage.add(path_, {});
    return demand;
  }

  SortKeys order_after(const SortKeys& order) const override {
    return keys_while(order, [&](int column) { return column != path_.front(); });
  }

  Json to_json() const override { return {{"step", "unroll"}, {"path", path_}, {"keeps_empty", keeps_empty_}}; }

 private:
  Batch unrolled(const Batch& batch, const arrow::ListArray& lists, Rows rows, Rows items) const {
    const bool is_run = items.back() - items.front() + 1 == std::ssize(items) && std::ranges::min(items) >= 0;
    const ArrayPtr values =
        is_run ? lists.values()->Slice(items.front(), std::ssize(items)) : take(lists.values(), items);
    Batch result{.rows = std::ssize(rows)};
    for (int position = 0; const ArrayPtr& column : batch.columns) {
      const bool holds_list = position++ == path_.front();
      result.columns.push_back(holds_list ? with_items(column, std::span(path_).subspan(1), rows, values)
                                          : take(column, rows));
    }
    return result;
  }

  ColumnPath path_;
  bool keeps_empty_;
};

TypePtr type_at(TypePtr type, std::span<const int> path) {
  for (const int field : path) type = type->field(field)->type();
  return type;
}

TypePtr with_item_type(const TypePtr& type, std::span<const int> path) {
  if (path.empty()) return type->field(0)->type();
  arrow::FieldVector fields = type->fields();
  fields[path.front()] = fields[path.front()]->WithType(with_item_type(fields[path.front()]->type(), path.subspan(1)));
  return arrow::struct_(fields);
}

}  // namespace

NodeId add_unroll(Graph& graph, const std::string& name, NodeId input, std::vector<TypePtr>& types,
                  const ColumnPath& path, std::size_t required) {
  TypePtr& type = types[path.front()];
  for (std::size_t length = 1; length <= path.size(); ++length) {
    const auto below = std::span(path).subspan(1, length - 1);
    while (type_at(type, below)->id() == arrow::Type::LIST) {
      const ColumnPath list(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(length));
      input = graph.add(name, {input}, std::make_shared<UnrollStep>(list, length > required));
      type = with_item_type(type, below);
      // The items of the last list may be lists themselves.
      if (length == path.size()) break;
    }
  }
  return input;
}

StepPtr load_unroll_step(const Json& json) {
  return std::make_shared<UnrollStep>(json.at("path").get<ColumnPath>(), json.at("keeps_empty").get<bool>());
}

}  // namespace millrace
