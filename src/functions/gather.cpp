#include "functions/gather.h"

#include <arrow/array/concatenate.h>

#include "types/conversion.h"
#include "types/row_loop.h"

namespace millrace {

Gather::Gather(std::int64_t rows) {
  places_.make_room(rows);
  places_.advance(rows);
}

std::int32_t Gather::add_source(ArrayPtr source) {
  sources_.push_back(std::move(source));
  return static_cast<std::int32_t>(sources_.size() - 1);
}

void Gather::add_chosen(ArrayPtr values, Rows rows) {
  const std::int32_t source = add_source(std::move(values));
  std::int32_t next = 0;
  for (const std::int32_t row : rows) set(row, source, next++);
}

void Gather::add_whole(ArrayPtr values, Rows rows) {
  const std::int32_t source = add_source(std::move(values));
  for (const std::int32_t row : rows) set(row, source, row);
}

template <class Value>
ArrayPtr Gather::finish_scalars(const TypePtr& type) {
  const std::int64_t rows = places_.size();
  const Inputs inputs(sources_, rows, type);
  std::vector<Reader<Value>> readers;
  std::vector<ValidityReader> nulls;
  bool has_nulls = false;
  for (const ArrayPtr& source : inputs.columns()) {
    readers.emplace_back(*source);
    nulls.emplace_back(*source);
    has_nulls |= source->null_count() > 0;
  }
  const Place* const places = places_.data();
  const Reader<Value>* const values = readers.data();
  Validity validity(rows);
  if (has_nulls) validity.keep_where([&](std::int64_t row) { return nulls[places[row].source][places[row].row]; });
  if constexpr (std::is_same_v<Value, std::string_view>) {
    return copy_texts(validity, type, [=](std::int64_t row) { return values[places[row].source][places[row].row]; });
  } else {
    FixedWriter writer(rows, sizeof(Value));
    auto* __restrict out = writer.values<Value>();
    for (std::int64_t row = 0; row < rows; ++row) out[row] = values[places[row].source][places[row].row];
    return writer.finish(type, validity);
  }
}

ArrayPtr Gather::finish_nested(const TypePtr& type) {
  std::vector<std::int64_t> starts{0};
  for (const ArrayPtr& source : sources_) starts.push_back(starts.back() + source->length());
  std::vector<std::int32_t> rows(places_.size());
  for (std::int64_t row = 0; row < places_.size(); ++row) {
    const auto [source, source_row] = places_[row];
    rows[row] = static_cast<std::int32_t>(starts[source] + (source_row & row_mask(*sources_[source])));
  }
  return take(sources_.empty() ? null_column(type, 0) : checked(arrow::Concatenate(sources_)), rows);
}

ArrayPtr Gather::finish(const TypePtr& type) {
  for (ArrayPtr& source : sources_) source = convert(source, type, {.for_expression = true});  // It may be unread.
  if (type->id() == arrow::Type::BOOL) return finish_scalars<bool>(type);
  if (arrow::is_binary_like(type->id())) return finish_scalars<std::string_view>(type);
  if (type->byte_width() == 4) return finish_scalars<std::int32_t>(type);
  if (type->byte_width() == 8) return finish_scalars<std::int64_t>(type);
  return is_decimal(*type) ? finish_scalars<Int128>(type) : finish_nested(type);
}

}  // namespace millrace
