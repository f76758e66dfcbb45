#include "functions/gather.h"

#include <arrow/array/concatenate.h>

#include <numeric>

#include "functions/expression_node.h"
#include "functions/vector_loops.h"
#include "types/conversion.h"

namespace millrace {
namespace {

/// No less than the bytes of any choice of rows.
std::int64_t most_bytes(const Inputs& sources) {
  std::int64_t columns = 0;
  std::int64_t longest_constant = 0;
  for (const ArrayPtr& source : sources.columns()) {
    const std::int64_t size = std::ssize(all_text(*source));
    source->length() == 1 ? longest_constant = std::max(longest_constant, size) : columns += size;
  }
  return columns + (longest_constant * sources.rows());
}

}  // namespace

Gather::Gather(std::int64_t rows) {
  for (RawBuffer<std::int32_t>* numbers : {&source_of_, &row_of_}) {
    numbers->make_room(rows);
    numbers->advance(rows);
  }
}

std::int32_t Gather::add_source(ArrayPtr source) {
  sources_.push_back(std::move(source));
  return static_cast<std::int32_t>(sources_.size() - 1);
}

void Gather::fill(ArrayPtr values) {
  std::memset(source_of_.data(), 0, source_of_.size() * sizeof(std::int32_t));
  sources_ = {std::move(values)};
  is_aligned_ = true;
}

void Gather::number_rows() {
  if (std::exchange(is_aligned_, false)) std::iota(row_of_.data(), row_of_.end(), 0);
}

void Gather::add_whole(ArrayPtr values, const Bits& rows) {
  const std::span earlier(reinterpret_cast<const char*>(source_of_.data()), source_of_.size() * sizeof(std::int32_t));
  blend(rows, *integer_constant(add_source(std::move(values))).node().value, earlier, source_of_.data());
  if (is_aligned_) return;
  for (const std::int32_t row : rows.members()) row_of_[row] = row;
}

void Gather::add_chosen(ArrayPtr values, Rows rows) {
  const std::int32_t source = add_source(std::move(values));
  number_rows();
  std::int32_t next = 0;
  for (const std::int32_t row : rows) set(row, source, next++);
}

void Gather::add_known_nulls(Validity& validity) {
  if (valid_) validity.add_nulls_of(arrow::BooleanArray(validity.rows(), nullptr, valid_->finish()));
}

template <class Value>
ArrayPtr Gather::finish_scalars(const TypePtr& type) {
  const std::int64_t rows = row_of_.size();
  const Inputs inputs(sources_, rows, type);
  std::vector<Reader<Value>> readers;
  std::vector<ValidityReader> valid;
  bool has_nulls = false;
  for (const ArrayPtr& source : inputs.columns()) {
    readers.emplace_back(*source);
    valid.emplace_back(*source);
    has_nulls |= source->null_count() > 0;
  }
  const auto pick = [sources = source_of_.data(), places = row_of_.data()](const auto* from) {
    return [=](std::int64_t row) { return from[sources[row]][places[row]]; };
  };
  const auto value_at = pick(readers.data());
  Validity validity(rows);
  if (has_nulls && !valid_) validity.keep_where(pick(valid.data()));
  add_known_nulls(validity);
  if constexpr (std::is_same_v<Value, std::string_view>) {
    std::int64_t room = most_bytes(inputs);
    if (room > 256 * rows) {
      room = 0;
      for (std::int64_t row = 0; row < rows; ++row) room += std::ssize(value_at(row));
    }
    return write_texts(validity, type, room,
                       [=](char* out, std::int64_t row) { return write_padded(out, value_at(row)); });
  } else {
    FixedWriter writer(rows, sizeof(Value));
    auto* __restrict out = writer.values<Value>();
    for (std::int64_t row = 0; row < rows; ++row) out[row] = value_at(row);
    return writer.finish(type, validity);
  }
}

ArrayPtr Gather::finish_nested(const TypePtr& type) {
  std::vector<std::int64_t> starts{0};
  for (const ArrayPtr& source : sources_) starts.push_back(starts.back() + source->length());
  std::vector<std::int32_t> rows(row_of_.size());
  for (std::int64_t row = 0; row < row_of_.size(); ++row) {
    const std::int32_t source = source_of_[row];
    rows[row] = static_cast<std::int32_t>(starts[source] + (row_of_[row] & row_mask(*sources_[source])));
    if (valid_ && !bit_at(valid_->bytes(), row)) rows[row] = -1;
  }
  return take(sources_.empty() ? null_column(type, 0) : checked(arrow::Concatenate(sources_)), rows);
}

/// Choosing among a few fixed words is what most uses of `iif` and `case` do.
ArrayPtr Gather::finish_labels(const TypePtr& type) {
  Validity validity(row_of_.size());
  add_known_nulls(validity);
  const Inputs inputs(sources_, validity.rows(), type);
  std::vector<std::string_view> labels;
  for (const ArrayPtr& source : inputs.columns()) labels.push_back(TextReader(*source)[0]);
  return write_texts(validity, type, most_bytes(inputs),
                     [label = labels.data(), sources = source_of_.data()](char* out, std::int64_t row) {
                       return write_padded(out, label[sources[row]]);
                     });
}

ArrayPtr Gather::finish(const TypePtr& type) {
  for (ArrayPtr& source : sources_) source = convert(source, type, {.for_expression = true});  // It may be unread.
  const auto is_label = [](const ArrayPtr& source) { return source->length() == 1 && all_text(*source).size() <= 256; };
  if (valid_ && type->id() == arrow::Type::STRING && std::ranges::all_of(sources_, is_label))
    return finish_labels(type);
  number_rows();
  if (type->id() == arrow::Type::BOOL) return finish_scalars<bool>(type);
  if (arrow::is_binary_like(type->id())) return finish_scalars<std::string_view>(type);
  if (type->byte_width() == 4) return finish_scalars<std::int32_t>(type);
  if (type->byte_width() == 8) return finish_scalars<std::int64_t>(type);
  return is_decimal(*type) ? finish_scalars<Int128>(type) : finish_nested(type);
}

}  // namespace millrace
